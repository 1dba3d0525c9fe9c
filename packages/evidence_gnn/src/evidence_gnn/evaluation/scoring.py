"""Scoring predictions against a data set's labels."""

import logging
from collections.abc import Iterable
from os import PathLike

import numpy as np

from evidence_gnn.checklist.metrics import Outcomes, stance_measures
from evidence_gnn.checklist.predictions import Prediction
from evidence_gnn.data.arrays import PAD, pad_rows
from evidence_gnn.data.dataset import NO_STANCE, STANCE_NAMES, Dataset
from evidence_gnn.data.loading import load_dataset
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, read_jsonl
from evigraph_common.schemas import validate

logger = logging.getLogger(__name__)


def evaluate(predictions: Iterable[Prediction] | StrPath, dataset: Dataset | StrPath) -> dict[str, float]:
    """Score predictions on a data set's reviewed queries.

    Args:
        predictions: One for each reviewed query, or a JSON Lines file of them.
        dataset: A data set with labels, or its folder.

    Returns:
        The measures and the counts of queries, by name. An undefined measure is NaN.

    Raises:
        InputError: No query is reviewed, one has no prediction or two, or a prediction names an unknown
            post, criterion or sentence.
    """
    loaded = dataset if isinstance(dataset, Dataset) else load_dataset(dataset)
    reviewed = loaded.only_reviewed()
    if isinstance(predictions, str | PathLike):
        path = predictions
        numbered = [(line, validate(Prediction, record, path, line)) for line, record in read_jsonl(path)]
    else:
        path, numbered = None, list(enumerate(predictions, 1))
    by_query = _by_query(numbered, loaded, path)
    if missing := [key for key in reviewed.keys() if key not in by_query]:  # noqa: SIM118  It is no mapping.
        raise InputError(f"no prediction for the reviewed query {preview(missing)}", path)
    found = list(map(by_query.__getitem__, reviewed.keys()))
    _warn_of_other_sentences(found, reviewed)

    outcomes = Outcomes.of(
        reviewed,
        np.array([prediction.p_evidence for prediction in found]),
        pad_rows([prediction.ranking for prediction in found], PAD),
        pad_rows([[evidence.sid for evidence in prediction.evidence] for prediction in found], PAD),
    )
    codes: dict[str | None, int] = {name: code for code, name in STANCE_NAMES.items()}
    stances = np.array([codes.get(prediction.stance, NO_STANCE) for prediction in found])
    stance = stance_measures(reviewed.stance[stances != NO_STANCE], stances[stances != NO_STANCE])
    counts = {name: count for name, count in loaded.counts().items() if "reviewed" in name}
    return outcomes.measure() | {f"stance_{name}": value for name, value in stance.items()} | counts


def _warn_of_other_sentences(predictions: list[Prediction], dataset: Dataset) -> None:
    """Predictions are scored by sid, which means nothing if their documents were split in another way."""
    shifted = {}
    for prediction, post in zip(predictions, dataset.post, strict=True):
        sentences = dataset.posts[post]
        if any(evidence.text not in sentences[evidence.sid] for evidence in prediction.evidence):
            shifted[prediction.post_id] = True
    if shifted:
        logger.warning(
            "The quotes from post %s are not the sentences that their sids name, so the measures are "
            "unreliable. Predict this data set again, or use the one that the predictions came from",
            preview(shifted),
        )


def _by_query(
    numbered: list[tuple[int, Prediction]], dataset: Dataset, path: StrPath | None
) -> dict[tuple[str, str], Prediction]:
    posts = dict(zip(dataset.posts.ids, np.diff(dataset.posts.starts), strict=True))
    criteria = set(dataset.criterion_ids)
    by_query: dict[tuple[str, str], Prediction] = {}
    for line, prediction in numbered:
        key = prediction.post_id, prediction.criterion_id
        if key[0] not in posts or key[1] not in criteria:
            raise InputError(
                f"names the post {key[0]!r} and the criterion {key[1]!r}; one is unknown", path, line
            )
        if key in by_query:
            raise InputError(f"repeats the query {key}", path, line)
        for sids in (prediction.ranking, [evidence.sid for evidence in prediction.evidence]):
            if len(set(sids)) < len(sids) or max(sids, default=-1) >= posts[key[0]]:
                raise InputError(f"repeats a sid, or names one that the post {key[0]!r} lacks", path, line)
        by_query[key] = prediction
    return by_query
