"""Training a hop model on questions whose gold passages are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from evidence_gnn.hops.graphs import HopGraph, collate
from evidence_gnn.hops.model import HopCard, HopModel
from evidence_gnn.hops.network import HopNetwork, HopShape
from evidence_gnn.nn.pyg import scatter
from evigraph_common.encoders import choose_device
from evigraph_common.errors import InputError
from evigraph_common.progress import track

_BATCH_SIZE = 24
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.1
_DROPOUT = 0.1
_GRAPHS_FOR_SCALING = 1000
_LARGEST_LOGIT = 30


class HopExample(NamedTuple):
    """A question to learn from.

    Attributes:
        graph: Its candidate passages.
        gold: For each of them, whether the question needs it.
        weight: How often the example is drawn, relative to the others.
    """

    graph: HopGraph
    gold: NDArray[np.bool_]
    weight: float = 1.0


def train_hop_model(
    examples: Sequence[HopExample],
    *,
    steps: int = 2000,
    members: int = 1,
    has_edges: bool = True,
    seed: int = 0,
    device: str | None = None,
) -> HopModel:
    """Train an ensemble of hop networks. One seed gives one result on the CPU.

    Args:
        examples: The questions, whose graphs all have the same features.
        steps: How many batches each network sees.
        members: How many networks to train.
        has_edges: False trains a baseline that ignores the links.
        seed: The seed of the first network.
        device: Where to train; by default the best device present.

    Returns:
        The trained model.

    Raises:
        InputError: If no example has a gold passage.
    """
    if not any(example.gold.any() for example in examples):
        raise InputError("no example has a gold passage, so there is nothing to learn")
    if not has_edges:
        examples = [example._replace(graph=example.graph.without_edges()) for example in examples]
    first = examples[0].graph
    card = HopCard(
        node_features=first.node_features,
        edge_features=first.edge_features,
        shape=HopShape(),
        members=members,
        has_edges=has_edges,
    )
    networks = nn.ModuleList()
    for member in range(members):
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed + member)
            network = card.new_network(_DROPOUT)
            _train(network, examples, steps, choose_device(device))
        networks.append(network)
    return HopModel(card, networks.eval())


def hop_loss(logits: Tensor, gold: Tensor, batch: Tensor) -> Tensor:
    """Each gold passage against all of its question's wrong ones, plus a cross-entropy that calibrates."""
    odds = logits.clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT).exp()
    rivals = (scatter(odds * ~gold, batch) + torch.finfo(odds.dtype).eps).log()
    ranking = softplus(rivals[batch] - logits)[gold].sum()
    calibration = binary_cross_entropy_with_logits(logits, gold.to(logits), reduction="sum")
    return (ranking + calibration) / len(rivals)


def _train(network: HopNetwork, examples: Sequence[HopExample], steps: int, device: torch.device) -> None:
    weights = torch.tensor([example.weight for example in examples], dtype=torch.float32)

    def draw(count: int) -> list[HopExample]:
        return [examples[at] for at in torch.multinomial(weights, count, replacement=True).tolist()]

    sample = collate([example.graph for example in draw(_GRAPHS_FOR_SCALING)])
    network.scale_nodes.fit(sample.x)
    network.scale_edges.fit(sample.edge_attr)
    network.to(device)

    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _LEARNING_RATE, total_steps=steps, pct_start=0.1
    )
    for _ in track(range(steps), "Training the hop network"):
        drawn = draw(_BATCH_SIZE)
        graph = collate([example.graph for example in drawn]).to(device)
        gold = torch.from_numpy(np.concatenate([example.gold for example in drawn])).to(device)
        optimizer.zero_grad()
        hop_loss(network(graph), gold, graph.batch).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimizer.step()
        schedule.step()
