"""Training the path model from questions and their answers."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from evigraph_common.encoders import choose_device
from evigraph_common.errors import InputError
from evigraph_common.progress import track
from kgqa_gnn.data.arrays import Flags, Ints
from kgqa_gnn.data.kb import KbVocabulary
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.settings import Settings, check_hops
from kgqa_gnn.paths.model import PathCard, PathModel
from kgqa_gnn.paths.network import IMPOSSIBLE, PathBatch
from kgqa_gnn.paths.tokens import TokenEncoder
from kgqa_gnn.retrieve.labels import label_paths, learn_returns
from kgqa_gnn.retrieve.walks import NO_STEP
from kgqa_gnn.train.loop import training_and_dev

logger = logging.getLogger(__name__)

_DIM = 128
_EXAMPLES_PER_EPOCH = (1_600, 10_000)
_MOST_DEV_QUESTIONS = 2_000
_DEV_BATCH = 128
_BROKEN_CHAIN_WEIGHT = 0.5
_ANSWERS_LOST_TO_ABSTAINING = 0.0005
_ABSTAINING_MARGIN = 2.0
_MARGIN_AFTER_TEMPLATES = 4.5  # People's questions score lower than generated ones, even when understood.


@dataclass(frozen=True)
class _Example:
    """One topic of one question. Where no path is best, the right choice is no answer."""

    text: str
    steps: Ints
    best: Flags


def _with_decoys(example: _Example, steps: int, random: np.random.Generator) -> _Example:
    """Add wrong paths that the topic lacks: a right one with a step turned round, or replaced.

    Other topics have them, and "who acquired X" must not be answered with what X acquired.
    """
    if not example.best.any():
        return example
    right = random.choice(example.steps[example.best])
    hops = np.flatnonzero(right != NO_STEP)
    decoys = np.tile(right, (2 * len(hops), 1))
    decoys[hops, hops] ^= 1
    decoys[hops + len(hops), hops] = random.integers(steps, size=len(hops))
    decoys = decoys[(decoys[:, None] != example.steps).any(axis=2).all(axis=1)]
    paths = np.concatenate([example.steps, decoys])
    return _Example(example.text, paths, np.pad(example.best, (0, len(decoys))))


class PathTask:
    """Without `dev`, a tenth of `train` is held out in its place."""

    def __init__(
        self,
        vocabulary: KbVocabulary,
        train: Sequence[Query],
        dev: Sequence[Query],
        hops: int,
        settings: Settings,
        *,
        generated: bool = False,
    ) -> None:
        check_hops(hops)
        self._margin = _MARGIN_AFTER_TEMPLATES if generated else _ABSTAINING_MARGIN
        if generated:  # Longer training fits the templates, which nobody writes.
            settings = settings.with_defaults(epochs=4)
        self.settings = settings.with_defaults(
            epochs=30, patience=3, batch_size=32, learning_rate=2e-3, learning_rate_decay=0.85
        )
        card = PathCard(
            settings=self.settings,
            width=TokenEncoder(settings.encoder, choose_device(settings.device)).width,
            dim=settings.dim or _DIM,
            hops=hops,
            returns=learn_returns(train, hops),
            most_topics=max((len(query.topics) for query in train), default=1),
            relations=vocabulary.relation_ids,
        )
        torch.manual_seed(settings.seed)
        self.model = PathModel(card, settings.device)
        self.network: nn.Module = self.model.network
        train, dev = training_and_dev(train, dev, settings.seed)
        training = self._label(train, "training")
        if not any(example.best.any() for example in training):
            raise InputError(f"no training question has an answer within {hops} hops of its topic entity")
        validation = self._label(dev[:: len(dev) // _MOST_DEV_QUESTIONS + 1], "dev") or training
        random = np.random.default_rng(settings.seed)
        training = [_with_decoys(example, 2 * len(card.relations), random) for example in training]
        self._examples = training + validation
        self._training_count = len(training)
        self._tokens = self.model.encoder.encode([example.text for example in self._examples])
        self._vectors = self.model.step_vectors(vocabulary.wordings)

    def _label(self, queries: Sequence[Query], split: str) -> list[_Example]:
        card, examples, unexplained = self.model.card, [], 0
        for query in track(queries, "Listing paths"):
            labels = label_paths(query, card.hops, card.returns)
            if not query.topics or (query.answerable and not labels.f1):
                unexplained += 1
            elif query.answerable or len(query.topics) == 1:  # With several, any one path may be sound.
                for at, (steps, best) in enumerate(zip(labels.steps, labels.best, strict=True)):
                    examples.append(_Example(query.masked(at), steps.astype(np.int32), best))
        if unexplained:
            message = "%d of %d %s questions have no path of up to %d hops to an answer"
            logger.warning(
                f"{message}, and teach nothing about paths", unexplained, len(queries), split, card.hops
            )
        return examples

    def epoch_order(self, random: np.random.Generator) -> Ints:
        """Small sets repeat and large ones are sampled, so that patience means much the same for all."""
        fewest, most = _EXAMPLES_PER_EPOCH
        repeats = min(-(-fewest // self._training_count), 10)
        return np.concatenate([random.permutation(self._training_count) for _ in range(repeats)])[:most]

    def _logits(self, network: nn.Module, chosen: Ints) -> tuple[Tensor, Tensor]:
        """Logits with the no-answer choice first, at 0, and the mask of right choices."""
        examples, device = [self._examples[at] for at in chosen], self.model.device
        batch = PathBatch.of(self._tokens, chosen, [e.steps for e in examples], self._vectors, device)
        best = torch.from_numpy(np.concatenate([example.best for example in examples])).to(device)
        right = batch.by_question(best, False)
        logits = nn.functional.pad(network(batch) - self.model.network.no_answer, (1, 0))
        return logits, torch.cat([~right.any(dim=1, keepdim=True), right], dim=1)

    def loss(self, network: nn.Module, examples: Ints, random: np.random.Generator) -> Tensor:
        logits, right = self._logits(network, examples)
        choosing = logits.logsumexp(dim=1) - logits.masked_fill(~right, IMPOSSIBLE).logsumexp(dim=1)
        # With its right paths gone, as if a link were missing, a question has no answer.
        broken = logits[:, 1:].masked_fill(right[:, 1:], IMPOSSIBLE).logsumexp(dim=1)
        return (choosing + _BROKEN_CHAIN_WEIGHT * nn.functional.softplus(broken)).mean()

    def _dev_logits(self) -> Iterator[tuple[Tensor, Tensor]]:
        self.network.eval()
        dev = np.arange(self._training_count, len(self._examples))
        for start in range(0, len(dev), _DEV_BATCH):
            with torch.no_grad():
                scored = self._logits(self.network, dev[start : start + _DEV_BATCH])
            yield scored

    def validate(self) -> tuple[float, float]:
        hits, shares = [], []
        for logits, right in self._dev_logits():
            hits.append(right.gather(1, logits.argmax(dim=1, keepdim=True)).float())
            shares.append((logits.softmax(dim=1) * right).sum(dim=1))
        return float(torch.cat(hits).mean()), float(torch.cat(shares).mean())

    def finish(self) -> None:
        """Where every dev question has an answer, lower the no-answer logit until it costs almost none."""
        odds = []
        for logits, right in self._dev_logits():
            if right[:, 0].any():
                return
            top = logits[:, 1:].max(dim=1, keepdim=True)
            odds.append(top.values[right[:, 1:].gather(1, top.indices)])
        if len(found := torch.cat(odds)):
            weakest = found.quantile(_ANSWERS_LOST_TO_ABSTAINING) - self._margin
            self.model.network.no_answer += weakest.clamp(max=0)
