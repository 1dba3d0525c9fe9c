"""A beam search for the programs that account for most of a question. Only the survivors run."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from kgqa_gnn.programs.bits import positions_of, run_of, span_of
from kgqa_gnn.programs.endings import programs_ending_in
from kgqa_gnn.programs.moves.proposer import Proposer
from kgqa_gnn.programs.program import Part, Program
from kgqa_gnn.programs.reading.question import ReadQuestion
from kgqa_gnn.programs.running import OverBudgetError, Runner

EDGE_BUDGET = 12_000_000
_MOST_ROUNDS = 7
_MOST_BRANCHES = 28
_BEAM_PER_BRANCH = 10
_EMPTY_PER_BRANCH = 3
_MOST_PROGRAMS = 50
_EMPTY_COST = 0.2
_GAP_COST = 0.1
_STRAY_SHARE = 0.03
_HOPELESS_LAG = 1.1


class Search:
    """The search for one question's programs.

    Attributes:
        programs: Those that use every binding word, best first.
        nearest: The part that accounts for most words, which shows what was not understood.
        complete: False where the budget cut the search.
    """

    def __init__(self, question: ReadQuestion) -> None:
        self._question, self._proposer = question, Proposer(question)
        self._runner = Runner(question.lexicon.kb, EDGE_BUDGET)
        self._seen: dict[tuple[object, ...], float] = {}
        self._branching = question.binding | question.mentioned
        self._potential = cache(self._unclaimed_worth)
        self._best_score = -math.inf
        found: list[Program] = []
        pool: list[Part] = []
        proposals = self._proposer.first()
        for _ in range(_MOST_ROUNDS):
            beam = self._survivors(proposals)
            found += [program for part in beam for program in programs_ending_in(part, question)]
            self._best_score = max((program.score for program in found), default=-math.inf)
            proposals = self._proposals(beam, pool)
            pool = pool + beam
        found.sort(key=lambda program: -program.score)
        self.programs = list(self._finished(found[:_MOST_PROGRAMS]))
        self.nearest = max(pool, key=lambda part: part.score, default=None)
        self.complete = self._runner.complete

    def _proposals(self, beam: list[Part], earlier: list[Part]) -> Iterator[Part]:
        partners = list(filter(self._has_hope, earlier))
        for part in filter(self._has_hope, beam):
            yield from self._proposer.after(part)
            for other in partners:
                if not part.words & other.words:
                    yield from self._proposer.between(part, other)
                    yield from self._proposer.between(other, part)
            partners.append(part)

    def _unclaimed_worth(self, claimed: int) -> float:
        """The most that the other words could add to a part's score."""
        question = self._question
        rest = run_of(0, len(question.words)) & ~claimed
        certain = rest & (self._branching | question.with_roles("cue"))
        fits = question.alignment.best_fits
        likely = sum(question.weights[at] * fits[at] for at in positions_of(rest & ~certain))
        return question.weight_of(certain) + likely

    def _has_hope(self, part: Part) -> bool:
        return part.score + self._potential(part.words) > self._best_score - _HOPELESS_LAG

    def _promise(self, part: Part) -> float:
        gaps = span_of(part.words) & self._question.content & ~part.words
        return part.score + self._potential(part.words) / 2 - _GAP_COST * gaps.bit_count()

    def _survivors(self, proposals: Iterable[Part]) -> list[Part]:
        """The best proposals, run. Each set of names and cues is a branch with a share of the beam."""
        branches: dict[int, list[Part]] = defaultdict(list)
        for part in sorted(filter(self._has_hope, proposals), key=self._promise, reverse=True):
            branches[part.words & self._branching].append(part)
        beam: list[Part] = []
        for place, queue in enumerate(list(branches.values())[:_MOST_BRANCHES]):
            share = _BEAM_PER_BRANCH
            if place >= 2:
                share = max(2, min(share, 2 * _MOST_BRANCHES // len(branches) - place))
            beam += self._best_of(queue[: 3 * share], share)
        return beam

    def _best_of(self, queue: list[Part], share: int) -> Iterator[Part]:
        """Up to `share` parts with a result, and a few whose result is empty."""
        filled = empty = 0
        for part in queue:
            if filled == share:
                return
            if not self._run(part) or self._is_stray(part) or not self._is_new(part):
                continue
            if len(part.nodes):
                filled += 1
                yield part
            elif empty < _EMPTY_PER_BRANCH:
                empty += 1
                yield part

    def _run(self, part: Part) -> bool:
        """False where the budget does not allow it."""
        if part.ran:
            return True
        if not all(map(self._run, part.inputs)):
            return False
        try:
            part.nodes = self._runner.run(part)
        except OverBudgetError:
            return False
        part.ran = True
        if len(part.nodes):
            part.kinds = self._runner.kb.kinds_of(part.nodes)
        elif all(len(given.nodes) for given in part.inputs) and self._question.form != "whether":
            part.score -= _EMPTY_COST
        return True

    def _is_new(self, part: Part) -> bool:
        """Of parts with the same words and result, a later one is kept only if it scores better."""
        steps = tuple(link.step for link in part.all_links())
        result = hash(part.nodes.tobytes()) if len(part.nodes) else steps
        key = (part.words, part.head, part.sort, result)
        if part.score <= self._seen.get(key, -math.inf) + 0.01:
            return False
        self._seen[key] = part.score
        return True

    def _is_stray(self, part: Part) -> bool:
        """Whether a hop finds nothing along a step that its kind has only by a few odd triples."""
        if len(part.nodes) or part.operation != "hop" or not part.inputs or not part.link:
            return False
        kb, kinds = self._runner.kb, part.inputs[0].kinds
        return kb.edge_count(kinds, part.link.step, kb.all_kinds) < _STRAY_SHARE * kb.member_count(kinds)

    def _finished(self, programs: list[Program]) -> Iterator[Program]:
        for program in programs:
            with suppress(OverBudgetError):
                yield program._replace(value=self._runner.finish(program.part, program.ending))
