"""What all features share. Their names are the keys of a stored ranker, so none may be renamed."""

from collections.abc import Iterator

from kgqa_gnn.programs.bits import span_of

Features = dict[str, float]
Evidence = Iterator[tuple[str, float]]

UNDERSTOOD = 0.55
_FARTHEST = 3


def band(strength: float) -> str:
    if strength < 0.3:
        return "weak"
    if strength < UNDERSTOOD:
        return "fair"
    return "good" if strength < 0.8 else "strong"


def distance(first: int, second: int, counted: int) -> int:
    """How many of the `counted` words stand between two sets of words."""
    if not first or not second or first & span_of(second) or second & span_of(first):
        return 0
    between = span_of(first | second) & ~span_of(first) & ~span_of(second)
    return (between & counted).bit_count()


def short_distance(first: int, second: int, counted: int) -> int:
    return min(distance(first, second, counted), _FARTHEST)
