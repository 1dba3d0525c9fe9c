"""ReDSM5's two tables: posts, and sentences annotated with DSM-5 symptoms."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from evidence_gnn.data.dataset import Dataset
from evidence_gnn.data.labels import UnmatchedQuote, apply_labels
from evidence_gnn.data.loading import read_posts
from evidence_gnn.data.table import Table
from evigraph_common.errors import InputError
from evigraph_common.tables import TABLE_SUFFIXES, read_table

SUFFIXES = TABLE_SUFFIXES

_SYMPTOMS = {
    "DEPRESSED_MOOD": "The writer feels sad, empty or hopeless most of the day.",
    "ANHEDONIA": "The writer has lost interest or pleasure in most activities.",
    "APPETITE_CHANGE": "The writer's appetite or weight has changed markedly.",
    "SLEEP_ISSUES": "The writer cannot sleep, or sleeps too much.",
    "PSYCHOMOTOR": "The writer is visibly restless, or moves and speaks slowly.",
    "FATIGUE": "The writer is tired or has no energy.",
    "WORTHLESSNESS": "The writer feels worthless or unduly guilty.",
    "COGNITIVE_ISSUES": "The writer struggles to think, concentrate or decide.",
    "SUICIDAL_THOUGHTS": "The writer keeps thinking of death or suicide.",
    "SPECIAL_CASE": "The writer shows another sign that calls for a clinician's judgement.",
}


def read(paths: Sequence[Path]) -> tuple[Dataset, list[UnmatchedQuote]]:
    """Every post counts as reviewed for every symptom. Sentences are placed by their text."""
    annotated = [
        path for path in paths if "sentence_text" in read_table(path, ["post_id"], ["sentence_text"]).columns
    ]
    if len(paths) != 2 or len(annotated) != 1:
        cause = "ReDSM5 is two tables: the posts, and the annotations with a 'sentence_text' column"
        raise InputError(cause, ", ".join(map(str, paths)))
    posts = read_posts(next(path for path in paths if path not in annotated))
    table = Table.read(annotated[0], ["post_id", "sentence_text", "DSM5_symptom", "status"])
    symptoms = table["DSM5_symptom"].str.to_uppercase()
    criteria = {
        name: _SYMPTOMS.get(name, name.replace("_", " ").capitalize()) for name in symptoms.unique().sort()
    }
    labels = table.with_column("criterion_id", symptoms).with_column("quote", table["sentence_text"])
    return apply_labels(
        Dataset.unlabelled(posts, criteria), labels.where(pl.Series(table.flags("status") == 1)), listed=True
    )
