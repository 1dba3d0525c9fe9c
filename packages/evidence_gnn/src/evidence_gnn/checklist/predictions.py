"""What the user gets for each query."""

from typing import Literal

from pydantic import ConfigDict, NonNegativeInt

from evidence_gnn.data.arrays import PAD, Ints
from evidence_gnn.data.dataset import STANCE_NAMES, Dataset
from evidence_gnn.nn.verdicts import Verdicts
from evigraph_common.schemas import Probability, Schema


class Evidence(Schema):
    """A sentence that bears on a criterion.

    Attributes:
        sid: Its place in the post, from 0.
        text: The sentence.
        p: The probability that it is evidence.
        start: Where it starts in its document's text, if known.
        end: Where it ends, excluded.
        page: Its page, from 1, if the document has pages.
    """

    model_config = ConfigDict(extra="ignore")

    sid: NonNegativeInt
    text: str
    p: Probability
    start: int | None = None
    end: int | None = None
    page: int | None = None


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
        stance: What the evidence does to the criterion; None for a question, or without evidence.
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

    @property
    def verdict(self) -> str:
        """In a word, with `p_evidence`: `supports`, `contradicts`, `found` (no stance) or `none`."""
        return f"{(self.stance or 'found') if self.has_evidence else 'none'} ({self.p_evidence:.2f})"


def to_predictions(dataset: Dataset, verdicts: Verdicts, stances: Ints) -> list[Prediction]:
    posts = dataset.posts

    def evidence(query: int, rank: int) -> Evidence:
        sid = verdicts.sids[query, rank]
        row = posts.starts[dataset.post[query]] + sid
        text, start, page = posts.sentences[row], posts.offsets[row], posts.pages[row]
        place = {} if start == PAD else {"start": start, "end": start + len(text)}
        return Evidence(
            sid=sid, text=text, p=verdicts.p[query, rank], page=None if page == PAD else page, **place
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
        )
        for query, (post_id, criterion_id) in enumerate(dataset.keys())
    ]
