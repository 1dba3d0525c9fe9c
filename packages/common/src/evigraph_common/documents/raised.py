"""Raised and lowered text, which must never fuse with the figure or name before it.

A reader wraps such text as it goes, and resolves a block once the words on both sides are known.
"""

import re

# Unicode reserves these for a program's own use, so no document holds them.
_UP, _DOWN, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_WRAPPED = re.compile(f"([{_UP}{_DOWN}])([^{_UP}{_DOWN}{_END}]*){_END}")
_ADJACENT = re.compile(f"([{_UP}{_DOWN}])((?:[^{_END}]*{_END}\\1)+)")
_SUPERSCRIPTS = str.maketrans("0123456789+-−–()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿⁱ")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

_NOTE_MARK = re.compile(r"(?:(?:\d{1,3}|[a-z]|[*†‡§]|\(\w{1,3}\)|\[[^\]]{1,20}\])[\s,;–-]{0,2}){1,8}")
_EXPONENT = re.compile(r"[-+−–]?\d{1,3}[-+−–]?|[-+−–ni]")
# What takes an exponent: a small number that is no sum of money, a variable or a unit.
_BASE = re.compile(r"(?:(?<![\w$€£¥,.])(?:\d{1,2}|1\.\d+)|(?<![^\W\d])(?:[^\W\d]|[kcmdµμ]m|ft|yd|mi|mc))\Z")
_ENDING = re.compile(r"st|nd|rd|th|er|re|e|ème|[®™©°ºª.,;:]")
_CONTEXT = 12


def raised(text: str) -> str:
    """Wrap text that is set above the line."""
    return f"{_UP}{text}{_END}"


def lowered(text: str) -> str:
    """Wrap text that is set below the line."""
    return f"{_DOWN}{text}{_END}"


def opens_with_note_mark(text: str) -> bool:
    """Whether wrapped text starts as a footnote does."""
    first = _WRAPPED.match(text.lstrip())
    return bool(first and first[1] == _UP and _NOTE_MARK.fullmatch(first[2].strip()))


def resolve_raised(text: str) -> str:
    """Plain text for wrapped text: exponents stay raised, `1st` joins up, and footnote marks go."""
    if _END not in text:
        return text
    text = _ADJACENT.sub(lambda run: run[1] + run[2].replace(_END + run[1], ""), text)
    return _WRAPPED.sub(_resolve, text)


def _resolve(match: re.Match[str]) -> str:
    words = match[2].strip()
    before = match.string[max(0, match.start() - _CONTEXT) : match.start()]
    after = match.string[match.end() : match.end() + 1]
    if not words:
        return match[2]
    if match[1] == _DOWN:
        return match[2].translate(_SUBSCRIPTS) if before[-1:].isdigit() else match[2]
    space = " " if match[2][-1].isspace() else ""
    if not before.strip() or before.endswith("\n"):
        return f"{words} "
    if after in ("/", "⁄") and words.isdecimal():
        return f" {words}"
    if before[-1].isspace() and after.isalpha() and words.isdecimal() and not space:  # An isotope.
        return words.translate(_SUPERSCRIPTS)
    if _BASE.search(before) and _EXPONENT.fullmatch(words):
        return words.translate(_SUPERSCRIPTS) + space
    if _ENDING.fullmatch(words):
        return words + space
    if _NOTE_MARK.fullmatch(words):
        return " " if after.isalnum() else space
    return (f"^({words})" if _BASE.search(before) else f" {words}") + space
