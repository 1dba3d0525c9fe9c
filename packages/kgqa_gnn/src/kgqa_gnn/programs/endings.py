"""The ways in which a part can answer a question: as a set, a count, a sum, a mean, or yes or no."""

import re
from collections.abc import Iterator

from kgqa_gnn.programs.bits import is_subset, union
from kgqa_gnn.programs.program import Ending, Part, Program
from kgqa_gnn.programs.reading.question import ReadQuestion
from kgqa_gnn.programs.reading.words import Form
from kgqa_gnn.programs.schema.values import Sort

_ANSWER_SORTS: dict[Form, tuple[Sort, ...]] = {
    "who": ("thing",),
    "where": ("thing",),
    "when": ("date", "clock", "thing"),
    "how": ("thing", "number", "clock", "flag"),
    "how many": ("number",),
    "how much": ("number", "thing"),
}
# Names that answer these forms though they are no values, such as "Spring 2020" or "$5 a day".
_LOOKS: dict[Form, re.Pattern[str]] = {
    "when": re.compile(r"(?i)(^|[\s/])(1[5-9]|20)\d\d|day\b|^(spring|summer|autumn|fall|winter)$|\d:\d\d"),
    "how much": re.compile(r"^\W{0,2}\d"),
}
_NAMES_LOOKED_AT = 5


def programs_ending_in(part: Part, question: ReadQuestion) -> Iterator[Program]:
    """Only those that use every binding word."""
    if question.beyond_programs:
        return
    for ending, cues in _endings(part, question):
        if is_subset(question.binding, part.words | cues):
            yield Program(part, ending, part.words | cues, part.score + question.weight_of(cues))


def _endings(part: Part, question: ReadQuestion) -> Iterator[tuple[Ending, int]]:
    """Each with the words that call for it."""
    is_bare = _gives_back_names(part, question)
    if question.form == "whether":
        if not (is_bare or part.operation == "class" or part.sort == "flag"):
            yield "whether", 0
        return
    if not part.words or question.form == "why":
        return
    counting = union(cue.words for cue in question.cues_for("count")) & ~part.words
    totals = union(cue.words for cue in question.cues_for("sum") if not cue.words & part.words)
    if not is_bare and _suits_form(part, question):
        yield "set", counting if part.sort == "number" else 0
    if counting and part.sort == "thing" and (not is_bare or part.noun):
        yield "count", counting | totals
    if part.sort == "number" and part.operation == "hop" and not _is_one_entitys_value(part):
        if totals or (question.form in ("how many", "how much") and len(part.nodes) > 1):
            yield "sum", counting | totals
        for cue in question.cues_for("mean"):
            if not cue.words & part.words:
                yield "mean", counting | cue.words


def _gives_back_names(part: Part, question: ReadQuestion) -> bool:
    if part.operation == "and":
        return part.inputs[0].operation == "entity" and question.form != "whether"
    return part.operation in ("entity", "or") and not part.all_links()


def _is_one_entitys_value(hop: Part) -> bool:
    return bool(hop.inputs) and hop.inputs[0].operation == "entity" and len(hop.nodes) == 1


def _suits_form(part: Part, question: ReadQuestion) -> bool:
    form = question.form
    if form in _ANSWER_SORTS and part.sort not in _ANSWER_SORTS[form]:
        return False
    if part.sort == "thing" and form in _LOOKS:
        names = question.lexicon.kb.names.gather(part.nodes[:_NAMES_LOOKED_AT])
        return bool(len(names)) and all(_LOOKS[form].search(name) for name in names)
    return True
