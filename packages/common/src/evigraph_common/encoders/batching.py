"""Batches that an edit leaves alone, and a memo of what a model gave for each.

A result's last digits depend on its batch. So whole batches are remembered, and the texts themselves say
where a batch ends. What comes from a memo is then, bit for bit, what the model would give again.
"""

import hashlib
import json
import math
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from evigraph_common.progress import track_for_listener

Arrays = dict[str, NDArray[Any]]

BATCHES = "Batches"
"""What a listener to progress is told of each run of a model."""

_TOKENS_ON_A_CPU = 256
_TOKENS_ON_AN_ACCELERATOR = 4096
_LONGEST_TO_SHORTEST = 1.5
_LARGEST_TO_USUAL = 3


@dataclass
class Memo:
    """Results by batch: the `earlier` ones, and those that were `used` since, whether old or new."""

    earlier: Mapping[str, Arrays] = field(default_factory=dict)
    used: dict[str, Arrays] = field(default_factory=dict)

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Memo":
        """The memo that starts from what `to_bytes` gave."""
        from safetensors.numpy import load

        earlier: dict[str, Arrays] = {}
        for name, array in load(packed).items():
            batch, _, part = name.partition("/")
            earlier.setdefault(batch, {})[part] = array
        return cls(earlier)

    def to_bytes(self) -> bytes:
        """The results that were used. The others are forgotten, so edits do not make it grow."""
        from safetensors.numpy import save

        named: Arrays = {}
        for batch, arrays in self.used.items():
            named |= {f"{batch}/{part}": array.copy(order="C") for part, array in arrays.items()}
        return save(named)


_memo: ContextVar[Memo | None] = ContextVar("memo", default=None)


@contextmanager
def remembering(memo: Memo) -> Iterator[None]:
    """Have `run_batches` read and fill `memo`, within the block and in this thread."""
    token = _memo.set(memo)
    try:
        yield
    finally:
        _memo.reset(token)


def stable_batches(texts: Sequence[str], lengths: Sequence[int], usual_tokens: int) -> list[list[int]]:
    """Group indices of like length. Adding or removing a text changes only the batches next to it."""
    checksums = [zlib.crc32(text.encode(errors="surrogatepass")) for text in texts]
    batches: list[list[int]] = []
    open_class = None
    for index in sorted(range(len(texts)), key=lambda index: (lengths[index], texts[index])):
        length = max(lengths[index], 1)
        length_class = int(math.log(length, _LONGEST_TO_SHORTEST))
        if length_class != open_class or len(batches[-1]) * length >= _LARGEST_TO_USUAL * usual_tokens:
            batches.append([])
        batches[-1].append(index)
        ends_batch = checksums[index] % usual_tokens < length
        open_class = None if ends_batch else length_class
    return batches


def run_batches(
    identity: str,
    model: Any,
    texts: Sequence[str],
    lengths: Sequence[int],
    run: Callable[[list[int]], Arrays],
) -> Iterator[tuple[list[int], Arrays]]:
    """Each stable batch of indices with what `run` gives for it, or gave as the memo in use remembers.

    `identity` names the weights and settings, and `texts` hold all else that a result depends on.
    """
    memo = _memo.get()
    device, dtype = model.device.type, str(model.dtype)
    usual_tokens = _TOKENS_ON_A_CPU if device == "cpu" else _TOKENS_ON_AN_ACCELERATOR
    for rows in track_for_listener(stable_batches(texts, lengths, usual_tokens), BATCHES):
        if memo is None:
            yield rows, run(rows)
            continue
        content = json.dumps([identity, device, dtype, [texts[row] for row in rows]])
        key = hashlib.blake2b(content.encode(), digest_size=16).hexdigest()
        memo.used[key] = memo.used.get(key) or memo.earlier.get(key) or run(rows)
        yield rows, memo.used[key]
