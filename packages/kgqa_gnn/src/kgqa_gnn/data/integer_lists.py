"""JSON lists of integers, parsed straight into arrays. They are nearly all of a GNN-RAG file."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
from pydantic_core import from_json

from kgqa_gnn.data.arrays import Ints

_SUBGRAPH = re.compile(r'"subgraph"\s*:\s*\{')
_LIST = re.compile(r'\s*"(tuples|entities)"\s*:\s*(?=\[)')
_WORD = 8  # bytes


def parse_question(line: str) -> Any | None:
    """The line's JSON, with arrays in place of the subgraph's lists where they hold plain integers.

    None for a line of any other form, or with a fault that a JSON parser must name.
    """
    if not (subgraph := _SUBGRAPH.search(line)):
        return None
    arrays, rest, at = {}, line[: subgraph.end()], subgraph.end()
    while found := _LIST.match(line, at):
        name, next_key = found[1], line.find('"', found.end())
        at = line.rfind("]", found.end(), next_key if next_key > 0 else None) + 1
        if (array := _parse(line[found.end() : at].encode(), 3 if name == "tuples" else 1)) is None:
            return None
        comma = "," if line.startswith(",", at) else ""
        arrays[name], rest, at = array, f"{rest}{found[0]}null{comma}", at + len(comma)
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        fields = from_json(rest + line[at:])
        if all(fields["subgraph"][name] is None for name in arrays):
            fields["subgraph"].update(arrays)
            return fields
    return None


def _parse(text: bytes, width: int) -> Ints | None:
    """`[1, 2]` for width 1 and `[[1, 2, 3], [4, 5, 6]]` for width 3, with or without the spaces.

    With the punctuation known, the places where numbers end give their lengths. One gather then reads each
    number and what follows it as two 64-bit words, and every byte is checked.
    """
    comma = b", " if b" " in text else b","
    opening, closing = (b"[", b"]") if width == 1 else (b"[[", b"]]")
    gaps = [comma] * (width - 1) + [closing[1:] + comma + opening[1:]]
    if not (text.startswith(opening) and text.endswith(closing)):
        return None
    padded = b"".join([bytes(_WORD), memoryview(text)[: -len(closing)], gaps[-1], bytes(_WORD)])
    digit = np.frombuffer(padded, np.uint8) - np.uint8(ord("0")) < 10
    ends = (digit[1:] < digit[:-1]).nonzero()[0]
    if not len(ends) or len(ends) % width or ends[-1] != _WORD + len(text) - len(closing) - 1:
        return None
    windows = np.ndarray(len(padded) - 2 * _WORD + 1, "V16", padded, strides=(1,))
    numbers, following = windows[ends - (_WORD - 1)].view("<u8").reshape(-1, 2).T

    unused = np.empty_like(ends)  # Bytes of each number's word that lie before the number.
    unused[0] = 2 * _WORD - 1 - ends[0] + len(opening) - len(gaps[-1])
    np.subtract(ends[:-1], ends[1:] - _WORD, out=unused[1:])
    for at, gap in enumerate(gaps):
        unused[(at + 1) % width :: width] += len(gap)
        if (following[at::width] & (256 ** len(gap) - 1) != int.from_bytes(gap, "little")).any():
            return None
    if unused.view(np.uint64).max() >= _WORD:
        return None
    unused <<= 3
    digits = numbers ^ np.uint64(0x3030303030303030)
    digits >>= unused.view(np.uint64)
    digits <<= unused.view(np.uint64)
    if np.bitwise_or.reduce(digits) & np.uint64(0xF0F0F0F0F0F0F0F0):
        return None
    return _decimal(digits) if width == 1 else _decimal(digits).reshape(-1, width)


def _decimal(words: Ints) -> Ints:
    """Eight digits a word, joined in pairs, then fours, then all, each time by one multiplication."""
    for lane, digits in (("<u2", 1), ("<u4", 2), ("<u8", 4)):
        lanes = words.view(lane)
        lanes *= (10**digits << 8 * digits) + 1
        lanes >>= 8 * digits
    return words.view(np.int64)
