"""Predictions as a file to work in. A table has the columns of labels, so it serves as such."""

from collections.abc import Sequence

import polars as pl

from evidence_gnn.checklist.predictions import Prediction
from evidence_gnn.review.workbook import write_review_workbook
from evigraph_common.files import StrPath, format_suffix
from evigraph_common.outputs import write_jsonl
from evigraph_common.tables import write_table

_QUOTE_COLUMNS = {
    "post_id": pl.String,
    "criterion_id": pl.String,
    "criterion": pl.String,
    "quote": pl.String,
    "sid": pl.Int64,
    "page": pl.Int64,
    "p": pl.Float64,
    "stance": pl.String,
    "p_evidence": pl.Float64,
    "reviewed": pl.String,
    "section": pl.String,
    "context": pl.String,
    "basis": pl.String,
}


def write_predictions(path: StrPath, predictions: Sequence[Prediction]) -> None:
    """Write predictions to a file, whose suffix gives the format.

    Args:
        path: A `.jsonl` holds the predictions whole. Any other table has a row for each quote and
            serves as labels; an `.xlsx` also gets a sheet of documents by criteria.
        predictions: From `find` or `EvidenceModel.predict`.

    Raises:
        InputError: The suffix is no table format, or the file cannot be written.
    """
    if format_suffix(path) == ".jsonl":
        write_jsonl(path, predictions)
    elif format_suffix(path) == ".xlsx":
        # Without sids, clearing a quote is all it takes to reject it.
        write_review_workbook(path, predictions, _quotes(predictions).drop("sid"))
    else:
        write_table(path, _quotes(predictions))


def _quotes(predictions: Sequence[Prediction]) -> pl.DataFrame:
    """A query without evidence keeps a row with no quote, which as a label says "read, nothing found"."""
    rows = []
    for prediction in predictions:
        query = prediction.model_dump(include=set(_QUOTE_COLUMNS))
        for evidence in prediction.evidence:
            rows.append(query | evidence.model_dump(include=set(_QUOTE_COLUMNS)) | {"quote": evidence.text})
        if not prediction.evidence:
            rows.append(query)
    return pl.DataFrame(rows, schema=_QUOTE_COLUMNS).with_columns(pl.col(pl.Float64).round(3))
