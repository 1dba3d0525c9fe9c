"""A model that reads which relation path a question asks for, without looking at any graph."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from random import Random
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from evigraph_common.encoders import SENTENCE_MODEL, choose_device
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.outputs import atomic_folder
from evigraph_common.progress import track
from evigraph_common.saved import Format, load_arrays, save_arrays
from evigraph_common.schemas import Schema, validate
from kgqa_gnn.data.records import RelationPath
from kgqa_gnn.paths.reader_network import ReaderNetwork, batches_of_one_length, token_states

Steps = Sequence[tuple[str, bool]]

_FORMAT = Format("kgqa-path-reader", 1)
_CARD_FILE = "reader.json"
_WEIGHTS_FILE = "weights.safetensors"
_DIM = 192
_BATCH_SIZE = 32
_LEARNING_RATE = 3e-3
_STEPS_PER_HOP = 4
_NO_TARGET = -100
_IMPOSSIBLE = -1e4


class _Card(Schema):
    relations: dict[str, str]
    symmetric: list[str]
    hops: int
    encoder: str
    width: int
    dim: int


class PathReader:
    """Make one with `load` or `train`. Questions have "X" in place of their topic entity.

    A path's probability does not depend on what else a graph holds, so a likely path with a missing link
    means no answer, and never the next best path. The price is training questions whose paths are known.
    """

    def __init__(self, card: _Card, device: str | None = None) -> None:
        self._card = card
        self._device = choose_device(device)
        self._network = ReaderNetwork(card.width, card.dim, card.hops).to(self._device).eval()
        self._steps = [(name, forward) for name in card.relations for forward in (True, False)]

    @classmethod
    def train(
        cls,
        relations: Mapping[str, str],
        examples: Sequence[tuple[str, Steps]],
        *,
        symmetric: Collection[str] = (),
        epochs: int = 4,
        start: "PathReader | None" = None,
        seed: int = 0,
        device: str | None = None,
    ) -> Self:
        """`relations` gives each name a text. An example is a question and its `(relation, forward)` steps.

        No steps means that no path answers it. `start` is a reader, of any relations, to go on from.
        """
        if not any(steps for _, steps in examples):
            raise InputError("no example has a path to learn from")
        if unknown := {name for _, steps in examples for name, _ in steps} - set(relations):
            raise InputError(f"the examples use the unknown relation {preview(sorted(unknown))}")
        hops = max(len(steps) for _, steps in examples)
        if start and hops > start._card.hops:
            raise InputError(f"the reader to start from knows paths of up to {start._card.hops} steps")
        encoder = start._card.encoder if start else SENTENCE_MODEL
        tokens = token_states(encoder, [_bare(text) for text, _ in examples], choose_device(device))
        card = _Card(
            relations=dict(relations),
            symmetric=sorted(symmetric),
            encoder=encoder,
            width=tokens[0].shape[2],
            hops=start._card.hops if start else hops,
            dim=start._card.dim if start else _DIM,
        )
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            reader = cls(card, device)
            if start:
                reader._network.load_state_dict(start._network.state_dict())
            reader._fit(tokens, reader._targets([steps for _, steps in examples]), epochs, Random(seed))
        return reader

    @classmethod
    def load(cls, folder: StrPath, *, device: str | None = None) -> Self:
        card, weights = Path(folder, _CARD_FILE), Path(folder, _WEIGHTS_FILE)
        reader = cls(validate(_Card, _FORMAT.read(card), card), device)
        try:
            reader._network.load_state_dict({k: torch.tensor(a) for k, a in load_arrays(weights).items()})
        except RuntimeError as error:
            raise InputError(f"does not fit {_CARD_FILE}", weights) from error
        return reader

    def save(self, folder: StrPath) -> None:
        arrays = {name: tensor.half().cpu().numpy() for name, tensor in self._network.state_dict().items()}
        with atomic_folder(folder, _CARD_FILE) as new:
            _FORMAT.write(new / _CARD_FILE, self._card.model_dump())
            save_arrays(new / _WEIGHTS_FILE, arrays)

    @torch.no_grad()
    def read(self, question: str, limit: int = 16) -> list[RelationPath]:
        """The likeliest paths, best first. A symmetric relation is always read forwards."""
        (tokens,) = token_states(self._card.encoder, [_bare(question)], self._device)
        lengths, steps = (logits[0].softmax(dim=-1) for logits in self._logits(tokens[None]))
        top = steps.topk(min(_STEPS_PER_HOP, len(self._steps)))
        choices = [
            list(zip(*hop, strict=True))
            for hop in zip(top.indices.tolist(), top.values.tolist(), strict=True)
        ]
        paths = [
            (float(lengths[length]) * prod(p for _, p in path), [self._steps[step] for step, _ in path])
            for length in range(1, self._card.hops + 1)
            for path in product(*choices[:length])
        ]
        return [RelationPath(steps=tuple(path), p=p) for p, path in sorted(paths, reverse=True)[:limit] if p]

    @cached_property
    def _relation_vectors(self) -> Tensor:
        states = token_states(self._card.encoder, list(self._card.relations.values()), self._device)
        means = torch.stack([tokens[:, 1].float().mean(dim=0) for tokens in states])
        return functional.normalize(means, dim=1).to(self._device)

    @cached_property
    def _redundant(self) -> Tensor:
        backwards = [name in self._card.symmetric and not forward for name, forward in self._steps]
        return torch.tensor(backwards, device=self._device)

    def _logits(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        lengths, steps = self._network(tokens.to(self._device, torch.float32), self._relation_vectors)
        return lengths, steps.masked_fill(self._redundant, _IMPOSSIBLE)

    def _targets(self, paths: Sequence[Steps]) -> Tensor:
        numbers = {step: number for number, step in enumerate(self._steps)}
        rows = [
            [numbers[name, forward or name in self._card.symmetric] for name, forward in path]
            + [_NO_TARGET] * (self._card.hops - len(path))
            for path in paths
        ]
        return torch.tensor(rows, device=self._device)

    def _fit(self, tokens: list[Tensor], targets: Tensor, epochs: int, random: Random) -> None:
        lengths, batches = [len(states) for states in tokens], []
        for _ in range(epochs):
            epoch = list(
                batches_of_one_length(random.sample(range(len(tokens)), len(tokens)), lengths, _BATCH_SIZE)
            )
            batches += random.sample(epoch, len(epoch))
        optimizer = torch.optim.AdamW(self._network.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, _LEARNING_RATE, total_steps=len(batches), pct_start=0.08, anneal_strategy="linear"
        )
        self._network.train()
        for batch in track(batches, "Training"):
            length, steps = self._logits(torch.stack([tokens[at] for at in batch]))
            wanted = targets[batch]
            loss = functional.cross_entropy(length, (wanted != _NO_TARGET).sum(dim=1), reduction="sum")
            loss += functional.cross_entropy(steps.mT, wanted, ignore_index=_NO_TARGET, reduction="sum")
            optimizer.zero_grad()
            (loss / _BATCH_SIZE).backward()
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0, foreach=True)
            optimizer.step()
            schedule.step()
        self._network.eval()


def _bare(question: str) -> str:
    return " ".join(question.split()).rstrip("?？.! ")
