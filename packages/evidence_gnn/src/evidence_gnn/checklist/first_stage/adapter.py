"""The cross-encoder fine-tuned for questions: a LoRA adapter on its upper layers.

The networks must learn from scores like those of new posts. Training is therefore one pass, and each post is
scored just before it is learned from, which costs nothing where cross-fitting would cost a pass a fold.
"""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from evidence_gnn.checklist.first_stage.cross_encoder import pair_texts
from evidence_gnn.config import Config
from evidence_gnn.data.arrays import Floats, Ints, slices
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.nn.platt import Platt
from evidence_gnn.weights.storage import Arrays
from evigraph_common.encoders import choose_device, length_batches, load_transformer
from evigraph_common.errors import InputError
from evigraph_common.progress import track

_RANK, _SCALE = 16, 2
_FROZEN_SHARE = 1 / 3
_LEARNING_RATE, _WARM_UP = 1e-3, 0.08
_PAIRS_PER_UPDATE = 32
_PAIRS_PER_STEP = 1024
_TOKENS_PER_BATCH = 640
_MOST_TOKENS = 128
_LAYER_NUMBER = re.compile(r"\.(\d+)\.")


@dataclass(frozen=True)
class Adapter:
    weights: Arrays
    """The low-rank matrices, by peft's names."""
    scale: Platt
    """Calibrates the model's logit as it was before training, and so stays in place after it."""

    @classmethod
    def fit(cls, dataset: Dataset, pairs: Ints, scale: Platt, config: Config) -> tuple[Self, Floats]:
        """The adapter, and a logit for each of `pairs` from before its post was trained on."""
        texts, logits = pair_texts(dataset, pairs), np.zeros(len(pairs), np.float32)
        updates = _updates(dataset.groups[dataset.pair_query[pairs]], config.seed)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(config.seed)
            tokenizer, model = _adaptable(config)
        trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        optimizer = torch.optim.AdamW(trained.values(), _LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / (_WARM_UP * len(updates)), 1 - step / len(updates))
        )
        for places in track(updates, "Fine-tuning the cross-encoder"):
            for rows, inputs in _batches(tokenizer, model, [texts[place] for place in places]):
                logit = scale.slope * model(**inputs).logits[:, -1] + scale.intercept
                logits[places[rows]] = logit.detach().cpu().numpy()
                truth = torch.as_tensor(dataset.gold[pairs[places[rows]]]).to(logit)
                loss = binary_cross_entropy_with_logits(logit, truth, reduction="sum") / len(places)
                torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        return cls({name: weight.detach().cpu().numpy() for name, weight in trained.items()}, scale), logits

    @torch.no_grad()
    def score(self, dataset: Dataset, pairs: Ints, config: Config) -> Floats:
        tokenizer, model = _adaptable(config)
        shapes = {name: weight.shape for name, weight in model.named_parameters() if weight.requires_grad}
        if shapes != {name: array.shape for name, array in self.weights.items()}:
            raise InputError("the cross-encoder is not the one that the model was trained with")
        model.load_state_dict(
            {name: torch.tensor(array) for name, array in self.weights.items()}, strict=False
        )
        logits = np.zeros(len(pairs), np.float32)
        for step in track(list(slices(len(pairs), _PAIRS_PER_STEP)), "Reading with the fine-tuned model"):
            for rows, inputs in _batches(tokenizer, model, pair_texts(dataset, pairs[step])):
                logits[step][rows] = model(**inputs).logits[:, -1].cpu().numpy()
        return self.scale.logit(logits)


def _adaptable(config: Config) -> tuple[Any, Any]:
    """A copy of the cross-encoder with an untrained adapter. One pass needs no dropout."""
    from peft import LoraConfig, inject_adapter_in_model

    device, head = choose_device(config.device), "AutoModelForSequenceClassification"
    tokenizer, shared = load_transformer(config.first_stage.reranker, head, device, torch.float32)
    frozen = _FROZEN_SHARE * shared.config.num_hidden_layers
    targets = [
        name
        for name, module in shared.named_modules()
        if isinstance(module, torch.nn.Linear)
        and (layer := _LAYER_NUMBER.search(name))
        and int(layer[1]) >= frozen
    ]
    settings = LoraConfig(r=_RANK, lora_alpha=_RANK * _SCALE, target_modules=targets)
    return tokenizer, inject_adapter_in_model(settings, deepcopy(shared)).eval()


def _updates(groups: Ints, seed: int) -> list[Ints]:
    """Places in `groups` for each step of training, in random order. No group is split."""
    shuffled = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    order = np.argsort(shuffled, kind="stable")
    group_start = np.searchsorted(shuffled[order], shuffled[order])
    return np.split(order, np.flatnonzero(np.diff(group_start // _PAIRS_PER_UPDATE)) + 1)


def _batches(tokenizer: Any, model: Any, texts: Sequence[tuple[str, str]]) -> list[tuple[list[int], Any]]:
    encoded = tokenizer(*map(list, zip(*texts, strict=True)), truncation=True, max_length=_MOST_TOKENS)
    batches = []
    for rows in length_batches([len(ids) for ids in encoded["input_ids"]], _TOKENS_PER_BATCH):
        fields = {field: [values[row] for row in rows] for field, values in encoded.items()}
        batches.append((rows, tokenizer.pad(fields, return_tensors="pt").to(model.device)))
    return batches
