"""Exact answer sets from typed programs, on GeoQuery and on the invented KBs of tools/kb_questions.

Run it as `uv run tools/eval_programs.py DATA [SET...]`, where DATA is the folder that holds `kgqa/`.
"""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import click

from evigraph_common.cli import PATH, json_option, print_json, print_table
from evigraph_common.files import read_jsonl
from kgqa_gnn import KnowledgeBase, Prediction, Question, Reasoner, read_kb
from kgqa_gnn.programs.examples import same_answers

_OWN = Path(__file__).with_name("kb_questions")
_SETS = ("geoquery", "geoquery-trained", "dev", "dev-untyped", "test", "test-untyped")
_HOPS = 2

Scores = dict[str, float | None]


def read(path: Path) -> list[Question]:
    """A question that the KB cannot answer has no answers."""
    lines = (line for _, line in read_jsonl(path))
    return [Question(text=line["question"], answers=tuple(line["answers"] or ())) for line in lines]


def is_held_out(question: Question) -> bool:
    return zlib.crc32(question.text.encode()) % 3 == 0


def load(data: Path, name: str) -> tuple[KnowledgeBase, list[Question] | None, list[Question]]:
    """A set's KB, its training questions if it has any, and those that are scored."""
    if name.startswith("geoquery"):
        folder = data / "kgqa" / "geoquery"
        every = read(folder / "train.jsonl")
        train = [question for question in every if not is_held_out(question)]
        held_out = list(filter(is_held_out, every))
        return read_kb(folder / "kb.ttl"), train if name.endswith("trained") else None, held_out
    folder = _OWN / name.removesuffix("-untyped")
    kb = read_kb(folder / ("kb.csv" if name.endswith("untyped") else "kb.ttl"))
    return kb, None, read(folder / "questions.jsonl")


def score(questions: Sequence[Question], predictions: Sequence[Prediction]) -> Scores:
    """No answer is right just where the gold set is empty."""
    answerable, unanswerable, answered = [], [], []
    for question, found in zip(questions, predictions, strict=True):
        right = same_answers([answer.name for answer in found.answers], question.answers)
        (answerable if question.answers else unanswerable).append(right)
        if found.answers:
            answered.append(right)
    groups = {
        "exact": answerable + unanswerable,
        "answerable": answerable,
        "unanswerable_refused": unanswerable,
        "right_among_answered": answered,
    }
    shares = {name: fmean(group) if group else None for name, group in groups.items()}
    return {"questions": len(questions), "unanswerable": len(unanswerable)} | shares


def measure(data: Path, name: str, baseline: bool) -> Iterator[tuple[str, Scores]]:
    kb, train, questions = load(data, name)
    reasoner = Reasoner.train(kb, train, hops=_HOPS) if train or baseline else Reasoner.shipped()
    yield name, score(questions, reasoner.predict(kb, questions, paths_per_answer=0))
    if baseline:
        reasoner.model.programs = None
        yield f"{name}, paths alone", score(questions, reasoner.predict(kb, questions, paths_per_answer=0))


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.argument("names", type=click.Choice(_SETS), nargs=-1, metavar="[SET]...")
@click.option("--baseline", is_flag=True, help="Also train the path model, and score it without programs.")
@json_option
def main(data: Path, names: tuple[str, ...], baseline: bool, as_json: bool) -> None:
    results = dict(row for name in names or _SETS for row in measure(data, name, baseline))
    if as_json:
        print_json(results)
    else:
        columns = [column.replace("_", " ") for column in next(iter(results.values()))]
        print_table(["set", *columns], [[name, *row.values()] for name, row in results.items()])


if __name__ == "__main__":
    main()
