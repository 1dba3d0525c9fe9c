"""Each word with each relation and class of a program. A user's answers teach these."""

from kgqa_gnn.programs.bits import holds, positions_of
from kgqa_gnn.programs.features.evidence import Evidence
from kgqa_gnn.programs.program import Program
from kgqa_gnn.programs.reading.english import root
from kgqa_gnn.programs.reading.question import ReadQuestion

LEXICAL = "word "


def lexical_evidence(program: Program, question: ReadQuestion) -> Evidence:
    kb, roots = question.lexicon.kb, [root(word.text) for word in question.words]
    steps = set()
    for part in program.part.walk():
        for link in part.links():
            step = kb.relation_names[link.step // 2] + ("<" if link.step % 2 else ">")
            steps.add(step)
            for at in positions_of(link.words | (part.cue.words if part.cue else 0)):
                yield f"{LEXICAL}{roots[at]} is {step}", 1
        if part.operation == "entity":
            yield f"{LEXICAL}name of {kb.class_name(part.kinds)}", 1
    places = list(positions_of(question.meaningful & ~question.named & ~question.with_roles("number")))
    for word in sorted({question.form, *(roots[at] for at in places)}):
        for step in sorted(steps):
            yield f"{LEXICAL}{word} with {step}", 0.5
    for at in places:
        if not holds(program.words, at):
            yield f"{LEXICAL}{roots[at]} left", 1
