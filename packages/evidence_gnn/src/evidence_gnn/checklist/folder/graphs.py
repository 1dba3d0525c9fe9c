"""A folder's best sentences for each query as a graph. No feature knows which criterion it is about."""

from typing import NamedTuple

import numpy as np

from evidence_gnn.checklist.folder.signals import Folder, standardise
from evidence_gnn.checklist.folder.texts import Examples, TextVectors
from evidence_gnn.checklist.graphs.assembly import choose_nodes, sentence_features
from evidence_gnn.checklist.graphs.edges import build_edges
from evidence_gnn.config import GraphConfig
from evidence_gnn.data.arrays import PAD, Floats, Ints, take
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.nn.graphs import Graphs, NodeEmbeddings

GRAPH = GraphConfig(top_k=16)

_LOGIT_SCALE, _LOGIT_SHIFT = 1.2, -6.0
# Not its position: where one kind of clause stands says nothing of the next kind.
_SHAPES = ("length", "is_item", "ends_in_colon", "ends_in_stop")


class FolderGraphs(NamedTuple):
    graphs: Graphs
    pairs: Ints
    """`[Q, K]`: the pair behind each node, or `PAD`."""
    feature_names: tuple[str, ...]


def folder_graphs(
    dataset: Dataset, folder: Folder, criteria: TextVectors, examples: Examples
) -> FolderGraphs:
    """`folder` holds the data set's posts, and `criteria` and `examples` go with its criteria."""
    posts = dataset.posts
    score, signals = folder.read(criteria, examples)
    logit = _LOGIT_SCALE * score[dataset.pair_sentence, dataset.criterion[dataset.pair_query]] + _LOGIT_SHIFT
    pairs = choose_nodes(dataset, logit, GRAPH)
    mask, sentences = pairs != PAD, take(dataset.pair_sentence, pairs)
    criterion = dataset.criterion[:, None]

    columns: dict[str, Floats] = {}
    for name, signal in signals.items():
        columns[name] = signal[sentences, criterion]
        columns[f"{name}_in_folder"] = standardise(signal)[sentences, criterion]
    for name, signal in ({"score": score} | _against_other_criteria(score, signals["meaning"])).items():
        columns[name] = signal[sentences, criterion]
    best = columns["score"][:, :1]
    columns |= {"best_in_post": best, "gap_to_best": best - columns["score"]}
    columns |= _against_other_posts(dataset, best[:, 0])
    shapes = sentence_features(dataset)
    columns |= {name: shapes[name][sentences] for name in _SHAPES}
    counts = np.bincount(examples.criterion, minlength=len(criteria))[criterion]
    columns |= {
        "rank": np.log1p(np.arange(GRAPH.top_k)),
        "is_heading": posts.is_heading[sentences].astype(np.float32),
        "examples": np.log1p(np.minimum(counts, 5)),
        "has_examples": (counts > 0).astype(np.float32),
        "few_posts": np.array(len(posts) ** -0.5),
        "few_criteria": np.array(len(criteria) ** -0.5),
    }
    features = np.stack([values * mask for values in columns.values()], axis=2).astype(np.float32)
    unused = NodeEmbeddings(folder.sentences.plain, sentences)
    edges = build_edges(
        dataset.sids_of(pairs), take(posts.lead_ins, np.where(mask, sentences, PAD), PAD), unused, GRAPH
    )
    graphs = Graphs(features, mask, edges.adjacency, take(logit, pairs), np.zeros(len(dataset), np.int64))
    return FolderGraphs(graphs, pairs, tuple(columns))


def _against_other_criteria(score: Floats, meaning: Floats) -> dict[str, Floats]:
    """A sentence that fits another criterion better is seldom evidence for this one."""

    def lead(signal: Floats) -> Floats:
        padded = np.pad(signal, ((0, 0), (0, 1)))
        second, first = np.sort(padded, axis=1)[:, -2:].T[:, :, None]
        return np.asarray(signal - np.where(signal == first, second, first))

    return {
        "lead": lead(score),
        "shortfall": np.minimum(lead(score), 0),
        "meaning_lead": lead(meaning),
        "is_best_fit": (score == score.max(axis=1, keepdims=True)).astype(np.float32),
    }


def _against_other_posts(dataset: Dataset, best: Floats) -> dict[str, Floats]:
    """How a query's best score stands among those of the folder's other queries with its criterion."""
    rank, mean, top = np.zeros((3, len(dataset), 1))
    for criterion in np.unique(dataset.criterion):
        queries = dataset.criterion == criterion
        own = best[queries]
        rank[queries, 0] = (np.searchsorted(np.sort(own), own) + 0.5) / len(own)
        mean[queries], top[queries] = own.mean(), np.quantile(own, 0.9)
    return {"rank_among_posts": rank, "usual_best": mean, "high_best": top}
