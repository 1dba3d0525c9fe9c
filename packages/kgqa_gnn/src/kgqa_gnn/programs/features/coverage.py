"""How well a program accounts for each word of its question."""

from kgqa_gnn.programs.bits import first_of, holds, positions_of
from kgqa_gnn.programs.features.evidence import UNDERSTOOD, Evidence, band
from kgqa_gnn.programs.program import Link, Part, Program
from kgqa_gnn.programs.reading.matches import Anchor, Noun, words_of
from kgqa_gnn.programs.reading.question import ReadQuestion

UNKNOWN_RELATION = "fit poor beside a blind guess"
UNKNOWN_AMONG_CLASSES = f"{UNKNOWN_RELATION} among classes"


def word_fits(program: Program, question: ReadQuestion) -> dict[int, float]:
    """For each word with a meaning, how well the program's best part fits it, claimed or not."""
    fits = dict.fromkeys(positions_of(question.meaningful), 0.0)
    matched = 0
    for part in program.part.walk():
        claimed = part.matches()
        matched |= words_of(*claimed)
        for match in (*claimed, *_echoes(part, question)):
            for at in positions_of(match.words & question.meaningful):
                fits[at] = max(fits[at], match.strength)
    names_and_cues = program.words & (question.with_roles("cue") | ~matched)
    return fits | dict.fromkeys(positions_of(names_and_cues & question.meaningful), 1.0)


def _echoes(part: Part, question: ReadQuestion) -> list[Anchor | Noun]:
    """Other words that would have fitted a part."""
    anchors = [anchor for link in part.links() for anchor in question.alignment.anchors(link.step // 2)]
    nouns = question.alignment.nouns(part.kinds) if part.sort == "thing" else []
    return [*anchors, *nouns]


def coverage_evidence(program: Program, question: ReadQuestion) -> Evidence:
    fits, open_nouns = word_fits(program, question), _open_nouns(program, question)
    weakest, has_unknown_word = 1.0, False
    for at, fit in fits.items():
        role = question.words[at].role
        if role in ("noun", "verb", "adjective", "name"):
            has_unknown_word |= fit < UNDERSTOOD
            if at in open_nouns and fit < UNDERSTOOD:
                yield f"fit poor of an open noun {band(fit)}", 1
                yield "fit poor of an open noun that fits elsewhere", question.alignment.best_fits[at] - fit
                continue
            weakest = min(weakest, fit)
            yield f"fit of {role} {band(fit)}", 1
            if fit < UNDERSTOOD:
                yield from _poor_fit(at, program, question)
        if not holds(program.words, at):
            yield from _left_over(at, fit, program, question)
    if has_unknown_word and _guesses_blindly(program):
        yield UNKNOWN_RELATION, 1
        # Without classes, even a sound question has nouns that the KB lacks.
        yield UNKNOWN_AMONG_CLASSES, bool(question.lexicon.class_kinds)
    yield "weakest fit", weakest
    yield f"weakest fit {band(weakest)}", 1


def _open_nouns(program: Program, question: ReadQuestion) -> set[int]:
    """The nouns taken for kinds with no class. Nobody can know what those are called."""
    matches = (match for part in program.part.walk() for match in part.matches())
    return {
        first_of(match.words)
        for match in matches
        if isinstance(match, Noun) and not match.declared and question.lexicon.kb.is_induced(match.kinds)
    }


def _guesses(links: list[Link]) -> list[Link]:
    return [link for link in links if not _is_understood(link.anchor)]


def _guesses_blindly(program: Program) -> bool:
    """Whether a step or a class that matters rests on no fitting word."""
    links = program.part.all_links()
    for link in _guesses(links):
        only_connects = not link.words and link.sort == "thing" and link is not links[-1]
        if not only_connects and not _is_understood(link.noun):
            return True
    # A named relation shows which class is meant. An adjective such as "longest" suits too many.
    if any(link.anchor and link.anchor.source != "degree" and _is_understood(link.anchor) for link in links):
        return False
    return any(part.operation == "class" and not _is_understood(part.noun) for part in program.part.walk())


def _is_understood(match: Anchor | Noun | None) -> bool:
    return match is not None and match.strength >= UNDERSTOOD


def _poor_fit(at: int, program: Program, question: ReadQuestion) -> Evidence:
    guesses = _guesses(program.part.all_links())
    is_familiar = holds(question.alignment.familiar, at)
    guess_is_known = any(question.lexicon.synonyms[link.step // 2] for link in guesses)
    yield f"fit poor of {'familiar' if is_familiar else 'strange'} {question.words[at].role}", 1
    yield "fit poor of a modifier", holds(program.words, at + 1) and question.words[at + 1].role == "noun"
    yield "fit poor of focus", at == question.focus
    yield "fit poor beside a guess", bool(guesses)
    yield "fit poor beside a known guess", guess_is_known and is_familiar


def _left_over(at: int, fit: float, program: Program, question: ReadQuestion) -> Evidence:
    word = question.words[at]
    if word.role == "cue":
        yield from ((f"left cue {cue.operator}", 1) for cue in question.cues if holds(cue.words, at))
        return
    yield f"left {word.role}", 1 - fit
    yield f"left {word.role} echoed", fit
    yield f"left {word.role} fits elsewhere", max(question.alignment.best_fits[at] - fit, 0)
    yield "left repeat", any(question.words[used].text == word.text for used in positions_of(program.words))
    if holds(question.mentioned, at):
        yield "left name", 1 - fit
    if at == question.focus:
        yield "left focus", 1 - fit
