"""Score `search` on the held-out questions, beside BM25, the cross-encoder and the network without edges.

DATA is the folder of public data sets, and WORK the folder that keeps their stores.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np

from ask_bench.baselines import Ranking, by_cross_encoder, by_keywords
from ask_bench.corpora import CORPORA, Corpus, Gold, Question, read_corpus
from ask_bench.passages import read_beige_qa, read_tatqa
from chunk_kg import Chunk, Graph
from chunk_kg.search.searcher import Searcher
from evigraph_common.cli import PATH, json_option, print_json, print_table
from evigraph_common.progress import show_progress, track

Ranker = Callable[[str], list[Chunk]]

_PASSAGE_SETS = {"tatqa_text": read_tatqa, "beige_qa": read_beige_qa}
_SETS = (*CORPORA, *_PASSAGE_SETS)


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.argument("work", type=PATH)
@click.option("--only", "names", type=click.Choice(_SETS), multiple=True, default=_SETS)
@click.option("--model", type=PATH, help="A hop model, in place of the one that ships.")
@click.option("--without-edges", type=PATH, help="What `train_hops.py --without-edges` wrote.")
@click.option("--most", default=400, show_default=True, help="Questions of each set.")
@click.option("--sample", default=40, show_default=True, help="Questions for the slower baselines.")
@json_option
def main(
    data: Path,
    work: Path,
    names: tuple[str, ...],
    model: Path | None,
    without_edges: Path | None,
    most: int,
    sample: int,
    as_json: bool,
) -> None:
    rows = []
    with show_progress():
        for name in names:
            corpus, questions = _read(data, name)
            with corpus.open(work) as graph:
                systems = {"search": _by_hops(graph, model), "BM25": partial(_by, by_keywords, graph)}
                rows += [score(name, *system, questions[:most]) for system in systems.items()]

                systems = {
                    "search": systems["search"],
                    "cross-encoder": partial(_by, by_cross_encoder, graph),
                }
                if without_edges:
                    systems["without edges"] = _by_hops(graph, without_edges)
                rows += [score(f"{name}, sample", *system, questions[:sample]) for system in systems.items()]
    if as_json:
        print_json(rows)
    else:
        print_table(list(rows[0]), (list(row.values()) for row in rows))


def _read(data: Path, name: str) -> tuple[Corpus, list[Question]]:
    if name not in _PASSAGE_SETS:
        corpus = read_corpus(data, name)
        return corpus, [question for question in corpus.questions if question.is_held_out and question.gold]
    passages = _PASSAGE_SETS[name](data)
    documents = {key: line.get("markdown") or line["text"] for key, line in passages.documents.items()}
    questions = [
        Question(
            question.text, (), tuple(Gold(question.document, text) for text in question.passages), "", {}
        )
        for question in passages.questions
    ]
    # The network has learnt from TAT-QA's other questions, and from none of `beige_qa`.
    unseen = [question for question in questions if question.is_held_out or name == "beige_qa"]
    return Corpus(name, documents, questions), unseen


def _by_hops(graph: Graph, model: Path | None) -> Ranker:
    searcher = Searcher(graph, model=model)
    return lambda text: [candidate.chunk for candidate in searcher.find(text).candidates]


def _by(baseline: Callable[[Graph, str], Ranking], graph: Graph, text: str) -> list[Chunk]:
    return [chunk for chunk, _ in baseline(graph, text)]


def score(name: str, system: str, rank: Ranker, questions: list[Question]) -> dict:
    recalls = []
    for question in track(questions, f"{name}: {system}"):
        chunks = rank(question.text)
        recalls.append([_recall(question, top) for top in (chunks[:2], chunks[:5], chunks)])
    at_2, at_5, in_all = np.array(recalls).T
    return {
        "set": name,
        "system": system,
        "questions": len(questions),
        "recall@2": at_2.mean(),
        "recall@5": at_5.mean(),
        "its error": at_5.std() / np.sqrt(len(at_5)),
        "any in top 5": (at_5 > 0).mean(),
        "among candidates": in_all.mean(),
    }


def _recall(question: Question, chunks: list[Chunk]) -> float:
    return float(np.mean([any(map(gold.is_in, chunks)) for gold in question.gold]))


if __name__ == "__main__":
    main()
