"""Training an ensemble of networks, each on its own inner split of the posts."""

from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from evidence_gnn.config import NetworkConfig
from evidence_gnn.data.arrays import Bools, Ints, slices
from evidence_gnn.data.folds import held_out_sets
from evidence_gnn.nn.graphs import Graphs, Logits
from evidence_gnn.nn.network import GraphNetwork, NetworkShape, collate
from evidence_gnn.weights.storage import Arrays, nest, unnest
from evigraph_common.encoders import choose_device
from evigraph_common.errors import InputError
from evigraph_common.progress import track

_GRAPHS_PER_PASS = 512
# A query has many nodes and one gate, which would otherwise have little say.
_GATE_WEIGHT = 3
# A small data set takes smaller batches, or it would get too few steps to learn anything.
_LEAST_BATCHES = 8
_LEAST_BATCH_SIZE = 8


@dataclass(frozen=True)
class Ensemble:
    networks: list[GraphNetwork]

    def logits(self, graphs: Graphs) -> Logits:
        """The mean of the members' logits."""
        by_member = [_infer(network, graphs, np.arange(len(graphs))) for network in self.networks]
        nodes, gates = zip(*by_member, strict=True)
        return Logits(np.mean(nodes, axis=0), np.mean(gates, axis=0))

    def arrays(self) -> Arrays:
        arrays = {"members": np.array(len(self.networks)), "shape": np.array(self.networks[0].shape)}
        for member, network in enumerate(self.networks):
            arrays |= nest(str(member), {name: t.cpu().numpy() for name, t in network.state_dict().items()})
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, device: str | None = None) -> Self:
        shape, members = NetworkShape(*arrays["shape"].tolist()), arrays["members"].item()
        # Damaged sizes would take all the memory before the weights could be seen not to fit.
        most = max(len(arrays), *(length for array in arrays.values() for length in array.shape))
        if not 0 < members <= len(arrays) or not shape.width or not all(0 <= size <= most for size in shape):
            raise ValueError("the networks' sizes are impossible")
        networks = [GraphNetwork(shape) for _ in range(members)]
        for member, network in enumerate(networks):
            state = unnest(str(member), arrays)
            network.load_state_dict({name: torch.tensor(array) for name, array in state.items()})
            if not (network.deviation > 0).all():
                raise ValueError("a feature's deviation is not positive")
            network.to(choose_device(device))
        return cls(networks)


class FittedEnsemble(NamedTuple):
    ensemble: Ensemble
    queries: Ints
    """Those that some member held out."""
    logits: Logits
    """For `queries`, each from the members that were not trained on it."""
    loss: float
    """Of `logits`."""


class _Targets(NamedTuple):
    nodes: Bools
    gate: Bools

    def loss(self, queries: Ints, nodes: Tensor, gate: Tensor, mask: Tensor) -> Tensor:
        """Cross-entropy of the nodes and the gate, summed within a query and averaged over queries."""
        node_truth, gate_truth = (torch.as_tensor(truth[queries]).to(nodes) for truth in self)
        node_loss = binary_cross_entropy_with_logits(nodes[mask], node_truth[mask], reduction="sum")
        gate_loss = binary_cross_entropy_with_logits(gate, gate_truth, reduction="sum")
        return (node_loss + _GATE_WEIGHT * gate_loss) / len(queries)

    def held_out_loss(self, queries: Ints, logits: Logits) -> float:
        nodes, gate = map(torch.as_tensor, logits)
        return self.loss(queries, nodes, gate, nodes.isfinite()).item()


def fit_ensemble(
    graphs: Graphs,
    node_gold: Bools,
    has_evidence: Bools,
    groups: Ints,
    config: NetworkConfig,
    *,
    seed: int,
    device: str | None = None,
) -> FittedEnsemble:
    """Train on `node_gold` `[Q, K]` and `has_evidence` `[Q]`. No inner split separates one of `groups`."""
    usable = np.flatnonzero(graphs.mask.any(axis=1))
    targets = _Targets(node_gold, has_evidence)
    nodes, gate, votes = np.zeros(graphs.mask.shape), np.zeros(len(graphs)), np.zeros(len(graphs))
    networks = []
    splits = held_out_sets(groups[usable], config.tuning_share, config.members, seed)
    for member, held_out in enumerate(track(splits, "Training networks")):
        tuning = usable[held_out]
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed + member)
            network = GraphNetwork(NetworkShape.of(graphs, config), config.dropout).to(choose_device(device))
            _train(network, graphs, targets, usable[~held_out], tuning, config)
        logits = _infer(network, graphs, tuning)
        nodes[tuning] += logits.nodes
        gate[tuning] += logits.gate
        votes[tuning] += 1
        networks.append(network)
    queries = np.flatnonzero(votes)
    logits = Logits(nodes[queries] / votes[queries, None], gate[queries] / votes[queries])
    return FittedEnsemble(Ensemble(networks), queries, logits, targets.held_out_loss(queries, logits))


def _train(
    network: GraphNetwork,
    graphs: Graphs,
    targets: _Targets,
    training: Ints,
    tuning: Ints,
    config: NetworkConfig,
) -> None:
    """Leave `network` at the epoch with the least loss on `tuning`."""
    network.fit_scaler(torch.as_tensor(graphs.features[training][graphs.mask[training]]))
    optimizer = torch.optim.AdamW(
        network.parameters(), config.learning_rate, weight_decay=config.weight_decay, fused=True
    )
    batch_size = min(config.batch_size, max(len(training) // _LEAST_BATCHES, _LEAST_BATCH_SIZE))
    batches = list(slices(len(training), batch_size))
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, config.epochs * len(batches))
    least_loss, best_state = np.inf, None
    for _ in range(config.epochs):
        network.train()
        order = training[torch.randperm(len(training)).numpy()]
        for rows in batches:
            batch = collate(graphs, order[rows]).to(network.mean.device)
            nodes, gate = network(batch)
            optimizer.zero_grad()
            targets.loss(order[rows], nodes, gate, batch.mask).backward()
            optimizer.step()
            schedule.step()
        loss = targets.held_out_loss(tuning, _infer(network, graphs, tuning))
        if loss < least_loss:
            least_loss, best_state = loss, deepcopy(network.state_dict())
    if best_state is None:
        raise InputError("training diverged; lower network.learning_rate")
    network.load_state_dict(best_state)


@torch.inference_mode()
def _infer(network: GraphNetwork, graphs: Graphs, queries: Ints) -> Logits:
    network.eval()
    mask = graphs.mask[queries]
    nodes, gate = np.zeros(mask.shape), np.zeros(len(queries))
    for rows in slices(len(queries), _GRAPHS_PER_PASS):
        outputs = network(collate(graphs, queries[rows]).to(network.mean.device))
        nodes[rows], gate[rows] = (output.cpu().numpy() for output in outputs)
    return Logits(np.where(mask, nodes, -np.inf), np.where(mask.any(axis=1), gate, -np.inf))
