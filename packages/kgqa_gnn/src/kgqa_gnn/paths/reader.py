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
from evigraph_common.saved import Format
from evigraph_common.schemas import Schema, validate
from kgqa_gnn.data.records import RelationPath
from kgqa_gnn.paths.network import StepPredictor
from kgqa_gnn.paths.tokens import TokenEncoder, batches_of_one_length
from kgqa_gnn.paths.weights import WEIGHTS_FILE, load_weights, save_tensors

Steps = Sequence[tuple[str, bool]]

_FORMAT = Format("kgqa-path-reader", 1)
_CARD_FILE = "reader.json"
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
    """Reads which relation path a question asks for. Make one with `load` or `train`.

    Questions have "X" in place of their topic entity. A path's probability does not depend on what a graph
    holds. So where the graph lacks the path that was asked for, the caller can refuse, and need not answer
    along a less likely one. The price is that training needs questions whose paths are known.

    Args:
        card: The relations and the network's sizes.
        device: Such as `cpu`, `cuda` or `mps`. By default the best one present.
    """

    def __init__(self, card: _Card, device: str | None = None) -> None:
        self._card = card
        self._device = choose_device(device)
        self._encoder = TokenEncoder(card.encoder, self._device, middle_layer=True)
        self._network = StepPredictor(card.width, card.dim, card.hops).to(self._device).eval()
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
        """Train a reader on questions whose paths are known.

        Args:
            relations: A text for each relation's name.
            examples: Questions with their `(relation, forward)` steps. No steps means that no path answers
                it.
            symmetric: The relations that mean the same in both directions.
            epochs: Passes over the examples.
            start: A reader, of any relations, to go on from.
            seed: One seed gives one result on the CPU.
            device: Such as `cpu`, `cuda` or `mps`. By default the best one present.

        Returns:
            The trained reader.

        Raises:
            InputError: No example has a path, one has an unknown relation, or one is too long for `start`.
            ServiceError: The pretrained encoder cannot be loaded.
        """
        if not any(steps for _, steps in examples):
            raise InputError("no example has a path to learn from")
        if unknown := {name for _, steps in examples for name, _ in steps} - set(relations):
            raise InputError(f"the examples use the unknown relation {preview(sorted(unknown))}")
        hops = max(len(steps) for _, steps in examples)
        if start and hops > start._card.hops:
            raise InputError(f"the reader to start from knows paths of up to {start._card.hops} steps")
        encoder, dim = SENTENCE_MODEL, _DIM
        if start:
            encoder, dim, hops = start._card.encoder, start._card.dim, start._card.hops
        questions = [_bare(text) for text, _ in examples]
        tokens = TokenEncoder(encoder, choose_device(device), middle_layer=True).states(questions)
        width = tokens[0].shape[2]
        card = _Card(
            relations=dict(relations),
            symmetric=sorted(symmetric),
            hops=hops,
            encoder=encoder,
            width=width,
            dim=dim,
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
        """Open a saved reader.

        Args:
            folder: What `save` wrote.
            device: Such as `cpu`, `cuda` or `mps`. By default the best one present.

        Returns:
            The reader.

        Raises:
            InputError: The folder is no reader, is damaged or is from a newer release.
        """
        card = Path(folder, _CARD_FILE)
        reader = cls(validate(_Card, _FORMAT.read(card), card), device)
        load_weights(reader._network, card)
        return reader

    def save(self, folder: StrPath) -> None:
        """Write the reader in half precision, whole or not at all.

        Args:
            folder: A new or empty folder, or an earlier reader's, which is replaced.

        Raises:
            InputError: The folder holds other files.
        """
        halved = {name: tensor.half() for name, tensor in self._network.state_dict().items()}
        with atomic_folder(folder, _CARD_FILE) as new:
            _FORMAT.write(new / _CARD_FILE, self._card.model_dump())
            save_tensors(new / WEIGHTS_FILE, halved)

    @torch.no_grad()
    def read(self, question: str, limit: int = 16) -> list[RelationPath]:
        """Find the likeliest relation paths of a question.

        Args:
            question: The question, with "X" for its topic entity.
            limit: The most paths to give.

        Returns:
            The paths, best first. Their `p` add up to little if no path answers the question. A symmetric
            relation is always read forwards.

        Raises:
            ServiceError: The pretrained encoder cannot be loaded.
        """
        (tokens,) = self._encoder.states([_bare(question)])
        length_logits, step_logits = self._logits(tokens[None])
        p_length = length_logits[0].softmax(dim=-1).tolist()
        top = step_logits[0].softmax(dim=-1).topk(min(_STEPS_PER_HOP, len(self._steps)))
        choices, paths = [], []
        for length, (numbers, p_steps) in enumerate(zip(top.indices, top.values, strict=True), 1):
            choices.append(list(zip(numbers.tolist(), p_steps.tolist(), strict=True)))
            for path in product(*choices):
                steps = tuple(self._steps[number] for number, _ in path)
                paths.append((p_length[length] * prod(p for _, p in path), steps))
        return [RelationPath(steps=steps, p=p) for p, steps in sorted(paths, reverse=True)[:limit] if p]

    @cached_property
    def _relation_vectors(self) -> Tensor:
        states = self._encoder.states(list(self._card.relations.values()))
        means = torch.stack([tokens[:, 1].float().mean(dim=0) for tokens in states])
        return functional.normalize(means, dim=1).to(self._device)

    @cached_property
    def _symmetric_backwards(self) -> Tensor:
        backwards = [name in self._card.symmetric and not forward for name, forward in self._steps]
        return torch.tensor(backwards, device=self._device)

    def _logits(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        lengths, steps = self._network(tokens.to(self._device, torch.float32), self._relation_vectors)
        return lengths, steps.masked_fill(self._symmetric_backwards, _IMPOSSIBLE)

    def _targets(self, paths: Sequence[Steps]) -> Tensor:
        numbers = {step: number for number, step in enumerate(self._steps)}
        rows = []
        for path in paths:
            row = [numbers[name, forward or name in self._card.symmetric] for name, forward in path]
            rows.append(row + [_NO_TARGET] * (self._card.hops - len(path)))
        return torch.tensor(rows, device=self._device)

    def _fit(self, tokens: list[Tensor], targets: Tensor, epochs: int, random: Random) -> None:
        batches = []
        for _ in range(epochs):
            order = random.sample(range(len(tokens)), len(tokens))
            epoch = batches_of_one_length(tokens, order, _BATCH_SIZE)
            batches += random.sample(epoch, len(epoch))
        optimizer = torch.optim.AdamW(self._network.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, _LEARNING_RATE, total_steps=len(batches), pct_start=0.08, anneal_strategy="linear"
        )
        self._network.train()
        for batch in track(batches, "Training"):
            length, steps = self._logits(torch.stack([tokens[at] for at in batch]))
            wanted = targets[list(batch)]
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
