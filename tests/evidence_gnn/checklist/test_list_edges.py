import numpy as np
import pytest

from evidence_gnn.checklist.first_stage.stage import SIGNALS, Scores
from evidence_gnn.checklist.graphs.assembly import assemble_graphs
from evidence_gnn.config import GraphConfig
from evidence_gnn.data.arrays import PAD
from evidence_gnn.data.dataset import Dataset, Posts
from evidence_gnn.data.structure import find_lead_ins

CLAUSES = [
    "Preamble.",
    "It may tell:",
    "(a) staff;",
    "(b) advisers who are:",
    "(i) bound;",
    "(ii) told; and",
    "(c) courts.",
    "End.",
]


@pytest.mark.parametrize(
    ("sentences", "lead_ins"),
    [
        (CLAUSES, [PAD, PAD, 1, 1, 3, 3, 1, PAD]),
        (["It may tell:", "staff;", "advisers; and", "courts.", "End."], [PAD, 0, 0, 0, PAD]),
        (["1. Scope.", "2. Term.", "3. Law."], [PAD] * 3),
    ],
)
def test_list_items_find_their_lead_in(sentences, lead_ins):
    assert find_lead_ins(sentences) == lead_ins


def test_a_strong_item_pulls_in_its_lead_in_and_gets_typed_edges():
    dataset = Dataset.unlabelled(Posts.from_sentences(["p"], [CLAUSES]), {"c": "Courts"})
    logit = np.array([-3, -9, -2, -9, -9, -9, 5, -8.0])
    scores = Scores(logit, np.zeros((8, len(SIGNALS))), np.array([PAD]), np.zeros((8, 0)), np.zeros((8, 2)))
    assert assemble_graphs(dataset, scores, GraphConfig(top_k=3, pull_neighbours=False)).pairs.tolist() == [
        [6, 2, 0]
    ]

    config = GraphConfig(top_k=5)
    graphs, (sids,), _ = assemble_graphs(dataset, scores, config)
    assert sids.tolist() == [6, 2, 7, 1, 5]
    edges = {
        name: sorted(sids[np.argwhere(a)].tolist())
        for name, a in zip(config.edge_types, graphs.adjacency[0], strict=True)
    }
    assert edges == {
        "previous": [[1, 2], [5, 6], [6, 7]],
        "next": [[2, 1], [6, 5], [7, 6]],
        "lead_in": [[1, 2], [1, 6]],
        "item": [[2, 1], [6, 1]],
        "sibling": [[2, 6], [6, 2]],
    }
