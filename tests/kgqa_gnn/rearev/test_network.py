import numpy as np
import pytest
import torch

from kgqa_gnn.data.subgraph import Subgraph
from kgqa_gnn.paths.tokens import PaddedText
from kgqa_gnn.rearev.checkpoint import checkpoint_name
from kgqa_gnn.rearev.dropout import SharedDropout
from kgqa_gnn.rearev.engines import engine_named
from kgqa_gnn.rearev.layers import WeightedSum
from kgqa_gnn.rearev.network import ReaRev, Shape
from kgqa_gnn.rearev.packing import PackedGraphs
from kgqa_gnn.rearev.readers import TransformerReader
from support.dense_rearev import checkpoint_weights, dense_rearev, pooled_relation

WIDTH, DIM, RELATIONS, TOKENS = 6, 8, 5, 4
ENGINES = ["torch", "dgl"]


def subgraph(nodes, triples, topics):
    random = np.random.default_rng(nodes)
    return Subgraph(
        np.arange(nodes), random.integers([nodes or 1, RELATIONS, nodes or 1], size=(triples, 3)), topics
    )


# Parallel edges and loops, two topics, no triple, no node, no topic.
SUBGRAPHS = [subgraph(4, 30, 1), subgraph(9, 12, 2), subgraph(2, 0, 1), subgraph(0, 0, 0), subgraph(5, 6, 0)]


def network_and_weights(dropout=0.0, mask_topics=False):
    shape = Shape(dim=DIM, iterations=2, instructions=2, layers=3, dropout=dropout, mask_topics=mask_topics)
    network = ReaRev(TransformerReader(WIDTH, DIM), shape).double()
    weights = checkpoint_weights(WIDTH, DIM, 2, 3, torch.float64)
    network.load_state_dict({name: weights[checkpoint_name(name)] for name in network.state_dict()})
    return network, {name: weight.requires_grad_() for name, weight in weights.items()}


def texts(count):
    values = torch.randn(
        count, TOKENS, WIDTH, dtype=torch.float64, generator=torch.Generator().manual_seed(count)
    )
    return PaddedText(values, torch.arange(TOKENS) <= torch.arange(count)[:, None] % TOKENS)


def packed(network, engine):
    graphs = PackedGraphs.of(SUBGRAPHS, RELATIONS, torch.device("cpu"))
    assert len(graphs.relations) == RELATIONS + 1
    return network(graphs, texts(len(SUBGRAPHS)), (texts(2 * RELATIONS + 2), None), engine_named(engine))[
        -1
    ].exp()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("mask_topics", [False, True])
# A dropout too small to drop anything still takes the path that training takes.
@pytest.mark.parametrize("dropout", [0.0, 1e-12])
def test_values_and_gradients_equal_the_dense_version(engine, mask_topics, dropout):
    network, weights = network_and_weights(dropout, mask_topics)
    relations = [
        pooled_relation(weights, values[mask]) for values, mask in zip(*texts(2 * RELATIONS + 2), strict=True)
    ]
    along, against = torch.stack(relations).chunk(2)
    expected = torch.cat(
        [
            dense_rearev(weights, values[mask], along, against, graph, 2, mask_topics)
            for graph, values, mask in zip(SUBGRAPHS, *texts(len(SUBGRAPHS)), strict=True)
        ]
    )
    found = packed(network, engine)
    torch.testing.assert_close(found, expected)
    for p in (found, expected):
        (p * torch.arange(len(p))).sum().backward()
    for name, parameter in network.named_parameters():
        torch.testing.assert_close(parameter.grad, weights[checkpoint_name(name)].grad, msg=name)
    assert network.revisions[0].gate.weight.grad.abs().max() > 1e-6


@pytest.mark.parametrize("engine", ENGINES)
def test_an_engine_sums_weighted_rows(engine):
    rows, targets = torch.tensor([2, 0, 2, 1]), torch.tensor([0, 0, 2, 2])
    table = torch.tensor([[1.0], [10.0], [100.0], [5.0]], dtype=torch.float64, requires_grad=True)
    weights = torch.tensor([1.0, 2.0, 3.0, 4.0], dtype=torch.float64, requires_grad=True)
    aggregate = engine_named(engine)(rows, targets, 4, 4)
    assert aggregate(table, weights).flatten().tolist() == [102, 0, 340, 0]
    assert torch.autograd.gradcheck(aggregate, (table, weights))


def test_dropout_acts_in_training_only_and_keeps_the_mean():
    network, _ = network_and_weights(dropout=0.2)
    torch.manual_seed(0)
    thinned = SharedDropout(0.2, 100_000, torch.ones(1))(torch.ones(100_000))
    assert (thinned == 0).float().mean() == pytest.approx(0.2, abs=0.01)
    assert thinned.mean() == pytest.approx(1, abs=0.01)
    assert not torch.equal(packed(network, "torch"), packed(network, "torch"))
    assert torch.equal(packed(network.eval(), "torch"), packed(network, "torch"))


@pytest.mark.parametrize("engine", ENGINES)
def test_the_fused_pass_equals_pygs_own_message_passing(engine):
    network, _ = network_and_weights()
    layers, messages = [layer for layer in network.modules() if isinstance(layer, WeightedSum)], []
    for layer in layers:
        layer.register_message_forward_hook(lambda _layer, _inputs, output: messages.append(output))
    fused = packed(network, engine)
    assert messages == []
    for layer in layers:
        layer.fuse = False
    torch.testing.assert_close(packed(network, engine), fused)
    assert len(messages) == 1 + 2 * 3  # The first states, then each layer of each iteration.
