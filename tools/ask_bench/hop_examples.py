"""The hop network's training examples. The product's own search builds each graph."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from ask_bench.composed import compose, lone_hops, single_hop_corpus
from ask_bench.corpora import Question, read_corpus
from ask_bench.paraphrases import paraphrase
from ask_bench.passages import NoFacts, build_graph
from chunk_kg.search.features import build_hop_graph
from chunk_kg.search.pool import Pool
from chunk_kg.search.searcher import Searcher
from evidence_gnn import HopGraph, HopModel
from evidence_gnn.hops.training import HopExample
from evigraph_common.encoders import SentenceEncoder
from evigraph_common.files import read_json
from evigraph_common.outputs import write_json
from evigraph_common.progress import track
from evigraph_common.saved import load_arrays, save_arrays


class Source(NamedTuple):
    questions: int
    """The most that are taken."""
    share: float
    """Of the training batches."""
    passages: tuple[int, ...] = (0, 0, 5, 8)
    """How many the cross-encoder may read for a question. It is slow, and adds most to a single hop."""


_SINGLE_HOP = (6, 12)
SOURCES = {
    "tatqa_filings": Source(420, 0.13, _SINGLE_HOP),
    "squad": Source(360, 0.11, _SINGLE_HOP),
    "hotpotqa": Source(600, 0.14),
    "hotpotqa_untitled": Source(520, 0.11),
    "2wiki": Source(340, 0.09),
    "2wiki_untitled": Source(360, 0.08),
    "musique": Source(125, 0.05, (6, 12)),
    "musique_untitled": Source(125, 0.04, (6, 12)),
    "composed": Source(340, 0.09),
    "lone_hops": Source(200, 0.05, (0, 6, 12)),
    "natural_questions": Source(160, 0.04, _SINGLE_HOP),
    "tatqa": Source(160, 0.04, _SINGLE_HOP),
    "small_stores": Source(180, 0.03, (0, 12)),
}

_PARAPHRASED = ("squad", "tatqa_filings")
_SEEDS_ALONE = 20
_ARRAYS = ("nodes", "edges", "edge_index")


class Searched(NamedTuple):
    """One question's graphs: as the last pass sees it, before the cross-encoder, and early in the search."""

    question: str
    graphs: tuple[HopGraph, ...]
    holds: np.ndarray
    """`[gold passages, nodes]`: which candidate holds which."""

    @property
    def is_validation(self) -> bool:
        return zlib.crc32(self.question.encode()) % 16 in (1, 2)

    def examples(self, weight: float) -> Iterator[HopExample]:
        gold = self.holds.any(axis=0)
        for graph, share in zip(self.graphs, (0.65, 0.25, 0.1), strict=True):
            yield HopExample(graph, gold[: len(graph.nodes)], weight * share)


class FirstScores(HopModel):
    """Guides the search that gathers the first examples, when there is no network yet."""

    def __init__(self) -> None:
        pass

    def logits(self, *graphs: HopGraph) -> np.ndarray:
        (graph,) = graphs
        nodes = dict(zip(graph.node_features, graph.nodes.T, strict=True))
        first = 6 * nodes["first_score"] + 1.5 * nodes["is_named"] * nodes["named_alone"] - 6
        source, target = graph.edge_index
        links = graph.edges[:, graph.edge_features.index("names_subject")]
        logits = first.copy()
        np.maximum.at(logits, target[links > 0], first[source[links > 0]] - 1)
        return logits


def search_source(name: str, data: Path, stores: Path, model: HopModel, part: slice) -> Iterator[Searched]:
    """Search for `part` of the training questions of one of `SOURCES`."""
    for searcher, question in track(_cases(name, data, stores, model, part), name):
        searcher.passages = Random(question.text).choice(SOURCES[name].passages)
        pool = searcher.graph.store.read(partial(searcher.gather, question.text))
        if pool.matches:
            yield _searched(question, pool)


def _cases(
    name: str, data: Path, stores: Path, model: HopModel, part: slice
) -> Iterator[tuple[Searcher, Question]]:
    if name == "small_stores":
        yield from _small_stores(data, model, part)
        return
    corpus = single_hop_corpus(data) if name in ("composed", "lone_hops") else read_corpus(data, name)
    with corpus.open(stores) as graph:
        searcher, questions = Searcher(graph, model=model), corpus.questions
        if name == "composed":
            questions = list(compose(graph, questions, seed=0))
        elif name == "lone_hops":
            questions = lone_hops(data, corpus)
        questions = _training_sample(questions, SOURCES[name].questions)[part]
        if name in _PARAPHRASED:
            questions = paraphrase(corpus, questions)
        SentenceEncoder().encode([question.text for question in questions])  # Fills the cache in batches.
        yield from ((searcher, question) for question in questions)


def _training_sample(questions: list[Question], most: int) -> list[Question]:
    usable = list(filter(_is_for_training, questions))
    return Random(0).sample(usable, len(usable))[:most]


def _is_for_training(question: Question) -> bool:
    """SQuAD's impossible questions are the reader's to refuse, and most sums name no subject."""
    return not question.is_held_out and question.kind != "impossible" and "arithmetic" not in question.kind


def _small_stores(data: Path, model: HopModel, part: slice) -> Iterator[tuple[Searcher, Question]]:
    """One report, or a question's ten passages. Many users' stores are as small, and idf differs there."""
    for name in ("tatqa", "hotpotqa"):
        corpus = read_corpus(data, name)
        for question in _training_sample(corpus.questions, SOURCES["small_stores"].questions // 2)[part]:
            names = question.row.get("context") or [gold.document for gold in question.gold[:1]]
            lines = [{"doc_id": name, "markdown": corpus.documents[name]} for name in names]
            if lines:
                with build_graph(lines, NoFacts()) as graph:
                    yield Searcher(graph, model=model), question


def _searched(question: Question, pool: Pool) -> Searched:
    graphs = (
        pool.hop_graph(),
        build_hop_graph(pool.query, pool.matches, pool.counts, {}),
        build_hop_graph(pool.query, pool.matches[:_SEEDS_ALONE], pool.counts, {}),
    )
    holds = [[gold.is_in(match.parsed.chunk) for match in pool.matches] for gold in question.gold]
    return Searched(
        question.text,
        tuple(map(_compact, graphs)),
        np.array(holds, dtype=bool).reshape(-1, len(pool.matches)),
    )


def _compact(graph: HopGraph) -> HopGraph:
    return replace(graph, edges=graph.edges.astype(np.float16), edge_index=graph.edge_index.astype(np.int16))


def save_searched(path: Path, searched: Sequence[Searched]) -> None:
    arrays = {}
    for at, one in enumerate(searched):
        arrays[f"{at}.holds"] = one.holds
        for stage, graph in enumerate(one.graphs):
            arrays |= {f"{at}.{stage}.{name}": getattr(graph, name) for name in _ARRAYS}
    save_arrays(path.with_suffix(".safetensors"), arrays)
    graph = searched[0].graphs[0]
    questions = [one.question for one in searched]
    write_json(path, {"questions": questions, "nodes": graph.node_features, "edges": graph.edge_features})


def load_searched(path: Path) -> list[Searched]:
    card, arrays = read_json(path), load_arrays(path.with_suffix(".safetensors"))
    features = tuple(card["nodes"]), tuple(card["edges"])
    searched = []
    for at, question in enumerate(card["questions"]):
        graphs = (
            HopGraph(*features, *(arrays[f"{at}.{stage}.{name}"] for name in _ARRAYS)) for stage in range(3)
        )
        searched.append(Searched(question, tuple(graphs), arrays[f"{at}.holds"]))
    return searched
