"""The one decision on a question's findings: a short answer, quotes alone, or "the documents do not say"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chunk_kg.answer.qualifiers import is_negated, is_negation
from chunk_kg.answer.questions.kinds import asks_for_explanation, asks_two_things, may_ask_for_several
from chunk_kg.answer.questions.question import Question, content_stems, split_words
from chunk_kg.answer.text.excerpts import Sentence
from chunk_kg.answer.text.features import Features
from chunk_kg.answer.text.findings import Findings
from chunk_kg.answer.text.models import GateWeights
from chunk_kg.answer.text.proposals import OF_ONE_SENTENCE, Proposal, Step
from chunk_kg.answer.text.series import is_picked_by_chance

_OF_TWO_ANSWERS = ("verdict", "comparison", "choice")
_MOST_QUOTES = 3
_LEAST_P_OF_A_FURTHER_QUOTE = 0.02
_LEAST_SHARE_OF_A_FURTHER_QUOTE = 0.1
_P_THAT_NEEDS_NO_FURTHER_QUOTE = 0.85


class Citation(NamedTuple):
    sentence: Sentence
    p: float
    hop: int = 1
    link: str | None = None


@dataclass(frozen=True)
class Decision:
    """`proposal` is None where none is likely enough, or the question takes no short answer."""

    p_evidence: float
    citations: Sequence[Citation]
    proposal: Proposal | None


def decide(weights: GateWeights, findings: Findings) -> Decision:
    features = Features(findings)
    p_proposals = weights.answer.probabilities(features.of_proposals()).tolist() if findings.proposals else []
    citations = cite(findings, p_proposals)
    if not citations:
        return Decision(0.0, [], None)
    quoted = [citation.sentence for citation in citations]
    (p_evidence,) = weights.evidence.probabilities(features.of_evidence(p_proposals, quoted)).tolist()
    return Decision(
        p_evidence, citations, _short_answer(findings, p_proposals, weights.card.answer_threshold)
    )


def _short_answer(findings: Findings, p_proposals: Sequence[float], threshold: float) -> Proposal | None:
    if not p_proposals:
        return None
    p = max(p_proposals)
    best = findings.proposals[p_proposals.index(p)]
    if best.method in _OF_TWO_ANSWERS:
        p = 2 * p - 1  # Between two answers, a guess is right half the time.
    if p < threshold or _is_doubtful(findings.question, best) or not _may_stand_alone(findings, best):
        return None
    return best


def cite(findings: Findings, p_proposals: Sequence[float]) -> list[Citation]:
    """The best proposal's steps in order, and while it is in doubt, the next best sentences."""
    ranked = [
        # A yes or no that is a mere guess says nothing for its sentence.
        (proposal, 0.0 if proposal.method == "verdict" and p < 0.5 else p)
        for proposal, p in zip(findings.proposals, p_proposals, strict=True)
    ]
    ranked.sort(key=lambda pair: -pair[1])

    citations: dict[tuple[str, int], Citation] = {}
    least_p = _LEAST_P_OF_A_FURTHER_QUOTE
    if ranked and ranked[0][1] > _LEAST_P_OF_A_FURTHER_QUOTE and not asks_for_explanation(findings.question):
        best, p = ranked[0]
        for sentence, link in _whole_chain(best, ranked):
            citations.setdefault(sentence.place, Citation(sentence, p, len(citations) + 1, link))
        if p > _P_THAT_NEEDS_NO_FURTHER_QUOTE or (len(citations) > 1 and p > 0.5):
            return list(citations.values())
        least_p = max(least_p, _LEAST_SHARE_OF_A_FURTHER_QUOTE * p)
    for citation in _by_sentence(findings, ranked):
        if len(citations) < _MOST_QUOTES and (not citations or citation.p > least_p):
            citations.setdefault(citation.sentence.place, citation)
    return list(citations.values())


def _by_sentence(findings: Findings, ranked: Sequence[tuple[Proposal, float]]) -> list[Citation]:
    """Every sentence, best first, by the chance that the evidence model or one of its proposals is right."""
    citations = {
        each.sentence.place: Citation(each.sentence, each.p * findings.p_sentences)
        for each in findings.sentences
    }
    for proposal, p in ranked:
        sentence = proposal.steps[-1].sentence
        known = citations.get(sentence.place, Citation(sentence, 0.0))
        citations[sentence.place] = Citation(sentence, 1 - (1 - p) * (1 - known.p))
    return sorted(citations.values(), key=lambda citation: -citation.p)


def _whole_chain(best: Proposal, ranked: Sequence[tuple[Proposal, float]]) -> Sequence[Step]:
    """A chunk read alone can hit the answer, and leave out the hops that make it one."""
    if len(best.steps) > 1:
        return best.steps
    for other, p in ranked:
        is_the_same = (
            other.text == best.text and other.steps[-1].sentence.place == best.steps[0].sentence.place
        )
        is_linked = any(step.link for step in other.steps)
        if is_the_same and is_linked and p > ranked[0][1] / 2:
            return other.steps
    return best.steps


def _is_doubtful(question: Question, proposal: Proposal) -> bool:
    """The mistakes that the gate's networks cannot see."""
    sentences = [step.sentence for step in proposal.steps]
    if proposal.is_doubtful or is_picked_by_chance(proposal.text, sentences[-1].text, question.text):
        return True
    # The reader answers "Who did not sue?" with whoever did.
    words = split_words(" ".join(sentence.in_context for sentence in sentences))
    return is_negated(question) and not any(is_negation(word.plain) for word in words)


def _may_stand_alone(findings: Findings, proposal: Proposal) -> bool:
    """Not for an explanation or two questions in one, nor one item where a whole list is asked for."""
    if asks_for_explanation(findings.question) or asks_two_things(findings.question):
        return False
    sentence = proposal.steps[-1].sentence
    chunk = sentence.chunk
    is_of_a_list = chunk.kind == "list" and proposal.method in OF_ONE_SENTENCE
    if not is_of_a_list or not may_ask_for_several(findings.question):
        return True
    lead_in = chunk.lead or chunk.content.partition("\n")[0]
    own_words = content_stems(sentence.text)
    if (chunk.lead or sentence.start >= len(lead_in)) and not sentence.text.endswith(":"):
        own_words -= content_stems(f"{chunk.header_path} {lead_in}")
    return proposal.text in sentence.text and bool(own_words & content_stems(findings.question.text))
