"""The network that scores relation paths against a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kgqa_gnn.data.arrays import Ints, distinct
from kgqa_gnn.paths.tokens import Tokens
from kgqa_gnn.retrieve.walks import NO_STEP

IMPOSSIBLE = -1e9
VIEWS = 2  # A step is read alone, and with its head's type.

_SIMILARITY_SCALE = 10.0
_NO_ANSWER_LOGIT = -4.0


Length = TypeVar("Length", int, Tensor)


def _first_slot(length: Length) -> Length:
    """Each hop of each path length has a slot: 0 for one hop, 1 and 2 for two hops, and so on."""
    return length * (length - 1) // 2


@dataclass(frozen=True)
class PathBatch:
    tokens: Tensor  # [questions, tokens, width]
    token_mask: Tensor
    step_vectors: Tensor  # [steps, VIEWS, width] for the steps that occur
    backward: Tensor  # [steps] 1 where a step runs from tail to head
    paths: Tensor  # [paths, hops] positions in `step_vectors`, padded with NO_STEP
    owners: Tensor  # [paths] each path's question
    places: Tensor  # [paths] its position among that question's paths

    @classmethod
    def of(
        cls, tokens: Tokens, texts: Ints, listings: Sequence[Ints], step_vectors: Tensor, device: torch.device
    ) -> "PathBatch":
        paths = np.concatenate(listings)
        steps = distinct(np.append(paths[paths != NO_STEP], 0))
        arrays = (
            steps % 2,
            np.where(paths == NO_STEP, NO_STEP, np.searchsorted(steps, paths)),
            np.repeat(np.arange(len(listings)), [len(listing) for listing in listings]),
            np.concatenate([np.arange(len(listing)) for listing in listings]),
        )
        return cls(
            *tokens.padded(texts, device),
            step_vectors[torch.from_numpy(steps)].to(device),
            *(torch.from_numpy(array).to(device) for array in arrays),
        )

    def by_question(self, values: Tensor, fill: float) -> Tensor:
        """A value a path, as `[questions, most paths]`."""
        width = int(self.places.max()) + 1 if len(self.places) else 1
        return values.new_full((len(self.tokens), width), fill).index_put((self.owners, self.places), values)


class PathScorer(nn.Module):
    """Each hop of each path length attends to its own words and matches them to a step's text.

    A path's logit adds the log-probabilities of its length and of every hop being right, so one wrong hop
    sinks it below the no-answer logit. Similarity in the frozen encoder's space enters every match, which
    carries the scorer over to relations that it was not trained on.
    """

    no_answer: Tensor

    def __init__(self, width: int, dim: int, hops: int, dropout: float) -> None:
        super().__init__()
        slots = _first_slot(hops + 1)
        half = dim // 2
        self.drop = nn.Dropout(dropout)
        self.project = nn.Linear(width, dim)
        self.reader = nn.GRU(dim, half, batch_first=True, bidirectional=True)
        self.attend = nn.Linear(2 * half, slots + 1)
        self.length = nn.Linear(2 * half, hops)
        self.hop = nn.Linear(2 * half, dim)
        self.step = nn.Sequential(nn.Linear(VIEWS * width, dim), nn.GELU(), nn.Linear(dim, 2 * dim))
        self.direction = nn.Linear(2 * half, 2)
        self.word_weights = nn.Parameter(torch.full((VIEWS,), 1 / VIEWS))
        self.path_weight = nn.Parameter(torch.tensor(1.0))
        self.register_buffer("no_answer", torch.tensor(_NO_ANSWER_LOGIT))

    def _read(self, batch: PathBatch) -> tuple[Tensor, Tensor]:
        """Log-probabilities of each length `[questions, hops]`, and of each step at each slot being right."""
        words = functional.normalize(batch.tokens, dim=-1)
        states = self._states(words, batch.token_mask)
        attention = self.attend(states).masked_fill(~batch.token_mask[..., None], IMPOSSIBLE).softmax(dim=1)
        pooled = attention.mT @ states  # [questions, 1 + slots, dim]
        matches = self._match(batch, pooled[:, 1:], attention[..., 1:].mT @ words)
        return self.length(pooled[:, 0]).log_softmax(dim=-1), functional.logsigmoid(matches)

    def forward(self, batch: PathBatch) -> Tensor:
        """Logits `[questions, most paths]`, to be set against `no_answer`."""
        length_fits, step_fits = self._read(batch)
        taken, steps = batch.paths != NO_STEP, batch.paths.clamp(min=0)
        lengths = taken.sum(dim=1)
        positions = torch.arange(steps.shape[1], device=steps.device)
        slots = _first_slot(lengths)[:, None] + positions * taken
        hops = step_fits[batch.owners[:, None], slots, steps]
        length = length_fits[batch.owners, lengths - 1]
        similarity = _SIMILARITY_SCALE * self.path_weight * _path_similarity(batch, steps, taken)
        return batch.by_question(length + (hops * taken).sum(dim=1) + similarity, IMPOSSIBLE)

    def _states(self, words: Tensor, mask: Tensor) -> Tensor:
        inputs = self.project(self.drop(words * words.shape[-1] ** 0.5))
        packed = nn.utils.rnn.pack_padded_sequence(
            inputs, mask.sum(dim=1).cpu(), batch_first=True, enforce_sorted=False
        )
        states, _ = nn.utils.rnn.pad_packed_sequence(self.reader(packed)[0], batch_first=True)
        dropped: Tensor = self.drop(states)
        return dropped

    def _match(self, batch: PathBatch, hops: Tensor, words: Tensor) -> Tensor:
        """How well each step fits each hop: `[questions, slots, steps]`."""
        vectors = batch.step_vectors
        both = self.step(self.drop(vectors.flatten(1) * vectors.shape[-1] ** 0.5)).unflatten(1, (2, -1))
        steps = both[torch.arange(len(both), device=both.device), batch.backward]
        learned = self.hop(hops) @ steps.T / steps.shape[1] ** 0.5
        similar = words @ (self.word_weights[:, None] * vectors).sum(dim=1).T
        matches: Tensor = learned + self.direction(hops)[..., batch.backward] + _SIMILARITY_SCALE * similar
        return matches


def _path_similarity(batch: PathBatch, steps: Tensor, taken: Tensor) -> Tensor:
    """The cosine of the question with the sum of each path's steps, from their dot products."""
    question = functional.normalize((batch.tokens * batch.token_mask[..., None]).sum(dim=1), dim=-1)
    vectors = batch.step_vectors[:, 0]
    along = ((question @ vectors.T)[batch.owners[:, None], steps] * taken).sum(dim=1)
    pairs = (vectors @ vectors.T)[steps[:, :, None], steps[:, None]] * (taken[:, :, None] & taken[:, None])
    return along * pairs.sum(dim=(1, 2)).clamp(min=1e-6).rsqrt()
