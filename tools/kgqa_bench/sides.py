"""The measurements of each side. Each runs in a process of its own, so that its peak memory is its own."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from kgqa_bench import baseline
from kgqa_bench.figures import Figures, measure_loading
from kgqa_gnn import Dataset, Settings
from kgqa_gnn.data.candidates import kept_candidates
from kgqa_gnn.paths.tokens import TokenEncoder
from kgqa_gnn.rearev.saved import load_model, save_model
from kgqa_gnn.train.rearev import ReaRevTask

COMPARED = 100
_TRAINING_BATCH, _INFERENCE_BATCH = 8, 20  # GNN-RAG's defaults.
_OUR_STEPS, _BASELINE_STEPS = 32, 6


def measure_ours(folder: Path, model_folder: Path) -> dict[str, Any]:
    figures, dataset = measure_loading(folder), Dataset(folder)
    # This encodes the relation texts, which both sides do once and neither is timed on.
    task = ReaRevTask(dataset, Settings(device="cpu", batch_size=_TRAINING_BATCH))
    random = np.random.default_rng(0)

    def loss(batch: np.ndarray) -> torch.Tensor:
        if batch[0] == 0:  # Training encodes its questions once, for all epochs. This charges it all to one.
            samples = dataset.split("train").samples(0, _OUR_STEPS * _TRAINING_BATCH)
            task.model.question_tokens([(sample.text, sample.spans) for sample in samples])
        return task.loss(task.network, batch, random)

    _time_training(figures, task.network, loss, _OUR_STEPS)
    save_model(task.model, model_folder)
    model, test = task.model, dataset.split("test")
    with figures.timing("inference_a_question", len(test)):
        found = [distribution.p for distribution in model.distributions(dataset, test)]
        for p in found:
            kept_candidates(p, np.arange(len(p)) == 0, test.largest_subgraph, 0.95)
    return figures.finished() | {"threads": torch.get_num_threads(), "outputs": found[:COMPARED]}


def measure_baseline(folder: Path, model_folder: Path) -> dict[str, Any]:
    figures = Figures()
    model, dataset = load_model(model_folder, "cpu"), Dataset(folder)
    tokens = model.vocabulary_inputs(dataset.vocabulary).relation_tokens
    pretrained = TokenEncoder(model.card.settings.encoder, model.device).pretrained
    padded = baseline.PaddedReaRev(
        model.network, pretrained, *tokens.padded(np.arange(len(tokens.counts)), model.device)
    )
    gc.freeze()  # Or the collector would walk torch's objects all through the baseline's parsing.
    with figures.timing("load"):
        splits = baseline.load(folder)
    gc.unfreeze()

    model.network.eval()
    count = min(COMPARED, len(splits["test"].questions))
    batches = [list(range(count))[at : at + _INFERENCE_BATCH] for at in range(0, count, _INFERENCE_BATCH)]
    with torch.inference_mode():
        padded.probabilities(splits["test"], batches[0])
        with figures.timing("inference_a_question", count):
            found = torch.cat([padded.probabilities(splits["test"], batch) for batch in batches])
    _time_training(figures, model.network, lambda batch: padded.loss(splits["train"], batch), _BASELINE_STEPS)
    return figures.finished() | {"threads": torch.get_num_threads(), "outputs": list(found.numpy())}


def _time_training(
    figures: Figures, network: torch.nn.Module, loss: Callable[[np.ndarray], torch.Tensor], steps: int
) -> None:
    optimizer = torch.optim.Adam(network.parameters(), 5e-4, fused=True)

    def take(step: int) -> None:
        optimizer.zero_grad()
        loss(np.arange(_TRAINING_BATCH) + step * _TRAINING_BATCH).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()

    network.train()
    take(steps)  # To warm up.
    with figures.timing("training_a_question", steps * _TRAINING_BATCH):
        for step in range(steps):
            take(step)
