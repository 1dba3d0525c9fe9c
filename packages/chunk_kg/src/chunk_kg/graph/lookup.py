"""Keyword and vector look-ups over chunks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from chunk_kg.graph.group import read_group
from chunk_kg.graph.term_migration import has_terms, terms_in_memory
from chunk_kg.graph.terms import query_phrases
from chunk_kg.records.period import Period
from chunk_kg.store import Store
from chunk_kg.store.schema import CHUNK

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class KeywordLookup:
    """Asks the store's word index or, for a group of an earlier format, one that it keeps in memory."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._in_memory: dict[str | None, Store] = {}

    def best(self, text: str, limit: int, period: Period) -> list[tuple[str, float]]:
        """Call it inside a read of the store."""
        if not (phrases := query_phrases(text)):
            return []
        index = self._index()
        return index.read(lambda: index.match_words(phrases, limit, period))

    def _index(self) -> Store:
        if has_terms(self._store):
            return self._store
        revision = read_group(self._store)["revision"]
        if revision not in self._in_memory:
            self._in_memory = {revision: terms_in_memory(self._store)}
        return self._in_memory[revision]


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
