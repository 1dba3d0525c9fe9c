"""Sids in the labels of `import files`. They count the sentences of an earlier reading, which may differ."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from evidence_gnn.data.arrays import PAD
from evidence_gnn.data.dataset import Posts
from evidence_gnn.data.document_sentences import first_release_spans
from evidence_gnn.data.loading import read_posts
from evidence_gnn.data.table import Table
from evigraph_common.documents import read_document
from evigraph_common.errors import InputError
from evigraph_common.tables import find_table


def place_by_quotes(labels: Table, posts: Posts, paths: Mapping[str, Path]) -> Table:
    """`labels` with a quote for every sid, and with only those sids that still name their quote."""
    post_of = {post_id: post for post, post_id in enumerate(posts.ids)}
    beside = cache(lambda: _sentences_beside(labels))
    counted = cache(lambda post_id: beside().get(post_id) or _first_sentences(paths[post_id]))
    quotes, sids = labels["quote"].to_list(), labels["sid"].to_list()
    for row, (post_id, sid) in enumerate(zip(labels["post_id"], labels.indices("sid"), strict=True)):
        if sid == PAD:
            continue
        if quotes[row] is None:
            if sid >= len(counted(post_id)):
                cause = f"post {post_id!r} has no sentence '{sid}'; sids count from 0"
                raise InputError(cause, labels.path, labels.line(row))
            quotes[row] = counted(post_id)[sid]
        sentences = posts[post_of[post_id]]
        if sid >= len(sentences) or quotes[row] not in sentences[sid]:
            sids[row] = None
    return labels.with_column("quote", quotes).with_column("sid", sids)


def _sentences_beside(labels: Table) -> dict[str, list[str]]:
    """By post id, if the labels lie in a data set's folder."""
    path = find_table(labels.path.parent, "posts")
    if path is None:
        return {}
    posts = read_posts(path)
    return {post_id: posts[post] for post, post_id in enumerate(posts.ids)}


def _first_sentences(path: Path) -> list[str]:
    document = read_document(path)
    spans = first_release_spans(document, path)
    if spans is None:
        raise InputError(
            "has labels with a sid and no quote, and its sentences may have been counted otherwise; give "
            "quotes, or put the labels beside the posts table whose sentences they count",
            path,
        )
    return [document.text[start:end] for start, end in spans]
