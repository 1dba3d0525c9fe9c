"""Proposals for a question about two things: each one's value is read, and the two are compared in code."""

from collections.abc import Sequence
from dataclasses import replace

from chunk_kg.answer.questions.comparisons import Comparison
from chunk_kg.answer.questions.question import Question, content_stems
from chunk_kg.answer.questions.values import Measure, read_amount, read_date
from chunk_kg.answer.text.proposals import Proposal
from chunk_kg.answer.text.proposer import Proposer, anything
from chunk_kg.answer.text.verdicts import NO, YES, verdicts

_LETTERS_OF_A_ROOT = 4


def compare(proposer: Proposer, question: Question, comparison: Comparison) -> list[Proposal]:
    """The side that wins, or yes or no. Nothing where a value is missing, or the two cannot be told apart."""
    if comparison.scale == "both":
        return _holds_of_both(proposer, comparison)
    if comparison.scale == "choice":
        return _choose(proposer, question, comparison)

    accepts = {"same": anything, "amount": read_amount}.get(comparison.scale, read_date)
    values = [value for each in comparison.questions if (value := proposer.answer_step(each, accepts))]
    if len(values) == len(comparison.questions) and (text := _outcome(comparison, values)):
        is_doubtful = comparison.scale == "same" and text == YES and not _are_one(*(v.text for v in values))
        return [replace(_joined(text, values), is_doubtful=is_doubtful)]
    return [] if comparison.asks_yes_or_no else _choose(proposer, question, comparison)


def _outcome(comparison: Comparison, values: Sequence[Proposal]) -> str | None:
    if comparison.scale == "same":
        first_roots, second_roots = (_roots(value.text) for value in values)
        return YES if first_roots & second_roots else NO
    read = read_amount if comparison.scale == "amount" else read_date
    measures = [measure for value in values if (measure := read(value.text))]
    if comparison.scale == "lifetime":
        measures = [_between(*measures[:2]), _between(*measures[2:])]
    first, second = measures
    units = {first.unit, second.unit} - {""}
    if len(units) > 1 or values[0].unit != values[-1].unit:
        return None
    if first.high >= second.low and second.high >= first.low:
        return None
    first_wins = (first.high < second.low) == comparison.wants_less
    if comparison.asks_yes_or_no:
        return YES if first_wins else NO
    return comparison.sides[0 if first_wins else 1]


def _between(start: Measure, end: Measure) -> Measure:
    middle = (end.low + end.high - start.low - start.high) / 2
    return Measure(middle, middle)


def _roots(text: str) -> set[str]:
    """So that "India" meets "Indian"."""
    return {word[:_LETTERS_OF_A_ROOT] for word in content_stems(text)}


def _are_one(first: str, second: str) -> bool:
    """Shared roots prove little: the United States are not the United Kingdom, nor is Austria Australia."""
    fewer, more = sorted((content_stems(first), content_stems(second)), key=len)
    return all(any(_differ_in_ending(word, other) for other in more) for word in fewer)


def _differ_in_ending(first: str, second: str) -> bool:
    """Whether nothing but its ending sets one word apart from the other, as in "Canada" and "Canadian"."""
    shorter, longer = sorted((first, second), key=len)
    if len(shorter) < _LETTERS_OF_A_ROOT or not shorter.isalpha():
        return first == second
    return longer.startswith(shorter[:-1])


def _holds_of_both(proposer: Proposer, comparison: Comparison) -> list[Proposal]:
    sides = []
    for question in comparison.questions:
        sides += verdicts(proposer, question, proposer.about(question)[:1])
    if len(sides) < len(comparison.questions):
        return []
    denials = [side for side in sides if side.text == NO]
    proposal = _joined(NO if denials else YES, sides)
    if denials:  # One is enough.
        surest = max(denials, key=lambda side: side.margin)
        proposal = replace(proposal, margin=surest.margin, share=surest.share)
    return [replace(proposal, method="verdict")]


def _choose(proposer: Proposer, question: Question, comparison: Comparison) -> list[Proposal]:
    """The side that the reader's own answer names."""

    def side_of(text: str) -> str | None:
        first, second = map(content_stems, comparison.sides)
        words = content_stems(text)
        names_first, names_second = bool(words & (first - second)), bool(words & (second - first))
        if names_first == names_second:
            return None
        return comparison.sides[0 if names_first else 1]

    chosen = []
    for proposal in proposer.from_chain(question, side_of) or proposer.propose(question):
        if side := side_of(proposal.text):
            chosen.append(replace(proposal, text=side, method="choice"))
    return chosen


def _joined(text: str, parts: Sequence[Proposal]) -> Proposal:
    steps = {step.sentence.place: step for part in parts for step in part.steps}
    margin, share = min(part.margin for part in parts), min(part.share for part in parts)
    return Proposal(text, "comparison", tuple(steps.values()), margin, share)
