"""What single steps rule out, where the documents name a thing and do not say what is asked about it.

The reader marks something all the same: a film's year for its director's birth, or the director for his wife.
"""

from collections.abc import Sequence

from chunk_kg.answer.questions.question import Question, content_stems
from chunk_kg.answer.text.chain import is_about
from chunk_kg.answer.text.proposals import Proposal
from chunk_kg.answer.text.verifying import judge_answers
from chunk_kg.search.found import Candidate
from evigraph_common.encoders import Entailment

_LEAST_P_ENTAILED = 0.25


class DeadEnds:
    """One question's, gathered while its steps are read."""

    def __init__(self, entailment: Entailment) -> None:
        self._entailment = entailment
        self._refuted: list[Proposal] = []
        self._names: list[str] = []

    def borne_out(
        self, step: Question, proposals: Sequence[Proposal], candidates: Sequence[Candidate]
    ) -> list[Proposal]:
        """A later step's answers that come from a chunk about its name, or that their sentence entails."""
        about_it = {
            each.chunk.uuid for each in candidates if any(is_about(each, name) for name in step.names)
        }
        in_passing = [each for each in proposals if each.steps[0].sentence.chunk.uuid not in about_it]
        possible = [each for each in in_passing if _follows_a_name(each, step.names)]
        judged = zip(possible, judge_answers(self._entailment, step, possible), strict=True)
        entailed = [each for each, (p_entailed, _, _) in judged if p_entailed >= _LEAST_P_ENTAILED]
        refuted = [each for each in in_passing if each not in entailed]
        self._refuted += refuted
        return [each for each in proposals if each not in refuted]

    def add(self, name: str) -> None:
        """The question's description surely stands for `name`, and the next step found nothing on it."""
        self._names.append(name)

    def rule_out(self, proposal: Proposal) -> bool:
        """Whether a reading of the whole question has gone where a single step could not."""
        if proposal.method == "hops":
            return False
        sentence = proposal.steps[-1].sentence
        for refuted in self._refuted:
            if (refuted.text, refuted.steps[0].sentence.place) == (proposal.text, sentence.place):
                return True
        if not self._names:
            return False
        words = content_stems(f"{sentence.chunk.header_path} {sentence.chunk.content}")
        return any(proposal.text == name or words.isdisjoint(content_stems(name)) for name in self._names)


def _follows_a_name(proposal: Proposal, names: Sequence[str]) -> bool:
    """A sentence cannot speak of someone whom its chunk has yet to name."""
    sentence = proposal.steps[0].sentence
    so_far = content_stems(f"{sentence.in_context} {sentence.chunk.content[: sentence.start]}")
    return not names or not so_far.isdisjoint(content_stems(" ".join(names)))
