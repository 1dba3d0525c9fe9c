"""Making a data set's folder from a public data set or from users' own documents."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import polars as pl

from evidence_gnn.data.criteria import criteria_table, read_criteria
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.data.documents import find_documents, read_documents, resolve_names
from evidence_gnn.data.importers import contractnli, cuad, redsm5, wikiqa
from evidence_gnn.data.importers.label_sids import place_by_quotes
from evidence_gnn.data.labels import UnmatchedQuote, apply_labels, read_labels
from evidence_gnn.data.loading import DATASET_FORMAT, DATASET_MARKER, dataset_tables, posts_table
from evigraph_common.documents import find_files
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, format_suffix
from evigraph_common.outputs import atomic_folder, check_output_folder
from evigraph_common.schemas import Schema
from evigraph_common.tables import write_table
from evigraph_common.text.sentences import NEWEST_RULE

_FORMATS = {
    "contractnli": contractnli.SUFFIXES,
    "cuad": cuad.SUFFIXES,
    "wikiqa": wikiqa.SUFFIXES,
    "redsm5": redsm5.SUFFIXES,
}
_READERS = {"contractnli": contractnli.read, "cuad": cuad.read, "wikiqa": wikiqa.read}
_TABLES = ("posts", "criteria", "queries", "labels")


class Imported(Schema):
    """What an import wrote.

    Attributes:
        counts: As `Dataset.counts` gives them.
        unmatched_quotes: The labels whose quote is in no sentence, each with its line.
    """

    counts: dict[str, int]
    unmatched_quotes: list[UnmatchedQuote]


def import_dataset(source_format: str, paths: Iterable[StrPath], out: StrPath) -> Imported:
    """Convert a public data set.

    Args:
        source_format: `contractnli`, `cuad`, `wikiqa` or `redsm5`.
        paths: Its files, or folders of them.
        out: The folder to write the tables in.

    Returns:
        The counts, and the quotes that match no sentence.

    Raises:
        InputError: The format is unknown, a file does not fit it, or `out` holds something else.
    """
    if source_format not in _FORMATS:
        raise InputError(f"unknown format {source_format!r}; use {', '.join(_FORMATS)}")
    check_output_folder(out, DATASET_MARKER)
    files = _files_of(source_format, list(paths))
    unmatched: list[UnmatchedQuote] = []
    if source_format == "redsm5":
        dataset, unmatched = redsm5.read(files)
    else:
        dataset = _READERS[source_format](files)
    _write(out, dataset_tables(dataset.select(dataset.reviewed)), source_format, dataset.posts.sentence_rule)
    return Imported(counts=dataset.counts(), unmatched_quotes=unmatched)


def import_files(
    paths: Iterable[StrPath],
    criteria: StrPath,
    out: StrPath,
    labels: StrPath | None = None,
    *,
    sentence_rule: int | None = None,
) -> Imported:
    """Make a data set of documents, a checklist and, for some documents, pasted quotes.

    Args:
        paths: Documents, or folders of them.
        criteria: A table with `text` and, optionally, `criterion_id` and `examples`.
        out: The folder to write the tables in.
        labels: A table with `post_id`, `criterion_id` and `quote`. A workbook that `predict` or `find`
            wrote serves; where its `reviewed` column is filled in, only those queries count.
        sentence_rule: How to split the documents; by default, by the newest rule.

    Returns:
        The counts, and the quotes that match no sentence.

    Raises:
        InputError: A file cannot be read, a label names no single document or criterion, or `out` holds
            something else.
    """
    check_output_folder(out, DATASET_MARKER)
    checklist, files = read_criteria(criteria), find_documents(paths)
    labelled = None if labels is None else read_labels(labels)
    uses = Counter(file.name for file in files)
    ids = [file.name if uses[file.name] == 1 else file.path.as_posix() for file in files]
    if sentence_rule is None:
        sentence_rule = NEWEST_RULE
    path_of = {post_id: file.path for post_id, file in zip(ids, files, strict=True)}
    dataset = Dataset.unlabelled(read_documents(list(path_of.values()), ids, sentence_rule), checklist)
    tables = {"posts": posts_table(dataset.posts), "criteria": criteria_table(checklist)}
    unmatched: list[UnmatchedQuote] = []
    if labelled is not None:
        labelled = place_by_quotes(resolve_names(labelled, ids, checklist), dataset.posts, path_of)
        dataset, unmatched = apply_labels(dataset, labelled, listed=False)
        tables["labels"] = _labels_table(dataset, unmatched)
        if labelled["reviewed"].is_not_null().any():
            # Without this column, a post in the labels would count as reviewed for every criterion.
            tables["labels"] = tables["labels"].with_columns(reviewed=True)
    _write(out, tables, "files", sentence_rule)
    return Imported(counts=dataset.counts(), unmatched_quotes=unmatched)


def _files_of(source_format: str, paths: list[StrPath]) -> list[Path]:
    suffixes = _FORMATS[source_format]
    files = [file.path for file in find_files(paths, suffixes)]
    if others := [file for file in files if format_suffix(file) not in suffixes] or ([] if files else paths):
        raise InputError(f"is no {source_format} file; these end in {', '.join(suffixes)}", others[0])
    return files


def _labels_table(dataset: Dataset, unmatched: list[UnmatchedQuote]) -> pl.DataFrame:
    """Gold sids; an empty row for each query in which nothing was found; and the quotes left to mend."""
    tables = dataset_tables(dataset)
    rows = [tables["queries"].filter(dataset.reviewed & ~dataset.has_evidence)]
    rows += [pl.DataFrame([quote.model_dump(exclude={"line"})]) for quote in unmatched]
    empty = pl.DataFrame(schema={"post_id": pl.String, "criterion_id": pl.String, "sid": pl.Int64})
    return pl.concat([tables.get("labels", empty), *rows], how="diagonal")


def _write(out: StrPath, tables: Mapping[str, pl.DataFrame], source_format: str, sentence_rule: int) -> None:
    with atomic_folder(out, DATASET_MARKER, stale=[f"{stem}.jsonl" for stem in _TABLES]) as folder:
        for stem, table in tables.items():
            write_table(folder / f"{stem}.jsonl", table)
        marker = {"imported_from": source_format, "sentence_rule": sentence_rule}
        DATASET_FORMAT.write(folder / DATASET_MARKER, marker)
