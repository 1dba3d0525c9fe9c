"""Two sets joined by "and", "or" or "not"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kgqa_gnn.programs.bits import end_of, first_of, positions_of, run_of
from kgqa_gnn.programs.moves.links import crossing_cost
from kgqa_gnn.programs.program import Part
from kgqa_gnn.programs.reading.cues import Cue
from kgqa_gnn.programs.reading.question import ReadQuestion

_CUE_GAIN = 0.9
_AND_COST = 0.05


class Joins:
    """Proposes intersections, unions and differences. `entities` are the parts for the question's names."""

    def __init__(self, question: ReadQuestion, entities: Sequence[Part]) -> None:
        self._question, self._kb, self._entities = question, question.lexicon.kb, entities
        self._asks_whether = question.form == "whether"
        self._ors, self._negations = question.cues_for("or"), question.cues_for("not")

    def between(self, first: Part, second: Part) -> Iterator[Part]:
        """The joins of two parts that share no word."""
        operations = (first.operation, second.operation)
        tests_class = self._asks_whether and operations == ("entity", "class") and second.noun
        # Induced kinds may part entities that are alike, and "no" needs no overlap.
        tests_name = self._asks_whether and first.operation == "entity" and self._kb.is_induced(first.kinds)
        shared = first.kinds & second.kinds
        if not (shared or tests_class or tests_name):
            return
        score = first.score + second.score
        if first.operation != "class":
            score -= crossing_cost(second.words, first.words)
        words, guesses = first.words | second.words, first.guesses + second.guesses
        pair = Part("and", (first, second), words, first.head, score, first.kinds, guesses=guesses)
        if tests_class:
            yield pair
        if not (shared or tests_name):
            return

        heads = first.head | second.head
        is_plain = "class" not in operations and operations != ("entity", "entity")
        may_narrow = self._asks_whether or second.operation != "entity"
        if is_plain and may_narrow and first_of(first.words) < first_of(second.words):
            yield replace(pair, head=heads, score=score - _AND_COST, kinds=shared or first.kinds)
        for cue in self._ors if is_plain and "entity" not in operations else ():
            if end_of(first.words) <= first_of(cue.words) < first_of(second.words):
                yield replace(_cued(pair, cue), operation="or", head=heads, kinds=first.kinds | second.kinds)
        for cue in self._negations:
            if not cue.words & words and first_of(second.words) > first_of(cue.words):
                yield replace(_cued(pair, cue), operation="minus")

    def with_second_name(self, part: Part) -> Iterator[Part]:
        """The same hops from a later name: "border both A and B", "A or B", "in A but not B"."""
        leaf = part
        while leaf.operation == "hop" and leaf.inputs:
            leaf = leaf.inputs[0]
        if leaf.operation != "entity" and not (leaf is part and leaf.operation == "or"):
            return
        for other in self._entities:
            is_later = first_of(other.words) >= end_of(leaf.words) and not other.words & part.words
            if is_later and self._may_stand_in(other, leaf, part):
                yield from self._coordinated(part, leaf, other)

    def _may_stand_in(self, other: Part, leaf: Part, whole: Part) -> bool:
        steps = self._kb.steps_from(other.kinds)
        if leaf is whole:
            return bool(self._kb.steps_from(leaf.kinds).keys() & steps.keys())
        first_link = next(part.link for part in whole.walk() if part.link)
        return first_link.step in steps

    def _coordinated(self, part: Part, leaf: Part, other: Part) -> Iterator[Part]:
        question, is_bare = self._question, leaf is part
        gap = run_of(end_of(leaf.words), first_of(other.words))
        cues = [cue for cue in question.cues_for("or", "not") if cue.words & gap]
        spare_words = 0 if is_bare else 1  # The verb may be said again.
        if (gap & question.content & ~part.words).bit_count() > len(cues) + spare_words:
            return
        said = {question.words[at].text for at in positions_of(gap)}
        joined = _either(part, other)
        if cues:
            cue = cues[-1]
            if is_bare and (cue.operator == "or" or "nor" in said):
                yield _cued(joined, cue)
            elif not is_bare and cue.operator == "not" and "nor" not in said:
                yield replace(_cued(joined, cue), operation="minus")
        elif is_bare:
            later = question.words[first_of(other.words) :]
            is_list = not gap and any(word.text in ("and", "or") for word in later)
            needs_both = self._asks_whether or question.words[max(first_of(leaf.words) - 1, 0)].text == "both"
            if (is_list or "and" in said) and not needs_both:
                yield joined
        elif "and" in said:
            sames = question.cues_for("same")  # As in "have in common".
            same = sames[0].words & ~joined.words if sames else 0
            score = joined.score + _AND_COST + question.weight_of(same)
            yield replace(joined, operation="and", words=joined.words | same, score=score)


def _cued(part: Part, cue: Cue) -> Part:
    return replace(part, words=part.words | cue.words, score=part.score + _CUE_GAIN, cue=cue)


def _either(part: Part, other: Part) -> Part:
    """The union of a chain of hops and of its copy that starts from `other`."""
    twin = _starting_from(part, other)
    return Part(
        "or",
        inputs=(part, twin),
        words=part.words | other.words,
        head=part.head | twin.head,
        score=part.score + other.score,
        kinds=part.kinds | twin.kinds,
        sort=part.sort,
        guesses=part.guesses,
    )


def _starting_from(part: Part, leaf: Part) -> Part:
    if part.operation != "hop" or not part.link:
        return leaf
    start = _starting_from(part.inputs[0], leaf)
    return replace(part, inputs=(start,), words=start.words | part.link.words, excluded=None, ran=False)
