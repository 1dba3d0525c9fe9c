"""Which scorer reads which criterion: its own where it recurs in the labels, else the cross-encoder."""

import logging
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from evidence_gnn.checklist.first_stage import relatedness
from evidence_gnn.checklist.first_stage.adapter import Adapter
from evidence_gnn.checklist.first_stage.cross_encoder import PairReader, Probe
from evidence_gnn.checklist.first_stage.linear import LinearScorers
from evidence_gnn.checklist.first_stage.routes import CriterionRoutes
from evidence_gnn.checklist.first_stage.scorers import CriterionScorers
from evidence_gnn.config import Config
from evidence_gnn.data.arrays import PAD, Floats, Ints, top_places
from evidence_gnn.data.dataset import Dataset, Posts
from evidence_gnn.data.folds import assign_folds
from evidence_gnn.nn.platt import Platt
from evigraph_common.encoders import SentenceEncoder
from evigraph_common.errors import InputError

logger = logging.getLogger(__name__)

SIGNALS = ("similarity", "overlap", "rare_overlap", "reranker_score", "scorer_output")

_SIMILARITY, _OVERLAP, _RARE_OVERLAP, _RERANKER, _SCORER = range(len(SIGNALS))
_CROSS_FITTING_FOLDS = 8
_LINEAR_FOLDS = 4
_PROBE_FOLDS = 5
_FINE_TUNED_PER_QUERY = 6
_FINE_TUNED_SHARE = 0.5


class Scores(NamedTuple):
    logit: Floats
    """By pair; minus infinity where the sentence is no candidate."""
    signals: Floats
    """`[pairs, SIGNALS]`; 0 where one does not apply."""
    known: Ints
    """By query: the criterion's place among the recurring ones, or `PAD`."""
    scorer_outputs: Floats
    """`[sentences, criteria]`, for the commonest of the recurring criteria."""
    embeddings: Floats
    """`[sentences, dimension]`"""


@dataclass(frozen=True)
class FirstStage:
    config: Config
    routes: CriterionRoutes
    scorers: CriterionScorers | LinearScorers | None = None
    probe: Probe | None = None
    scale: Platt = Platt()  # noqa: RUF009  It is immutable.
    """Turns the scorers' outputs, or the user's scores, into logits."""
    adapter: Adapter | None = None

    @classmethod
    def fit(cls, dataset: Dataset, routes: CriterionRoutes, config: Config) -> tuple[Self, Scores]:
        """The stage, and scores for `dataset` that are cross-fitted by post, as new posts' will look."""
        stage, settings = cls(config, routes), config.first_stage
        embeddings = stage._embed(dataset.posts)
        known, scorer_outputs = dataset.index_in(routes.recurring), embeddings[:, :0]
        if routes.recurring:
            scorers, scorer_outputs = _fit_scorers(dataset, known, embeddings, config)
            stage = replace(stage, scorers=scorers)
        scores = stage._without_cross_encoder(dataset, embeddings, scorer_outputs)
        if settings.learn and np.isfinite(scores.logit).any():
            stage = replace(stage, scale=Platt.fit_any_scale(scores.logit, dataset.gold))
        shortlist = stage._shortlist(dataset, scores)
        folds = _post_folds(dataset.posts, _PROBE_FOLDS, config.seed)
        if settings.learn and dataset.gold[shortlist].sum() >= max(settings.min_other_queries, 1):
            probe = Probe.fit(stage._cross_encoder(), dataset, shortlist, folds, config.seed)
            stage = replace(stage, probe=probe)
        scores = stage._with_cross_encoder(dataset, scores, folds)
        if stage.probe and settings.fine_tune and len(pairs := _worth_a_second_look(dataset, scores)):
            scale = Platt.fit(scores.signals[pairs, _RERANKER], dataset.gold[pairs])
            adapter, logits = Adapter.fit(dataset, pairs, scale, config)
            stage, scores = replace(stage, adapter=adapter), _blend(scores, pairs, logits)
        return stage, scores

    def score(self, dataset: Dataset) -> Scores:
        self._check_candidates(dataset)
        embeddings = self._embed(dataset.posts)
        scorer_outputs = self.scorers.score(dataset.posts, embeddings) if self.scorers else embeddings[:, :0]
        scores = self._without_cross_encoder(dataset, embeddings, scorer_outputs)
        scores = self._with_cross_encoder(dataset, scores, None)
        if self.adapter and len(pairs := _worth_a_second_look(dataset, scores)):
            scores = _blend(scores, pairs, self.adapter.score(dataset, pairs, self.config))
        return scores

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

    @property
    def _is_all_linear(self) -> bool:
        """Linear scorers have so many labels that a criterion's wording adds nothing."""
        return self.config.first_stage.scorer == "linear" and not self.routes.reads_others

    @property
    def _needs_encoder(self) -> bool:
        return not self._is_all_linear and not self.routes.given_dimension

    @property
    def _needs_overlap(self) -> bool:
        return not self._is_all_linear and (self.config.first_stage.learn or not self.routes.given_scores)

    def _embed(self, posts: Posts) -> Floats:
        if self.routes.given_dimension and posts.embeddings is not None:
            return posts.embeddings
        if not self._needs_encoder:
            return np.zeros((len(posts.sentences), 0), np.float32)
        return self._encoder().encode(posts.sentences)

    def _without_cross_encoder(self, dataset: Dataset, embeddings: Floats, scorer_outputs: Floats) -> Scores:
        """Scores whose `logit` is not scaled yet, and is minus infinity for the cross-encoder's queries."""
        known = dataset.index_in(self.routes.recurring)
        column = known[dataset.pair_query]
        signals = np.zeros((len(column), len(SIGNALS)), np.float32)
        if self._needs_encoder:
            criteria = self._encoder().encode(dataset.criteria)
            signals[:, _SIMILARITY] = relatedness.similarity(dataset, embeddings, criteria)
        if self._needs_overlap:
            signals[:, [_OVERLAP, _RARE_OVERLAP]] = relatedness.overlap(dataset)
        has_scorer = column != PAD
        signals[has_scorer, _SCORER] = scorer_outputs[dataset.pair_sentence[has_scorer], column[has_scorer]]
        if self.routes.given_scores and dataset.given_scores is not None:
            logit = dataset.given_scores
        else:
            logit = np.where(has_scorer, signals[:, _SCORER], -np.inf)
        commonest = scorer_outputs[:, : self.config.first_stage.scorers_as_features]
        return Scores(logit, signals, known, commonest, embeddings)

    def _shortlist(self, dataset: Dataset, scores: Scores) -> Ints:
        """The pairs for the cross-encoder, which is too slow to read every sentence of a long post."""
        unscored = (scores.known == PAD)[dataset.pair_query] & (not self.routes.given_scores)
        if not unscored.any():
            return np.zeros(0, np.int64)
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


def _fit_scorers(
    dataset: Dataset, known: Ints, embeddings: Floats, config: Config
) -> tuple[CriterionScorers | LinearScorers, Floats]:
    settings, seed = config.first_stage, config.seed
    if settings.scorer == "linear":
        return LinearScorers.fit(dataset, known, _post_folds(dataset.posts, _LINEAR_FOLDS, seed), seed)
    if (labelled := len(np.unique(dataset.pair_sentence[dataset.gold]))) > 2 * settings.landmarks:
        logger.info("With %s labelled sentences, try --preset large too", f"{labelled:,}")
    folds = _post_folds(dataset.posts, _CROSS_FITTING_FOLDS, seed)
    return CriterionScorers.fit(dataset, known, embeddings, folds, settings, seed)


def _worth_a_second_look(dataset: Dataset, scores: Scores) -> Ints:
    """The pairs for the fine-tuned model: the best few of each question that the cross-encoder has read."""
    asked = ((scores.known == PAD) & dataset.is_question)[dataset.pair_query]
    pairs = top_places(np.where(asked, scores.logit, -np.inf), dataset.pair_starts, _FINE_TUNED_PER_QUERY)
    return np.sort(pairs[pairs != PAD])


def _blend(scores: Scores, pairs: Ints, fine_tuned: Floats) -> Scores:
    logit = scores.logit.copy()
    logit[pairs] += _FINE_TUNED_SHARE * (fine_tuned - logit[pairs])
    return scores._replace(logit=logit)


def _post_folds(posts: Posts, most: int, seed: int) -> Ints:
    return assign_folds(posts.groups, min(most, posts.groups.max() + 1), seed)
