import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from evidence_gnn import HopGraph, HopModel
from evidence_gnn.hops.model import SHIPPED_MODEL
from evidence_gnn.hops.network import HopConv
from evidence_gnn.hops.training import HopExample, train_hop_model
from evigraph_common import InputError
from support.evidence_data import SAMPLES

NODES = 8


def dense_convolution(conv, nodes, adjacency, edges):
    """`adjacency` is `[source, target]`, and `edges` is `[source, target, width]`."""
    messages = (conv.from_source(nodes)[:, None] + conv.from_target(nodes) + conv.from_edge(edges)).relu()
    weights = conv.attention(messages).masked_fill(~adjacency[:, :, None], -torch.inf).softmax(dim=0)
    by_head = messages.unflatten(2, (conv.heads, -1))
    return torch.einsum("sth,sthw->thw", weights, by_head).flatten(1)


@pytest.mark.parametrize("density", [0.0, 0.3, 1.0])
def test_the_convolution_equals_a_dense_one_in_values_and_gradients(density):
    torch.manual_seed(0)
    conv = HopConv(6, 3).double()
    nodes = torch.randn(7, 6, dtype=torch.double, requires_grad=True)
    edges = torch.randn(7, 7, 6, dtype=torch.double, requires_grad=True)
    adjacency = (torch.rand(7, 7) < density) | torch.eye(7, dtype=torch.bool)

    sparse = conv(nodes, adjacency.nonzero().T, edges[adjacency])
    dense = dense_convolution(conv, nodes, adjacency, edges)

    def gradients(output):
        return torch.autograd.grad(output.square().sum(), [nodes, edges, *conv.parameters()])

    torch.testing.assert_close(sparse, dense)
    torch.testing.assert_close(gradients(sparse), gradients(dense))


def test_pyg_generates_no_code_for_the_layer():
    assert HopConv(4, 2).propagate.__module__ == HopConv.__module__


def chain(random):
    """Each node links to one other. Gold are the node that matches, and the one that it links to."""
    matches, links_to = np.eye(NODES)[random.integers(NODES)], random.permutation(NODES)
    source, target = np.indices((NODES, NODES)).reshape(2, -1)
    edges = np.column_stack([source == target, links_to[source] == target]).astype(np.float32)
    graph = HopGraph(("matches",), ("is_self", "links"), matches[:, None], edges, np.stack([source, target]))
    gold = matches > 0
    gold[links_to[matches.argmax()]] = True
    return HopExample(graph, gold)


@pytest.fixture(scope="module")
def chains():
    random = np.random.default_rng(0)
    return [chain(random) for _ in range(120)]


@pytest.fixture(scope="module")
def model(chains):
    return train_hop_model(chains[:100], steps=60)


def share_solved(model, examples):
    return np.mean([np.array_equal(model.logits(example.graph) > 0, example.gold) for example in examples])


def test_it_learns_to_follow_a_link_and_cannot_without_edges(model, chains):
    assert share_solved(model, chains[100:]) == 1
    assert share_solved(train_hop_model(chains[:100], steps=60, has_edges=False), chains[100:]) < 0.5


def test_graphs_in_one_batch_do_not_affect_each_other(model, chains):
    graphs = [example.graph for example in chains[:3]]
    alone = np.concatenate([model.logits(graph) for graph in graphs])
    np.testing.assert_allclose(model.logits(*graphs), alone, atol=1e-4)


def test_one_seed_gives_one_model(chains):
    first, again, other = (train_hop_model(chains, steps=3, seed=seed) for seed in (1, 1, 2))
    graph = chains[0].graph
    assert np.array_equal(first.logits(graph), again.logits(graph))
    assert not np.array_equal(first.logits(graph), other.logits(graph))


def test_a_saved_model_scores_the_same(model, chains, tmp_path):
    model.save(tmp_path / "model")
    loaded = HopModel.load("cpu", tmp_path / "model")
    np.testing.assert_allclose(loaded.logits(chains[0].graph), model.logits(chains[0].graph), atol=1e-5)


def test_version_1_of_a_model_still_follows_links(chains):
    assert share_solved(HopModel.load(folder=SAMPLES / "hops-v1"), chains[100:]) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "reads up to 1"), ({"members": 5}, "does not fit model.json")],
)
def test_a_newer_or_mismatched_model_is_refused(tmp_path, change, message):
    card = shutil.copytree(SAMPLES / "hops-v1", tmp_path / "model") / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(InputError, match=message):
        HopModel.load(folder=card.parent)


def test_other_features_are_refused(chains):
    with pytest.raises(InputError, match="other features"):
        HopModel.load().logits(chains[0].graph)


def test_a_malformed_graph_is_refused_and_no_graph_has_no_logits(model, chains):
    graph = chains[0].graph
    with pytest.raises(InputError, match="outside the graph's 8"):
        replace(graph, edge_index=graph.edge_index + 1)
    with pytest.raises(InputError, match=r"nodes must have the shape \(8, 1\)"):
        replace(graph, nodes=np.zeros((NODES, 2)))
    assert model.logits().shape == (0,)


def test_examples_without_gold_are_refused(chains):
    with pytest.raises(InputError, match="no example has a gold passage"):
        train_hop_model([chains[0]._replace(gold=np.zeros(NODES, dtype=bool))])


def test_the_shipped_weights_are_small():
    assert 0 < sum(file.stat().st_size for file in SHIPPED_MODEL.iterdir()) < 5_000_000
