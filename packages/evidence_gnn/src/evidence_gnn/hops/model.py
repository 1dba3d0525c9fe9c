"""The hop model: scoring a question's graph, and its saved form."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from evidence_gnn.hops.graphs import HopGraph, collate
from evidence_gnn.hops.network import HopNetwork, HopShape
from evidence_gnn.weights.storage import CARD_FILE, WEIGHTS_FILE, WEIGHTS_FOLDER, save_model
from evigraph_common.encoders import choose_device
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.saved import Format, load_arrays
from evigraph_common.schemas import Schema, validate

SHIPPED_MODEL = WEIGHTS_FOLDER / "hops"

_FORMAT = Format("hop-model", 1)


class HopCard(Schema):
    node_features: tuple[str, ...]
    edge_features: tuple[str, ...]
    shape: HopShape
    members: int
    has_edges: bool = True
    """False for a model that was trained without the links, as a baseline."""

    def new_network(self, dropout: float = 0.0) -> HopNetwork:
        return HopNetwork(len(self.node_features), len(self.edge_features), self.shape, dropout)


@dataclass(frozen=True)
class HopModel:
    """Says which passages a question needs. It sees features of passages and links, and no text.

    Attributes:
        card: The features and the shape of the networks.
        networks: The members of the ensemble.
    """

    card: HopCard
    networks: nn.ModuleList

    @classmethod
    def load(cls, device: str | None = None, folder: StrPath | None = None) -> Self:
        """Read a saved model.

        Args:
            device: Where it runs; by default the best device present.
            folder: What `save` wrote; by default the model that ships.

        Returns:
            The model, ready to score.

        Raises:
            InputError: If the folder holds no hop model, a damaged one, or one of a later release.
        """
        folder = Path(folder or SHIPPED_MODEL)
        card = validate(HopCard, _FORMAT.read(folder / CARD_FILE), folder / CARD_FILE)
        networks = nn.ModuleList(card.new_network() for _ in range(card.members))
        arrays = load_arrays(folder / WEIGHTS_FILE)
        try:
            networks.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        except RuntimeError as error:
            raise InputError(f"does not fit {CARD_FILE}", folder / WEIGHTS_FILE) from error
        return cls(card, networks.to(choose_device(device)).eval())

    def save(self, folder: StrPath) -> None:
        """Write the model as JSON and safetensors.

        Args:
            folder: A new folder, or that of an earlier model, which is replaced.
        """
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.networks.state_dict().items()}
        save_model(folder, _FORMAT, self.card, arrays)

    def logits(self, *graphs: HopGraph) -> NDArray[np.float32]:
        """Score the passages of any number of questions.

        Args:
            *graphs: A graph for each question.

        Returns:
            For each node, in order, the log-odds that its question needs it.

        Raises:
            InputError: If a graph has other features than the model was trained on.
        """
        if not graphs:
            return np.zeros(0, np.float32)
        trained_on = (self.card.node_features, self.card.edge_features)
        if any((graph.node_features, graph.edge_features) != trained_on for graph in graphs):
            raise InputError("the hop model has other features than this release computes; train it again")
        batch = collate(graphs if self.card.has_edges else [graph.without_edges() for graph in graphs])
        batch = batch.to(next(self.networks.parameters()).device)
        with torch.inference_mode():
            return torch.stack([network(batch) for network in self.networks]).mean(dim=0).cpu().numpy()
