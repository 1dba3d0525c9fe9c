"""Names reduced to what tells one from another."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from evigraph_common.text.names import strip_accents

_APOSTROPHES = str.maketrans("’‘`ʼ", "''''")
_TRAILING_BRACKETS = re.compile(r"(.*\S)\s*\(([^()]+)\)")
_SEPARATORS = re.compile(r"""[\s,;:!?"“”„«»()\[\]/\\*_®©\-‐‑–—]+""")
_WEB_ENDING = re.compile(r"(?<=\w)\.com\b")
_MINOR_WORDS = {"and", "of", "the", "for", "de", "in", "on"}
_SPELT_OUT = {"bros": "brothers", "intl": "international", "int'l": "international"}
# Indonesian, Russian and Japanese companies may carry these in front.
_LEADING_FORMS = (
    *("pt", "pao", "oao", "pjsc", "ojsc", "jsc", "public joint stock company", "open joint stock company"),
    *("kabushiki kaisha", "kabushiki gaisha"),
)
_MORE_LEGAL_FORMS = (
    *("tbk", "persero", "berhad", "aktiengesellschaft", "aktiebolag", "abp", "n v", "s a", "coltd", "pty"),
    *("public company", "public limited company", "limited partnership", "limited liability company"),
    *("sociedad anonima", "societe anonyme", "societa per azioni", "spółka akcyjna", "s de rl de cv"),
    *("n.a.", "national association", "et cie"),
)
# Most short forms of cleanco's list are more often part of a name: Vodafone UK is not Vodafone.
_SHORT_LEGAL_FORMS = frozenset("ab ag as bv co dd hf kg kk lp na nl nv oy pt sa se".split())  # noqa: SIM905
_NOT_LEGAL_FORMS = {"private", "unlimited", "cio", "ent", "etat", "sas", "sep", "ses", "vat", "zoo"}
_LONGEST_FORM = 5
_KINDS_BY_PRECEDENCE = ("topic", "organization", "person", "place")
_UNKNOWN_KINDS = (None, "", "other")


def _split(text: str) -> list[str]:
    plain = strip_accents(text.replace("™", "")).casefold()
    plain = _WEB_ENDING.sub("", plain)
    # A full stop between digits tells "Fund 1.5" from "Fund 15".
    plain = re.sub(r"(?<!\d)\.|\.(?!\d)", "", plain.translate(_APOSTROPHES).replace("&", " and "))
    return [_SPELT_OUT.get(word, word) for word in _SEPARATORS.split(plain) if word]


def name_words(name: str) -> list[str]:
    """Without case, accents, punctuation, a leading article or a closing possessive."""
    words = _split(name) or [name.strip().casefold()]
    if len(words) > 1 and words[0] == "the":
        del words[0]
    words[-1] = words[-1].removesuffix("'s") or words[-1]
    return words


@cache
def _legal_forms() -> frozenset[tuple[str, ...]]:
    from cleanco.clean import get_unique_terms

    forms = {tuple(_split(term)) for term in (*get_unique_terms(), *_LEADING_FORMS, *_MORE_LEGAL_FORMS)}
    return frozenset(
        form
        for form in forms
        if (letters := "".join(form)) not in _NOT_LEGAL_FORMS
        and (len(letters) > 2 or letters in _SHORT_LEGAL_FORMS)
    )


def _legal_ending(words: list[str]) -> int:
    """How many of the last words are a legal form. At least one word is left for the name."""
    sizes = range(min(_LONGEST_FORM, len(words) - 1), 0, -1)
    return next((size for size in sizes if tuple(words[-size:]) in _legal_forms()), 0)


def core_words(name: str) -> list[str]:
    """The name's words without its legal form."""
    words = name_words(name)
    for form in map(str.split, _LEADING_FORMS):
        if len(words) > len(form) and words[: len(form)] == form:
            del words[: len(form)]
    while size := _legal_ending(words):
        del words[-size:]
    words[-1] = words[-1].removesuffix("'s") or words[-1]
    return words


@lru_cache(maxsize=65_536)
def spells_legal_form(words: str) -> bool:
    """Whether they add nothing to a name but its legal form, as "Co., Ltd." does."""
    return core_words(f"x {words}") == ["x"]


def initialisms(name: str) -> set[str]:
    """The name's initials, with and without its minor words and its legal form."""
    variants = [name_words(name), core_words(name)]
    variants += [[word for word in words if word not in _MINOR_WORDS] for words in variants]
    return {"".join(word[0] for word in words) for words in variants if len(words) > 1}


def _joined(words: Iterable[str]) -> str:
    return "".join(words).replace("'", "")


def name_form(name: str) -> str:
    """Equal for spellings that nothing can part: "Apple Inc." and "APPLE INC"."""
    return _joined(name_words(name))


@lru_cache(maxsize=65_536)
def name_key(name: str) -> str:
    """Equal for spellings of one entity, unless a user split them: "Apple Inc." and "Apple's"."""
    if not (brackets := _TRAILING_BRACKETS.fullmatch(name.strip())):
        return _joined(core_words(name))
    head, qualifier = brackets[1], name_form(brackets[2])
    key = _joined(core_words(head))
    # A full legal name needs no qualifier: what follows it is a seat or a ticker.
    is_aside = _legal_ending(name_words(head)) or tuple(name_words(brackets[2])) in _legal_forms()
    return key if is_aside or qualifier in initialisms(head) else f"{key} ({qualifier})"


def qualify(mentions: Iterable[tuple[str, str | None]]) -> dict[tuple[str, str | None], str]:
    """The spelling of each `(mention, kind)` of one document.

    Where the document uses a name for things of two kinds, all but one carry their kind: "Apple (fruit)".
    """
    spellings = {(mention, kind): " ".join(mention.split()) for mention, kind in mentions}
    kinds = defaultdict(set)
    for (_, kind), spelling in spellings.items():
        if kind not in _UNKNOWN_KINDS:
            kinds[name_key(spelling)].add(str(kind))

    for (mention, kind), spelling in spellings.items():
        if kind not in _UNKNOWN_KINDS and kind != min(kinds[name_key(spelling)], key=_precedence):
            spellings[mention, kind] = f"{spelling} ({kind})"
    return spellings


def _precedence(kind: str) -> tuple[int, str]:
    """The least keeps the bare name."""
    return [*_KINDS_BY_PRECEDENCE, kind].index(kind), kind
