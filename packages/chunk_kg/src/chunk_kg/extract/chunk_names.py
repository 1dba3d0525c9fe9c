"""The names that each chunk mentions and is about. Capitals and headings find them, with no model."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from chunk_kg.extract.references import find_author
from chunk_kg.extract.text import sentence_spans, word_set
from chunk_kg.records.documents import DocumentRecord
from chunk_kg.records.extraction import HEADING_SEPARATOR, Passage
from chunk_kg.resolution.keys import core_words, name_key, name_words

_MOST_WORDS = 12
_MOST_CHARACTERS = 150
_WORD = re.compile(
    r"""(?:[^\W\d_]\.){2,} | \b[^\W\d_a-z]\.(?=\s) | (?:Inc|Corp|Co|Ltd|Bros|St|Jr|Sr|Mt)\.(?!\w) | &
    | [^\W_]+ (?: (?: [-&\u0300-\u036f]+ | ['’](?!s\b) | (?<=\d)[.,](?=\d) ) [^\W_]+ )*""",
    re.VERBOSE,
)
_GAP_IN_A_NAME = re.compile(r"[^\S\n]{0,2}\n?[^\S\n]{0,2}")
_LINE = re.compile(r"\S(?:.*\S)?")
_QUALIFIER = re.compile(r"\s*\([^()]*\)\Z")
_BEFORE_OPENING = re.compile(r"[\W_]*(?:(?:The|An?)\s[\W_]*)?")
_DEFINITION = re.compile(r"""["”*_]*\s(?:\(|(?:is|was|are|were)\s(?:an?|the|one)\s)""")
_DEFINED_OPENING = re.compile(
    r"(?P<name>[^\s(,]+(?:[^\S\n][^\s(,]+){0,9}?)(?:\s?\(|,\s|\s(?:is|was|are|were)\s(?:an?|the|one)\s)"
)
_NICKNAME = re.compile(r"""(?<=\w)\s?["“]\s?([^"“”]{2,20})["”]\s(?=\w)""")
_QUOTES = '"“”*_ '
_LIFE_DATES = re.compile(r"[^()\n]{0,30}\([^()]*\d{3}")
_SELF_REFERENCE = re.compile(r"\b(?:[Ww]e|[Oo]ur|[Tt]he Company)\b")
_JOINERS = word_set("and & of the in for on at to")
_PARTICLES = word_set("de del della di da du la le van von der den bin ibn al el y")
# A capital on one of these comes from its place in the sentence.
_FUNCTION_WORDS = word_set(
    "a an the this that these those each every some any all both either neither no not such other many most",
    "i he she it we you they his her its our your their my there here who whom whose what which when where",
    "why how and or but if as so yet also although though because while since unless however then thus",
    "in on at by for from of to with without within into after before during between among under over about",
    "through until upon despite is are was were be do does did has have had can could should would",
    "mr mrs ms dr",
)


class NameMention(NamedTuple):
    """`text` stands at `start:end` of the chunk's content, in the sentence or table row given."""

    text: str
    start: int
    end: int
    sentence_start: int
    sentence_end: int


class ChunkNames(NamedTuple):
    subjects: tuple[str, ...]
    """What the chunk is about: real names first, then its other headings and its opening name."""
    mentions: tuple[NameMention, ...]
    """In order. "Bank of Tarnby" comes whole, and then as "Bank" and "Tarnby"."""
    titles: tuple[str, ...]
    """The subjects that stand in a heading and that the text uses as names."""
    speaker: str | None = None
    """The subject that "we" or "the Company" stands for."""


def find_chunk_names(document: DocumentRecord) -> list[ChunkNames]:
    """The names of each of the document's chunks, which follow from this document alone."""
    passages = [Passage(content=document.content_of(c), header_path=c.header_path) for c in document.chunks]
    common_words = {word for word in _WORD.findall(document.text) if word.islower()}
    mentions = [find_mentions(passage.content, common_words) for passage in passages]
    titles = _find_titles(passages, mentions, common_words)
    author = find_author(passages)

    found = []
    for passage, mentioned in zip(passages, mentions, strict=True):
        headings = _headings(passage)
        own_titles = [heading for heading in headings if heading in titles]
        # A filing is about its author throughout, even in a table that never says so.
        speaker = [author] if author else own_titles[-1:]
        speaks = bool(speaker and _SELF_REFERENCE.search(passage.content))
        opening = _opening_names(passage.content, mentioned)
        # "Tarnby, Ohio" is mentioned as "Tarnby".
        short = [heading.partition(", ")[0] for heading in headings[:1] if _is_capitalised(heading)]
        subjects = _distinct([*own_titles, *speaker, *headings[:1], *opening, *headings, *short])
        keys = set(map(name_key, own_titles))
        confirmed = tuple(subject for subject in subjects if name_key(subject) in keys)
        found.append(ChunkNames(subjects, tuple(mentioned), confirmed, speaker[0] if speaks else None))
    return found


def sentences_and_rows(text: str) -> list[tuple[int, int]]:
    """The `(start, end)` of each sentence and of each line of a table."""
    spans = []
    prose_start = 0
    for line in _LINE.finditer(text) if " | " in text else ():
        if " | " in line[0]:
            spans += _sentences_between(text, prose_start, line.start())
            spans.append(line.span())
            prose_start = line.end()
    return spans + _sentences_between(text, prose_start, len(text))


def find_mentions(text: str, common_words: Collection[str] = ()) -> list[NameMention]:
    """Runs of capitalised words. One of `common_words` that only opens a sentence is no name."""
    mentions = []
    for sentence in sentences_and_rows(text):
        words = list(_WORD.finditer(text, *sentence))
        for run in _runs(text, words):
            for part in _whole_and_parts(run):
                name = text[part[0].start() : part[-1].end()]
                is_opener = part[0] is words[0] and name.lower() in common_words
                if not is_opener and len(part) <= _MOST_WORDS and _may_be_name(name):
                    mentions.append(NameMention(name, part[0].start(), part[-1].end(), *sentence))
    return mentions


def _sentences_between(text: str, start: int, end: int) -> list[tuple[int, int]]:
    return [(start + left, start + right) for left, right in sentence_spans(text[start:end])]


def _may_be_name(text: str) -> bool:
    return 1 < len(text.rstrip(".")) <= _MOST_CHARACTERS and any(map(str.isalpha, text))


def _is_capitalised(word: str) -> bool:
    return not word.islower() and any(map(str.isupper, word))


def _runs(text: str, words: Sequence[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for word in words:
        spelling = word[0]
        may_continue = spelling in _JOINERS or spelling in _PARTICLES or spelling.isdecimal()
        is_capitalised = _is_capitalised(spelling)
        if run and (is_capitalised or may_continue):
            is_adjacent = _GAP_IN_A_NAME.fullmatch(text, run[-1].end(), word.start())
            # A number belongs to "Apollo 11", and not to "Tarnby in 1998".
            if is_adjacent and (not spelling.isdecimal() or _is_capitalised(run[-1][0])):
                run.append(word)
                continue
        if run:
            yield run
        is_function_word = spelling.lower() in _FUNCTION_WORDS and spelling == spelling.capitalize()
        run = [word] if is_capitalised and not is_function_word else []
    if run:
        yield run


def _whole_and_parts(run: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    """Capitals cannot tell "Marks and Spencer" from "Korhal and Oduya", so both readings are kept."""
    whole = _trimmed(run)
    yield whole
    cuts = [at for at, word in enumerate(whole) if word[0] in _JOINERS]
    if cuts:
        for before, after in pairwise([-1, *cuts, len(whole)]):
            if part := _trimmed(whole[before + 1 : after]):
                yield part


def _trimmed(words: list[re.Match[str]]) -> list[re.Match[str]]:
    end = len(words)
    while end and (words[end - 1][0] in _JOINERS or words[end - 1][0] in _PARTICLES):
        end -= 1
    return words[:end]


def _headings(passage: Passage) -> list[str]:
    """Innermost first, and without a qualifier such as "(film)", which no mention repeats."""
    headings = reversed(passage.header_path.split(HEADING_SEPARATOR))
    bare = (_QUALIFIER.sub("", heading).strip() for heading in headings)
    return [heading for heading in bare if 0 < len(heading) <= _MOST_CHARACTERS]


def _opening(content: str, mentions: Sequence[NameMention]) -> NameMention | None:
    if mentions and _BEFORE_OPENING.fullmatch(content, 0, mentions[0].start):
        return mentions[0]
    return None


def _opening_names(content: str, mentions: Sequence[NameMention]) -> list[str]:
    """The name that the text opens with, in the forms that other documents may use."""
    opening = _opening(content, mentions)
    names = [" ".join(opening.text.split())] if opening else []
    if not (defined := _DEFINED_OPENING.match(content)):
        return names
    words = _NICKNAME.sub(" ", defined["name"]).strip(_QUOTES).split()
    # Capitals alone would cut a title such as "Gone with the Wind" short.
    if not words or 2 * sum(word.islower() for word in words) > len(words) or words[-1].islower():
        return names
    is_clause = defined[0].endswith(", ") and not _LIFE_DATES.match(content, defined.end("name"))
    if is_clause or all(word.lower() in _FUNCTION_WORDS for word in words):
        return names
    names.insert(0, " ".join(words))
    # A biography opens with titles, middle names and nicknames that other documents leave out.
    if len(words) > 1 and _JOINERS.isdisjoint(words) and _LIFE_DATES.match(content, defined.end("name")):
        first_names = [*words[:-1][:2], *_NICKNAME.findall(defined["name"])]
        names += [f"{first} {words[-1]}" for first in first_names]
        return [name for name in names if " " in name]
    return names


def _find_titles(
    passages: Sequence[Passage], mentions: Sequence[Sequence[NameMention]], common_words: Collection[str]
) -> set[str]:
    """The headings that the text defines, or uses as names."""
    used = set()
    titles: set[str] = set()
    for passage, mentioned in zip(passages, mentions, strict=True):
        for mention in mentioned:
            if mention.start > mention.sentence_start or " " in mention.text:
                used.add(name_key(mention.text))
        opening = _opening(passage.content, mentioned)
        if opening and _DEFINITION.match(passage.content, opening.end):
            defined = set(name_words(opening.text))
            titles.update(h for h in _headings(passage) if defined.issuperset(name_words(h)))

    for heading in {heading for passage in passages for heading in _headings(passage)}:
        words = name_words(heading)
        is_firm = heading[0].isupper() and len(core_words(heading)) < len(words) <= _MOST_WORDS / 2
        is_plain = all(word in common_words for word in core_words(heading))
        is_numbered = any(map(str.isdecimal, heading)) or set(words[-1]) <= set("ivx")
        if (is_firm or name_key(heading) in used) and not is_plain and not is_numbered:
            titles.add(heading)
    return titles


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    by_key: dict[str, str] = {}
    for name in names:
        by_key.setdefault(name_key(name), name)
    return tuple(by_key.values())
