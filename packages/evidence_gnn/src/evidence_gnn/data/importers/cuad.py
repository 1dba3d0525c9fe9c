"""CUAD's contracts as JSON Lines (Hendrycks et al., 2021), with a table that words its kinds of clause."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt

from evidence_gnn.data.arrays import Ints
from evidence_gnn.data.criteria import read_criteria
from evidence_gnn.data.dataset import Dataset, Posts
from evidence_gnn.data.document_sentences import sentence_spans
from evigraph_common.documents import parse_text
from evigraph_common.errors import InputError, preview
from evigraph_common.files import format_suffix, read_jsonl
from evigraph_common.progress import track
from evigraph_common.schemas import validate
from evigraph_common.text.sentences import NEWEST_RULE

SUFFIXES = (".jsonl", ".csv")

# A name or a date recurs all through a contract, where only its first place was marked.
_SHORTEST_REPEATED_CLAUSE = 80


class Clause(BaseModel):
    text: str = Field(min_length=1)
    start: NonNegativeInt

    def places(self, text: str) -> Iterator[int]:
        """Every start of these words in `text`."""
        start = -1
        while (start := text.find(self.text, start + 1)) >= 0:
            yield start


class Contract(BaseModel):
    name: str
    text: str
    clauses: dict[str, list[Clause]] = Field(min_length=1)


def read(paths: Sequence[Path]) -> Dataset:
    """A post for each contract, split as `find` splits it. A sentence that overlaps a clause is gold."""
    contracts = list(read_contracts(paths))
    if not contracts:
        raise InputError("holds no contract; give the .jsonl files", paths[0])
    criteria = _criteria(contracts, [path for path in paths if format_suffix(path) == ".csv"])
    column = {kind: place for place, kind in enumerate(criteria)}
    sentences, offsets, queries, gold = [], [], [], []
    for post, contract in enumerate(track(contracts, "Splitting contracts")):
        spans = sentence_spans(parse_text(contract.text), contract.name, NEWEST_RULE)
        sentences.append([contract.text[start:end] for start, end in spans])
        offsets += [start for start, _ in spans]
        bounds = np.array(spans, int).reshape(-1, 2)
        for kind, clauses in contract.clauses.items():
            queries.append((post, column[kind]))
            gold.append(_overlapping(bounds, contract.text, clauses))
    posts = Posts.from_sentences((contract.name for contract in contracts), sentences)
    posts = replace(posts, offsets=np.array(offsets, int))
    return Dataset.unlabelled(posts, criteria, np.array(queries)).with_labels(gold)


def read_contracts(paths: Sequence[Path]) -> Iterator[Contract]:
    names = set()
    for path in (path for path in paths if format_suffix(path) == ".jsonl"):
        for line, record in read_jsonl(path):
            contract = validate(Contract, record, path, line)
            if contract.name in names:
                raise InputError(f"repeats the contract {contract.name!r}", path, line)
            if "\r" in contract.text or contract.text.startswith("\ufeff"):
                raise InputError("has a text with a carriage return or a byte-order mark", path, line)
            for kind, clauses in contract.clauses.items():
                if not all(contract.text.startswith(clause.text, clause.start) for clause in clauses):
                    raise InputError(f"has a clause of {kind!r} that is not at its start", path, line)
            names.add(contract.name)
            yield contract


def _criteria(contracts: Sequence[Contract], tables: Sequence[Path]) -> dict[str, str]:
    """Without a table, each kind's name is its text."""
    kinds = {kind: kind for contract in contracts for kind in contract.clauses}
    if not tables:
        return kinds
    if len(tables) > 1:
        raise InputError(f"is a second table of criteria, beside {tables[0]}; give one", tables[1])
    criteria = read_criteria(tables[0])
    if missing := [kind for kind in kinds if kind not in criteria]:
        raise InputError(f"has no criterion_id {preview(missing)}", tables[0])
    return criteria


def _overlapping(bounds: Ints, text: str, clauses: Sequence[Clause]) -> list[int]:
    touched = np.zeros(len(bounds), bool)
    for clause in clauses:
        may_repeat = len(clause.text) >= _SHORTEST_REPEATED_CLAUSE
        for start in clause.places(text) if may_repeat else [clause.start]:
            touched |= (bounds[:, 0] < start + len(clause.text)) & (bounds[:, 1] > start)
    sids: list[int] = np.flatnonzero(touched).tolist()
    return sids
