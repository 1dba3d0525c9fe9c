"""A second opinion on the reader's best spans: whether the sentence entails the question with that answer."""

from collections.abc import Sequence
from dataclasses import replace

from chunk_kg.answer.questions.kinds import asks_for_explanation
from chunk_kg.answer.questions.question import Question
from chunk_kg.answer.questions.statements import with_answer
from chunk_kg.answer.text.excerpts import Excerpt
from chunk_kg.answer.text.proposals import OF_ONE_SENTENCE, Proposal
from evigraph_common.encoders import Entailment

_MOST_VERIFIED = 2
_LEAST_MARGIN = -6.0


def verified(entailment: Entailment, question: Question, proposals: Sequence[Proposal]) -> list[Proposal]:
    """The same proposals, the likeliest of them with `p_entailed` and `p_denied`."""
    if asks_for_explanation(question):
        return list(proposals)
    best = sorted(proposals, key=lambda proposal: -proposal.margin)[:_MOST_VERIFIED]
    chosen = [each for each in best if each.method in OF_ONE_SENTENCE and each.margin > _LEAST_MARGIN]
    checked = list(proposals)
    judged = judge_answers(entailment, question, chosen)
    for proposal, (entailed, _, denied) in zip(chosen, judged, strict=True):
        checked[proposals.index(proposal)] = replace(proposal, p_entailed=entailed, p_denied=denied)
    return checked


def judge_answers(
    entailment: Entailment, question: Question, answers: Sequence[Proposal]
) -> list[list[float]]:
    """For each, the probabilities that its sentence entails it, leaves it open and denies it."""
    pairs = [
        (Excerpt.of([each.steps[0].sentence]).text, with_answer(question, each.text)) for each in answers
    ]
    return entailment.probabilities(pairs).tolist() if pairs else []
