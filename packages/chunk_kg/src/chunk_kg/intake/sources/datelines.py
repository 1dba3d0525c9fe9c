"""The date that a document gives itself."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from chunk_kg.records.dates import parse_date
from evigraph_common.errors import InputError

_COVER_CHARACTERS = 5000
_OPENING_CHARACTERS = 600

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:1[89]|20)\d\d"
_DATE = (
    rf"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day,?\s+)?\b(?P<date>{_MONTH}\s+{_DAY}(?:\s?,\s*|\s+){_YEAR}"
    rf"|{_DAY}\s+{_MONTH},?\s+{_YEAR}|{_YEAR}[-/]\d\d?[-/]\d\d?|\d\d?[./]\d\d?[./]{_YEAR})(?!\d)"
)
_GAP = r"[\s:*_\"'|]{1,20}"
_LABEL = r"date|dated|published|posted|issued|released?(?: date)?|for (?:immediate )?release|last updated?"
_DATELINES = (
    (rf"date\s+of\s+report\s*(?:\([^()]{{0,80}}\))?{_GAP}{_DATE}", _COVER_CHARACTERS),
    (rf"{_DATE}[^\w]{{0,20}}(?:\([^()]{{0,40}}\)\s*)?date\s+of\s+report", _COVER_CHARACTERS),
    (rf"^[#*_> ]{{0,8}}(?:{_LABEL})(?: on)?{_GAP}{_DATE}", _OPENING_CHARACTERS),
    # A line of its own, or the end of a title.
    (rf"^(?:[#*_ ]{{0,8}}|[^\n.]{{1,80}} [-–—|] ){_DATE}[*_ ]*$", _OPENING_CHARACTERS),
    # A news agency's: OSLO, March 3, 2024 (Wire) -
    (rf"^[*_]*(?-i:[A-Z]{{2}})[\w .,'-]{{0,40}}(?:,| [-–—]+) {_DATE}[*_ ]*(?:[-–—(/])", _OPENING_CHARACTERS),
)
_IN_NAME = re.compile(rf"(?<!\d)({_YEAR})([-_. ]?)(\d\d)\2(\d\d)(?!\d)")


def find_date(text: str, name: str, created: dt.date | None = None) -> dt.date | None:
    """From the dateline, else from the file's name, else `created`. A date that reads two ways is no date."""
    for candidate in _candidates(text, PurePosixPath(name).name):
        with suppress(InputError):
            return parse_date(candidate)
    return created


def _candidates(text: str, file_name: str) -> Iterator[str]:
    for pattern, reach in _DATELINES:
        for found in re.finditer(pattern, text[: reach + 200], re.IGNORECASE | re.MULTILINE):
            if found.start() < reach:
                yield found["date"]
    for year, _, month, day in _IN_NAME.findall(file_name):
        yield f"{year}-{month}-{day}"
    for found in re.finditer(_DATE, re.sub("[_-]", " ", file_name), re.IGNORECASE):
        yield found["date"]
