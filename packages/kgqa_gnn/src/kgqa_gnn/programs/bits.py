"""Sets of positions as the bits of an integer. The search joins and compares many sets of words and kinds."""

from collections.abc import Iterable, Iterator


def as_bits(positions: Iterable[int]) -> int:
    return union(1 << position for position in positions)


def union(sets: Iterable[int]) -> int:
    joined = 0
    for bits in sets:
        joined |= bits
    return joined


def positions_of(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def holds(bits: int, position: int) -> bool:
    return bool(bits >> position & 1)


def is_subset(part: int, whole: int) -> bool:
    return not part & ~whole


def first_of(bits: int) -> int:
    """The lowest position, or -1 for the empty set."""
    return (bits & -bits).bit_length() - 1


def last_of(bits: int) -> int:
    return bits.bit_length() - 1


def end_of(bits: int) -> int:
    """The position after the last."""
    return bits.bit_length()


def run_of(start: int, end: int) -> int:
    return (1 << end) - (1 << start)


def span_of(bits: int) -> int:
    """Every position from the first to the last."""
    return run_of(first_of(bits), end_of(bits)) if bits else 0


def after(bits: int, count: int) -> int:
    """The `count` positions that follow a set."""
    return run_of(end_of(bits), end_of(bits) + count)


def runs_in(bits: int) -> Iterator[int]:
    """Each run of neighbouring positions."""
    while bits:
        end = start = first_of(bits)
        while holds(bits, end):
            end += 1
        yield run_of(start, end)
        bits &= ~run_of(start, end)
