"""Post-disjoint cross-validation, from a data set or a cache to a folder of results."""

import logging

from evidence_gnn.config import Config
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.data.folds import assign_folds
from evidence_gnn.data.loading import load_dataset
from evidence_gnn.evaluation.report import render_report
from evidence_gnn.evaluation.results import CrossValidation
from evidence_gnn.evaluation.study import Study
from evidence_gnn.evaluation.summary import summarise
from evidence_gnn.similarity.cache import is_cache, read_cache
from evidence_gnn.similarity.graphs import with_candidates
from evigraph_common.files import StrPath
from evigraph_common.outputs import atomic_folder, check_output_folder, write_jsonl, write_text
from evigraph_common.saved import Format

logger = logging.getLogger(__name__)

_FORMAT = Format("evidence-metrics", 1)
_METRICS_FILE = "metrics.json"


def crossval(
    source: Dataset | StrPath, out: StrPath, config: Config | None = None, *, baselines: bool = True
) -> CrossValidation:
    """Cross-validate by post, fitting everything inside each fold.

    Args:
        source: A data set, its folder, or a cache from `build`, whose folds are then used.
        out: The folder for `metrics.json`, `predictions.jsonl` and `report.html`.
        config: The settings; by default, `Config()`.
        baselines: Whether to run the baselines and ablations. They take most of the time, because they
            need the cross-encoder.

    Returns:
        The figures of `metrics.json`.

    Raises:
        InputError: The source cannot be read or has too few reviewed posts, or `out` holds something
            else.
        ServiceError: A pretrained model is not cached and cannot be downloaded.
    """
    check_output_folder(out, _METRICS_FILE)
    config = config or Config()
    if not isinstance(source, Dataset) and is_cache(source):
        dataset, candidates, folds, counts = read_cache(source, config.device)
        dataset = dataset.only_reviewed()
        logger.info("Using the cache's %d folds", folds.max() + 1)
    else:
        loaded = source if isinstance(source, Dataset) else load_dataset(source)
        dataset, counts = loaded.only_reviewed(), loaded.counts()
        folds = assign_folds(dataset.groups, config.folds, config.seed)
        candidates = with_candidates(dataset, config) if baselines else dataset
    study = Study.run(dataset, folds, config, candidates if baselines else None)
    result = summarise(study, counts, config.seed)
    with atomic_folder(out, _METRICS_FILE) as folder:
        _FORMAT.write(folder / _METRICS_FILE, result.model_dump() | {"config": config})
        lines = (
            study.predictions[query].model_dump() | {"fold": fold}
            for query, fold in enumerate(folds.tolist())
        )
        write_jsonl(folder / "predictions.jsonl", lines)
        write_text(folder / "report.html", render_report(study, result))
    return result
