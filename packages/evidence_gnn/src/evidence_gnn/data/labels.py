"""From a table of labels to gold sentences, stances and reviewed queries."""

import logging
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from evidence_gnn.data.arrays import PAD, Ints
from evidence_gnn.data.dataset import CONTRADICTS, NO_STANCE, SUPPORTS, Dataset
from evidence_gnn.data.quotes import QuoteFinder
from evidence_gnn.data.review_marks import check_workbook_version, keep_reviewed
from evidence_gnn.data.table import Table
from evigraph_common import limits
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, format_suffix
from evigraph_common.schemas import Schema

logger = logging.getLogger(__name__)

_STANCES = {
    "supports": SUPPORTS,
    "contradicts": CONTRADICTS,
    "entailment": SUPPORTS,
    "contradiction": CONTRADICTS,
}


class UnmatchedQuote(Schema):
    """A label whose quote is in no sentence of its post. `line` is its line in the table of labels."""

    line: int
    post_id: str
    criterion_id: str
    quote: str


def read_labels(path: StrPath) -> Table:
    if format_suffix(path) == ".xlsx":
        check_workbook_version(path)
    table = Table.read(
        path, ["post_id"], ["sid", "quote", "stance", "reviewed", "p_evidence"], header=["criterion_id"]
    )
    if len(table) and "sid" not in table and "quote" not in table:
        raise InputError("has neither a 'sid' nor a 'quote' column", path)
    table.refuse(_names_evidence(table) & table["criterion_id"].is_null(), "has no criterion_id")
    too_long = table["quote"].str.len_chars() > limits.QUOTE_CHARACTERS
    table.refuse(too_long, f"has a quote past the limit of {limits.QUOTE_CHARACTERS:,} characters")
    return table


def _names_evidence(table: Table) -> pl.Series:
    return table["sid"].is_not_null() | table["quote"].is_not_null()


def find_queries(dataset: Dataset, table: Table) -> Ints:
    """The query that each row names, which must be one of the data set's."""
    post = table.places("post_id", dataset.posts.ids)
    criterion = table.places("criterion_id", dataset.criterion_ids)
    wanted = post * len(dataset.criteria) + criterion
    keys = dataset.post * len(dataset.criteria) + dataset.criterion
    cause = "post {} with criterion {} is not among the queries"
    table.refuse(~np.isin(wanted, keys), cause, "post_id", "criterion_id")
    order = np.argsort(keys)
    return order[np.searchsorted(keys, wanted, sorter=order)]


def check_sids(dataset: Dataset, table: Table, queries: Ints) -> Ints:
    sids = table.indices("sid")
    unknown = sids >= np.diff(dataset.pair_starts)[queries]
    table.refuse(unknown, "post {} has no sentence {}; sids count from 0", "post_id", "sid")
    return sids


def apply_labels(dataset: Dataset, table: Table, *, listed: bool) -> tuple[Dataset, list[UnmatchedQuote]]:
    """The column `reviewed` says what was; or else a queries table, if `listed`; or else each post named."""
    reviewed = dataset.reviewed | listed | np.isin(dataset.post, table.places("post_id", dataset.posts.ids))
    table.where(table["criterion_id"].is_not_null()).places("criterion_id", dataset.criterion_ids)
    if table["reviewed"].is_not_null().any():
        table, ticked = keep_reviewed(dataset, table, _names_evidence(table).to_numpy())
        reviewed = dataset.reviewed | ticked
    elif table["p_evidence"].is_not_null().any():
        logger.warning(
            "%s holds predictions, and no row is marked as reviewed, so every row becomes a label, checked "
            "or not. Write yes in the column reviewed for the rows that you checked",
            table.path,
        )
    table = table.where(_names_evidence(table))
    queries = find_queries(dataset, table)
    sids = check_sids(dataset, table, queries)
    gold, unmatched = dataset.gold.copy(), []
    finder = cache(lambda post: QuoteFinder(dataset.posts[post]))
    for row, (query, sid, quote) in enumerate(zip(queries, sids, table["quote"], strict=True)):
        found = [sid] if sid != PAD else []
        # A quote that differs from its row's sentence is the reviewer's correction.
        if quote and not (found and quote in dataset.posts[dataset.post[query]][sid]):
            quoted = finder(dataset.post[query]).find(quote, query)
            found = found if sid in quoted else quoted
        gold[dataset.pair_starts[query] + np.array(found, int)] = True
        if not found:
            ids = {name: table[name][row] for name in ("post_id", "criterion_id")}
            unmatched.append((query, UnmatchedQuote(line=table.line(row), quote=quote, **ids)))

    stances, stance = table.choices("stance", _STANCES, NO_STANCE), dataset.stance.copy()
    stance[queries[stances == SUPPORTS]] = SUPPORTS
    stance[queries[stances == CONTRADICTS]] = CONTRADICTS  # One clause against outweighs any in favour.
    labelled = replace(dataset, gold=gold)
    for query, miss in unmatched:
        logger.warning(
            "%s, line %d: no sentence of %r matches %s",
            table.path,
            miss.line,
            miss.post_id,
            preview([miss.quote]),
        )
        # It has evidence that we cannot place, so it must not teach "nothing here".
        reviewed[query] = labelled.has_evidence[query]
    labelled = replace(labelled, reviewed=reviewed, stance=stance * labelled.has_evidence)
    return labelled, [miss for _, miss in unmatched]
