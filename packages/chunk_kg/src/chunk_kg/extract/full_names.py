"""One spelling and one kind for a name throughout its document."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from chunk_kg.extract.names import Kinds, Mention
from chunk_kg.extract.text import Sentence, word_set
from chunk_kg.resolution.keys import initialisms, name_form, name_key

Names = Mapping[Sentence, list[Mention]]

_LEAST_FOR_A_NAME = 0.3
_BOARD = re.compile(r"Board of Directors of (?:the )?(?P<of>.+)|(?P<firm>.+) Board(?: of Directors)?")
_BEFORE_AN_ALIAS = word_set('( “ " ` the or collectively together ,')


def with_full_names(names: Names, author: str | None) -> dict[Sentence, list[Mention]]:
    """After "Norvik Shipping", "Norvik" means the same. What is hardly a name is left out."""
    pooled = _pooled(_with_firms_for_boards(names, author), author)
    kept = {s: [m for m in own if sum(m.kinds.values()) >= _LEAST_FOR_A_NAME] for s, own in pooled.items()}
    people = _people(mention for own in kept.values() for mention in own)
    longer: dict[str, set[str]] = defaultdict(set)
    # The author's own name is no short form of its subsidiaries'.
    whole = {name_key(author)} if author else set()
    expanded: dict[Sentence, list[Mention]] = {}
    for sentence, mentions in kept.items():
        expanded[sentence] = []
        for mention in _without_aliases(sentence, mentions):
            name = mention.name or ""
            # Beside "Norvik Ports", a plain "Norvik" is the group, and no short form.
            has_kin = any((other.name or "").startswith(f"{name} ") for other in mentions)
            options = set() if has_kin else longer[name] - {other.name for other in mentions}
            if mention.kind == "person" and name in people:
                name = people[name]
            elif len(options) == 1 and name_key(name) not in whole and mention.kind != "place":
                (name,) = options
            words = name.split()
            if mention.kind in ("organization", "person"):
                for short in (
                    [_surname(name)] if mention.kind == "person" else (words[0], " ".join(words[:2]))
                ):
                    longer[short.rstrip(",")].add(name)
            whole.add(name_key(name))
            expanded[sentence].append(replace(mention, name=name))
    return _pooled(expanded, author)


def _with_firms_for_boards(names: Names, author: str | None) -> Names:
    """The "Norvik Board" is Norvik if the document knows that firm. A "Safety Board" is its own body."""
    known = {mention.identity for own in names.values() for mention in own if mention.kind == "organization"}
    if author:
        known.add(name_key(author))

    def firm_for(mention: Mention) -> Mention:
        board = _BOARD.fullmatch(mention.name or "")
        if board and (board["of"] or name_key(board["firm"]) in known):
            return replace(mention, name=board["of"] or board["firm"])
        return mention

    return {sentence: list(map(firm_for, own)) for sentence, own in names.items()}


def _people(mentions: Iterable[Mention]) -> dict[str, str]:
    """The fullest spelling for "Ann Lowe" and "ANN B. LOWE", and for a surname that one person has."""
    spellings: dict[tuple[str, str], set[str]] = defaultdict(set)
    for mention in mentions:
        if mention.kind == "person" and mention.name and len(words := mention.name.casefold().split()) > 1:
            spellings[words[0], words[-1]].add(mention.name)
    fullest: dict[str, str] = {}
    by_surname = defaultdict(list)
    for names in spellings.values():
        best = max(sorted(names), key=lambda name: (not name.isupper(), len(name)))
        # Two middle initials are two people.
        if len({name_form(name) for name in names if len(name.split()) > 2}) <= 1:
            fullest |= dict.fromkeys(names, best)
        by_surname[_surname(best)].append(fullest.get(best))
    return fullest | {surname: own[0] for surname, own in by_surname.items() if len(own) == 1 and own[0]}


def _surname(name: str) -> str:
    return next((word for word in reversed(name.split()) if word not in ("II", "III", "IV")), name)


def _without_aliases(sentence: Sentence, mentions: Sequence[Mention]) -> list[Mention]:
    """In `Norvik Shipping ("Norvik")` the second name adds no party."""
    kept: list[Mention] = []
    for mention in mentions:
        between = sentence.folded[kept[-1].last + 1 : mention.first] if kept else ()
        if _BEFORE_AN_ALIAS.issuperset(between) and not {"(", "or"}.isdisjoint(between):
            full, short = kept[-1].name or "", name_form(mention.name or "")
            is_whole_aside = "(" in between and sentence.at(mention.last + 1) in (")", "”", '"')
            is_short = short in name_form(full) or short in initialisms(full)
            if is_short or (is_whole_aside and (len(between) > 1 or (mention.name or "").isupper())):
                continue
        kept.append(mention)
    return kept


def _pooled(names: Names, author: str | None) -> dict[Sentence, list[Mention]]:
    seen: dict[object, list[Kinds]] = defaultdict(list)
    for mention in (mention for own in names.values() for mention in own):
        seen[mention.identity].append(mention.kinds)
    pooled = {identity: _mean(kinds) for identity, kinds in seen.items()}
    if author:
        pooled[name_key(author)] = {"organization": 1.0}
    return {s: [replace(m, kinds=pooled[m.identity]) for m in own] for s, own in names.items()}


def _mean(seen: Sequence[Kinds]) -> Kinds:
    kinds = dict.fromkeys(kind for shares in seen for kind in shares)
    return {kind: sum(shares.get(kind, 0.0) for shares in seen) / len(seen) for kind in kinds}
