"""Who is meant by "it", "the Company" or a name's short form."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from chunk_kg.extract.names import Kinds, Mention, is_legal_form
from chunk_kg.extract.phrases import PhraseIndex
from chunk_kg.extract.text import Sentence
from chunk_kg.extraction_records import HEADING_SEPARATOR, Passage
from chunk_kg.ontology import Kind
from chunk_kg.resolution.keys import core_words

SENTENCES_BACK = 2

_REFERENCES = PhraseIndex(
    [
        ("author", ["we", "the registrant|issuer"]),
        ("body", ["the committee|board|council", "the board of directors", "the governing council"]),
        ("organization", ["it", "the company|firm|group|bank|corporation|retailer|startup|central-bank"]),
        ("organization", ["the central bank"]),
        ("person", ["he|she|him"]),
    ]
)
_NAME = r"((?:[A-Z][\w&.'’-]*,?\s(?:&\s|of\s)?){0,7}[A-Za-z][\w&.'’-]*)"
_AUTHOR = re.compile(
    rf"\b(?=[A-Z]){_NAME}(?:,\san?\s[\w ]{{1,40}})?\s+\((?:[^()]{{0,80}}[\"“]\s?Company,?\s?[\"”]|Exact\sname\sof)"
)
_LEAST_FIT = 0.1


def refers_back(sentence: Sentence) -> bool:
    return bool(_REFERENCES.find(sentence.folded))


def find_author(passages: Sequence[Passage]) -> str | None:
    """The company that speaks in a filing or a press release, if the document names just one."""
    texts = (f"{passage.header_path}\n{passage.content}" for passage in passages)
    names = [match[1] for text in texts for match in _AUTHOR.finditer(text)]
    spellings = sorted((" ".join(name.split()) for name in names), key=str.isupper)
    return spellings[0] if len({tuple(core_words(name)) for name in spellings}) == 1 else None


def resolve_references(
    names: Mapping[Sentence, list[Mention]], author: str | None
) -> dict[Sentence, list[Mention]]:
    """The names of a document's sentences, in order, in their full form and joined by their pronouns."""
    resolved: dict[Sentence, list[Mention]] = {}
    earlier: list[Sentence] = []
    for sentence, mentions in _with_full_names(names).items():
        earlier = [other for other in earlier[-SENTENCES_BACK:] if other.passage is sentence.passage]
        found = list(mentions)
        for role, first, last in _references(sentence, mentions):
            context = [[m for m in found if m.last < first], *(resolved[other] for other in earlier[::-1])]
            kind: Kind = "person" if role == "person" else "organization"
            name = _referent(role, sentence, last, kind, context, author)
            found = sorted([*found, Mention(first, last, name, {kind: 1.0})], key=lambda m: m.first)
        resolved[sentence] = found
        earlier.append(sentence)
    return resolved


def _references(sentence: Sentence, names: Sequence[Mention]) -> Iterator[tuple[str, int, int]]:
    taken = {at for name in names for at in name.positions}
    for role, positions in sorted(_REFERENCES.find(sentence.folded), key=lambda m: (m[1][0], -len(m[1]))):
        # In "the firm Halden Steel" the name follows.
        if taken.isdisjoint(positions) and not any(name.first == positions[-1] + 1 for name in names):
            taken.update(positions)
            yield role, positions[0], positions[-1]


def _referent(
    role: str, sentence: Sentence, last: int, kind: Kind, context: list[list[Mention]], author: str | None
) -> str | None:
    """A sentence's first name is usually its subject, and a pronoun usually carries a subject on."""
    fitting = [m.name for mentions in context for m in mentions if m.fit([kind]) > _LEAST_FIT]
    owner = author or _company_in_heading(sentence.passage)
    if role == "body":
        head = sentence.folded[last]
        return next((name for name in fitting if name and name.casefold().endswith(head)), owner)
    if role == "author" or sentence.words[last].text == "Company":
        return owner
    return fitting[0] if fitting else owner if last and kind == "organization" else None


def _company_in_heading(passage: Passage) -> str | None:
    headings = reversed(passage.header_path.split(HEADING_SEPARATOR))
    return next((h for h in headings if 1 < len(words := h.split()) < 6 and is_legal_form(words[-1])), None)


def _with_full_names(names: Mapping[Sentence, list[Mention]]) -> dict[Sentence, list[Mention]]:
    """After "Norvik Shipping", "Norvik" means the same. A name has one kind throughout its document."""
    full_names: dict[str, set[str]] = defaultdict(set)
    kinds: dict[str | None, list[Kinds]] = defaultdict(list)
    expanded: dict[Sentence, list[Mention]] = {}
    for sentence, mentions in names.items():
        expanded[sentence] = []
        for mention in mentions:
            name = mention.name or ""
            longer = full_names[name] - {other.name for other in mentions}
            if len(longer) == 1 and name not in kinds and mention.kind != "place":
                (name,) = longer
            words = name.split()
            for short in words[-1:] if mention.kind == "person" else (words[0], " ".join(words[:2])):
                full_names[short.rstrip(",")].add(name)
            kinds[name].append(mention.kinds)
            expanded[sentence].append(replace(mention, name=name))
    pooled = {name: _mean(seen) for name, seen in kinds.items()}
    return {s: [replace(m, kinds=pooled[m.name]) for m in mentions] for s, mentions in expanded.items()}


def _mean(seen: Sequence[Kinds]) -> Kinds:
    kinds = dict.fromkeys(kind for shares in seen for kind in shares)
    return {kind: sum(shares.get(kind, 0.0) for shares in seen) / len(seen) for kind in kinds}
