"""From the first stage's scores to a graph for each query of a data set."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from evidence_gnn.checklist.first_stage.stage import SIGNALS, Scores
from evidence_gnn.checklist.graphs.edges import build_edges
from evidence_gnn.checklist.graphs.features import RELATIVE_FEATURES, relative_features
from evidence_gnn.config import GraphConfig
from evidence_gnn.data.arrays import PAD, Floats, Ints, take, top_places
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.nn.graphs import Graphs, NodeEmbeddings

# A sentence competes for a node with its neighbour's, lead-in's or item's logit, less this.
_PULL_COST = 2.0
_NEARBY = (-2, -1, 1, 2)
_UNLIKELY = -12.0


class QueryGraphs(NamedTuple):
    graphs: Graphs
    pairs: Ints
    """`[Q, K]`: the pair behind each node, or `PAD`."""
    feature_names: list[str]


def assemble_graphs(dataset: Dataset, scores: Scores, config: GraphConfig) -> QueryGraphs:
    pairs = choose_nodes(dataset, scores.logit, config)
    mask, logit = pairs != PAD, take(scores.logit, pairs)
    sentences = take(dataset.pair_sentence, pairs, PAD)
    columns: dict[str, Floats] = {}
    if "relative" in config.features:
        columns |= _named(RELATIVE_FEATURES, relative_features(logit, mask))
    if "absolute" in config.features:
        columns |= {"logit": logit, "probability": expit(logit), "gap_to_top": logit[:, :1] - logit}
        columns |= _named(SIGNALS, take(scores.signals, pairs))
    if "context" in config.features:
        scorer_outputs = take(scores.scorer_outputs, sentences)
        columns |= _named(
            tuple(f"criterion_{index}" for index in range(scorer_outputs.shape[2])), scorer_outputs
        )
        columns |= {name: take(values, sentences) for name, values in sentence_features(dataset).items()}
    if "surroundings" in config.features:
        columns |= _surroundings(dataset, scores, pairs)
    features = np.zeros((*mask.shape, len(columns)), np.float32)
    for index, values in enumerate(columns.values()):
        features[:, :, index] = values * mask

    # Padding points at row 0, which must exist even if every post is empty.
    table = scores.embeddings if len(scores.embeddings) else np.zeros((1, scores.embeddings.shape[1]))
    embeddings = NodeEmbeddings(table, np.maximum(sentences, 0))
    edges = build_edges(
        dataset.sids_of(pairs), take(dataset.posts.lead_ins, sentences, PAD), embeddings, config
    )
    read = embeddings if "embedding" in config.features else None
    graphs = Graphs(features, mask, edges.adjacency, logit, scores.known + 1, read, edges.features)
    return QueryGraphs(graphs, pairs, list(columns))


def _named(names: tuple[str, ...], features: Floats) -> dict[str, Floats]:
    return dict(zip(names, np.moveaxis(features, 2, 0), strict=True))


def choose_nodes(dataset: Dataset, logit: Floats, config: GraphConfig) -> Ints:
    """`[Q, K]` pairs by falling logit, ties by sid."""
    priority = _with_neighbours(dataset, logit) if config.pull_neighbours else logit
    chosen = top_places(priority, dataset.pair_starts, config.top_k)
    order = np.lexsort((chosen, -take(logit, chosen, -np.inf)))
    return np.take_along_axis(chosen, order, axis=1)


def _with_neighbours(dataset: Dataset, logit: Floats) -> Floats:
    sids, lead_ins = dataset.posts.sids[dataset.pair_sentence], dataset.posts.lead_ins[dataset.pair_sentence]
    later, items = np.flatnonzero(sids > 0), np.flatnonzero(lead_ins != PAD)
    one = np.concatenate([later, items])
    other = np.concatenate([later - 1, items - sids[items] + lead_ins[items]])
    priority = logit.copy()
    np.maximum.at(priority, one, logit[other] - _PULL_COST)
    np.maximum.at(priority, other, logit[one] - _PULL_COST)
    return np.where(np.isfinite(logit), priority, -np.inf)


def _surroundings(dataset: Dataset, scores: Scores, pairs: Ints) -> dict[str, Floats]:
    """What edges cannot bring, since it concerns sentences that may be no nodes, and other criteria."""
    posts, sentences = dataset.posts, take(dataset.pair_sentence, pairs, PAD)
    sids, lengths = dataset.sids_of(pairs), np.diff(dataset.pair_starts)[:, None]
    columns = {}
    for step in _NEARBY:
        exists = (pairs != PAD) & (sids + step >= 0) & (sids + step < lengths)
        nearby = take(scores.logit, np.where(exists, pairs + step, PAD), _UNLIKELY)
        columns[f"logit_at_{step:+}"] = np.maximum(nearby, _UNLIKELY)
    outputs = np.pad(take(scores.scorer_outputs, sentences), ((0, 0), (0, 0), (2, 0)), constant_values=-1)
    best = np.sort(outputs, axis=2)
    columns |= {"best_criterion": best[..., -1], "second_criterion": best[..., -2]}
    return columns | {"is_heading": take(posts.is_heading.astype(np.float32), sentences)}


def sentence_features(dataset: Dataset) -> dict[str, Floats]:
    posts = dataset.posts
    post_length = np.diff(posts.starts)[posts.owner]
    features = {
        "position": posts.sids / post_length,
        "nearness_to_start": 1 / (1 + posts.sids),
        "post_length": np.log(post_length),
        "length": np.log1p([len(text) for text in posts.sentences]),
        "is_item": posts.lead_ins != PAD,
        "ends_in_colon": [text.endswith(":") for text in posts.sentences],
        "ends_in_stop": [text.endswith(".") for text in posts.sentences],
    }
    return {name: np.asarray(values, np.float32) for name, values in features.items()}
