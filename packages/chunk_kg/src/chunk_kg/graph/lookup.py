"""Keyword and vector look-ups over chunks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import regex

from chunk_kg.records.period import Period
from chunk_kg.store import Store
from chunk_kg.store.schema import CHUNK

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_MOST_WORDS = 200
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’.,][\p{L}\p{N}][\p{L}\p{N}\p{M}]*)*")
_STOP_WORDS = frozenset(
    "a an and are as at be but by did do does for had has have how if in into is it no not "  # noqa: SIM905
    "of on or such that the their then there these they this to was were what when where which who whom "
    "why will with".split()
)


def query_words(text: str) -> list[str]:
    """The words to look up, which hold nothing that a full-text query would take for an operator.

    They keep their case and their marks: only the index's own folding is sure to match what it stored.
    """
    words: dict[str, str] = {}
    for written in _WORD.findall(text):
        word = regex.sub(r"['’][sS]$", "", written)
        if word.lower() not in _STOP_WORDS:
            words.setdefault(word.lower(), word)
    return list(words.values())[:_MOST_WORDS]


@dataclass(frozen=True)
class ChunkVectors:
    """A group's chunk embeddings as one matrix, as they stood at `revision`."""

    revision: str | None
    rows: dict[str, int]
    uuids: Sequence[str]
    dates: "NDArray[np.str_]"
    matrix: "NDArray[np.float32]"

    @classmethod
    def load(cls, store: Store, revision: str | None) -> "ChunkVectors":
        import numpy as np

        nodes = sorted(
            store.nodes(CHUNK, fields=["uuid", "valid_at", "search_vector"]), key=lambda n: n["uuid"]
        )
        uuids = [node["uuid"] for node in nodes]
        packed = np.frombuffer(b"".join(node["search_vector"] for node in nodes), "<f4")
        dates = np.array([node["valid_at"] or "" for node in nodes], dtype="U10")
        rows = {uuid: row for row, uuid in enumerate(uuids)}
        return cls(revision, rows, uuids, dates, packed.reshape(len(nodes), -1 if nodes else 0))

    def nearest(self, vector: "NDArray[np.float32]", limit: int, period: Period) -> list[tuple[str, float]]:
        import numpy as np

        if not self.uuids:
            return []
        scores = self.matrix @ vector
        first, last = period.bounds
        rows = (
            np.flatnonzero((self.dates >= first) & (self.dates <= last)) if period else np.arange(len(scores))
        )
        if limit < len(rows):
            rows = np.sort(rows[np.argpartition(-scores[rows], limit)[:limit]])
        return [
            (self.uuids[row], float(scores[row])) for row in rows[np.argsort(-scores[rows], kind="stable")]
        ]
