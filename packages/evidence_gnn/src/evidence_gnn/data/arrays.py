"""Array types, and lists of unequal length held as one flat array with the start of each list."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

PAD = -1


def starts_of(lengths: ArrayLike) -> Ints:
    """Where each list starts in the flat array, and last where the array ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(starts: Ints) -> Ints:
    """For each place in the flat array, its list."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def members(starts: Ints, lists: Ints) -> Ints:
    """The places in the flat array of the given lists, in their order."""
    lengths = starts[lists + 1] - starts[lists]
    return np.repeat(starts[lists] - starts_of(lengths)[:-1], lengths) + np.arange(lengths.sum())


def top_places(values: Floats, starts: Ints, k: int) -> Ints:
    """`[lists, k]`: the places of each list's highest finite values, ties by place, then `PAD`."""
    lists = owners(starts)
    order = np.lexsort((-values, lists))
    rank = np.arange(len(values)) - starts[lists]
    kept = (rank < k) & np.isfinite(values[order])
    top = np.full((len(starts) - 1, k), PAD)
    top[lists[kept], rank[kept]] = order[kept]
    return top


def take(values: NDArray[Any], places: Ints, fill: float = 0) -> NDArray[Any]:
    """`values[places]`, with `fill` wherever the place is `PAD`."""
    taken = np.full(places.shape + values.shape[1:], fill, values.dtype)
    taken[places != PAD] = values[places[places != PAD]]
    return taken


def pad_rows(rows: Sequence[Sequence[float]], fill: float, width: int = 1) -> NDArray[Any]:
    """Lists as the rows of a matrix that is at least `width` wide."""
    matrix = np.full((len(rows), max([width, *map(len, rows)])), fill)
    for target, row in zip(matrix, rows, strict=True):
        target[: len(row)] = row
    return matrix


def slices(total: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, total, size))


def ratio(part: ArrayLike, whole: ArrayLike, undefined: float = np.nan) -> Floats:
    """`part / whole`, and `undefined` where `whole` is 0."""
    return np.where(whole, np.divide(part, np.where(whole, whole, np.nan)), undefined)
