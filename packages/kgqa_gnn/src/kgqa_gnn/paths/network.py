"""The network that matches a question's hops to relations, and its two ways to score paths."""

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
_CHANNEL_DROPOUT = 0.25
_TOKEN_DROPOUT = 0.03


Length = TypeVar("Length", int, Tensor)


def _first_slot(length: Length) -> Length:
    """Each hop of each path length has a slot: 0 for one hop, 1 and 2 for two hops, and so on."""
    return length * (length - 1) // 2


@dataclass(frozen=True)
class PathBatch:
    """Some questions' tokens, and the relation paths to score for each."""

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


class PathNetwork(nn.Module):
    """Each hop attends to its own words of a question, and matches them to the text of every step.

    Relations enter only as text, and similarity in the frozen encoder's space enters every match, so the
    weights carry over to relations that they were not trained on.
    """

    def __init__(
        self,
        project: nn.Linear,
        reader: nn.RNNBase,
        *,
        slots: int,
        lengths: int,
        hop_width: int,
        step_width: int,
    ) -> None:
        super().__init__()
        dim, state_width = project.out_features, 2 * reader.hidden_size
        self.project = project
        self.reader = reader
        self.attend = nn.Linear(state_width, slots)
        self.length = nn.Linear(state_width, lengths)
        self.hop = nn.Linear(hop_width, dim)
        self.step = nn.Sequential(nn.Linear(step_width, dim), nn.GELU(), nn.Linear(dim, 2 * dim))
        self.direction = nn.Linear(state_width, 2)

    def match(self, hops: Tensor, steps: Tensor, direction: Tensor, similarity: Tensor) -> Tensor:
        """Logits `[questions, slots, steps]` of each step at each hop being the right one."""
        learned: Tensor = self.hop(hops) @ steps.T / steps.shape[1] ** 0.5
        return learned + direction + _SIMILARITY_SCALE * similarity


class StepPredictor(PathNetwork):
    """Gives each hop, counted from the topic, a distribution over all steps. It needs no graph."""

    def __init__(self, width: int, dim: int, hops: int) -> None:
        project = nn.Linear(2 * width, dim)
        reader = nn.LSTM(dim, dim // 2, num_layers=2, batch_first=True, bidirectional=True)
        super().__init__(project, reader, slots=hops, lengths=hops + 1, hop_width=2 * dim, step_width=width)

    def forward(self, tokens: Tensor, relations: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the length `[B, hops + 1]`, where 0 is no path, and of the steps `[B, hops, 2 * R]`.

        `tokens` is `[B, T, 2, width]` with no padding, and `relations` is `[R, width]` with unit rows.
        Step `2 * r` follows relation `r` from head to tail, and `2 * r + 1` from tail to head.
        """
        count, width = relations.shape
        inputs = functional.layer_norm(tokens, (width,)).flatten(2)
        inputs = functional.dropout1d(inputs.mT, _CHANNEL_DROPOUT, self.training).mT
        words = functional.dropout1d(self.project(inputs), _TOKEN_DROPOUT, self.training)
        states = self.reader(words)[0]
        attention = self.attend(states).softmax(dim=1).mT  # [B, hops, T]
        pooled = attention @ states
        hops = torch.cat([pooled, attention @ words], dim=2)
        steps = self.step(relations * width**0.5).view(2 * count, -1)
        direction = self.direction(pooled).repeat(1, 1, count)
        similarity = attention @ functional.normalize(tokens[:, :, 1], dim=2) @ relations.T
        matches = self.match(hops, steps, direction, similarity.repeat_interleave(2, dim=2))
        return self.length(states.amax(dim=1)), matches


class PathScorer(PathNetwork):
    """Scores the paths that a graph offers. Each hop of each path length has an attention of its own.

    A path's logit adds the log-probabilities of its length and of every hop being right, so one wrong hop
    sinks it below the no-answer logit.
    """

    no_answer: Tensor

    def __init__(self, width: int, dim: int, hops: int, dropout: float) -> None:
        project = nn.Linear(width, dim)
        reader = nn.GRU(dim, dim // 2, batch_first=True, bidirectional=True)
        slots = 1 + _first_slot(hops + 1)  # The first one reads the length.
        super().__init__(
            project, reader, slots=slots, lengths=hops, hop_width=dim // 2 * 2, step_width=VIEWS * width
        )
        self.drop = nn.Dropout(dropout)
        self.word_weights = nn.Parameter(torch.full((VIEWS,), 1 / VIEWS))
        self.path_weight = nn.Parameter(torch.tensor(1.0))
        self.register_buffer("no_answer", torch.tensor(_NO_ANSWER_LOGIT))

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

    def _read(self, batch: PathBatch) -> tuple[Tensor, Tensor]:
        """Log-probabilities of each length `[questions, hops]`, and of each step at each slot being right."""
        words, vectors = functional.normalize(batch.tokens, dim=-1), batch.step_vectors
        scale = words.shape[-1] ** 0.5
        inputs = self.project(self.drop(words * scale))
        counts = batch.token_mask.sum(dim=1).cpu()
        packed = nn.utils.rnn.pack_padded_sequence(inputs, counts, batch_first=True, enforce_sorted=False)
        states, _ = nn.utils.rnn.pad_packed_sequence(self.reader(packed)[0], batch_first=True)
        states = self.drop(states)
        attention = self.attend(states).masked_fill(~batch.token_mask[..., None], IMPOSSIBLE).softmax(dim=1)
        pooled = attention.mT @ states  # [questions, 1 + slots, dim]
        hops = pooled[:, 1:]

        both_ways = self.step(self.drop(vectors.flatten(1) * scale)).unflatten(1, (2, -1))
        steps = both_ways[torch.arange(len(vectors), device=vectors.device), batch.backward]
        similarity = attention[..., 1:].mT @ words @ (self.word_weights[:, None] * vectors).sum(dim=1).T
        matches = self.match(hops, steps, self.direction(hops)[..., batch.backward], similarity)
        return self.length(pooled[:, 0]).log_softmax(dim=-1), functional.logsigmoid(matches)


def _path_similarity(batch: PathBatch, steps: Tensor, taken: Tensor) -> Tensor:
    """The cosine of the question with the sum of each path's steps, from their dot products."""
    question = functional.normalize((batch.tokens * batch.token_mask[..., None]).sum(dim=1), dim=-1)
    vectors = batch.step_vectors[:, 0]
    along = ((question @ vectors.T)[batch.owners[:, None], steps] * taken).sum(dim=1)
    pairs = (vectors @ vectors.T)[steps[:, :, None], steps[:, None]] * (taken[:, :, None] & taken[:, None])
    return along * pairs.sum(dim=(1, 2)).clamp(min=1e-6).rsqrt()
