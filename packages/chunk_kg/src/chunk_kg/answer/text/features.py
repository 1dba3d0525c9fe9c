"""What the gate sees of each proposal, and of a question's findings as a whole."""

import math
from collections.abc import Sequence
from typing import get_args

import numpy as np

from chunk_kg.answer.questions.descriptions import find_description
from chunk_kg.answer.questions.kinds import asks_for_explanation
from chunk_kg.answer.questions.question import Question, content_stems
from chunk_kg.answer.questions.values import find_years, read_amount, read_date
from chunk_kg.answer.text.excerpts import Sentence
from chunk_kg.answer.text.findings import Findings
from chunk_kg.answer.text.models import Floats
from chunk_kg.answer.text.proposals import OF_ONE_SENTENCE, Method, Proposal
from chunk_kg.answer.text.verdicts import NO
from chunk_kg.search.found import Candidate

_LEAST_RELEVANCE = -11.0
_MOST_MARGIN = 15.0
_MOST_DOCUMENTS_OF_A_FOLDER = 8


class Features:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._question = findings.question
        self._candidates = {candidate.chunk.uuid: candidate for candidate in findings.candidates}
        # A word that few candidates hold is the one that tells the right passage from a near miss.
        held = [content_stems(candidate.in_context) for candidate in findings.candidates]
        self._wordings = [content_stems(text) for text in (self._question.text, *findings.wordings)]
        holders = {word: sum(word in stems for stems in held) for word in set().union(*self._wordings)}
        self._rarity = {word: 1 / math.log2(2 + count / 2) for word, count in holders.items()}
        self._unheld = {word for word, count in holders.items() if not count}
        self._name_words = content_stems(" ".join(self._question.names))
        self._years = find_years(self._question.text)
        self._least_lack = min((self._lack(_sentences(each)) for each in findings.proposals), default=0.0)

    def of_proposals(self) -> Floats:
        return np.array([self._of_proposal(proposal) for proposal in self._findings.proposals], np.float32)

    def of_evidence(self, p_proposals: Sequence[float], quoted: Sequence[Sentence]) -> Floats:
        """`quoted` are the sentences that would be shown, the first of them best."""
        findings = self._findings
        p_best, p_second, *_ = [*sorted(p_proposals, reverse=True), 0.0, 0.0]
        margin = max((proposal.margin for proposal in findings.proposals), default=-_MOST_MARGIN)
        top = findings.candidates[:3]
        row = [
            _log_odds(p_best),
            p_best,
            p_second,
            not findings.proposals,
            _squashed(margin),
            max((proposal.p_entailed or 0.0 for proposal in findings.proposals), default=0.0),
            _log_odds(findings.p_sentences),
            findings.sentences[0].p if findings.sentences else 0.0,
            max(_relevance(candidate) for candidate in findings.candidates),
            max(candidate.similarity for candidate in top),
            _log_odds(top[0].p),
            sum(candidate.p for candidate in top[1:]),
            *self._of_rivals(quoted),
            *self._of_question(),
            *self._of_sentences(quoted[:1]),
            *self._of_sentences(quoted),
        ]
        return np.array([row], np.float32)

    def _of_proposal(self, proposal: Proposal) -> list[float]:
        findings = self._findings
        sentences = _sentences(proposal)
        is_span = proposal.method in (*OF_ONE_SENTENCE, "chain", "hops")
        candidates = self._candidates_of(sentences)
        words = content_stems(proposal.text)
        others = [other for other in findings.proposals if other is not proposal]
        allies = [other.margin for other in others if _agree(words, content_stems(other.text))]
        rivals = [other.margin for other in others if not _agree(words, content_stems(other.text))]
        p_sentence = {ranked.sentence.place: ranked.p for ranked in findings.sentences}
        methods = [proposal.method == method for method in get_args(Method)]
        margin = _squashed(proposal.margin)
        return [
            *methods,
            *(margin * is_method for is_method in methods),
            margin,
            proposal.share,
            _squashed(max(allies, default=-_MOST_MARGIN)),
            bool(allies),
            _squashed(max(rivals, default=-_MOST_MARGIN)),
            proposal.margin >= max(rivals, default=-math.inf),
            len(proposal.steps) > 2,
            len(candidates) < len(sentences),
            _log_odds(min((candidate.p for candidate in candidates), default=0.0)),
            max((candidate.p for candidate in candidates), default=0.0) / max(findings.candidates[0].p, 1e-3),
            sum(c.p for c in findings.candidates[:4] if c not in candidates),
            max(map(_relevance, candidates), default=_LEAST_RELEVANCE / 5),
            max((candidate.similarity for candidate in candidates), default=0.0),
            max(p_sentence.get(sentence.place, 0.0) for sentence in sentences),
            _log_odds(findings.p_sentences) * (proposal.method != "cell"),
            math.log1p(len(proposal.text.split())),
            proposal.text == NO,
            is_span and proposal.text not in sentences[-1].text,
            is_span and len(words & self._wordings[0]) / max(len(words), 1),
            self._lack(sentences) - self._least_lack,
            sentences[-1].chunk.kind == "code",
            *_of_entailment(proposal),
            _is_of_the_wrong_sort(self._question, proposal.text),
            proposal.method == "cell" and findings.p_calculation,
            proposal.method in OF_ONE_SENTENCE and find_description(self._question) is not None,
            *self._of_rivals(sentences),
            *self._of_question(),
            *self._of_sentences(sentences),
        ]

    def _of_rivals(self, sentences: Sequence[Sentence]) -> list[float]:
        """Where other documents fit the question as well, the quoted one is likely a mere lookalike."""
        documents = {sentence.chunk.document for sentence in sentences[:1]}
        own = [_LEAST_RELEVANCE / 5]
        others: list[float] = []
        for candidate in self._findings.candidates:
            (own if candidate.chunk.document in documents else others).append(_relevance(candidate))
        is_pool = _is_a_pool(self._findings.candidates)
        lead = min(max(own) - max(others), 2.0) if others else 2.0
        sureness = _log_odds(self._findings.p_sentences)
        return [lead, is_pool, lead * is_pool, sureness * is_pool, max(own) * is_pool]

    def _of_question(self) -> list[float]:
        question = self._question
        return [
            self._findings.p_calculation,
            asks_for_explanation(question),
            question.asks_yes_or_no,
            find_description(question) is not None,
            math.log1p(len(self._wordings[0])),
            min(self._weight(asked & self._unheld, asked) for asked in self._wordings),
        ]

    def _of_sentences(self, sentences: Sequence[Sentence]) -> list[float]:
        """How much of the question the sentences, and then their chunks, leave out."""
        own = _own_text(sentences)
        candidates = self._candidates_of(sentences)
        subjects = " ".join(subject for candidate in candidates for subject in candidate.subjects)
        around = " ".join([own, subjects, *(sentence.chunk.content for sentence in sentences)])
        own_stems, stems_around = content_stems(f"{own} {subjects}"), content_stems(around)
        row = []
        for stems in (own_stems, stems_around):
            asked = min(self._wordings, key=lambda asked: self._weight(asked - stems, asked))
            lacking = asked - stems
            row += [self._weight(lacking, asked), max((self._rarity[word] for word in lacking), default=0.0)]
        row += self._gaps_in_meaning(sentences, own_stems)
        names = [content_stems(name) for name in self._question.names]
        named_years = find_years(" ".join(sentence.text for sentence in sentences))
        known_years = find_years(around) | {s.chunk.valid_at.year for s in sentences if s.chunk.valid_at}
        return [
            *row,
            max((self._weight(name - stems_around, name) for name in names), default=0.0),
            bool(self._years & named_years),
            bool(self._years and named_years) and not self._years & named_years,
            bool(self._years - known_years),
        ]

    def _candidates_of(self, sentences: Sequence[Sentence]) -> list[Candidate]:
        """A later step's search may find a chunk that is none of the question's own candidates."""
        uuids = [sentence.chunk.uuid for sentence in sentences]
        return [self._candidates[uuid] for uuid in uuids if uuid in self._candidates]

    def _lack(self, sentences: Sequence[Sentence]) -> float:
        """The share of the question's words that the sentences leave out."""
        stems = content_stems(_own_text(sentences))
        return min(self._weight(asked - stems, asked) for asked in self._wordings)

    def _gaps_in_meaning(self, sentences: Sequence[Sentence], stems: set[str]) -> list[float]:
        """The widest gap between a word of the question and the sentences, and the mean one."""
        gaps = []
        lacking = min((asked - stems for asked in self._wordings), key=len)
        for word in sorted(lacking):
            own_gaps = [self._findings.gaps[sentence].get(word, 0.0) for sentence in sentences]
            gaps.append(min(own_gaps, default=1.0))
        return [max(gaps, default=0.0), sum(gaps) / max(len(self._wordings[0] - self._name_words), 1)]

    def _weight(self, part: set[str], whole: set[str]) -> float:
        total = sum(self._rarity.get(word, 1.0) for word in sorted(whole))
        return sum(self._rarity.get(word, 1.0) for word in sorted(part)) / total if total else 0.0


def _is_a_pool(candidates: Sequence[Candidate]) -> bool:
    """Whether they come from many documents, and no name in the question singles out the best ones."""
    documents = {candidate.chunk.document for candidate in candidates}
    is_named = any(candidate.is_named for candidate in candidates[:3])
    return len(documents) > _MOST_DOCUMENTS_OF_A_FOLDER and not is_named


def _own_text(sentences: Sequence[Sentence]) -> str:
    return " ".join(sentence.in_context for sentence in sentences)


def _sentences(proposal: Proposal) -> list[Sentence]:
    return [step.sentence for step in proposal.steps]


def _of_entailment(proposal: Proposal) -> list[float]:
    if proposal.p_entailed is None or proposal.p_denied is None:
        return [0.0, 0.0, 0.0, 0.0]
    return [1.0, proposal.p_entailed, _log_odds(proposal.p_entailed), proposal.p_denied]


def _relevance(candidate: Candidate) -> float:
    return (_LEAST_RELEVANCE if candidate.relevance is None else candidate.relevance) / 5


def _agree(first: set[str], second: set[str]) -> bool:
    return first == second or 2 * len(first & second) > min(len(first), len(second))


def _is_of_the_wrong_sort(question: Question, text: str) -> bool:
    """Such as a name for a "when", or a figure for a "who"."""
    asked = f" {' '.join(word.plain for word in question.words)} "
    if " how many " in asked or " how much " in asked:
        return read_amount(text) is None
    if question.at(0) == "when" or " what year " in asked:
        return read_date(text) is None
    return question.at(0) in ("who", "where") and not any(map(str.isupper, text))


def _squashed(margin: float) -> float:
    return math.asinh(min(max(margin, -_MOST_MARGIN), _MOST_MARGIN) / 2)


def _log_odds(p: float) -> float:
    p = min(max(p, 1e-3), 1 - 1e-3)
    return math.log(p / (1 - p)) / 3
