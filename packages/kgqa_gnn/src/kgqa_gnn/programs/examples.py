"""Questions with their answers, as examples for the ranker."""

import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from kgqa_gnn.programs.features.describer import Describer
from kgqa_gnn.programs.learning import Example
from kgqa_gnn.programs.program import Program
from kgqa_gnn.programs.reading.question import ReadQuestion
from kgqa_gnn.programs.schema.typed_kb import TypedKb
from kgqa_gnn.programs.search import Search

_MOST_NAMESAKES = 20


def make_example(
    question: ReadQuestion, answers: Sequence[str], relations: Collection[int] | None = None, *, lexical: bool
) -> Example:
    """`answers` are names. With `relations`, a program that is right by luck does not count."""
    kb = question.lexicon.kb
    programs = Search(question).programs
    describer = Describer(question, lexical=lexical)
    gives = {program.result: program for program in programs}
    right = {result: _gives(program, answers, kb) for result, program in gives.items()}
    return Example(
        [describer.features(program) for program in programs],
        [hash(program.result) for program in programs],
        [right[p.result] and (relations is None or p.relations == set(relations)) for p in programs],
    )


def _gives(program: Program, answers: Sequence[str], kb: TypedKb) -> bool:
    if program.value is not None:
        return same_answers([program.value], answers)
    nodes = program.part.nodes
    if len(nodes) > _MOST_NAMESAKES * len(answers):
        return False
    spellings = (kb.vocabulary.entity_names.gather(nodes), kb.names.gather(nodes))
    return any(same_answers(names.to_list(), answers) for names in spellings)


def same_answers(given: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether two sets agree, but for case, a final `.0` and the rounding of a lone number."""
    if len(given) == len(wanted) == 1:
        with suppress(ValueError):
            return given[0] == wanted[0] or math.isclose(float(given[0]), float(wanted[0]), abs_tol=0.006)
    return set(map(_plain, given)) == set(map(_plain, wanted))


def _plain(name: str) -> str:
    return re.sub(r"^(-?\d+)\.0+$", r"\1", name).casefold()
