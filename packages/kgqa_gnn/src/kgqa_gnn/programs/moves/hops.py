"""One more step from a part's result."""

from collections.abc import Iterator
from itertools import islice, product

from kgqa_gnn.programs.bits import end_of, first_of
from kgqa_gnn.programs.moves.links import (
    GUESS_COST,
    MOST_GUESSES,
    MOST_LINKS,
    STEP_COST,
    Links,
    crossing_cost,
    ends_of,
)
from kgqa_gnn.programs.program import Link, Part
from kgqa_gnn.programs.reading.matches import words_of
from kgqa_gnn.programs.reading.question import ReadQuestion

_PARTICLE_GAIN = 0.12
_RETURN_COST = 0.15


class Hops:
    """Proposes the hops that follow a part."""

    def __init__(self, question: ReadQuestion, links: Links) -> None:
        self._question, self._links, self._kb = question, links, question.lexicon.kb
        self._sames = question.cues_for("same")

    def after(self, part: Part) -> Iterator[Part]:
        is_unnamed_class = part.operation == "class" and not part.words
        if part.sort == "thing" and not is_unnamed_class:
            free = (link for link in self._links.leaving(part.kinds) if not link.words & part.words)
            for link in islice(free, MOST_LINKS):
                guesses = part.guesses + (not link.words)
                if guesses <= MOST_GUESSES and not self._introduces_name(link, part):
                    yield self._hop(part, link, guesses)
        if self._sames and part.link and self._turns_back(part, self._kb.back(part.link.step)):
            yield from self._peers(part, self._kb.back(part.link.step))

    def _introduces_name(self, link: Link, part: Part) -> bool:
        """In "the river called Red" the noun is the name's own class."""
        if not (part.mention and link.noun and self._question.before(part.words) in ("named", "called")):
            return False
        return first_of(part.words) == end_of(link.noun.words) + 1

    def _hop(self, part: Part, link: Link, guesses: int) -> Part:
        score = part.score + link.gain - STEP_COST - crossing_cost(link.words, part.words)
        if self._question.before(part.words) in self._question.lexicon.particles[link.step // 2]:
            score += _PARTICLE_GAIN
        if part.measure and not part.inputs[0].words:  # It goes on from a selection among an unnamed class.
            score -= 2 * GUESS_COST
        return Part(
            "hop",
            inputs=(part,),
            words=part.words | link.words,
            head=self._links.head(link),
            score=score,
            kinds=link.kinds,
            sort=link.sort,
            guesses=guesses,
            link=link,
            excluded=part.inputs[0] if self._sames and self._turns_back(part, link.step) else None,
        )

    def _turns_back(self, part: Part, step: int) -> bool:
        if part.operation != "hop" or not part.link or not part.inputs:
            return False
        return self._kb.back(part.link.step) == step

    def _peers(self, part: Part, step: int) -> Iterator[Part]:
        """Back along the last hop, for "the same director as X" and "X's teammates"."""
        question, alignment = self._question, self._question.alignment
        cue = max(self._sames, key=lambda cue: question.weight_of(cue.words))
        targets = self._kb.steps_from(part.kinds).get(step, 0)
        nouns = [noun for noun in alignment.nouns(targets) if not noun.words & part.words]
        taken = part.words | cue.words
        anchors = [anchor for anchor in alignment.anchors(step // 2) if not anchor.words & taken]
        for noun, anchor in product((*nouns, None), (*anchors[:1], None)):
            gain = self._links.gain(anchor, noun)
            if anchor is None:  # The cue stands for the step, so nothing is guessed.
                gain += GUESS_COST
            link = Link(step, anchor, noun, ends_of(noun, targets), "thing", words_of(anchor, noun), gain)
            cue_worth = question.weight_of(cue.words & ~part.words & ~link.words)
            yield Part(
                "hop",
                inputs=(part,),
                words=taken | link.words,
                head=link.words | cue.words | part.head,
                score=part.score + gain + cue_worth - _RETURN_COST,
                kinds=link.kinds,
                guesses=part.guesses,
                link=link,
                cue=cue,
                excluded=part.inputs[0],
            )
