"""Predictions that come back as labels: which of their rows a person has checked."""

import logging

import numpy as np
import polars as pl

from evidence_gnn.data.arrays import PAD, Bools
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.data.table import Table
from evigraph_common.errors import preview
from evigraph_common.files import StrPath
from evigraph_common.saved import Format
from evigraph_common.tables import workbook_properties

logger = logging.getLogger(__name__)

WORKBOOK_FORMAT = Format("evidence-workbook", 2)
"""Stamped in the file's properties. Version 1 had no stamp, and neither has a user's own workbook."""


def check_workbook_version(path: StrPath) -> None:
    properties = workbook_properties(path)
    if properties.get("format") == WORKBOOK_FORMAT.name:
        WORKBOOK_FORMAT.check(properties, path)


def keep_reviewed(dataset: Dataset, table: Table, has_quote: Bools) -> tuple[Table, Bools]:
    """The rows of the queries that the column `reviewed` ticks off, and those queries as a mask.

    A ticked row with no criterion stands for its whole post. A query with a quote that is not ticked is
    left out: that quote is known neither to be evidence nor to be none.
    """
    ticks, post = table.ticks("reviewed"), table.places("post_id", dataset.posts.ids)
    named = table["criterion_id"].is_not_null()
    criterion = np.full(len(table), PAD)
    criterion[named.to_numpy()] = table.where(named).places("criterion_id", dataset.criterion_ids)
    row_key = np.where(criterion == PAD, PAD, post * len(dataset.criteria) + criterion)
    query_key = dataset.post * len(dataset.criteria) + dataset.criterion

    # Among predictions, a row without a probability is one that the reviewer added.
    is_added = table["p_evidence"].is_null().to_numpy() & ("p_evidence" in table) & (ticks == PAD)
    whole_posts = post[(ticks == 1) & (criterion == PAD)]
    checked = (ticks == 1) | is_added | (np.isin(post, whole_posts) & (ticks == PAD))
    begun = np.isin(query_key, row_key[checked]) | np.isin(dataset.post, whole_posts)
    doubtful = ~checked & (has_quote | (ticks == 0))
    reviewed = begun & ~np.isin(query_key, row_key[doubtful])

    if len(rows := np.flatnonzero(doubtful & np.isin(row_key, query_key[begun]))):
        logger.warning(
            "%s: line %s is not marked as reviewed, though its query is in part, so that query is left out",
            table.path,
            preview(table.line(row) for row in rows.tolist()),
        )
    kept = np.isin(row_key, query_key[reviewed]) | (checked & ~np.isin(row_key, query_key))
    if left_out := int((~kept).sum()):
        logger.info(
            "%s: %s rows of queries that are not marked as reviewed are no labels", table.path, left_out
        )
    return table.where(pl.Series(kept)), reviewed
