"""Which part of a model reads which criterion, by how many labels it had."""

from typing import Self

import numpy as np
from pydantic import Field

from evidence_gnn.config import FirstStageConfig
from evidence_gnn.data.arrays import PAD, Bools, Ints
from evidence_gnn.data.dataset import Dataset
from evigraph_common.schemas import Schema


class CriterionRoutes(Schema):
    """What training decided about the criteria."""

    recurring: list[str]
    """The texts of the criteria with a scorer of their own, the commonest first."""
    recurring_ids: list[str]
    few: list[str] = Field(default_factory=list)
    """The texts of those that were asked of several posts and found in too few for a scorer."""
    few_ids: list[str] = Field(default_factory=list)
    reads_others: bool
    """Whether the network was trained on other criteria too."""
    given_scores: bool
    given_dimension: int | None
    """The width of the user's embeddings, if training had any."""

    @classmethod
    def choose(cls, dataset: Dataset, config: FirstStageConfig) -> Self:
        # Criteria with one text count as the same one, whatever their ids.
        criterion = dataset.index_in(dataset.criteria)

        def posts_with(queries: Bools) -> Ints:
            distinct = np.unique(np.stack([criterion, dataset.groups])[:, queries], axis=1)
            return np.bincount(distinct[0], minlength=len(dataset.criteria)) * config.learn

        found_in, asked_of = posts_with(dataset.has_evidence), posts_with(np.ones(len(dataset), bool))
        given, embeddings = dataset.given_scores is not None, dataset.posts.embeddings
        is_recurring = found_in >= config.min_posts
        is_few = (found_in > 0) & ~is_recurring & (asked_of > 1) & (not given)
        common = [at for at in np.argsort(-found_in, kind="stable") if is_recurring[at]]
        others = int((dataset.has_evidence & ~(is_recurring | is_few)[criterion]).sum())
        return cls(
            recurring=[dataset.criteria[at] for at in common],
            recurring_ids=[dataset.criterion_ids[at] for at in common],
            few=[dataset.criteria[at] for at in np.flatnonzero(is_few)],
            few_ids=[dataset.criterion_ids[at] for at in np.flatnonzero(is_few)],
            reads_others=given or not common or others >= config.min_other_queries,
            given_scores=given,
            given_dimension=None if embeddings is None else embeddings.shape[1],
        )

    def trains_on(self, dataset: Dataset) -> Bools:
        """The queries that the first stage and the network can read."""
        return np.asarray((dataset.index_in(self.recurring) != PAD) | self.reads_others)

    def covers(self, dataset: Dataset) -> Bools:
        """The queries that they are the best to read. The rest are for the models that ship trained."""
        has_examples = (dataset.index_in(self.few) != PAD) | dataset.has_examples
        is_new = dataset.index_in(self.recurring) == PAD
        return np.asarray(self.trains_on(dataset) & ~(is_new & has_examples & (not self.given_scores)))
