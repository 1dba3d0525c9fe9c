"""Spellings and the links between them, turned into entities. The result follows from the sets alone."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from chunk_kg.resolution.keys import name_form, name_key


class NameLinkKind(StrEnum):
    MERGED = "merged"
    """By a user; `first` names the entity, and the latest such merge has the greatest weight."""
    DEFINED = "defined"
    """By documents, `weight` of them. `first` is an alias for `second`, unless the two have one key: then the
    documents name them side by side, as two firms."""
    JUDGED_SAME = "judged_same"
    JUDGED_DIFFERENT = "judged_different"
    SPLIT = "split"
    """By a user, who took the alias `second` away from `first`."""


class NameLink(NamedTuple):
    kind: NameLinkKind
    first: str
    second: str
    weight: int = 0


class Cluster(NamedTuple):
    name: str
    spellings: frozenset[str]


def resolve(mentioned: Collection[str], links: Collection[NameLink] = ()) -> list[Cluster]:
    """The entities of the spellings that facts mention."""
    links = with_namesakes_split(links)
    joins = _joining_links(links)
    spellings = {*mentioned, *(end for link in links for end in (link.first, link.second))}
    sets = _SpellingSets([(link.first, link.second) for link in links if link.kind == NameLinkKind.SPLIT])
    for first, second in _pairs_to_join(spellings, joins, links):
        sets.join(first, second)

    members = defaultdict(set)
    for spelling in mentioned:
        members[sets.root(spelling)].add(spelling)
    names = {root: plainest(group) for root, group in members.items()}
    for link in sorted(joins, key=lambda link: (link.weight, link)):
        root = sets.root(link.first)
        if root not in members or root != sets.root(link.second):
            continue
        if link.kind == NameLinkKind.MERGED:
            names[root] = link.first
        elif link.kind == NameLinkKind.DEFINED:
            members[root] |= {link.first, link.second}
    return sorted(Cluster(names[root], frozenset(group | {names[root]})) for root, group in members.items())


def with_namesakes_split(links: Collection[NameLink]) -> list[NameLink]:
    """The links, with a split for each pair that documents tell apart and that no user has merged."""
    merged = _SpellingSets(splits=())
    for link in links:
        if link.kind == NameLinkKind.MERGED:
            merged.join(link.first, link.second)

    kept = []
    for link in links:
        if link.kind != NameLinkKind.DEFINED or name_key(link.first) != name_key(link.second):
            kept.append(link)
        elif merged.root(link.first) != merged.root(link.second):
            kept.append(link._replace(kind=NameLinkKind.SPLIT))
    return kept


def plainest(spellings: Iterable[str]) -> str:
    """The spelling that names an entity: the shortest in mixed case."""
    return min(spellings, key=lambda text: (text.isupper() or text.islower(), len(text), text))


def _joining_links(links: Collection[NameLink]) -> list[NameLink]:
    meanings = defaultdict(set)
    for link in links:
        if link.kind == NameLinkKind.DEFINED:
            meanings[name_key(link.first)].add(name_key(link.second))
    return [
        link
        for link in links
        if link.kind in (NameLinkKind.MERGED, NameLinkKind.JUDGED_SAME)
        or (link.kind == NameLinkKind.DEFINED and len(meanings[name_key(link.first)]) == 1)
    ]


def _pairs_to_join(
    spellings: Iterable[str], joins: Collection[NameLink], links: Collection[NameLink]
) -> list[tuple[str, str]]:
    """The pairs to join. The order matters only where a split stops some: then the alias is what leaves."""
    by_key: dict[str, dict[str, str]] = defaultdict(dict)
    for spelling in sorted(spellings):
        by_key[name_key(spelling)].setdefault(name_form(spelling), spelling)
    splits = [link for link in links if link.kind == NameLinkKind.SPLIT]
    taken_forms = {name_form(link.second) for link in splits if name_key(link.first) == name_key(link.second)}
    taken_keys = {name_key(link.second) for link in splits if name_key(link.first) != name_key(link.second)}

    ranked = [
        (bool(taken_forms & set(map(name_form, pair))), 0, pair)
        for forms in by_key.values()
        for pair in combinations(forms.values(), 2)
    ]
    for link in joins:
        pair = link.first, link.second
        is_taken = bool(taken_keys & set(map(name_key, pair)))
        ranked.append((is_taken, -1 if link.kind == NameLinkKind.MERGED and not is_taken else 1, pair))
    return [pair for *_, pair in sorted(ranked)]


class _SpellingSets:
    """Union-find over spellings' forms, which never joins two that were split."""

    def __init__(self, splits: Collection[tuple[str, str]]) -> None:
        self._parents: dict[str, str] = {}
        self._splits = splits

    def root(self, spelling: str) -> str:
        member = f"{name_key(spelling)}|{name_form(spelling)}"
        while member in self._parents:
            member = self._parents[member]
        return member

    def join(self, first: str, second: str) -> None:
        roots = {self.root(first), self.root(second)}
        if len(roots) == 2 and all(roots != set(map(self.root, split)) for split in self._splits):
            self._parents[max(roots)] = min(roots)
