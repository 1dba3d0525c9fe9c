"""Answering with programs: read the question, search, rank, and answer or say what was not understood."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from evigraph_common.errors import InputError, preview
from kgqa_gnn.data.arrays import Ints
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.linking import marked_topics
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.records import Question
from kgqa_gnn.programs.bits import as_bits, positions_of, runs_in, union
from kgqa_gnn.programs.features.coverage import word_fits
from kgqa_gnn.programs.features.describer import Describer
from kgqa_gnn.programs.features.evidence import UNDERSTOOD
from kgqa_gnn.programs.path_words import PathWords, wording_of
from kgqa_gnn.programs.program import NO_NODES, Program
from kgqa_gnn.programs.ranker import Ranker
from kgqa_gnn.programs.reading.lexicon import Lexicon
from kgqa_gnn.programs.reading.question import ReadQuestion
from kgqa_gnn.programs.reading.vectors import phrase_encoder
from kgqa_gnn.programs.reading.wordings import Wordings
from kgqa_gnn.programs.schema.typed_kb import TypedKb
from kgqa_gnn.programs.search import Search
from kgqa_gnn.retrieve.outcome import Distribution


@dataclass(frozen=True)
class Interpretation:
    """What was made of a question.

    Attributes:
        program: The likeliest program, if any uses all of the question's names, numbers and cues.
        p: The probability that its answer is right.
        accepted: Whether that is high enough to give it.
        unknown: The words of the question that it does not account for.
        complete: False where the budget cut the search.
    """

    question: ReadQuestion
    program: Program | None
    p: float
    accepted: bool
    unknown: list[str]
    complete: bool

    def distribution(self) -> Distribution:
        """The answer as `evaluate` scores it."""
        if self.program is None or not self.accepted:
            return Distribution(NO_NODES, np.zeros(0))
        relations = [link.step // 2 for link in self.program.part.all_links()]
        nodes = self.ranked_nodes() if self.program.value is None else NO_NODES
        return Distribution(nodes, np.full(len(nodes), 1 / max(len(nodes), 1)), relations, self.program.value)

    def ranked_nodes(self) -> Ints:
        """The program's result with the best connected first, and the question's own names last."""
        assert self.program
        nodes = self.program.part.nodes
        named = [node for part in self.program.part.walk() if part.mention for node in part.nodes]
        return nodes[np.lexsort((-self.question.lexicon.kb.degrees[nodes], np.isin(nodes, named)))]


class ProgramModel:
    """A ranker, with the view that it has built of each KB in use."""

    def __init__(self, ranker: Ranker) -> None:
        self.ranker = ranker
        self._lexical = ranker.is_lexical
        self._path_words = PathWords(ranker.path_words, phrase_encoder(ranker.encoder))
        self._wordings = Wordings(ranker.synonyms)
        self._lexicons: WeakKeyDictionary[KnowledgeBase, Lexicon] = WeakKeyDictionary()

    def read(self, kb: KnowledgeBase, question: Question | Query) -> ReadQuestion:
        """A `Query` has lost its marks already, so any brackets in its text belong to a name.

        Raises `InputError` for an empty or overlong `Question`, or one that marks a topic which the KB lacks.
        """
        if kb not in self._lexicons:
            self._lexicons[kb] = Lexicon(TypedKb(kb), self._wordings, phrase_encoder(self.ranker.encoder))
        if isinstance(question, Query):
            return ReadQuestion(question.text, self._lexicons[kb])
        text, marked = marked_topics(kb, question)
        if question.topics and not marked:
            raise InputError(f"the question does not name its topic {preview(question.topics)}")
        return ReadQuestion(text, self._lexicons[kb], marked)

    def take_over(
        self, kb: KnowledgeBase, question: Question | Query, queries: Sequence[Query]
    ) -> Interpretation | None:
        """A question's reading, or None to leave it to the path model, which links it as `queries`.

        That model cannot count or say no, and answers whatever it is asked. So it keeps only questions in
        its own training's words, and plain ones whose new words are understood but not well enough.
        """
        if not queries or not queries[0].topics:
            return self.interpret(kb, question)
        new = min((self._path_words.new_in(query.masked()) for query in queries), key=len)
        if not queries[0].spans or not new:
            return None
        found = self.interpret(kb, question)
        is_strange = any(new & wording_of(phrase) for phrase in found.unknown) or found.program is None
        if found.accepted or is_strange or not self.ranker.path_words or not _is_plain(found.question):
            return found
        return None

    def interpret(self, kb: KnowledgeBase, question: Question | Query) -> Interpretation:
        read = self.read(kb, question)
        search = Search(read)
        programs = search.programs
        if not programs:
            unknown = _phrases(read, _unknown_without_program(read, search))
            return Interpretation(read, None, 0.0, False, unknown, search.complete)
        describer = Describer(read, lexical=self._lexical)
        features = [describer.features(program) for program in programs]
        choice = self.ranker.choose(features, [program.result for program in programs])
        best = programs[choice.best]
        fits, idle = word_fits(best, read), _idle_superlatives(best, read)
        unfit = as_bits(at for at in positions_of(read.content) if fits[at] < UNDERSTOOD)
        unknown = _phrases(read, unfit | idle)
        p = 0.0 if idle else self.ranker.p_right(choice.evidence)
        return Interpretation(read, best, p, p >= self.ranker.threshold, unknown, search.complete)


def _is_plain(question: ReadQuestion) -> bool:
    """Whether a path alone could answer it."""
    asks_for_entities = question.form not in ("whether", "how many", "why")
    return asks_for_entities and not any(cue.binding for cue in question.cues)


def _idle_superlatives(program: Program, question: ReadQuestion) -> int:
    """Superlatives that a program takes as mere words for a relation, though several are left to pick from.

    "The fastest plane" is not every plane's speed. A relation may really be called "highest point", though.
    """
    superlatives = union(cue.words for cue in question.cues_for("extreme"))
    parts = list(program.part.walk())
    used = union(part.cue.words for part in parts if part.cue)
    idle = 0
    for part in parts:
        anchor = part.link.anchor if part.link else None
        if anchor and anchor.source not in ("same", "part", "synonym") and len(part.nodes) > 1:
            idle |= anchor.words & superlatives
    return idle & ~used


def _unknown_without_program(question: ReadQuestion, search: Search) -> int:
    """What no program can do, or else the words that fit nothing, or else those that none could use."""
    if beyond := question.beyond_programs:
        return beyond | ((beyond << 1) & question.content)  # With the noun: "each company".
    plain = question.content & ~question.mentioned & ~question.with_roles("cue")
    strange = as_bits(at for at in positions_of(plain) if question.alignment.best_fits[at] < UNDERSTOOD)
    return strange or question.content & ~(search.nearest.words if search.nearest else 0)


def _phrases(question: ReadQuestion, words: int) -> list[str]:
    return [question.quote(run) for run in runs_in(words)]
