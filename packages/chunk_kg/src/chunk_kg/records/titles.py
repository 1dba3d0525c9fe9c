"""The offices that a role's title names, in one spelling each."""

import re

FORMER = "former "
"""What a role begins with if its sentence puts it in the past."""

_SPELLINGS = {
    "ceo": "chief executive",
    "cfo": "chief financial",
    "coo": "chief operating",
    "cto": "chief technology",
    "cio": "chief information",
    "finance chief": "chief financial",
    **dict.fromkeys(["chairman", "chairwoman", "chairperson", "executive chairman", "executive chair"], "chair"),
}
_BETWEEN = re.compile(r"\s*(?:[,&/]|\band\b)\s*")
_PADDING = re.compile(r"^(?:(?:former|new|interim|acting|group|the|an?) )+| officer$| of the board.*$")
_SOLE = re.compile(r"chief \w+(?: \w+)?|president|chair|general counsel|treasurer|governor|head|editor-in-chief")


def offices_in(role: str | None) -> set[str]:
    """ "Chairman of the Board and CEO" names `chair` and `chief executive`."""
    parts = (_PADDING.sub("", part) for part in _BETWEEN.split(" ".join((role or "").casefold().split())))
    return {_SPELLINGS.get(part, part) for part in parts if part}


def sole_offices_in(role: str | None) -> set[str]:
    """Those that have one holder at a time, unlike a seat on the board. A former role holds none."""
    if (role or "").casefold().startswith(FORMER):
        return set()
    return {office for office in offices_in(role) if _SOLE.fullmatch(office)}
