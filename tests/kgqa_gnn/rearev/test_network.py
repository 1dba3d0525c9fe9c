import pytest
import torch

from kgqa_gnn.rearev.backbone import Shape
from kgqa_gnn.rearev.checkpoint import checkpoint_name
from kgqa_gnn.rearev.dropout import SharedDropout
from kgqa_gnn.rearev.engines import engine_named
from kgqa_gnn.rearev.folded import FoldedReaRev
from kgqa_gnn.rearev.layers import WeightedSum
from kgqa_gnn.rearev.network import ReaRev
from kgqa_gnn.rearev.readers import TransformerReader
from support.dense_rearev import checkpoint_weights, dense_rearev, pooled_relation
from support.packed_batch import DIM, GRAPHS, QUESTIONS, RELATION_TEXTS, SUBGRAPHS, WIDTH, packed, states_of

ENGINES = ["torch", "dgl"]


def network_and_weights(dropout=0.0, mask_topics=False):
    shape = Shape(dim=DIM, iterations=2, instructions=2, layers=3, dropout=dropout, mask_topics=mask_topics)
    network = ReaRev(TransformerReader(WIDTH, DIM), shape).double()
    weights = checkpoint_weights(WIDTH, DIM, 2, 3, torch.float64)
    network.load_state_dict({name: weights[checkpoint_name(name)] for name in network.state_dict()})
    return network, {name: weight.requires_grad_() for name, weight in weights.items()}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("mask_topics", [False, True])
# A dropout too small to drop anything still takes the path that training takes.
@pytest.mark.parametrize("dropout", [0.0, 1e-12])
def test_values_and_gradients_equal_the_dense_version(engine, mask_topics, dropout):
    network, weights = network_and_weights(dropout, mask_topics)
    relations = [pooled_relation(weights, states) for states in states_of(RELATION_TEXTS.tokens)]
    along, against = torch.stack(relations).chunk(2)
    expected = torch.cat(
        [
            dense_rearev(weights, values[mask], along, against, graph, 2, mask_topics)
            for graph, values, mask in zip(SUBGRAPHS, *QUESTIONS, strict=True)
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
@pytest.mark.parametrize(("instructions", "layers", "entity_width"), [(1, 1, 0), (3, 3, 2)])
def test_folded_inference_equals_the_network_after_every_layer(engine, instructions, layers, entity_width):
    torch.manual_seed(0)
    sizes = {"instructions": instructions, "layers": layers, "entity_width": entity_width}
    shape = Shape(dim=DIM, iterations=2, dropout=0.2, mask_topics=layers > 1, **sizes)
    network = ReaRev(TransformerReader(WIDTH, DIM), shape).double().eval()
    entities = torch.randn(GRAPHS.nodes, entity_width, dtype=torch.float64)
    expected = network(GRAPHS, QUESTIONS, RELATION_TEXTS, engine_named(engine), entities)
    folded = FoldedReaRev(network, network.read_relations(RELATION_TEXTS))
    found = folded(GRAPHS, QUESTIONS, engine_named(engine), entities)
    torch.testing.assert_close(torch.stack(found), torch.stack(expected).exp())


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
    ones = torch.ones(50_000, 4)
    thinned = SharedDropout(0.2, ones.numel(), ones).add_product(torch.zeros_like(ones), ones, torch.eye(4))
    assert (thinned == 0).float().mean() == pytest.approx(0.2, abs=0.01)
    assert thinned.mean() == pytest.approx(1, abs=0.01)
    assert not torch.equal(packed(network, "torch"), packed(network, "torch"))
    assert torch.equal(packed(network.eval(), "torch"), packed(network, "torch"))


@pytest.mark.parametrize("spend", [False, True])
def test_the_gradients_of_dropout_use_each_blocks_own_mask(spend):
    inputs = [torch.randn(size, dtype=torch.float64, requires_grad=True) for size in [(5, 2), (5, 3), (3, 2)]]

    def product(onto, values, weight):
        torch.manual_seed(0)
        return SharedDropout(0.5, 6, values).add_product(onto.clone(), values.clone(), weight, spend=spend)

    assert torch.autograd.gradcheck(product, inputs)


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
