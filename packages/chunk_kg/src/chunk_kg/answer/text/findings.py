"""All that the text offers on a question, before the gate decides what to say."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import NamedTuple

from chunk_kg.answer.periods import split_period
from chunk_kg.answer.questions.comparisons import find_comparison
from chunk_kg.answer.questions.question import Question
from chunk_kg.answer.questions.values import find_years
from chunk_kg.answer.text.comparing import compare
from chunk_kg.answer.text.excerpts import Sentence, nearest_sentence, read_sentences
from chunk_kg.answer.text.grid import read_grid
from chunk_kg.answer.text.models import TextModels
from chunk_kg.answer.text.paraphrase import gaps_in_meaning
from chunk_kg.answer.text.proposals import Proposal
from chunk_kg.answer.text.proposer import SURE_MARGIN, Proposer
from chunk_kg.answer.text.verdicts import verdicts
from chunk_kg.answer.text.verifying import verified
from chunk_kg.records.period import EVENT_YEAR, Period
from chunk_kg.search.found import Candidate, Found
from evidence_gnn import Passage

_PASSAGES_JUDGED = 6
_SENTENCES_KEPT = 5
_SENTENCES_READ = 2
_LEAST_P_TO_READ = 0.1
_CHUNKS_FOR_A_VERDICT = 3
_OF_SEVERAL_CHUNKS = ("chain", "hops")
# The period in such a question may belong to any one of its steps.
_OF_SEVERAL_EVENTS = ("chain", "comparison", "choice")


class RankedSentence(NamedTuple):
    sentence: Sentence
    p: float


@dataclass(frozen=True)
class Findings:
    """`sentences` and `p_sentences` are the evidence model's view: what to quote, and whether to quote."""

    question: Question
    wordings: Sequence[str]
    candidates: Sequence[Candidate]
    proposals: Sequence[Proposal]
    sentences: Sequence[RankedSentence]
    p_sentences: float
    p_calculation: float
    gaps: Mapping[Sentence, Mapping[str, float]]
    """For each sentence, how far it is in meaning from each word of the question that it lacks."""


def gather(models: TextModels, text: str, found: Found, search: Callable[[str], Found]) -> Findings:
    """Read what a search `found` for a question. `search` serves its later steps."""
    question = Question.parse(text, _name_spans(found))
    _, period = split_period(text)
    p_sentences, ranked = _rank_sentences(models, text, found.candidates)
    ranked = [each for each in ranked if not is_of_another_time(each.sentence, period)]
    proposals = [
        proposal
        for proposal in _propose(Proposer(models, found, search), question, ranked)
        if proposal.method in _OF_SEVERAL_EVENTS
        or not is_of_another_time(proposal.steps[-1].sentence, period)
    ]
    proposals = verified(models.entailment, question, proposals)
    p_calculation = models.weights.p_calculation(question)
    sentences = [step.sentence for proposal in proposals for step in proposal.steps]
    gaps = gaps_in_meaning(found.wordings, sentences + [each.sentence for each in ranked], models.encoder)
    return Findings(
        question, found.wordings, found.candidates, proposals, ranked, p_sentences, p_calculation, gaps
    )


def is_of_another_time(sentence: Sentence, period: Period) -> bool:
    """Whether the sentence dates its event outside the period, and nothing around it names the period."""
    if not period:
        return False
    chunk = sentence.chunk
    if " | " in chunk.content[sentence.start : sentence.end]:
        years = find_years(sentence.text.rpartition(":")[0])
    elif EVENT_YEAR.search(sentence.text):
        years = find_years(f"{chunk.header_path} {chunk.lead} {sentence.text}")
    else:
        return False
    return bool(years) and (period & Period.of(str(min(years)), str(max(years)))).is_empty


def _name_spans(found: Found) -> list[tuple[int, int]]:
    """Capitals make one name of "CEO of Velmar", and only its last part is one."""
    spans = []
    for name in found.question_names:
        title, of, _ = name.text.partition(" of ")
        has_title = bool(of) and title.isupper() and not name.is_known
        start = name.start + len(title + of) if has_title else name.start
        spans.append((start, name.end))
    return spans


def _propose(proposer: Proposer, question: Question, ranked: Sequence[RankedSentence]) -> list[Proposal]:
    comparison = find_comparison(question)
    if comparison and (proposals := compare(proposer, question, comparison)):
        return proposals
    if question.asks_yes_or_no and (comparison is None or comparison.asks_yes_or_no):
        return verdicts(proposer, question, proposer.found.candidates[:_CHUNKS_FOR_A_VERDICT])
    if comparison and comparison.scale != "choice":
        return []  # What a comparison could not settle, a single span must not settle either.
    proposals = list(filterfalse(proposer.dead_ends.rule_out, proposer.propose(question)))
    if any(proposal.method in _OF_SEVERAL_CHUNKS and proposal.margin > SURE_MARGIN for proposal in proposals):
        return proposals
    sentences = [each.sentence for each in ranked[:_SENTENCES_READ] if each.p > _LEAST_P_TO_READ]
    sentences += _nearest_row(question, proposer.found.candidates[:_PASSAGES_JUDGED])
    read = {each.steps[-1].sentence.place for each in proposals if each.margin > 0}
    alone = proposer.from_sentences(question, [each for each in sentences if each.place not in read])
    return proposals + list(filterfalse(proposer.dead_ends.rule_out, alone))


def _nearest_row(question: Question, candidates: Sequence[Candidate]) -> list[Sentence]:
    """Of the tables of words, which the evidence model does not judge."""
    tables = [candidate.chunk for candidate in candidates if read_grid(candidate.chunk)]
    rows = [row for chunk in tables for row in read_sentences(chunk)]
    return [nearest_sentence(rows, question.text)] if rows else []


def _rank_sentences(
    models: TextModels, text: str, candidates: Sequence[Candidate]
) -> tuple[float, list[RankedSentence]]:
    prose = [candidate for candidate in candidates[:_PASSAGES_JUDGED] if not read_grid(candidate.chunk)]
    if not prose:
        return 0.0, []
    passages = [Passage(each.chunk.content, each.chunk.header_path, each.chunk.document) for each in prose]
    judgement = models.evidence.judge(text, passages)
    ranked = []
    for (at, start, _), p in zip(judgement.ranking[:_SENTENCES_KEPT], judgement.p, strict=False):
        sentences = read_sentences(prose[at].chunk, prose[at].speaker)
        ranked += [RankedSentence(sentence, p) for sentence in sentences if sentence.start == start]
    return judgement.p_evidence, ranked
