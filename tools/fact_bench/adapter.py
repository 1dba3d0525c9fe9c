"""Training the verifier: a LoRA adapter on the upper half of the entailment model."""

from collections.abc import Sequence
from copy import deepcopy
from random import Random
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model

from chunk_kg.extract.trained import save_part
from chunk_kg.extract.typed.verifier import MOST_TOKENS, shorten_positions
from evigraph_common.encoders import length_batches, load_transformer
from evigraph_common.progress import track

_FROZEN_LAYERS = 5
_RANK = 16
_SCALE = 2
_EPOCHS = 2
_LEARNING_RATE = 1e-3
_WARM_UP = 0.06
_TOKENS_PER_BATCH = 384
# Some labels are wrong, and certainty on those would cost the calibration.
_SMOOTHING = 0.02


def train_adapter(name: str, examples: Sequence[tuple[tuple[str, str], bool]], seed: int) -> None:
    torch.manual_seed(seed)
    tokenizer, base = load_transformer(
        name, "AutoModelForSequenceClassification", torch.device("cpu"), torch.float32
    )
    model = deepcopy(base)
    shorten_positions(model)
    batches = _frozen_states(tokenizer, model, examples)
    upper = "|".join(map(str, range(_FROZEN_LAYERS, model.config.num_hidden_layers)))
    targets = rf".*layer\.({upper})\..*(_proj|dense)|pooler\.dense"
    inject_adapter_in_model(LoraConfig(r=_RANK, lora_alpha=_RANK * _SCALE, target_modules=targets), model)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, _LEARNING_RATE, weight_decay=0.01, fused=True)
    steps = _EPOCHS * len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
    )
    random = Random(seed)
    order = [batch for _ in range(_EPOCHS) for batch in random.sample(batches, len(batches))]
    for states, mask, labels in track(order, "Training the verifier"):
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            _log_odds(model, states.float(), mask), labels * (1 - 2 * _SMOOTHING) + _SMOOTHING
        )
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    arrays = {}
    for layer, module in model.named_modules():
        if hasattr(module, "lora_A"):
            arrays[f"{layer}.down"] = module.lora_A["default"].weight.detach().numpy()
            arrays[f"{layer}.up"] = module.lora_B["default"].weight.detach().numpy() * _SCALE
    save_part("adapter", arrays, base)


def _frozen_states(tokenizer: Any, model: Any, examples: Sequence[tuple[tuple[str, str], bool]]) -> list[Any]:
    """Batches as the frozen layers leave them, which every epoch can use again."""
    premises, hypotheses = zip(*(pair for pair, _ in examples), strict=True)
    ids = tokenizer(list(premises), list(hypotheses), truncation=True, max_length=MOST_TOKENS)["input_ids"]
    batches = []
    for rows in track(length_batches(list(map(len, ids)), _TOKENS_PER_BATCH), "Reading the examples"):
        padded = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
        mask = padded["attention_mask"]
        with torch.no_grad():
            states = model.base_model.embeddings(input_ids=padded["input_ids"], mask=mask)
            states = _through(model, slice(_FROZEN_LAYERS), states, mask)
        batches.append((states.half(), mask, torch.tensor([float(examples[row][1]) for row in rows])))
    return batches


def _through(model: Any, layers: slice, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    encoder = model.base_model.encoder
    positions = {"relative_pos": encoder.get_rel_pos(states), "rel_embeddings": encoder.get_rel_embedding()}
    for layer in encoder.layer[layers]:
        states = layer(states, encoder.get_attention_mask(mask), **positions)[0]
    return states


def _log_odds(model: Any, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    logits = model.classifier(model.pooler(_through(model, slice(_FROZEN_LAYERS, None), states, mask)))
    is_entailment = torch.arange(logits.shape[1]) == model.config.label2id["entailment"]
    odds: torch.Tensor = logits[:, is_entailment][:, 0] - logits[:, ~is_entailment].logsumexp(1)
    return odds
