"""Score `search` on the held-out questions, beside BM25, the cross-encoder and the network without edges.

DATA is the folder of public data sets, and WORK the folder that keeps their stores.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
import numpy as np

from ask_bench.baselines import by_cross_encoder, by_keywords
from ask_bench.corpora import CORPORA, Corpus, Gold, Question, read_corpus
from ask_bench.passages import read_beige_qa, read_tatqa
from chunk_kg import Chunk
from chunk_kg.search.arrays import best_rows
from chunk_kg.search.searcher import Searcher
from evidence_gnn import HopModel
from evigraph_common.cli import PATH, json_option, print_json, print_table
from evigraph_common.progress import show_progress, track

_PASSAGE_SETS = {"tatqa_text": read_tatqa, "beige_qa": read_beige_qa}
_SETS = (*CORPORA, *_PASSAGE_SETS)


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.argument("work", type=PATH)
@click.option("--only", "names", type=click.Choice(_SETS), multiple=True, default=_SETS)
@click.option("--model", type=PATH, help="A hop model, in place of the one that ships.")
@click.option("--without-edges", type=PATH, help="What `train_hops.py --without-edges` wrote.")
@click.option("--most", default=400, show_default=True, help="Questions of each set.")
@click.option("--sample", default=40, show_default=True, help="Questions for the cross-encoder alone.")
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
    models = {"search": HopModel.load(folder=model)}
    if without_edges:
        models["without edges"] = HopModel.load(folder=without_edges)
    rows = []
    with show_progress():
        for name in names:
            corpus, questions = _read(data, name)
            with corpus.open(work) as graph:
                searcher = Searcher(graph, model=models["search"])
                rows += [{"set": name} | row for row in score(searcher, models, questions[:most], sample)]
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


def score(
    searcher: Searcher, models: dict[str, HopModel], questions: list[Question], sample: int
) -> Iterator[dict]:
    """A row for each system. All `models` rank the same candidates."""
    graph = searcher.graph
    figures = defaultdict(list)
    for at, question in enumerate(track(questions, "Questions")):
        pool = graph.store.read(partial(searcher.gather, question.text))
        candidates = [match.parsed.chunk for match in pool.matches]
        rankings = {
            name: [candidates[place] for place in best_rows(pool.log_odds(model), len(candidates))]
            for name, model in models.items()
        }
        rankings["BM25"] = [chunk for chunk, _ in by_keywords(graph, question.text)]
        if at < sample:
            rankings["search, on the sample"] = rankings["search"]
            rankings["cross-encoder"] = [chunk for chunk, _ in by_cross_encoder(graph, question.text)]
        for name, chunks in rankings.items():
            figures[name].append([_recall(question, top) for top in (chunks[:2], chunks[:5], chunks)])

    for name, recalls in figures.items():
        at_2, at_5, in_all = np.array(recalls).T
        yield {
            "system": name,
            "questions": len(recalls),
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
