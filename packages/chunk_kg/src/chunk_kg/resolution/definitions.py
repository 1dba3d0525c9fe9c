"""Aliases that a text defines, such as `International Business Machines (IBM)`."""

import re
from collections.abc import Iterator

from chunk_kg.resolution.keys import (
    core_words,
    initialisms,
    name_form,
    name_key,
    name_words,
    spells_legal_form,
)

_LOOK_BACK = 160
_MOST_WORDS = 12
_BRACKETS = re.compile(r"\(([^()]{2,120})\)")
_QUOTED = re.compile(r"[\"“‘]([^\"“”]{2,60}?)[,.]?[\"”’](?!\w)")
_ROLE = re.compile(r"\b[Tt]he [\"“‘](\w+)[,.]?[\"”’]")
_TICKER = re.compile(r"(?i:NYSE|NASDAQ|LSE|TSX|ASX|OSE|OTC|Euronext)[\w ]{0,12}:\s*([A-Z][A-Z.]{2,6})")
_ALSO_KNOWN = re.compile(
    r",?\s\(?(?:(?:also|formerly|better|previously|now)\s(?:known\sas|called|named)|doing\sbusiness\sas|d/b/a)\s"
)
_CONNECTORS = {"of", "and", "for", "the", "de", "&", "in", "on"}
_ABBREVIATED = re.compile(r"(?:\w\.)+,?|(?i:inc|corp|co|ltd|st|bros)\.,?")
_NAME_AHEAD = re.compile(r"(?:the\s)?[\"“]?((?:[^\W\d_a-z][\w&'’-]*)(?:\s(?:of\s|&\s)?[^\W_a-z][\w&'’-]*)*)")


def find_definitions(text: str) -> set[tuple[str, str]]:
    """Each `(alias, name)` that `text` defines. A role such as `(the "Bank")` is no alias."""
    found = {*_in_brackets(text), *_in_words(text)}
    return {(alias, name) for alias, name in found if name_key(alias) != name_key(name)}


def _words_before(text: str, end: int) -> list[str]:
    return text[max(0, end - _LOOK_BACK) : end].rsplit("\n\n", 1)[-1].replace("*", "").split()[-_MOST_WORDS:]


def _name_before(text: str, end: int) -> list[str]:
    """The capitalised words that end at `end`."""
    run: list[str] = []
    for word in reversed(_words_before(text, end)):
        before_legal_form = word.endswith(",") and bool(run) and spells_legal_form(" ".join(run))
        ends_clause = word[-1] in ".,;:!?)" and not _ABBREVIATED.fullmatch(word) and not before_legal_form
        is_part = word[0].isupper() or word[0].isdigit() or spells_legal_form(word)
        if ends_clause or not (is_part or (run and word in _CONNECTORS)):
            break
        run.insert(0, word)
    while run and run[0].lower() in _CONNECTORS:
        del run[0]
    return run


def _endings(words: list[str]) -> Iterator[str]:
    """Every name that `words` could end in, shortest first."""
    starts = (start for start in reversed(range(len(words))) if words[start].lower() not in _CONNECTORS)
    return (" ".join(words[start:]) for start in starts)


def _abbreviates(alias: str, name: str) -> bool:
    letters = name_form(alias.replace("&", ""))
    return sum(map(str.isupper, alias)) > 1 and " " not in alias and letters in initialisms(name)


def _shortens(alias: str, name: str) -> bool:
    short = name_words(alias)
    return alias[0].isupper() and short != core_words(name) and short == name_words(name)[: len(short)]


def _in_brackets(text: str) -> Iterator[tuple[str, str]]:
    for brackets in _BRACKETS.finditer(text):
        inside = " ".join(brackets[1].split())
        if not inside or inside.islower() or not (words := _name_before(text, brackets.start())):
            continue
        if ticker := _TICKER.match(inside):
            yield ticker[1], " ".join(words).removeprefix("Shares of ")
        elif _abbreviates(words[-1], inside):
            yield words[-1], inside
        quoted = [alias.strip() for alias in _QUOTED.findall(inside) if alias.strip()]
        short_forms = set(quoted) - set(_ROLE.findall(inside))
        for alias in quoted or [inside]:
            for name in _endings(words):
                if _abbreviates(alias, name) or (alias in short_forms and _shortens(alias, name)):
                    yield alias, name
                    break


def _in_words(text: str) -> Iterator[tuple[str, str]]:
    for cue in _ALSO_KNOWN.finditer(text):
        words, alias = _name_before(text, cue.start()), _NAME_AHEAD.match(text, cue.end(), cue.end() + 120)
        if words and alias:
            yield " ".join(alias[1].split()), " ".join(words)
