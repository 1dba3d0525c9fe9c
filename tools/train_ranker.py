"""Train the ranker that `kgqa-gnn ask` ships with, on generated questions over invented KBs.

Run it as `uv run tools/train_ranker.py`. It needs no data, and takes a few minutes on one core.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import click

from evigraph_common.cli import PATH, print_table
from evigraph_common.progress import show_progress, track
from kb_worlds.facts import Facts
from kb_worlds.questions import write_questions
from kb_worlds.worlds import World, read_worlds
from kgqa_gnn import Question
from kgqa_gnn.programs.examples import make_example
from kgqa_gnn.programs.features.answer import SURE_FOCUS_INSIDE
from kgqa_gnn.programs.features.coverage import UNKNOWN_AMONG_CLASSES
from kgqa_gnn.programs.learning import Example, Verdict, fit_gate, fit_weights, held_out_verdicts
from kgqa_gnn.programs.model import ProgramModel
from kgqa_gnn.programs.ranker import SHIPPED_FILE, Ranker

# The invented KBs have no namesakes, and seldom tempt a program to a yes that holds only the other way round
# or to an answer of another kind than is named. So those preferences are set here.
_PRIOR = {
    "score": 3.0,
    "worth": 3.0,
    "name degree": 0.8,
    "converse in a yes or no": -4.0,
    SURE_FOCUS_INSIDE: -2.0,
}
_PULL = 2.0
_GATE_PULL = 4.0
# Taken from the gate's fitted weights, because these errors answer another question than the one asked: a
# step guessed in place of an unknown word, a name or noun passed over, and an answer of the wrong kind.
_CAUTION = {
    UNKNOWN_AMONG_CLASSES: 1.0,
    "left name": 1.0,
    "left noun": 1.0,
    SURE_FOCUS_INSIDE: 1.0,
    "who gives thing": 0.5,
    "who person": -0.7,
}
_THRESHOLD = 0.5
_FOLDS = 3
_KBS_PER_WORLD = 5
_SHARE_WITH_OWN_WORDINGS = 0.6


class Searched(NamedTuple):
    """A generated question's programs, and the position of its world."""

    world: int
    answerable: bool
    example: Example


def untrained(worlds: list[World]) -> Ranker:
    relations = [relation for world in worlds for relation in world.relations]
    synonyms = [
        relation.synonyms() for relation in relations if relation.sort != "flag" and not relation.parts
    ]
    return Ranker(weights=_PRIOR, gate={}, threshold=_THRESHOLD, synonyms=synonyms)


def search_world(at: int, worlds: list[World], questions: int, seed: int) -> Iterator[Searched]:
    """Three KBs of five have classes. Some are read without their world's wordings, as a new domain is."""
    world, others = worlds[at], worlds[:at] + worlds[at + 1 :]
    for variant in range(_KBS_PER_WORLD):
        random = Random(f"{seed} {world.name} {variant}")
        facts = Facts(world, random, typed=variant % 2 == 0)
        model = ProgramModel(untrained(worlds if random.random() < _SHARE_WITH_OWN_WORDINGS else others))
        ids = facts.kb.vocabulary.relation_ids
        for written in islice(write_questions(facts, others, random), questions // _KBS_PER_WORLD):
            read = model.read(facts.kb, Question(text=written.text))
            relations = [ids.index(name) for name in written.relations if name in ids]
            example = make_example(read, written.answers or [], relations, lexical=False)
            if written.answers is None:
                example = example._replace(right=[False] * len(example.right))
            yield Searched(at, written.answers is not None, example)


def train(worlds: list[World], found: list[Searched]) -> tuple[Ranker, dict[str, float]]:
    """The ranker, and its scores on worlds that its ranking weights did not see."""
    start, with_programs = untrained(worlds), [each for each in found if each.example.features]
    examples = [each.example for each in with_programs]
    verdicts = held_out_verdicts(examples, [each.world % _FOLDS for each in with_programs], start, _PULL)
    gate = fit_gate(verdicts, {}, _GATE_PULL)
    for name, caution in _CAUTION.items():
        gate[name] = round(gate.get(name, 0) - caution, 3)
    ranker = start.model_copy(update={"weights": fit_weights(examples, _PRIOR, _PULL), "gate": gate})
    return ranker, _scores(ranker, found, list(zip(with_programs, verdicts, strict=True)))


def _scores(
    ranker: Ranker, found: list[Searched], judged: list[tuple[Searched, Verdict]]
) -> dict[str, float]:
    given = [
        (each, verdict) for each, verdict in judged if ranker.p_right(verdict.evidence) >= ranker.threshold
    ]
    answerable = sum(each.answerable for each in found)
    right = sum(verdict.right for _, verdict in given)
    misled = sum(not each.answerable for each, _ in given)
    return {
        "answerable questions": answerable,
        "with a right program": sum(any(each.example.right) for each in found) / answerable,
        "ranked first": sum(verdict.right for _, verdict in judged) / answerable,
        "and given": right / answerable,
        "unanswerable refused": 1 - misled / (len(found) - answerable),
        "right among those given": right / len(given),
    }


@click.command(help=__doc__)
@click.option("--questions", default=100, show_default=True, help="For each world.")
@click.option("--seed", default=0, show_default=True)
@click.option("--out", type=PATH, default=SHIPPED_FILE)
def main(questions: int, seed: int, out: Path) -> None:
    worlds, found = read_worlds(), []
    with show_progress():
        for at in track(range(len(worlds)), "Searching"):
            found += search_world(at, worlds, questions, seed)
    ranker, scores = train(worlds, found)
    ranker.save(out)
    print_table(["measure", "value"], list(scores.items()))


if __name__ == "__main__":
    main()
