"""Figures in a series: "was $9 million and $7 million in 2024 and 2023, respectively".

The reader finds the series, but often takes the wrong member of it, or all.
"""

import re

from chunk_kg.answer.questions.values import find_years
from chunk_kg.records.period import YEAR

_AMOUNT = rf"(?!{YEAR}\b)[$€£¥]?\(?\d+(?:[.,]\d+)*\)?(?: ?%| (?:percent|thousand|million|billion)\b)?"
_SERIES = re.compile(rf"(?<![\w.,$€£¥]){_AMOUNT}(?:, {_AMOUNT})*,? and {_AMOUNT}(?![\w.,]?\d)")
_YEAR = re.compile(rf"\b{YEAR}\b")
_YEARS_IN_A_ROW = re.compile(rf"\b{YEAR},? and (?:\S+ ){{0,5}}{YEAR}\b")


def member_for_the_year(span: str, sentence: str, question: str) -> str:
    """The figure that stands where the question's year does, if `span` lies in such a series. Else `span`."""
    return _member(span, sentence, question) or span


def is_picked_by_chance(span: str, sentence: str, question: str) -> bool:
    """Whether a year picks the member, though the series runs over something else: "in Europe and Asia"."""
    return _member(span, sentence, question) is not None and not _YEARS_IN_A_ROW.search(sentence)


def _member(span: str, sentence: str, question: str) -> str | None:
    years = list(dict.fromkeys(map(int, _YEAR.findall(sentence))))
    asked = find_years(question)
    if "respectively" not in sentence or len(asked) != 1 or not asked <= set(years):
        return None
    for series in _SERIES.findall(sentence):
        members = re.findall(_AMOUNT, series)
        if len(members) == len(years) and (span in series or series in span):
            return str(members[years.index(min(asked))])
    return None
