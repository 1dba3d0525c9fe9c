"""ContractNLI's JSON files (Koreeda and Manning, 2021)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt

from evidence_gnn.data.dataset import CONTRADICTS, NO_STANCE, SUPPORTS, Dataset, Posts
from evigraph_common.errors import InputError
from evigraph_common.files import read_json
from evigraph_common.schemas import validate

SUFFIXES = (".json",)

_STANCES = {"Entailment": SUPPORTS, "Contradiction": CONTRADICTS, "NotMentioned": NO_STANCE}


class _Annotation(BaseModel):
    choice: Literal["Entailment", "Contradiction", "NotMentioned"]
    spans: list[NonNegativeInt]


class _AnnotationSet(BaseModel):
    annotations: dict[str, _Annotation]


class _Document(BaseModel):
    id: int | str
    text: str
    spans: list[tuple[NonNegativeInt, NonNegativeInt]]
    annotation_sets: list[_AnnotationSet] = Field(min_length=1)


class _Label(BaseModel):
    hypothesis: str


class _File(BaseModel):
    documents: list[_Document] = Field(min_length=1)
    labels: dict[str, _Label]


def read(paths: Sequence[Path]) -> Dataset:
    """A post for each contract, with its spans as sentences, and a criterion for each hypothesis."""
    criteria: dict[str, str] = {}
    posts: dict[str, list[str]] = {}
    queries, gold, stances = [], [], []
    for path in paths:
        file = validate(_File, read_json(path), path)
        for name, label in file.labels.items():
            if criteria.setdefault(name, label.hypothesis) != label.hypothesis:
                raise InputError(f"the hypothesis {name!r} differs from an earlier file's", path)
        for document in file.documents:
            if str(document.id) in posts:
                raise InputError(f"repeats the document {document.id!r}", path)
            if any(not start <= end <= len(document.text) for start, end in document.spans):
                raise InputError(f"document {document.id!r} has a span outside its text", path)
            for name, annotation in document.annotation_sets[0].annotations.items():
                if name not in criteria or max(annotation.spans, default=-1) >= len(document.spans):
                    cause = f"document {document.id!r}: {name!r} or one of its spans is unknown"
                    raise InputError(cause, path)
                queries.append((len(posts), list(criteria).index(name)))
                gold.append(annotation.spans)
                stances.append(_STANCES[annotation.choice])
            posts[str(document.id)] = [document.text[start:end].strip() for start, end in document.spans]

    contracts = Posts.from_sentences(posts, list(posts.values()))
    dataset = Dataset.unlabelled(contracts, criteria, np.array(queries, int).reshape(-1, 2))
    return dataset.with_labels(gold, stances)
