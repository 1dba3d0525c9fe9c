"""Vectorised steps on integer arrays that the searches and batches share."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
T = TypeVar("T")


def blocks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """`items` in order, `size` at a time."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def offsets_of(counts: Ints | list[int]) -> Ints:
    """Where each of several packed runs starts, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, dtype=np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def ranges(starts: Ints, counts: Ints) -> Ints:
    """`arange(start, start + count)` for each pair, joined."""
    offsets = offsets_of(counts)
    return np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])


def run_starts(ordered: Ints) -> Flags:
    """True where a sorted array takes a new value."""
    first = np.ones(len(ordered), dtype=np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first


def distinct(values: Ints) -> Ints:
    """As `np.unique`, whose hash table is several times slower than a vectorised sort."""
    ordered = np.sort(values, axis=None)
    return ordered[run_starts(ordered)]


def stable_order(keys: Ints) -> Ints:
    """A stable argsort of keys below 2**31: sorting each key joined to its position is far faster."""
    joined = (keys.astype(np.int64) << 32) | np.arange(len(keys))
    joined.sort()
    return joined & 0xFFFFFFFF


def contains(ordered: Ints, values: Ints) -> Flags:
    """Which of `values` stand in the sorted array `ordered`."""
    if not len(ordered):
        return np.zeros(values.shape, dtype=np.bool_)
    found: Flags = ordered[np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)] == values
    return found


def shared_by(node_sets: Sequence[Ints]) -> Ints:
    """The values that stand in every one of several sorted arrays."""
    shared, *others = node_sets
    for nodes in others:
        shared = shared[contains(nodes, shared)]
    return shared
