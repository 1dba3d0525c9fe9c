"""All the features of a program."""

from collections import defaultdict
from functools import cache

from kgqa_gnn.programs.features.answer import answer_evidence
from kgqa_gnn.programs.features.coverage import coverage_evidence
from kgqa_gnn.programs.features.evidence import Evidence, Features
from kgqa_gnn.programs.features.lexical import lexical_evidence
from kgqa_gnn.programs.features.parts import PartEvidence
from kgqa_gnn.programs.program import Program
from kgqa_gnn.programs.reading.question import ReadQuestion


class Describer:
    """Gives the features of one question's programs. `lexical` adds those that a user's answers can teach."""

    def __init__(self, question: ReadQuestion, *, lexical: bool) -> None:
        self._question, self._lexical = question, lexical
        parts = PartEvidence(question)
        self._of_part = cache(lambda part: list(parts.of(part)))  # Programs share most of their parts.

    def features(self, program: Program) -> Features:
        found: Features = defaultdict(float)
        for name, value in self._evidence(program):
            if value:
                found[name] += value
        return dict(found)

    def _evidence(self, program: Program) -> Evidence:
        for part in program.part.walk():
            yield from self._of_part(part)
        yield from answer_evidence(program, self._question)
        yield from coverage_evidence(program, self._question)
        if self._lexical:
            yield from lexical_evidence(program, self._question)
