"""Which scorer reads which criterion: its own where it recurs in the labels, else the cross-encoder."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from evidence_gnn.checklist.first_stage import relatedness
from evidence_gnn.checklist.first_stage.cross_encoder import PairReader, Probe
from evidence_gnn.checklist.first_stage.scorers import CriterionScorers
from evidence_gnn.config import Config, FirstStageConfig
from evidence_gnn.data.arrays import PAD, Bools, Floats, Ints, top_places
from evidence_gnn.data.dataset import Dataset, Posts
from evidence_gnn.data.folds import assign_folds
from evidence_gnn.nn.platt import Platt
from evigraph_common.encoders import SentenceEncoder
from evigraph_common.errors import InputError
from evigraph_common.schemas import Schema

SIGNALS = ("similarity", "overlap", "rare_overlap", "reranker_score", "scorer_output")

_SIMILARITY, _OVERLAP, _RARE_OVERLAP, _RERANKER, _SCORER = range(len(SIGNALS))
_CROSS_FITTING_FOLDS = 8
_PROBE_FOLDS = 5


class Scores(NamedTuple):
    logit: Floats
    """By pair; minus infinity where the sentence is no candidate."""
    signals: Floats
    """`[pairs, SIGNALS]`; 0 where one does not apply."""
    known: Ints
    """By query: the criterion's place among the recurring ones, or `PAD`."""
    scorer_outputs: Floats
    """`[sentences, recurring criteria]`"""
    embeddings: Floats
    """`[sentences, dimension]`"""


class CriterionRoutes(Schema):
    """What training decided about the criteria."""

    recurring: list[str]
    """The texts of the criteria with a scorer of their own, the commonest first."""
    recurring_ids: list[str]
    reads_others: bool
    """Whether the network was trained on other criteria too."""
    given_scores: bool
    given_dimension: int | None
    """The width of the user's embeddings, if training had any."""

    @classmethod
    def choose(cls, dataset: Dataset, config: FirstStageConfig) -> Self:
        found = dataset.has_evidence
        # Criteria with one text count as the same one, whatever their ids.
        found_in = np.unique(np.stack([dataset.index_in(dataset.criteria), dataset.groups])[:, found], axis=1)
        posts = np.bincount(found_in[0], minlength=len(dataset.criteria)) * config.learn
        commonest_first = np.argsort(-posts, kind="stable")
        common = commonest_first[posts[commonest_first] >= config.min_posts]
        recurring = [dataset.criteria[criterion] for criterion in common]
        others = int((found & (dataset.index_in(recurring) == PAD)).sum())
        given, embeddings = dataset.given_scores is not None, dataset.posts.embeddings
        return cls(
            recurring=recurring,
            recurring_ids=[dataset.criterion_ids[criterion] for criterion in common],
            reads_others=given or not recurring or others >= config.min_other_queries,
            given_scores=given,
            given_dimension=None if embeddings is None else embeddings.shape[1],
        )

    def covers(self, dataset: Dataset) -> Bools:
        """The queries that this model reads itself. The rest are for the general model."""
        return np.asarray((dataset.index_in(self.recurring) != PAD) | self.reads_others)


@dataclass(frozen=True)
class FirstStage:
    config: Config
    routes: CriterionRoutes
    scorers: CriterionScorers | None = None
    probe: Probe | None = None
    scale: Platt = Platt()  # noqa: RUF009  It is immutable.
    """Turns the scorers' outputs, or the user's scores, into logits."""

    @classmethod
    def fit(cls, dataset: Dataset, routes: CriterionRoutes, config: Config) -> tuple[Self, Scores]:
        """The stage, and scores for `dataset` that are cross-fitted by post, as new posts' will look."""
        stage, settings = cls(config, routes), config.first_stage
        embeddings = stage._embed(dataset.posts)
        known, scorer_outputs = dataset.index_in(routes.recurring), embeddings[:, :0]
        if routes.recurring:
            folds = _post_folds(dataset.posts, _CROSS_FITTING_FOLDS, config.seed)
            scorers, scorer_outputs = CriterionScorers.fit(
                dataset, known, embeddings, folds, settings, config.seed
            )
            stage = replace(stage, scorers=scorers)
        scores = stage._without_cross_encoder(dataset, embeddings, scorer_outputs)
        if settings.learn and np.isfinite(scores.logit).any():
            stage = replace(stage, scale=Platt.fit_any_scale(scores.logit, dataset.gold))
        shortlist = stage._shortlist(dataset, scores)
        folds = _post_folds(dataset.posts, _PROBE_FOLDS, config.seed)
        if settings.learn and dataset.gold[shortlist].sum() >= max(settings.min_other_queries, 1):
            probe = Probe.fit(stage._cross_encoder(), dataset, shortlist, folds, config.seed)
            stage = replace(stage, probe=probe)
        return stage, stage._with_cross_encoder(dataset, scores, folds)

    def score(self, dataset: Dataset) -> Scores:
        self._check_candidates(dataset)
        embeddings = self._embed(dataset.posts)
        scorer_outputs = self.scorers.score(dataset.posts, embeddings) if self.scorers else embeddings[:, :0]
        scores = self._without_cross_encoder(dataset, embeddings, scorer_outputs)
        return self._with_cross_encoder(dataset, scores, None)

    def _check_candidates(self, dataset: Dataset) -> None:
        if self.routes.given_scores and dataset.given_scores is None:
            raise InputError("the model was trained on your own candidates, so it needs a candidates table")
        width, embeddings = self.routes.given_dimension, dataset.posts.embeddings
        if width and (embeddings is None or embeddings.shape[1] != width):
            raise InputError(
                f"the model was trained on your own embeddings, so it needs a dense.npy {width} wide"
            )

    def _encoder(self) -> SentenceEncoder:
        return SentenceEncoder(self.config.first_stage.encoder, self.config.device)

    def _cross_encoder(self) -> PairReader:
        return PairReader(self.config.first_stage.reranker, self.config.device)

    def _embed(self, posts: Posts) -> Floats:
        if self.routes.given_dimension and posts.embeddings is not None:
            return posts.embeddings
        return self._encoder().encode(posts.sentences)

    def _without_cross_encoder(self, dataset: Dataset, embeddings: Floats, scorer_outputs: Floats) -> Scores:
        """Scores whose `logit` is not scaled yet, and is minus infinity for the cross-encoder's queries."""
        known = dataset.index_in(self.routes.recurring)
        column = known[dataset.pair_query]
        signals = np.zeros((len(column), len(SIGNALS)), np.float32)
        if not self.routes.given_dimension:
            criteria = self._encoder().encode(dataset.criteria)
            signals[:, _SIMILARITY] = relatedness.similarity(dataset, embeddings, criteria)
        if self.config.first_stage.learn or not self.routes.given_scores:  # Else nothing reads them.
            signals[:, [_OVERLAP, _RARE_OVERLAP]] = relatedness.overlap(dataset)
        has_scorer = column != PAD
        signals[has_scorer, _SCORER] = scorer_outputs[dataset.pair_sentence[has_scorer], column[has_scorer]]
        if self.routes.given_scores and dataset.given_scores is not None:
            logit = dataset.given_scores
        else:
            logit = np.where(has_scorer, signals[:, _SCORER], -np.inf)
        return Scores(logit, signals, known, scorer_outputs, embeddings)

    def _shortlist(self, dataset: Dataset, scores: Scores) -> Ints:
        """The pairs for the cross-encoder, which is too slow to read every sentence of a long post."""
        unscored = (scores.known == PAD)[dataset.pair_query] & (not self.routes.given_scores)
        closeness = scores.signals[:, _SIMILARITY] + scores.signals[:, _RARE_OVERLAP]
        length = max(self.config.first_stage.shortlist, self.config.graph.top_k)
        pairs = top_places(np.where(unscored, closeness, -np.inf), dataset.pair_starts, length)
        return np.sort(pairs[pairs != PAD])

    def _with_cross_encoder(self, dataset: Dataset, scores: Scores, folds: Ints | None) -> Scores:
        logit, signals = self.scale.logit(scores.logit), scores.signals.copy()
        shortlist = self._shortlist(dataset, scores)
        for pairs, rows in self._cross_encoder().read(dataset, shortlist):
            left_out = None if folds is None else folds[dataset.post[dataset.pair_query[pairs]]]
            signals[pairs, _RERANKER] = rows[:, 0]
            logit[pairs] = self.probe.score(rows, left_out) if self.probe else rows[:, 0]
        if self.probe:
            plain, queries = signals[shortlist, _RERANKER], dataset.pair_query[shortlist]
            logit[shortlist] = self.probe.shift_to_plain(logit[shortlist], plain, queries)
        return scores._replace(logit=logit, signals=signals)


def _post_folds(posts: Posts, most: int, seed: int) -> Ints:
    return assign_folds(posts.groups, min(most, posts.groups.max() + 1), seed)
