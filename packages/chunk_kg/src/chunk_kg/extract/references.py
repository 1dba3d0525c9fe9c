"""Who is meant by "it", "the Company" or a name's short form."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from chunk_kg.extract.names import Kinds, Mention, is_legal_form
from chunk_kg.extract.phrases import PhraseIndex, Positions
from chunk_kg.extract.text import Sentence
from chunk_kg.ontology import Kind
from chunk_kg.records.extraction import HEADING_SEPARATOR, Passage
from chunk_kg.resolution.keys import core_words

SENTENCES_BACK = 2

_REFERENCES = PhraseIndex(
    [
        ("author", ["we", "the registrant"]),
        ("body", ["the|its|our committee|board|council", "the|its|our board of directors"]),
        (
            "organization",
            ["it", "the company|firm|group|bank|corporation|retailer|startup", "the central bank"],
        ),
        ("person", ["he|she|him"]),
    ]
)
_NAME = r"\b((?:[A-Z][\w&.'’-]{0,40},?\s(?:&\s|of\s)?){0,7}(?:[A-Z][\w&.'’-]{0,40}|plc))"
_CALLED_THE_COMPANY = r"""(?:,\san?\s[\w ]{1,40})?\s+\([^()]{0,80}["“]\s?Company,?\s?["”]"""
_AUTHOR = re.compile(rf"{_NAME}(?:{_CALLED_THE_COMPANY}|\s+\(Exact\sname\sof)")
_DEFINED_ROLE = re.compile(r"""\b(?:the|an?|for)\s["“]([A-Z][a-z]+(?:\s[A-Z][a-z]+){0,3})[,.]?["”]""")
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
    names: Mapping[Sentence, list[Mention]], passages: Sequence[Passage]
) -> dict[Sentence, list[Mention]]:
    """The names in some sentences of a document, in their full form and joined by their pronouns."""
    author = find_author(passages)
    # A contract's (the "Former Issuer") is a role, and no entity.
    roles = {role for passage in passages for role in _DEFINED_ROLE.findall(passage.content)}
    references = {sentence: list(_references(sentence, mentions)) for sentence, mentions in names.items()}
    proper = {
        sentence: [m for m in mentions if not any(m.first in words for _, words in references[sentence])]
        for sentence, mentions in names.items()
    }
    resolved: dict[Sentence, list[Mention]] = {}
    earlier: list[Sentence] = []
    for sentence, mentions in _with_full_names(proper).items():
        earlier = [other for other in earlier[-SENTENCES_BACK:] if other.passage is sentence.passage]
        found = [
            replace(m, name=None) if m.name in roles and _is_definite(sentence, m) else m for m in mentions
        ]
        for role, words in references[sentence]:
            context = [mention for mention in found if mention.last < words[0]]
            for other in reversed(earlier):
                context += resolved[other]
            kind: Kind = "person" if role == "person" else "organization"
            candidates = [mention.name for mention in context if _may_be(mention, kind)]
            speaker = author or _company_in_heading(sentence.passage)
            name = _referent(role, sentence, words, candidates, speaker)
            found = sorted([*found, Mention(words[0], words[-1], name, {kind: 1.0})], key=lambda m: m.first)
        resolved[sentence] = found
        earlier.append(sentence)
    return resolved


def _may_be(mention: Mention, kind: Kind) -> bool:
    """A firm's name of one unknown word is often tagged as a person's."""
    may_be_mistagged = mention.kind == "person" and " " not in (mention.name or " ")
    return may_be_mistagged or mention.fit([kind]) > _LEAST_FIT


def _is_definite(sentence: Sentence, mention: Mention) -> bool:
    return sentence.at(mention.first - 1) in ("the", "a", "an", "with", "for")


def _references(sentence: Sentence, names: Sequence[Mention]) -> Iterator[tuple[str, Positions]]:
    """Not those that lead to a name, as in "the board of Norvik" or "the firm Halden Steel"."""
    taken: set[int] = set()
    for role, words in sorted(_REFERENCES.find(sentence.folded), key=lambda m: (m[1][0], -len(m[1]))):
        after = words[-1] + 1
        if taken.isdisjoint(words) and not any(
            name.first - (sentence.at(after) == "of") <= after <= name.last for name in names
        ):
            taken.update(words)
            yield role, words


def _referent(
    role: str, sentence: Sentence, words: Positions, candidates: list[str | None], author: str | None
) -> str | None:
    """A sentence's first name is usually its subject, and a pronoun usually carries a subject on."""
    head = sentence.words[words[-1]].text
    if role == "author" or head == "Company":
        return author
    if role == "body" and sentence.folded[words[0]] != "its":
        return next((name for name in candidates if name and name.endswith(head.title())), author)
    return candidates[0] if candidates else author if len(words) > 1 else None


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
