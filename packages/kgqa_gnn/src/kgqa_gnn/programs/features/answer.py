"""Whether a program's answer is of the sort that its question asks for."""

from kgqa_gnn.data.arrays import contains
from kgqa_gnn.programs.bits import first_of, holds
from kgqa_gnn.programs.features.evidence import Evidence
from kgqa_gnn.programs.program import Part, Program
from kgqa_gnn.programs.reading.english import DO
from kgqa_gnn.programs.reading.question import ReadQuestion
from kgqa_gnn.programs.reading.words import text_at

SURE_FOCUS_INSIDE = "focus inside surely"

_FEW = 4


def answer_evidence(program: Program, question: ReadQuestion) -> Evidence:
    part, ending = program.part, program.ending
    gives = part.sort if ending == "set" else ending
    worth = question.weight_of(program.words)
    yield "score", program.score - worth
    yield "worth", worth - question.weight_of(question.meaningful)
    yield f"{question.form} gives {gives}", 1
    yield f"{ending} of nothing", not len(part.nodes)
    yield f"{ending} of one", len(part.nodes) == 1 and ending != "whether"
    yield f"ends in {part.operation} for {ending}", 1
    yield f"{part.guesses} guesses", 1
    if question.focus is not None:
        yield from _against_focus(part, gives, question, question.focus)
    if gives == "thing":
        yield from _things(part, question)


def _against_focus(part: Part, gives: str, question: ReadQuestion, focus: int) -> Evidence:
    word = question.words[focus]
    place = "inside" if holds(part.words, focus) else "unused"
    if holds(part.head, focus):
        place = "head"
    yield f"focus {place}", 1
    yield f"focus {place} {'how' if question.form.startswith('how') else 'what'} {gives}", 1
    # "Which river ..." names what it wants in the KB's own word, and the answer is something else.
    yield SURE_FOCUS_INSIDE, place == "inside" and question.alignment.best_fits[focus] == 1
    if gives == "thing" and len(part.nodes):
        number = "plural" if word.is_plural else "singular"
        yield f"{number} gives {'one' if len(part.nodes) == 1 else 'many'}", 1
    if word.text in ("year", "date", "day"):
        yield "time is asked and given", part.sort == "date"


def _things(part: Part, question: ReadQuestion) -> Evidence:
    lexicon, sketches = question.lexicon, question.lexicon.sketches
    is_asked_for = question.focus is not None and holds(part.head, question.focus)
    yield "codes are given unasked", not is_asked_for and sketches.are_codes(part.kinds)
    if question.form == "who":
        yield "who person", _follows_the_verb(part, question) or sketches.is_person(part.kinds)
    if question.form == "where":
        yield "where place", sketches.is_place(part.kinds)
        yield "where relation", max((lexicon.tells_place[link.step // 2] for link in part.links()), default=0)
    if 0 < len(part.nodes) <= _FEW:
        names = (inner.nodes for inner in part.walk() if inner.operation == "entity")
        yield f"gives a name back by {part.operation}", any(contains(n, part.nodes).all() for n in names)


def _follows_the_verb(part: Part, question: ReadQuestion) -> bool:
    """Whether the last step is the one that "who" asks about. Then a firm is as good as a person."""
    anchor = part.link.anchor if part.link else None
    verbs = question.with_roles("verb", "light")
    if anchor is None or anchor.is_likeness or not verbs or not holds(anchor.words, first_of(verbs)):
        return False
    asks_for_object = text_at(question.words, 1) in DO
    return asks_for_object or first_of(verbs) == 1
