"""Proposals of yes or no: whether a chunk's nearest sentences entail the question's statement, or deny it."""

from collections.abc import Sequence

from scipy.special import logit

from chunk_kg.answer.questions.question import ARTICLES, DO, PREPOSITIONS, Question, join_words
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


def as_statement(question: Question) -> str:
    """ "Is Velmar a carrier?" as "Velmar is a carrier."."""
    auxiliary, *words = question.words
    end = 1
    while end < len(words) - 1 and not _ends_the_subject(question, end + 1):
        end += 1
    statement = join_words([*words[:end], auxiliary._replace(text=auxiliary.plain), *words[end:]])
    return f"{statement[:1].upper()}{statement[1:]}."


def _ends_the_subject(question: Question, at: int) -> bool:
    word, before = question.words[at], question.words[at - 1]
    if before.plain in (*ARTICLES, *PREPOSITIONS, "'s", "'") or word.plain in ("of", "'s", "'"):
        return False
    if question.at(0) in DO:
        return word.plain in word.lemmas("VERB")
    follows_a_name = before.is_name and question.at(1) not in ARTICLES
    is_participle = word.plain.endswith(("ed", "ing")) and bool(word.lemmas("VERB"))
    return before.plain == "there" or follows_a_name or is_participle or not word.may_be_noun
