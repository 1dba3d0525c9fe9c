"""Proposals from the chunks that a search found: spans, cells, and chains of single steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.special import softmax

from chunk_kg.answer.questions.descriptions import find_description
from chunk_kg.answer.questions.kinds import asks_for_a_name, asks_for_explanation
from chunk_kg.answer.questions.question import Question, content_stems
from chunk_kg.answer.text.cells import Cell, cell_features, figure_cells
from chunk_kg.answer.text.chain import find_chain, is_about
from chunk_kg.answer.text.dead_ends import DeadEnds
from chunk_kg.answer.text.excerpts import (
    CHAIN_CHARACTERS,
    ONE_CHUNK_CHARACTERS,
    Excerpt,
    Sentence,
    choose_sentences,
    nearest_sentence,
    read_sentences,
)
from chunk_kg.answer.text.grid import is_figure, read_grid
from chunk_kg.answer.text.models import TextModels
from chunk_kg.answer.text.proposals import Method, Proposal, Step
from chunk_kg.answer.text.reader import Span
from chunk_kg.answer.text.series import member_for_the_year
from chunk_kg.search.found import Candidate, Found

Accepts = Callable[[str], object]
"""Whether a span is of the sort that is wanted, such as a date."""

_CHUNKS_READ = 3
_CHUNKS_READ_FOR_A_STEP = 2
_TABLES_READ = 4
_RANKS_WITH_TABLES = 10
_MOST_HOPS = 4
_MOST_NAME_WORDS = 10
# Below this margin, a step is so unlikely that what follows from it is not worth reading.
_LEAST_STEP_MARGIN = -3.0
SURE_MARGIN = 2.0
_LEAST_SHARE_OF_A_RIVAL = 0.002
_MARGIN_OF_A_WORD = 3.0
_MOST_CHARACTERS_TO_A_BRACKET = 30


def anything(text: str) -> bool:
    return any(map(str.isalnum, text))


@dataclass
class Proposer:
    """One question's work on what a search `found`. `search` finds chunks for a later step."""

    models: TextModels
    found: Found
    search: Callable[[str], Found]

    @cached_property
    def dead_ends(self) -> DeadEnds:
        return DeadEnds(self.models.entailment)

    def propose(self, question: Question) -> list[Proposal]:
        """What each of the best chunks says alone, what they say together, and where single steps lead."""
        candidates = self.found.candidates
        accepts = partial(_may_answer, question)
        proposals = self.from_chain(question, accepts)
        proposals += self._from_each(question, candidates, _CHUNKS_READ - len(proposals), accepts)
        if not asks_for_explanation(question) and not asks_for_a_name(question):
            proposals += self._from_tables(question, candidates[:_RANKS_WITH_TABLES])
        for stepped in self._by_steps(question, accepts, 1):
            is_new = not any(each.text == stepped.text for each in proposals)
            proposals.append(stepped)
            if is_new and stepped.margin > 0:
                proposals += self._read_together(question, stepped.steps, accepts)
        return proposals

    def from_sentences(self, question: Question, sentences: Sequence[Sentence]) -> list[Proposal]:
        """Read each sentence alone. In its chunk, a neighbour with the question's names can outshine it."""
        readings = []
        for sentence in sentences:
            holders = [each for each in self.found.candidates if each.chunk.uuid == sentence.chunk.uuid]
            readings.append((self.wording(question, holders), Excerpt.of([sentence])))
        return self._read(question, readings, "sentence", partial(_may_answer, question))

    def answer_step(self, question: Question, accepts: Accepts = anything, hop: int = 1) -> Proposal | None:
        """The best answer to a part of the question, from the chunks about the name that it ends on."""
        has_description = hop == 1 and find_description(question) is not None
        proposals = self._by_steps(question, accepts, hop) if has_description else []
        if not any(proposal.margin > 0 for proposal in proposals):
            proposals += self._directly(question, accepts, hop)
        if hop > 1 and not any(proposal.margin > SURE_MARGIN for proposal in proposals):
            proposals += self._by_steps(question, accepts, hop)
        return max(proposals, key=lambda proposal: proposal.margin, default=None)

    def from_chain(self, question: Question, accepts: Accepts = anything) -> list[Proposal]:
        """Read the best chunks as one text, in the order in which their names link them."""
        chain = find_chain(self.found)
        text = self.wording(question, [candidate for candidate, _ in chain])
        links = [link for _, link in chain]
        parts = []
        for at, (candidate, _) in enumerate(chain):
            own_links = list(filter(None, links[at : at + 2]))
            characters = CHAIN_CHARACTERS // len(chain)
            parts.append(choose_sentences(_sentences(candidate), text, characters, own_links))
        if not parts or not all(parts):
            return []

        excerpt = Excerpt.of([sentence for part in parts for sentence in part])
        (spans,) = self.models.reader.read([(text, excerpt.text)])
        if not (best := _best_of_sentences(spans, excerpt, accepts)):
            return []
        holder, span = best[0]
        steps = []
        for at, part in enumerate(parts):
            onward = list(filter(None, links[at + 1 : at + 2]))
            steps.append(Step(holder if holder in part else nearest_sentence(part, text, onward), links[at]))
        answer = member_for_the_year(span.text, holder.text, question.text)
        return [Proposal(answer, "chain", tuple(steps), span.margin, span.share)]

    def about(self, question: Question, *, may_search: bool = True) -> list[Candidate]:
        """The candidates that suit a step best. A name that none is about is searched for."""
        name = question.names[-1] if question.names else None
        candidates = list(self.found.candidates)
        is_covered = name is not None and any(is_about(candidate, name) for candidate in candidates)
        if may_search and not is_covered:
            candidates = [*self.search(question.text).candidates, *candidates]
        asked = content_stems(question.text)

        def suitability(candidate: Candidate) -> float:
            text = f"{candidate.chunk.header_path} {candidate.chunk.lead} {candidate.chunk.content}"
            nearness = len(asked & content_stems(text)) / max(len(asked), 1) + candidate.p
            return nearness + (name is not None and is_about(candidate, name)) * 1.5

        ranked = sorted(candidates, key=suitability, reverse=True)
        return list({candidate.chunk.uuid: candidate for candidate in ranked}.values())

    def wording(self, question: Question, candidates: Sequence[Candidate]) -> str:
        """The question as the chunks would word it: "chief executive officer" for "CEO"."""
        if question.text not in self.found.wordings:
            return question.text
        stems = content_stems(" ".join(f"{c.chunk.lead} {c.chunk.content}" for c in candidates))
        return min([question.text, *self.found.wordings], key=lambda text: len(content_stems(text) - stems))

    def _directly(self, question: Question, accepts: Accepts, hop: int) -> list[Proposal]:
        name = question.names[-1] if question.names else ""
        candidates = [candidate for candidate in self.about(question) if _holds(candidate, name)]
        is_alone = [is_about(candidate, name) for candidate in candidates[:2]] == [True, False]
        proposals = self._from_each(question, candidates, 1 if is_alone else _CHUNKS_READ_FOR_A_STEP, accepts)
        if hop > 1:
            proposals = self.dead_ends.borne_out(question, proposals, candidates)
        cells = self._from_tables(question, candidates[:_RANKS_WITH_TABLES])
        return proposals + [cell for cell in cells if accepts(cell.text)]

    def _by_steps(self, question: Question, accepts: Accepts, hop: int) -> list[Proposal]:
        """Find the name that a description stands for, and ask again with that name."""
        description = find_description(question) if hop < _MOST_HOPS else None
        if description is None:
            return []
        bridge = self._find_bridge(description.question, question, hop)
        if bridge is None or bridge.margin < _LEAST_STEP_MARGIN:
            return []
        last = self.answer_step(description.resolved(bridge.text), accepts, hop + 1)
        if last is None:
            if hop == 1 and bridge.margin > SURE_MARGIN:
                self.dead_ends.add(bridge.text)
            return []
        steps = (*bridge.steps, Step(last.steps[0].sentence, bridge.text), *last.steps[1:])
        margin, share = min(bridge.margin, last.margin), min(bridge.share, last.share)
        return [replace(last, method="hops", steps=steps, margin=margin, share=share)]

    def _read_together(self, question: Question, steps: tuple[Step, ...], accepts: Accepts) -> list[Proposal]:
        """Put the whole question to a chain that single steps found, as a second opinion on their answer."""
        excerpt = Excerpt.of([step.sentence for step in steps])
        proposals = self._read(question, [(question.text, excerpt)], "chain", accepts)
        return [replace(proposal, steps=steps) for proposal in proposals[:1]]

    def _find_bridge(self, step: Question, whole: Question, hop: int) -> Proposal | None:
        """The name that answers the first step of the `whole` question."""
        # The first search has already looked for the names that the user wrote.
        candidates = self.about(step, may_search=hop > 1)
        names = [
            each for each in self._from_each(step, candidates, 1, anything) if _is_name(each.text, whole)
        ]
        bridge = max(names, key=lambda each: _fit(each, step), default=None)
        if bridge is None or bridge is names[0]:
            return bridge
        # The reader preferred a sentence that fits worse, so its odds for this one are too low.
        alone = self.from_sentences(step, [bridge.steps[0].sentence])
        return next((each for each in alone if each.text == bridge.text), bridge)

    def _from_each(
        self, question: Question, candidates: Sequence[Candidate], count: int, accepts: Accepts
    ) -> list[Proposal]:
        """Spans from each of the first `count` candidates that hold sentences."""
        readings: list[tuple[str, Excerpt]] = []
        for candidate in candidates[:_RANKS_WITH_TABLES]:
            text = self.wording(question, [candidate])
            if len(readings) < count and (sentences := _sentences(candidate)):
                readings.append((text, Excerpt.of(choose_sentences(sentences, text, ONE_CHUNK_CHARACTERS))))
        return self._read(question, readings, "span", accepts)

    def _read(
        self, question: Question, readings: Sequence[tuple[str, Excerpt]], method: Method, accepts: Accepts
    ) -> list[Proposal]:
        """`readings` are excerpts, each with the question's wording for it."""
        read = self.models.reader.read([(wording, excerpt.text) for wording, excerpt in readings])
        proposals = []
        for (_, excerpt), spans in zip(readings, read, strict=True):
            for sentence, span in _best_of_sentences(spans, excerpt, accepts):
                text = member_for_the_year(span.text, sentence.text, question.text)
                proposals.append(Proposal(text, method, (Step(sentence),), span.margin, span.share))
        return proposals

    def _from_tables(self, question: Question, candidates: Sequence[Candidate]) -> list[Proposal]:
        """Each table's best cell. A table whose best cell is empty proposes nothing."""
        grids = filter(None, (read_grid(candidate.chunk) for candidate in candidates))
        proposals = []
        for cells in list(filter(None, map(figure_cells, grids)))[:_TABLES_READ]:
            features = cell_features(question.text, cells, self.models.encoder)
            scores = features @ self.models.weights.cells
            best = int(np.argmax(scores))
            if is_figure(cells[best].text):
                proposals.append(_of_cell(cells[best], scores[best], float(softmax(scores)[best])))
        return proposals


def _of_cell(cell: Cell, margin: float, share: float) -> Proposal:
    grid, row, _ = cell
    sentence = Sentence(grid.chunk, row.start, row.end, f"{cell.name}: {cell.text}", grid.lead(row))
    return Proposal(cell.text, "cell", (Step(sentence),), margin, share, grid.unit)


def _sentences(candidate: Candidate) -> list[Sentence]:
    return read_sentences(candidate.chunk, candidate.speaker)


def _best_of_sentences(
    spans: Sequence[Span], excerpt: Excerpt, accepts: Accepts
) -> list[tuple[Sentence, Span]]:
    """The best span, and another sentence's best if that comes close."""
    best: dict[tuple[str, int], tuple[Sentence, Span]] = {}
    for span in spans:
        if accepts(span.text) and excerpt.is_unbroken(span.start, span.start + len(span.text)):
            sentence = excerpt.sentence_at(span.start)
            best.setdefault(sentence.place, (sentence, span._replace(text=_tidied(span, excerpt.text))))
    pairs = list(best.values())
    return pairs[:1] + [
        (sentence, span) for sentence, span in pairs[1:2] if span.share > _LEAST_SHARE_OF_A_RIVAL
    ]


def _tidied(span: Span, text: str) -> str:
    """The span with the bracket that it left open or unopened, and no mark at its end."""
    start, end = span.start, span.start + len(span.text)
    open_brackets = span.text.count("(") - span.text.count(")")
    if open_brackets > 0 and ")" in text[end : end + _MOST_CHARACTERS_TO_A_BRACKET]:
        end = text.index(")", end) + 1
    elif open_brackets < 0 and text[start - 1 : start] == "(":
        start -= 1
    return text[start:end].lstrip("•* ").rstrip(":,;")


def _fit(proposal: Proposal, question: Question) -> float:
    """The reader's margin, less for each of the question's words that the sentence lacks."""
    sentence = proposal.steps[-1].sentence
    lacking = content_stems(question.text) - content_stems(f"{sentence.chunk.header_path} {sentence.text}")
    return proposal.margin - _MARGIN_OF_A_WORD * len(lacking)


def _may_answer(question: Question, text: str) -> bool:
    """A figure is no name, and only a choice is answered with the question's own words."""
    is_a_choice = any(word.plain == "or" for word in question.words)
    if not is_a_choice and content_stems(text) <= content_stems(question.text):
        return False
    if asks_for_a_name(question):
        return any(map(str.isalpha, text)) and not is_figure(text)
    return anything(text)


def _holds(candidate: Candidate, name: str) -> bool:
    """Whether the chunk has most of the name's words."""
    words, held = content_stems(name.partition("(")[0]), content_stems(candidate.in_context)
    return 2 * len(words & held) > len(words) or not words


def _is_name(text: str, question: Question) -> bool:
    words = text.removeprefix("the ").split()
    is_new = not content_stems(text) <= content_stems(question.text)
    return is_new and bool(words) and words[0][0].isupper() and len(words) <= _MOST_NAME_WORDS
