"""From a dataset to a model folder."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from evigraph_common.files import StrPath
from evigraph_common.outputs import atomic_folder, check_output_folder
from kgqa_gnn.data.dataset import Dataset
from kgqa_gnn.data.records import TrainingSummary
from kgqa_gnn.data.settings import Settings
from kgqa_gnn.rearev.saved import CURVES_FILE, MODEL_FILE, MODEL_PARTS, write_model
from kgqa_gnn.train.curves import draw_curves
from kgqa_gnn.train.loop import fit, is_main_process, process_count, process_group
from kgqa_gnn.train.paths import PathTask
from kgqa_gnn.train.programs import answered_splits, teach_programs
from kgqa_gnn.train.state import TrainingState, read_state, write_state

if TYPE_CHECKING:
    from kgqa_gnn.train.rearev import ReaRevTask

logger = logging.getLogger(__name__)

_HOPS_IN_SUBGRAPHS = 2
_FREE_ON_RESUMING = {"epochs", "patience", "device", "engine"}


def train_model(
    dataset: StrPath, out: StrPath, settings: Settings | None = None, *, resume: bool = False
) -> TrainingSummary:
    """Train until the dev score stalls.

    Args:
        dataset: The dataset's folder.
        out: The model's folder. After each epoch it holds the best model so far.
        settings: The default is the path model after `prepare_dataset`, and ReaRev on GNN-RAG's
            folders.
        resume: Go on from the last whole epoch in `out`, to the weights of an unbroken run.

    Returns:
        The best epoch, and every epoch's scores.

    Raises:
        InputError: No training question can be learned from, the loss is not finite, `out` holds other
            files, or the run to resume had other settings.
        ServiceError: The pretrained encoder cannot be loaded.
    """
    settings = settings or Settings()
    check_output_folder(out, MODEL_FILE)
    data = Dataset(dataset)
    settings = settings.with_defaults(model="paths" if data.preparation else "rearev")
    run = settings.model_dump(exclude=_FREE_ON_RESUMING) | {
        "dataset": data.training_digest,
        "number of processes": process_count(),
    }
    earlier = read_state(run, Path(out)) if resume else None
    if resume and earlier is None:
        logger.warning("%s holds no run to resume; starting anew", out)

    with process_group(settings.device) as device:
        settings = settings.model_copy(update={"device": device})
        task = _task(data, settings)

        def save(state: TrainingState, finished: bool = False) -> None:
            with atomic_folder(out, MODEL_FILE, MODEL_PARTS) as folder:
                write_model(task.model, folder, None if finished else state.best_weights)
                write_state(state, run, folder)
                if finished:
                    draw_curves(state.history, state.best.epoch, folder / CURVES_FILE)

        state = fit(task, earlier, save)
        if is_main_process():
            if isinstance(task, PathTask) and data.kb is not None:
                task.model.programs = teach_programs(task.model, data.kb, *answered_splits(data))
            save(state, finished=True)
    return TrainingSummary(
        model=task.model.card.model,
        best_epoch=state.best.epoch,
        dev_hit=state.best.dev_hit,
        history=state.history,
    )


def _task(dataset: Dataset, settings: Settings) -> "PathTask | ReaRevTask":
    if settings.model != "paths":
        from kgqa_gnn.train.rearev import ReaRevTask  # The path model needs no PyG.

        return ReaRevTask(dataset, settings)
    prepared = dataset.preparation
    hops = settings.hops or (prepared.retrieval.hops if prepared else _HOPS_IN_SUBGRAPHS)
    train = [sample.query(dataset.kb) for sample in dataset.split("train")]
    dev = [sample.query(dataset.kb) for sample in dataset.splits.get("dev", ())]
    generated = bool(prepared and prepared.generated)
    return PathTask(dataset.vocabulary, train, dev, hops, settings, generated=generated)
