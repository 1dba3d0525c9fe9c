"""Proposals of yes or no: whether a chunk's nearest sentences entail the question's statement, or deny it."""

from collections.abc import Sequence

from scipy.special import logit

from chunk_kg.answer.questions.question import Question
from chunk_kg.answer.questions.statements import as_statement
from chunk_kg.answer.text.excerpts import Excerpt, choose_sentences, nearest_sentence, read_sentences
from chunk_kg.answer.text.proposals import Proposal, Step
from chunk_kg.answer.text.proposer import Proposer
from chunk_kg.search.found import Candidate

YES, NO = "yes", "no"

_PREMISE_CHARACTERS = 350
_SUREST = 0.999


def verdicts(proposer: Proposer, question: Question, candidates: Sequence[Candidate]) -> list[Proposal]:
    """One for each candidate that holds sentences. One that neither says nor denies it has a low margin."""
    premises, nearest = [], []
    for candidate in candidates:
        if sentences := read_sentences(candidate.chunk, candidate.speaker):
            premises.append(Excerpt.of(choose_sentences(sentences, question.text, _PREMISE_CHARACTERS)).text)
            nearest.append(nearest_sentence(sentences, question.text))
    if not premises:
        return []
    claim = as_statement(question)
    probabilities = proposer.models.entailment.probabilities([(premise, claim) for premise in premises])
    proposals = []
    for sentence, (entailed, _, denied) in zip(nearest, probabilities.tolist(), strict=True):
        p = min(max(entailed, denied, 1 - _SUREST), _SUREST)
        share = max(entailed, denied) / (entailed + denied)
        text = YES if entailed > denied else NO
        proposals.append(Proposal(text, "verdict", (Step(sentence),), float(logit(p)), share))
    return proposals
