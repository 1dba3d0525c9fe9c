"""JSON lists of integers, parsed straight into arrays. They are nearly all of a GNN-RAG file."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
from pydantic_core import from_json

from kgqa_gnn.data.arrays import Ints

_SUBGRAPH = re.compile(rb'"subgraph"\s*:\s*\{')
_LIST = re.compile(rb'\s*"(tuples|entities)"\s*:\s*(?=\[)')
_WORD = 8  # bytes
_COMMA = ord(",")


def parse_question(line: str) -> Any | None:
    """The line's JSON, with arrays in place of the subgraph's lists where they hold plain integers.

    None for a line of any other form, or with a fault that a JSON parser must name.
    """
    raw = line.encode()
    if not (subgraph := _SUBGRAPH.search(raw)):
        return None
    arrays, rest, at = {}, raw[: subgraph.end()], subgraph.end()
    while found := _LIST.match(raw, at):
        name, next_key = found[1].decode(), raw.find(b'"', found.end())
        at = raw.rfind(b"]", found.end(), next_key if next_key > 0 else None) + 1
        if not at or (array := _parse(raw, found.end(), at, 3 if name == "tuples" else 1)) is None:
            return None
        comma = b"," if raw.startswith(b",", at) else b""
        arrays[name], rest, at = array, rest + found[0] + b"null" + comma, at + len(comma)
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        fields = from_json(rest + raw[at:])
        if all(fields["subgraph"][name] is None for name in arrays):
            fields["subgraph"].update(arrays)
            return fields
    return None


def _parse(line: bytes, start: int, end: int, width: int) -> Ints | None:
    """`[1, 2]` for width 1 and `[[1, 2, 3], [4, 5, 6]]` for width 3, with or without the spaces.

    The commas give each number's place and length. One gather then reads the numbers as 64-bit words, a
    column at a time, and every byte is checked. The list's key lies before `start`, so each word is whole.
    """
    text = np.frombuffer(line, np.uint8, end - start, start)
    is_comma = text == _COMMA
    is_comma[0] = is_comma[-1] = True  # The outer brackets bound a number as commas do.
    commas = is_comma.nonzero()[0]
    if (len(commas) - 1) % width:
        return None
    spaced = int(line.startswith(b", ", start + commas[1]))
    if spaced and text[1:].take(commas[1:-1]).tobytes() != b" " * (len(commas) - 2):
        return None

    bounds = np.empty((width + 1, len(commas[1:]) // width), dtype=np.int64)  # A row's commas, by column.
    bounds[0], bounds[1:] = commas[:-1:width], commas[1:].reshape(-1, width).T
    bounds[0, 0] -= spaced  # No space follows the outer bracket.
    if width > 1:
        bounds[0] += 1
        bounds[-1] -= 1
        openings, closings = text[spaced:].take(bounds[0]), text.take(bounds[-1])
        if openings.tobytes() != b"[" * len(openings) or closings.tobytes() != b"]" * len(closings):
            return None

    unused = (bounds[:-1] - bounds[1:]).view(np.uint64)  # Bytes of each number's word before the number.
    unused += np.uint64(_WORD + 1 + spaced)
    if unused.max() >= _WORD:
        return None
    digits = np.ndarray(len(text), "<u8", line, start - _WORD, strides=(1,))[bounds[1:]]
    digits ^= np.uint64(0x3030303030303030)
    unused <<= np.uint64(3)
    digits >>= unused
    digits <<= unused
    if digits.view(np.uint8).max() > 9:
        return None
    return _decimal(digits)[0] if width == 1 else _decimal(digits).T


def _decimal(words: Ints) -> Ints:
    """Eight digits a word, joined in pairs, then fours, then all, each time by one multiplication."""
    for lane, digits in (("<u2", 1), ("<u4", 2), ("<u8", 4)):
        lanes = words.view(lane)
        lanes *= (10**digits << 8 * digits) + 1
        lanes >>= 8 * digits
    return words.view(np.int64)
