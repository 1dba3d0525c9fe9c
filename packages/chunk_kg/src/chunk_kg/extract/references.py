"""Who is meant by "it", "we" or "the Company"."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from chunk_kg.extract.full_names import Names, with_full_names
from chunk_kg.extract.name_spans import is_legal_form
from chunk_kg.extract.names import Mention
from chunk_kg.extract.phrases import PhraseIndex, Positions, phrase_list
from chunk_kg.extract.text import Sentence
from chunk_kg.extract.titles import find_titles
from chunk_kg.ontology import Kind
from chunk_kg.records.extraction import HEADING_SEPARATOR, Passage
from chunk_kg.resolution.keys import name_key

SENTENCES_BACK = 2
BODIES = ("committee", "board", "council", "directors")
"""The references to those who decide for an organisation."""

_REFERENCES = PhraseIndex(
    [
        ("author", ["we|our|us", "the registrant", "this segment"]),
        ("body", ["the|its|our committee|board|council", "the|its|our board of directors"]),
        (
            "organization",
            ["it|its", "the company|firm|group|bank|corporation|retailer|startup", "the central bank"],
        ),
        ("person", ["he|she|him|his"]),
    ]
)
_NAME = r"\b((?:[A-Z][\w&.'’-]{0,40},?\s(?:&\s|of\s)?){0,7}(?:[A-Z][\w&.'’-]{0,40}|plc))"
_CALLED_THE_COMPANY = re.compile(
    rf"""{_NAME}(?:,\san?\s[\w ]{{1,40}})?\s+\([^()]{{0,80}}["“]\s?Company,?\s?["”]"""
)
_REGISTRANT = re.compile(rf"{_NAME}[\s|]+\(Exact\s[Nn]ame\sof")
_DEFINED_ROLE = re.compile(r"""\b(?:the|an?|for)\s["“]([A-Z][a-z]+(?:\s[A-Z][a-z]+){0,3})[,.]?["”]""")
_DEFINITION = phrase_list("is|was a|an|the|one")
_LOWER_CASE = re.compile(r"\b[a-z]+\b")
_LEAST_FIT = 0.1
_OPENING_WORDS = 5


def refers_back(sentence: Sentence) -> bool:
    return any(role != "author" for role, _ in _REFERENCES.find(sentence.folded))


def find_author(passages: Sequence[Passage]) -> str | None:
    """The company that speaks in a filing or a press release: its registrant, or else its one "Company"."""
    texts = [f"{passage.header_path}\n{passage.table or passage.content}" for passage in passages]
    registrants, companies = (
        [" ".join(match[1].split()) for text in texts if cue in text for match in pattern.finditer(text)]
        for cue, pattern in (("(Exact", _REGISTRANT), ("Company", _CALLED_THE_COMPANY))
    )
    known = set(map(name_key, companies))
    # Above "(Exact name" there may stand more than the name.
    registrants = [name for name in registrants if name_key(name) in known] or registrants
    keys = Counter(map(name_key, registrants or companies))
    if len(keys) != 1:
        return None
    return min((name for name in (*registrants, *companies) if name_key(name) in keys), key=str.isupper)


def resolve_references(names: Names, passages: Sequence[Passage]) -> dict[Sentence, list[Mention]]:
    """The names in some sentences of a document, in their full form and joined by their pronouns.

    The organisation that the document is by or about is an implied mention of each sentence.
    """
    author = find_author(passages)
    # A contract's (the "Former Issuer") is a role, and no entity.
    roles = {role for passage in passages for role in _DEFINED_ROLE.findall(passage.content)}
    references = {sentence: list(_references(sentence, mentions)) for sentence, mentions in names.items()}
    plain_words = {word for passage in passages for word in _LOWER_CASE.findall(passage.content)}
    names = {sentence: _without_departments(sentence, own, plain_words) for sentence, own in names.items()}
    proper = {
        sentence: [m for m in mentions if not any(m.first in words for _, words in references[sentence])]
        for sentence, mentions in names.items()
    }
    full = with_full_names(proper, author)
    subject = _subject_of_article(full)
    resolved: dict[Sentence, list[Mention]] = {}
    earlier: list[Sentence] = []
    for sentence, mentions in full.items():
        earlier = [other for other in earlier[-SENTENCES_BACK:] if other.passage is sentence.passage]
        context = [mention for other in reversed(earlier) for mention in resolved[other]]
        found = [
            replace(m, name=None) if m.name in roles and _is_definite(sentence, m) else m for m in mentions
        ]
        speaker = author or _company_in_heading(sentence.passage)
        for role, words in references[sentence]:
            kind: Kind = "person" if role == "person" else "organization"
            near = [m for m in found if m.last < words[0] and _may_be(m, kind)]
            far = [m for m in context if not m.is_implied and _may_be(m, kind)]
            if role == "person":
                name = next((mention.name for mention in (*near, *far)), None)
            else:
                name = _referent(role, sentence, words, near, far, speaker, speaker or subject)
            mention = Mention(words[0], words[-1], name, {kind: 1.0}, sentence.folded[words[-1]])
            found = sorted([*found, mention], key=lambda m: m.first)
        main = speaker or subject
        resolved[sentence] = [Mention.implied(main), *found] if main else found
        earlier.append(sentence)
    return resolved


def _without_departments(sentence: Sentence, mentions: list[Mention], plain_words: set[str]) -> list[Mention]:
    """After "Vice President, ", words that the document also writes in lower case name no firm."""
    ends = {t.stop for t in find_titles(sentence.folded) if sentence.at(t.stop - 2) == "vice"}
    kept = []
    for mention in mentions:
        words = [sentence.folded[at] for at in mention.positions]
        is_plain = plain_words.issuperset(word for word in words if word.isalpha())
        follows = mention.first - 1 in ends and sentence.at(mention.first - 1) in (",", "of", "and")
        if follows and is_plain and not is_legal_form(sentence.words[mention.last].text):
            ends.add(mention.last + 1)
        else:
            kept.append(mention)
    return kept


def _subject_of_article(names: Names) -> str | None:
    """An article on a firm opens with "Norvik Shipping is a ..."."""
    for sentence, mentions in list(names.items())[:1]:
        if mentions and mentions[0].first <= 1 and mentions[0].kind == "organization":
            return mentions[0].name if _DEFINITION.find(sentence.folded) else None
    return None


def _may_be(mention: Mention, kind: Kind) -> bool:
    """A firm's name of one unknown word is often tagged as a person's."""
    may_be_mistagged = mention.kind == "person" and not mention.reference and " " not in (mention.name or " ")
    return (may_be_mistagged and mention.fit(["person"]) < 1) or mention.fit([kind]) > _LEAST_FIT


def _is_definite(sentence: Sentence, mention: Mention) -> bool:
    return sentence.at(mention.first - 1) in ("the", "a", "an", "with", "for")


def _references(sentence: Sentence, names: Sequence[Mention]) -> Iterator[tuple[str, Positions]]:
    """Not those that lead to a name, as in "the board of Norvik" or "the firm Halden Steel"."""
    taken: set[int] = set()
    firms = [name for name in names if name.fit(["organization"]) > _LEAST_FIT]
    for role, words in sorted(_REFERENCES.find(sentence.folded), key=lambda m: (m[1][0], -len(m[1]))):
        after = words[-1] + 1
        leads_on = any(name.first - (sentence.at(after) == "of") <= after <= name.last for name in firms)
        is_in_a_name = any(name.first <= words[0] <= name.last and name.first < name.last for name in firms)
        is_acronym = sentence.words[words[0]].text in ("US", "IT", "ITS")
        if taken.isdisjoint(words) and not (is_acronym or is_in_a_name or (leads_on and len(words) > 1)):
            yield role, words
        taken.update(words)


def _referent(
    role: str,
    sentence: Sentence,
    words: Positions,
    near: Sequence[Mention],
    far: Sequence[Mention],
    speaker: str | None,
    main: str | None,
) -> str | None:
    """A sentence's first name is usually its subject, and a pronoun usually carries a subject on."""
    head = sentence.words[words[-1]].text
    if role == "author":
        return speaker
    if role == "body" and sentence.folded[words[0]] != "its":
        return next((m.name for m in (*near, *far) if m.name and m.name.endswith(head.title())), main)
    is_noun = role == "organization" and len(words) > 1
    if is_noun and (head == "Company" or (main and (head.istitle() or not near))):
        return main
    # In "A successor of Halden Steel, it is based in Oslo" the opening phrase is about "it".
    if main and head == "it" and sentence.at(words[0] - 1) == ",":
        near = [mention for mention in near if sentence.at(mention.first - 1) not in ("of", "to", "with")]
    if main and not near:
        far = [mention for mention in far[:1] if mention.first < _OPENING_WORDS]
    return next((mention.name for mention in (*near, *far)), main)


def _company_in_heading(passage: Passage) -> str | None:
    headings = reversed(passage.header_path.split(HEADING_SEPARATOR))
    return next((h for h in headings if 1 < len(words := h.split()) < 6 and is_legal_form(words[-1])), None)
