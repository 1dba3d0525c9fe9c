"""A small batch of awkward subgraphs with random texts, for holding a packed network against a dense one."""

import numpy as np
import torch

from kgqa_gnn.data.arrays import offsets_of
from kgqa_gnn.data.subgraph import Subgraph
from kgqa_gnn.paths.tokens import Tokens
from kgqa_gnn.rearev.backbone import RelationTexts
from kgqa_gnn.rearev.engines import engine_named
from kgqa_gnn.rearev.packing import PackedGraphs

WIDTH, DIM, RELATIONS, MOST_TOKENS = 6, 8, 5, 4
CPU = torch.device("cpu")


def _subgraph(nodes, triples, topics):
    random = np.random.default_rng(nodes)
    limits = [nodes or 1, RELATIONS, nodes or 1]
    return Subgraph(np.arange(nodes), random.integers(limits, size=(triples, 3)), topics)


def _texts(count):
    counts = np.arange(count) % MOST_TOKENS + 1
    random = torch.Generator().manual_seed(count)
    values = torch.randn(counts.sum(), WIDTH, dtype=torch.float64, generator=random)
    return Tokens(values, offsets_of(counts)[:-1], counts)


def states_of(tokens):
    return tokens.values.split(tokens.counts.tolist())


# Parallel edges and loops, two topics, no triple, no node, no topic.
SUBGRAPHS = [_subgraph(*sizes) for sizes in [(4, 30, 1), (9, 12, 2), (2, 0, 1), (0, 0, 0), (5, 6, 0)]]
GRAPHS = PackedGraphs.of(SUBGRAPHS, RELATIONS, CPU)
QUESTIONS = _texts(len(SUBGRAPHS)).padded(np.arange(len(SUBGRAPHS)), CPU)
RELATION_TEXTS = RelationTexts(_texts(2 * RELATIONS + 2), np.arange(2 * RELATIONS + 2))


def packed(network, engine):
    assert len(GRAPHS.relations) == RELATIONS + 1
    return network(GRAPHS, QUESTIONS, RELATION_TEXTS, engine_named(engine))[-1].exp()
