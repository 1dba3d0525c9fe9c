"""Sums of money, rates and counts of shares, as a sentence states them."""

import re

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


def find_amount(sentence: Sentence, start: int, trigger: int, end: int) -> str | None:
    """The first amount from the word `trigger` to the word `end`, else the last one from `start` to there."""
    words = sentence.words
    found = list(_AMOUNT.finditer(sentence.passage.content, words[start].start, words[end].end))
    after = [match for match in found if match.end() > words[trigger].start]
    # "A 20% stake for $5 million": the price is the amount.
    priced = [match for match in after if re.match(_CURRENCY, match[0])]
    chosen = priced or after or found[-1:]
    return chosen[0][0] if chosen else None
