"""Checks that no label reaches a model, through a feature or through a split."""

import re
from collections.abc import Hashable, Iterable, Mapping

from evigraph_common.errors import InputError, preview


class LeakageError(InputError):
    """A feature comes from the labels, or two splits share a member."""


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_FROM_LABELS = re.compile(
    r"(^|_)(gold|ground_?truth|mrr|n_?dcg|labels?|has_evidence|(recall|precision|map|hits?)_(at|k|\d+))(_|$)"
    r"|^(y|y_true|target|map|recall)$"
)


def forbidden_features(names: Iterable[str]) -> list[str]:
    """The names that are a label or a measure computed from labels, in any case or spelling."""
    return [name for name in names if any(map(_FROM_LABELS.search, _spellings(name)))]


def _spellings(name: str) -> list[str]:
    # Read once with capitals as word starts (`isGold`) and once without (`ReCall_At_5`).
    return ["_".join(_WORD.findall(spelling)).lower() for spelling in (name, name.lower())]


def assert_no_leakage(features: Iterable[str]) -> None:
    """Refuse features that are a label, or a measure computed from labels.

    Args:
        features: The features' names in any case or spelling, or a mapping with those keys.

    Raises:
        LeakageError: A name such as `is_gold` or `Recall@5` is among them.
    """
    if leaking := forbidden_features(features):
        raise LeakageError(f"feature {preview(leaking)} comes from the labels and would leak them")


def assert_disjoint(splits: Mapping[str, Iterable[Hashable]], what: str = "id") -> None:
    """Refuse splits that share a member.

    Args:
        splits: The members of each split, by the split's name.
        what: What a member is called in the message.

    Raises:
        LeakageError: A member stands in two splits.
    """
    home: dict[Hashable, str] = {}
    for split, members in splits.items():
        for member in members:
            if home.setdefault(member, split) != split:
                raise LeakageError(f"{what} {member!r} is in both {home[member]} and {split}")
