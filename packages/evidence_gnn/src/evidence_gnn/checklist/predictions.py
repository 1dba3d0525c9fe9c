"""What the user gets for each query."""

import logging
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import ConfigDict, NonNegativeInt

from evidence_gnn.data.arrays import PAD, Ints
from evidence_gnn.data.dataset import STANCE_NAMES, Dataset, Posts
from evidence_gnn.nn.verdicts import Verdicts
from evigraph_common.errors import preview
from evigraph_common.schemas import Probability, Schema

logger = logging.getLogger(__name__)

Basis = Literal["labels", "few labels", "examples", "wording"]

_CONTEXT_CHARACTERS = 200


class Evidence(Schema):
    """A sentence that bears on a criterion.

    Attributes:
        sid: Its place in the post, from 0.
        text: The sentence.
        p: The probability that it is evidence.
        start: Where it starts in its document's text, if known.
        end: Where it ends, excluded.
        page: Its page, from 1, if the document has pages.
        section: The heading that it stands under, if one is recognised.
        context: The text before and after it, with `[…]` in its place.
    """

    model_config = ConfigDict(extra="ignore")

    sid: NonNegativeInt
    text: str
    p: Probability
    start: int | None = None
    end: int | None = None
    page: int | None = None
    section: str | None = None
    context: str | None = None


class Prediction(Schema):
    """What one post says about one criterion.

    Attributes:
        post_id: The post.
        criterion_id: The criterion.
        criterion: The criterion's text.
        p_evidence: The probability that the post holds any evidence.
        has_evidence: Whether `evidence` holds a sentence.
        ranking: The candidates' sids, best first.
        evidence: The chosen sentences, best first.
        stance: What the evidence does to the criterion; None for a question, without evidence, or where it
            was not learned and is not sure.
        basis: What the criterion was known by: a model trained on `labels`; `few labels`, too few to train
            on; the checklist's `examples`; or its `wording` alone.
    """

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    post_id: str
    criterion_id: str
    criterion: str = ""
    p_evidence: Probability
    has_evidence: bool
    ranking: list[NonNegativeInt]
    evidence: list[Evidence]
    stance: Literal["supports", "contradicts"] | None = None
    basis: Basis | None = None

    @property
    def finding(self) -> str:
        """In a word: `supports`, `contradicts`, `found` (no stance) or `none`."""
        return (self.stance or "found") if self.has_evidence else "none"

    @property
    def verdict(self) -> str:
        """`finding`, with `p_evidence` in brackets."""
        return f"{self.finding} ({self.p_evidence:.2f})"


def to_predictions(
    dataset: Dataset, verdicts: Verdicts, stances: Ints, bases: Sequence[Basis]
) -> list[Prediction]:
    posts = dataset.posts
    if empty := [posts.ids[post] for post in np.flatnonzero(np.diff(posts.starts) == 0)]:
        logger.warning(
            'These documents have no text to read, so their results are "none": %s', preview(empty)
        )

    def evidence(query: int, rank: int) -> Evidence:
        sid = verdicts.sids[query, rank]
        row = posts.starts[dataset.post[query]] + sid
        text, start, page = posts.sentences[row], posts.offsets[row], posts.pages[row]
        place = {} if start == PAD else {"start": start, "end": start + len(text)}
        return Evidence(
            sid=sid,
            text=text,
            p=verdicts.p[query, rank],
            page=None if page == PAD else page,
            section=posts.sections[row].heading or None,
            context=_context(posts, row),
            **place,
        )

    return [
        Prediction(
            post_id=post_id,
            criterion_id=criterion_id,
            criterion=dataset.criteria[dataset.criterion[query]],
            p_evidence=verdicts.p_evidence[query],
            has_evidence=bool(verdicts.count[query]),
            ranking=[sid for sid in verdicts.sids[query].tolist() if sid != PAD],
            evidence=[evidence(query, rank) for rank in range(verdicts.count[query])],
            stance=STANCE_NAMES.get(stances[query]),
            basis=bases[query],
        )
        for query, (post_id, criterion_id) in enumerate(dataset.keys())
    ]


def untrained_bases(dataset: Dataset) -> list[Basis]:
    return ["examples" if has_examples else "wording" for has_examples in dataset.has_examples]


def _context(posts: Posts, row: int) -> str:
    """A list item gets its lead-in, which says more about it than the item before."""
    first, end = posts.starts[posts.owner[row] : posts.owner[row] + 2]
    previous = row - 1 if posts.lead_ins[row] == PAD else first + posts.lead_ins[row]
    before = " ".join(posts.sentences[previous].split()) if previous >= first else ""
    after = " ".join(posts.sentences[row + 1].split()) if row + 1 < end else ""
    if len(before) > _CONTEXT_CHARACTERS:
        before = "… " + before[-_CONTEXT_CHARACTERS:].split(" ", 1)[-1]
    if len(after) > _CONTEXT_CHARACTERS:
        after = after[:_CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + " …"
    return f"{before} […] {after}".strip()
