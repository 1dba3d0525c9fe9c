"""Each packed network against a plain version for one question, on a dense adjacency tensor."""

import pytest
import torch

from kgqa_gnn.rearev.backbone import Shape
from kgqa_gnn.rearev.checkpoint import checkpoint_name
from kgqa_gnn.rearev.engines import engine_named
from kgqa_gnn.rearev.graftnet import GraftNet
from kgqa_gnn.rearev.layers import WeightedSum
from kgqa_gnn.rearev.nsm import Nsm
from kgqa_gnn.rearev.readers import TransformerReader
from support.dense_rearev import adjacency, dense_instructions
from support.packed_batch import DIM, GRAPHS, QUESTIONS, RELATION_TEXTS, SUBGRAPHS, WIDTH, packed, states_of

LAYERS = 3


def dense_nsm(network, words, relations, edges, h, p, scored):
    reading = ("question_views", "context", "word_attention")
    weights = {checkpoint_name(name): w for name, w in network.named_parameters() if name.startswith(reading)}
    for step, instruction in zip(network.steps, dense_instructions(weights, words, LAYERS), strict=True):
        messages = torch.einsum("u,urv,rd->vd", p, edges, (step.relation(relations) * instruction).relu())
        h = step.combine(torch.cat([h, messages], dim=1)).relu()
        p = scored(h)
    return p


def dense_graftnet(network, words, relations, edges, h, rank, scored):
    attended = (relations @ words.T / DIM**0.5).softmax(dim=1) @ words
    shares = edges * ((attended * relations).sum(dim=1) / DIM**0.5).exp()[:, None]
    shares = shares / shares.sum(dim=(1, 2), keepdim=True)
    query = words[0]
    for at, step in enumerate(network.steps):
        flow = rank[:, None, None] * shares
        messages = (step.source(h)[:, None] + step.relation(relations)).relu()
        facts = step.facts(torch.cat([h, torch.einsum("urv,urd->vd", flow, messages)], dim=1)).relu()
        gathered = torch.cat([h, step.question(query).expand_as(h), 3 * facts], dim=1)
        h = step.combine(gathered).relu()
        rank = 0.8 * flow.sum(dim=(0, 1)) + 0.2 * rank
        if at < LAYERS - 1:
            query = rank @ network.query_updates[at](gathered)
    return scored(h)


def dense(network, subgraph, question):
    texts = [network.reader.project(states) for states in states_of(RELATION_TEXTS.tokens)]
    relations = torch.stack([network.relation_attention(text)[:, 0].softmax(dim=0) @ text for text in texts])
    along, _ = relations.chunk(2)
    forward = adjacency(subgraph, along)
    backward = forward.permute(2, 1, 0)
    h = ((forward + backward).sum(dim=2) @ network.initial(along)).relu()
    is_topic = torch.arange(len(h)) < subgraph.topics

    def scored(h):
        return network.score(h)[:, 0].masked_fill(is_topic & network.shape.mask_topics, -1e9).softmax(dim=0)

    walk = dense_nsm if isinstance(network, Nsm) else dense_graftnet
    edges, seed = torch.cat([forward, backward], dim=1), is_topic.double() / max(subgraph.topics, 1)
    return walk(network, network.reader.project(question), relations, edges, h, seed, scored)


def new_network(kind, dropout=0.0, mask_topics=False):
    torch.manual_seed(0)
    sizes = {"dim": DIM, "iterations": 1, "instructions": LAYERS * (kind is Nsm), "layers": LAYERS}
    return kind(
        TransformerReader(WIDTH, DIM), Shape(**sizes, dropout=dropout, mask_topics=mask_topics)
    ).double()


@pytest.mark.parametrize("kind", [Nsm, GraftNet])
@pytest.mark.parametrize("engine", ["torch", "dgl"])
# A dropout too small to drop anything still takes the path that training takes.
@pytest.mark.parametrize(("dropout", "mask_topics"), [(0.0, False), (1e-12, True)])
def test_values_and_gradients_equal_the_dense_version(kind, engine, dropout, mask_topics):
    network = new_network(kind, dropout, mask_topics)
    questions = zip(SUBGRAPHS, *QUESTIONS, strict=True)
    expected = torch.cat([dense(network, graph, values[mask]) for graph, values, mask in questions])
    found = packed(network, engine)
    torch.testing.assert_close(found, expected, rtol=1e-9, atol=1e-12)

    parameters = dict(network.named_parameters())
    ours, plain = (
        dict(
            zip(
                parameters,
                torch.autograd.grad(p @ torch.arange(len(p)).double(), parameters.values()),
                strict=True,
            )
        )
        for p in (found, expected)
    )
    torch.testing.assert_close(ours, plain, rtol=1e-7, atol=1e-12)
    assert all(plain[name].abs().max() > 1e-10 for name in plain if name.endswith("weight"))


@pytest.mark.parametrize("kind", [Nsm, GraftNet])
def test_the_fused_pass_equals_pygs_own_message_passing(kind):
    network, messages = new_network(kind), []
    fused = packed(network, "torch")
    for layer in network.modules():
        if isinstance(layer, WeightedSum):
            layer.fuse = False
            layer.register_message_forward_hook(lambda _layer, _inputs, output: messages.append(output))
    torch.testing.assert_close(packed(network, "torch"), fused)
    assert len(messages) == 1 + LAYERS


def test_graftnets_rank_stays_a_distribution_over_each_questions_nodes():
    *ranks, _ = new_network(GraftNet)(GRAPHS, QUESTIONS, RELATION_TEXTS, engine_named("torch"))
    sums = [[float(own.sum()) for own in rank.exp().split(GRAPHS.sizes)] for rank in ranks]
    assert sums == [pytest.approx([1, 1, 1, 0, 0])] * (LAYERS - 1)  # The last two have no topic.
