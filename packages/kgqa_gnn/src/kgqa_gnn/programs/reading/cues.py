"""The words that call for an operator: "how many", "largest", "more than 5", "not"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from kgqa_gnn.programs.bits import end_of, first_of, holds, run_of, union
from kgqa_gnn.programs.reading.english import DEGREES, Degree, lemma, lemmas
from kgqa_gnn.programs.reading.quantities import Quantity
from kgqa_gnn.programs.reading.words import Word, text_at
from kgqa_gnn.programs.schema.values import ORDERED, Sort

Operator = Literal["count", "sum", "mean", "extreme", "compare", "not", "same", "or"]
Test = Literal["beyond", "from", "equal", "between"]

# Each phrase with its operator, and whether a question is misread if the phrase is passed over.
_PHRASES: tuple[tuple[Operator, bool, str], ...] = (
    ("count", False, r"how many( times)?|how often|(number|count) of|^count"),
    ("sum", False, r"total|combined|sum|altogether|together|in all$|add up"),
    ("mean", True, r"average|mean"),
    ("not", True, r"other than|apart from|not|n't|no|never|without|except|excluding|besides|outside|non"),
    ("not", True, r"neither|nor|lacks?|lacking|nobody|nothing"),
    ("same", False, r"same|shar(e|es|ed|ing)|in common|co|\w+mates?|colleagues?|cowork\w+|costar\w*|fellow"),
    ("same", False, r"alongside|together|also|other|else|another"),
    ("or", False, r"or"),
)
_MORE, _LESS = Degree(1, 1, ()), Degree(-1, -1, ())
_EARLIER, _LATER = Degree(0, -1, ()), Degree(0, 1, ())
_EXTREMES = dict.fromkeys(("most", "maximum", "max", "top"), _MORE) | {"first": _EARLIER, "last": _LATER}
_EXTREMES |= dict.fromkeys(("least", "fewest", "minimum", "min"), _LESS)
_COMPARATIVES = {"more": _MORE, "less": _LESS, "fewer": _LESS}
_BOUNDS: tuple[tuple[str, Degree, Test], ...] = (
    (r"at least|(no|not) (less|fewer) than|>=|minimum of", _MORE, "from"),
    (r"at most|(no|not) more than|up to|<=|within|maximum of", _LESS, "from"),
    (r"over|above|exceed(s|ing|ed)?|beyond|in excess of|>", _MORE, "beyond"),
    (r"under|below|<", _LESS, "beyond"),
    (r"after", _LATER, "beyond"),
    (r"before|prior to", _EARLIER, "beyond"),
    (r"since", _LATER, "from"),
    (r"until|till", _EARLIER, "from"),
)
_OR_BEYOND = {"later": _LATER, "after": _LATER, "earlier": _EARLIER, "before": _EARLIER}
_OR_BEYOND |= {"above": _MORE, "over": _MORE, "below": _LESS, "under": _LESS}
_ORDINALS = {"second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4, "fifth": 5, "5th": 5}
_AFTER_LASTING = ("more", "less", "longer", "longest", "over", "under", "the", "at", "for")
_BEFORE_QUANTITY = ("the", "year", "age", "of", "a")


@dataclass(frozen=True, eq=False)
class Cue:
    """`degree` says which way an extreme or a comparison points, and `places` which ranks it keeps."""

    operator: Operator
    words: int
    binding: bool = True
    degree: Degree = _MORE
    test: Test = "beyond"
    quantities: tuple[Quantity, ...] = ()
    may_count: bool = False  # "most rivers", and not "longest river".
    places: tuple[int, int] = (1, 1)

    def sign(self, sort: Sort, relation: str) -> int:
        """1 for the larger values, -1 for the smaller, and 0 if it cannot apply to such values."""
        if sort not in ORDERED or any(sort not in quantity.sorts for quantity in self.quantities):
            return 0
        sign, time_sign, dimensions = self.degree
        if sort == "date" or (sort == "clock" and time_sign):
            return time_sign or (sign if "year" in relation else 0)
        is_rank = "rank" in dimensions and re.search(r"rank|position|place", relation)
        is_time = "speed" in dimensions and re.search(r"time|duration|minute|second|hour", relation)
        if time_sign and dimensions and not re.search(r"\bage|year|experience", relation):
            return 0
        return -sign if is_rank or is_time else sign


def find_cues(words: list[Word], quantities: list[Quantity], named: int) -> list[Cue]:
    """The words in `named` belong to names, and call for nothing."""
    texts = ["_" if holds(named, at) else word.text for at, word in enumerate(words)]
    quantities = [quantity for quantity in quantities if not quantity.words & named]
    conditions = [quantity for quantity in quantities if not counts_a_class(words, quantity)]
    cues: list[Cue] = []
    taken = 0
    for cue in (
        *_ranges(texts, quantities),
        *_bounds(words, texts, quantities),
        *_comparatives(words, texts, quantities),
        *_extremes(words, texts, quantities),
        *(Cue("compare", q.words, test="equal", quantities=(q,), may_count=True) for q in conditions),
    ):
        if not cue.words & taken:
            cues.append(cue)
            taken |= cue.words
    for operator, binding, pattern in _PHRASES:
        cues += [Cue(operator, run, binding) for run in _runs(pattern, texts) if not run & taken]
    # In "the phone number of" nothing is counted.
    return [cue for cue in cues if not _ends_a_noun(words, first_of(cue.words))]


def _ends_a_noun(words: list[Word], at: int) -> bool:
    follows_noun = at > 0 and words[at - 1].role == "noun" and words[at - 1].text != "total"
    return follows_noun and words[at].text in ("number", "count")


def is_relative_time(words: list[Word], at: int) -> bool:
    """Whether "last year" or the like begins here. A KB does not say when now is."""
    is_period = text_at(words, at + 1) in ("year", "month", "week", "season", "quarter")
    return is_period and words[at].text in ("last", "this", "next") and text_at(words, at - 1) != "the"


def counts_a_class(words: list[Word], quantity: Quantity) -> bool:
    """Whether a number only says how many there are, as in "all 50 states"."""
    start, end = first_of(quantity.words), end_of(quantity.words)
    is_amount = quantity.sorts == ("number",) and end < len(words) and words[end].is_plural
    return is_amount and text_at(words, start - 1) in ("the", "all")


def _runs(pattern: str, texts: list[str]) -> Iterator[int]:
    line = " ".join(texts)
    for match in re.finditer(rf"(?<!\S)(?:{pattern})(?!\S)", line):
        yield run_of(line.count(" ", 0, match.start()), line.count(" ", 0, match.end()) + 1)


def _quantity_from(at: int, texts: list[str], quantities: list[Quantity]) -> tuple[Quantity, ...]:
    for start in range(at, len(texts)):
        if found := [quantity for quantity in quantities if first_of(quantity.words) == start]:
            return (found[0],)
        if texts[start] not in _BEFORE_QUANTITY:
            break
    return ()


def _comparison(run: int, degree: Degree, test: Test, stated: tuple[Quantity, ...]) -> Cue:
    words = run | union(quantity.words for quantity in stated)
    return Cue("compare", words, True, degree, test, stated, may_count=degree in (_MORE, _LESS))


def _ranges(texts: list[str], quantities: list[Quantity]) -> Iterator[Cue]:
    for low, high in pairwise(quantities):
        before, link = first_of(low.words) - 1, first_of(high.words) - 1
        if before >= 0 and (texts[before], texts[link]) in (("between", "and"), ("from", "to")):
            yield _comparison(1 << before | 1 << link, _MORE, "between", (low, high))


def _bounds(words: list[Word], texts: list[str], quantities: list[Quantity]) -> Iterator[Cue]:
    for quantity in quantities:
        end = end_of(quantity.words)
        for at in range(end, min(end + 2, len(texts) - 1)):
            degree = _OR_BEYOND.get(texts[at + 1]) or _degree_of(texts[at + 1], "er")
            if texts[at] == "or" and degree and text_at(words, at + 2) != "than":
                yield _comparison(run_of(at, at + 2), degree, "from", (quantity,))
    for pattern, degree, test in _BOUNDS:
        for run in _runs(pattern, texts):
            stated = _quantity_from(end_of(run), texts, quantities)
            is_idiom = lemma(text_at(words, first_of(run) - 1)) in ("look", "name")
            orders_things = not degree.sign and test == "beyond" and end_of(run) < len(texts)
            if stated or (orders_things and not is_idiom):
                yield _comparison(run, degree, test, stated)


def _degree_of(text: str, ending: str) -> Degree | None:
    """The degree behind a comparative or a superlative."""
    if found := (_COMPARATIVES if ending == "er" else _EXTREMES).get(text):
        return found
    base = lemmas(text).get("ADJ", text)
    if base == text or not text.endswith((ending, "worse" if ending == "er" else "worst")):
        return None
    return DEGREES.get(base, Degree(1, 0, (base,)))


def _with_adjective(words: list[Word], at: int, degree: Degree) -> tuple[int, Degree]:
    """Join "most" and "less" with an adjective after them."""
    adjective = DEGREES.get(text_at(words, at + 1))
    if not adjective or degree.dimensions or not degree.sign:
        return 1 << at, degree
    sign, time_sign, dimensions = adjective
    return run_of(at, at + 2), Degree(sign * degree.sign, time_sign * degree.sign, dimensions)


def _comparatives(words: list[Word], texts: list[str], quantities: list[Quantity]) -> Iterator[Cue]:
    for at in reversed(range(len(texts))):
        if not (degree := _degree_of(texts[at], "er")):
            continue
        run, degree = _with_adjective(words, at, degree)
        if "than" in texts[at:]:
            than = texts.index("than", at)
            cue = _comparison(run | 1 << than, degree, "beyond", _quantity_from(than + 1, texts, quantities))
            yield replace(cue, may_count=cue.may_count or texts[at] == "greater")
        elif "or" in texts:
            yield Cue("extreme", run, degree=degree, may_count=texts[at] in _COMPARATIVES)


def _extremes(words: list[Word], texts: list[str], quantities: list[Quantity]) -> Iterator[Cue]:
    for at, text in enumerate(texts):
        degree = _degree_of(text, "est")
        leads_another = text == "top" and any(_degree_of(later, "est") for later in texts[at + 1 : at + 3])
        is_verb = text == "last" and (texts[0] == "how" or text_at(words, at + 1) in _AFTER_LASTING)
        if not degree or leads_another or is_verb or is_relative_time(words, at):
            continue
        run, degree = _with_adjective(words, at, degree)
        may_count = text in ("most", "least", "fewest") and run.bit_count() == 1
        if texts[at + 1 : at + 3] == ["number", "of"]:
            run, may_count = run_of(at, at + 3), True
        ranking, places = _places(words, at, quantities)
        yield Cue("extreme", run | ranking, degree=degree, may_count=may_count, places=places)


def _places(words: list[Word], at: int, quantities: list[Quantity]) -> tuple[int, tuple[int, int]]:
    """The ranks that a superlative keeps, with the words that say so: "second largest", "top 3"."""
    for quantity in quantities:
        start, end = first_of(quantity.words), end_of(quantity.words)
        stands_by = end == at or (words[at].text in ("top", "first", "last") and start == at + 1)
        is_asked = text_at(words, start - 1) in ("which", "what") and end < at
        if (stands_by or is_asked) and quantity.sorts == ("number",) and quantity.low >= 1:
            has_top = text_at(words, start - 1) == "top"
            return run_of(start - 1 if has_top else start, end), (1, int(quantity.low))
    if rank := _ORDINALS.get(text_at(words, at - 1)):
        return run_of(at - 1, at), (rank, rank)
    return 0, (1, 1)
