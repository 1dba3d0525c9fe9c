"""A data set's folder of tables, read and written."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from pydantic import ConfigDict, Field

from evidence_gnn.data.arrays import PAD, Ints
from evidence_gnn.data.candidates import apply_candidates, posts_of_candidates, read_candidates
from evidence_gnn.data.criteria import criteria_table, read_criteria
from evidence_gnn.data.dataset import STANCE_NAMES, Dataset, Posts
from evidence_gnn.data.labels import apply_labels, read_labels
from evidence_gnn.data.table import Table
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.saved import Format
from evigraph_common.schemas import Schema, validate
from evigraph_common.tables import find_table
from evigraph_common.text.sentences import FIRST_RULE, NEWEST_RULE, split_sentences

logger = logging.getLogger(__name__)

DATASET_FORMAT = Format("evidence-dataset", 3)
DATASET_MARKER = "dataset.json"
"""Only an import writes it. A folder of tables without it is a data set too."""

_QUERY = ("post_id", "criterion_id")
_RULES = {str(rule): rule for rule in range(FIRST_RULE, NEWEST_RULE + 1)}
_LONG_SENTENCE = 1000
_NUMBERED = {"pages": "a page", "offsets": "an offset"}


class _Marker(Schema):
    model_config = ConfigDict(extra="ignore")

    sentence_rule: int = Field(FIRST_RULE, ge=FIRST_RULE, le=NEWEST_RULE)


def load_dataset(folder: StrPath, *, labels: bool = True) -> Dataset:
    """Read a data set.

    Args:
        folder: Holds the tables `posts`, `criteria`, `queries`, `labels` and `candidates`, in any table
            format. The first two suffice, and so does the last.
        labels: Whether to read the labels.

    Returns:
        All queries, reviewed or not.

    Raises:
        InputError: A table is missing or malformed, or the tables do not agree.
        LeakageError: A column of `candidates` comes from the labels.
    """
    imported_by_rule = None
    if (marker := Path(folder, DATASET_MARKER)).is_file():
        imported_by_rule = validate(_Marker, DATASET_FORMAT.read(marker), marker).sentence_rule
    paths = {
        stem: find_table(folder, stem) for stem in ("posts", "criteria", "queries", "labels", "candidates")
    }
    candidates = read_candidates(paths["candidates"]) if paths["candidates"] else None
    if paths["posts"]:
        posts = read_posts(paths["posts"], imported_by_rule)
    elif candidates:
        posts = posts_of_candidates(candidates)
    else:
        raise InputError("has no posts table, such as posts.csv or posts.jsonl", folder)
    criteria: dict[str, str]
    if paths["criteria"]:
        criteria = read_criteria(paths["criteria"])
    elif candidates:
        criteria = {name: name for name in candidates["criterion_id"].unique(maintain_order=True)}
    else:
        raise InputError("has no criteria table, such as criteria.csv or criteria.xlsx", folder)

    listed = Table.read(paths["queries"], _QUERY) if paths["queries"] else None
    if listed is not None:
        listed.refuse_repeats(*_QUERY)
    named = candidates if listed is None else listed
    dataset = Dataset.unlabelled(posts, criteria, None if named is None else _queries(named, posts, criteria))
    dataset = replace(dataset, source=Path(folder))
    if candidates is not None:
        dataset = apply_candidates(dataset, candidates, labels=labels)
    if labels and paths["labels"]:
        return apply_labels(dataset, read_labels(paths["labels"]), listed=listed is not None)[0]
    if listed is not None and dataset.reviewed.any():
        return replace(dataset, reviewed=np.ones(len(dataset), bool))
    return dataset


def _queries(table: Table, posts: Posts, criteria: Mapping[str, str]) -> Ints:
    if not len(table):
        raise InputError("has no rows", table.path)
    table = table.where(table.frame.select(pl.struct(_QUERY).is_first_distinct()).to_series())
    return np.stack(
        [table.places("post_id", posts.ids), table.places("criterion_id", list(criteria))], axis=1
    )


def read_posts(path: StrPath, imported_by_rule: int | None = None) -> Posts:
    """A `text` is split by the first rule unless another is named, because sids elsewhere may count by it."""
    table = Table.read(path, ["post_id"], ["text", "sentences", *_NUMBERED, "sentence_rule"])
    if not len(table):
        raise InputError("has no posts", path)
    if "text" not in table and "sentences" not in table:
        raise InputError("has neither a 'text' nor a 'sentences' column", path)
    table.refuse_repeats("post_id")
    lists = table.lists("sentences")
    default_rule = imported_by_rule or (FIRST_RULE if None in lists else NEWEST_RULE)
    rules = table.choices("sentence_rule", _RULES, default_rule).tolist()

    sentences, overlong = [], []
    for post_id, text, given, rule in zip(
        table["post_id"], table["text"].fill_null(""), lists, rules, strict=True
    ):
        if given is not None:
            sentences.append([sentence.strip() for sentence in given])
            continue
        sentences.append([text[start:end] for start, end in split_sentences(text, rule)])
        if any(len(sentence) > _LONG_SENTENCE for sentence in sentences[-1]):
            overlong.append(post_id)
    if overlong and "sentence_rule" not in table and default_rule == FIRST_RULE:
        logger.warning(
            "%s: post %s has a very long sentence. A column sentence_rule of %d splits contracts better, "
            "and changes the sids",
            path,
            preview(overlong),
            NEWEST_RULE,
        )
    posts = Posts.from_sentences(table["post_id"], sentences)
    pages, offsets = (_by_sentence(table, name, sentences) for name in _NUMBERED)
    return replace(posts, pages=pages, offsets=offsets, sentence_rule=max(rules))


def _by_sentence(table: Table, name: str, sentences: list[list[str]]) -> Ints:
    """A column that lists a whole number for each sentence; `PAD` for a post without that list."""
    lists = [given or [""] * len(post) for given, post in zip(table.lists(name), sentences, strict=True)]
    uneven = [len(given) != len(post) for given, post in zip(lists, sentences, strict=True)]
    table.refuse(uneven, f"needs {_NUMBERED[name]} for each sentence")
    return np.array([int(item) if item.isdecimal() else PAD for post in lists for item in post], np.int64)


def posts_table(posts: Posts) -> pl.DataFrame:
    sentences = pl.Series("sentences", [posts[post] for post in range(len(posts))], pl.List(pl.String))
    columns = [pl.Series("post_id", posts.ids), sentences]
    for name, numbers in {"pages": posts.pages, "offsets": posts.offsets}.items():
        if (numbers != PAD).any():
            lists = [numbers[start:end].tolist() for start, end in pairwise(posts.starts)]
            columns.append(
                pl.Series(name, [None if PAD in post else post for post in lists], pl.List(pl.Int64))
            )
    return pl.DataFrame(columns)


def dataset_tables(dataset: Dataset) -> dict[str, pl.DataFrame]:
    """The tables of a data set that is reviewed throughout or not at all. Embeddings are not among them."""
    queries = pl.DataFrame(dataset.keys(), schema=_QUERY, orient="row")
    tables = {
        "posts": posts_table(dataset.posts),
        "criteria": criteria_table(dataset.checklist),
        "queries": queries,
    }

    def rows(pairs: Ints) -> pl.DataFrame:
        return queries[dataset.pair_query[pairs]].with_columns(
            sid=dataset.posts.sids[dataset.pair_sentence[pairs]]
        )

    if dataset.reviewed.any():
        gold = np.flatnonzero(dataset.gold)
        stances = pl.Series(map(STANCE_NAMES.get, dataset.stance[dataset.pair_query[gold]]), dtype=pl.String)
        tables["labels"] = rows(gold).with_columns(stance=stances)
    if dataset.given_scores is not None:
        pairs = np.flatnonzero(np.isfinite(dataset.given_scores))
        uids = pl.Series(dataset.posts.sentence_uids(), dtype=pl.String).gather(dataset.pair_sentence[pairs])
        tables["candidates"] = rows(pairs).with_columns(
            sent_uid=uids, reranker_score=dataset.given_scores[pairs]
        )
    return tables
