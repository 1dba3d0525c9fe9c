"""Sums of money, rates and counts of shares, as a sentence states them."""

import re
from typing import NamedTuple

from chunk_kg.extract.text import Sentence

_NUMBER = r"\d(?:[\d,.]{0,20}\d)?(?:[-\s]?\d{0,2}/\d)?"
_SCALE = r"(?:\s?(?:thousand|million|billion|trillion|crore|lakh|bn|mn|mln|[mbk])\b)"
_CURRENCY = r"(?:(?:\b[A-Z]{1,2})?[$€£¥₹]|\b(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|NOK|SEK|Rs\.?))"
_UNIT = r"(?:dollars|euros?|pounds|yen|yuan|kroner|kronor|francs|cents|pence|shares|percent|per\scent)"
_POINTS = r"(?:\s?%|[-\s](?:basis|percentage)[-\s]points?|\s?bps)"
_FRACTION = r"\b(?:an?\s|one[-\s]|three[-\s])?(?:quarter|half)s?(?:\sof)?(?:\sa)?"
_AMOUNT = re.compile(
    rf"""(?: {_CURRENCY} \s? {_NUMBER} {_SCALE}?
        | (?<![\w.,]) {_NUMBER} (?: {_SCALE}? \s {_UNIT}\b | {_POINTS} )
        | {_FRACTION} [-\s] (?:percentage[-\s])? point
    ) (?: \s (?:per|a) \s (?:common\s)? share\b )?""",
    re.VERBOSE | re.IGNORECASE,
)


class Amount(NamedTuple):
    """`first` and `last` are positions of words."""

    text: str
    first: int
    last: int


def find_amounts(sentence: Sentence) -> list[Amount]:
    amounts = []
    for match in _AMOUNT.finditer(sentence.passage.content, sentence.start, sentence.end):
        own = [
            at
            for at, word in enumerate(sentence.words)
            if word.start < match.end() and match.start() < word.end
        ]
        amounts.append(Amount(match[0], own[0], own[-1]))
    return amounts


def is_money(amount: str) -> bool:
    return bool(re.match(_CURRENCY, amount))


def main_amount(sentence: Sentence) -> str | None:
    """The first sum of money, or else the first amount."""
    texts = [amount.text for amount in find_amounts(sentence)]
    return next(filter(is_money, texts), texts[0] if texts else None)
