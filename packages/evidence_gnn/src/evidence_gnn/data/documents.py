"""Users' documents as posts, and names in their labels matched to those documents."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from evidence_gnn.data.arrays import PAD
from evidence_gnn.data.dataset import Posts, criterion_key
from evidence_gnn.data.document_sentences import sentence_spans
from evidence_gnn.data.table import Table
from evigraph_common import documents
from evigraph_common.documents import DOCUMENT_SUFFIXES, FoundFile, read_document
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.progress import track
from evigraph_common.text.sentences import check_rule


def find_documents(paths: Iterable[StrPath]) -> list[FoundFile]:
    paths = list(paths)
    if not (files := documents.find_documents(paths)):
        raise InputError(f"holds no document ({', '.join(DOCUMENT_SUFFIXES)})", ", ".join(map(str, paths)))
    return files


def read_documents(paths: Sequence[StrPath], ids: Sequence[str], sentence_rule: int) -> Posts:
    """A post for each file, whose sentences know their offset and page."""
    check_rule(sentence_rule)
    sentences, offsets, pages = [], [], []
    for path in track(paths, "Reading documents"):
        document = read_document(path)
        spans = sentence_spans(document, path, sentence_rule)
        sentences.append([document.text[start:end] for start, end in spans])
        offsets += [start for start, _ in spans]
        pages += [document.page_at(start) or PAD for start, _ in spans]
    posts = Posts.from_sentences(ids, sentences)
    return replace(
        posts, offsets=np.array(offsets, int), pages=np.array(pages, int), sentence_rule=sentence_rule
    )


def _parts(name: str) -> tuple[str, ...]:
    """Without spaces at their ends, which a table's cell cannot keep."""
    return tuple(part.strip() for part in PurePosixPath(name.replace("\\", "/").casefold()).parts)


def _documents_called(name: str, ids: Sequence[str]) -> list[str]:
    """Those whose path shares the longest ending with `name`, which may lack the suffix."""
    wanted = _parts(name)

    def shared(post_id: str) -> int:
        *folders, file = _parts(post_id)
        stem = PurePosixPath(file.removesuffix(".gz")).stem
        if not wanted or wanted[-1] not in (file, stem.strip()):
            return 0
        same = [a == b for a, b in zip(reversed(folders), reversed(wanted[:-1]), strict=False)]
        return 1 + [*same, False].index(False)

    lengths = [shared(post_id) for post_id in ids]
    longest = max(1, *lengths)
    return [post_id for post_id, length in zip(ids, lengths, strict=True) if length == longest]


def resolve_names(labels: Table, post_ids: Sequence[str], criteria: dict[str, str]) -> Table:
    """`labels` with exact ids, where a person wrote a file's bare name or a criterion's text."""
    exact = set(post_ids)
    matches = {
        name: [name] if name in exact else _documents_called(name, post_ids)
        for name in set(labels["post_id"])
    }
    found = [matches[name] for name in labels["post_id"]]
    labels.refuse([not ids for ids in found], "post_id {} names none of the documents", "post_id")
    labels.refuse(
        [len(ids) > 1 for ids in found],
        "post_id {} fits several documents; give its folder and suffix",
        "post_id",
    )
    ids = {
        criterion_key(name): criterion for criterion, text in criteria.items() for name in (text, criterion)
    }
    criterion_ids = [
        name if name is None or name in criteria else ids.get(criterion_key(name), name)
        for name in labels["criterion_id"]
    ]
    return labels.with_column("post_id", [ids[0] for ids in found]).with_column("criterion_id", criterion_ids)
