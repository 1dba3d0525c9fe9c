"""Whether a query's evidence supports its criterion or contradicts it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.linear_model import LogisticRegression

from evidence_gnn.checklist.first_stage.terms import TfIdf, count_phrases
from evidence_gnn.config import Config
from evidence_gnn.data.arrays import PAD, Bools, Floats, Ints
from evidence_gnn.data.dataset import CONTRADICTS, NO_STANCE, SUPPORTS, Dataset, criterion_key
from evidence_gnn.weights.storage import StoredPart
from evigraph_common.encoders import Entailment

EvidenceSids = Sequence[Sequence[int]]
"""Each query's sids, best first."""

_LABELS_OF_EACH_STANCE = 3
# So many labels with hardly any of the other stance say that it hardly occurs.
_LABELS_IN_ALL = 15
_INVERSE_PENALTY = 100.0
_SURE_OF_SUPPORT, _SURE_OF_CONTRADICTION = 0.8, 0.98
_AUXILIARY = re.compile(r"\b(may|shall|must|can|will|should|is|are|does|do)( ?not)?\b")


@dataclass(frozen=True)
class StanceModel(StoredPart):
    """A logistic regression on the evidence's words, for each criterion with enough stance labels."""

    criteria: list[str]
    words: TfIdf
    weights: Floats
    """`[criteria, terms]`, towards `contradicts`."""
    intercepts: Floats

    @classmethod
    def fit(cls, dataset: Dataset) -> Self | None:
        dataset = dataset.select(dataset.stance != NO_STANCE)
        keys = np.array([criterion_key(text) for text in dataset.criteria])[dataset.criterion]
        contradicts = dataset.stance == CONTRADICTS
        criteria = [str(key) for key in np.unique(keys) if _is_learnable(contradicts[keys == key])]
        counts = count_phrases(_passages(dataset, dataset.gold_sids()))
        words = TfIdf.fit(counts)
        if not criteria or not len(words.terms):
            return None
        vectors = words.vectors(counts)
        weights, intercepts = np.zeros((len(criteria), len(words.terms)), np.float16), np.zeros(len(criteria))
        for index, key in enumerate(criteria):
            truth = contradicts[keys == key]
            if truth.all() or not truth.any():
                intercepts[index] = 1 if truth.all() else -1
            else:
                regression = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
                regression.fit(vectors[keys == key], truth)
                weights[index], intercepts[index] = regression.coef_[0], regression.intercept_[0]
        return cls(criteria, words, weights, intercepts)

    def judge(self, dataset: Dataset, evidence: EvidenceSids) -> Ints:
        """By query; `NO_STANCE` for one without evidence or with another criterion."""
        known = dataset.index_in(self.criteria)
        vectors = self.words.vectors(count_phrases(_passages(dataset, evidence)))
        logits = (vectors @ self.weights.T.astype(np.float32) + self.intercepts)[np.arange(len(known)), known]
        judged = (known != PAD) & np.array([len(sids) > 0 for sids in evidence], bool)
        return np.where(judged, np.where(logits > 0, CONTRADICTS, SUPPORTS), NO_STANCE)


def judge_stances(
    dataset: Dataset, evidence: EvidenceSids, learned: StanceModel | None, config: Config
) -> Ints:
    """By `learned` where it knows the criterion, else by the entailment model where that is sure.

    A question has no stance.
    """
    stances = learned.judge(dataset, evidence) if learned else np.full(len(dataset), NO_STANCE)
    open_queries, pairs = [], []
    for query in np.flatnonzero((stances == NO_STANCE) & ~dataset.is_question).tolist():
        if evidence[query]:
            open_queries.append(query)
            criterion = dataset.criteria[dataset.criterion[query]]
            pairs.append((_with_lead_in(dataset, query, evidence[query][0]), criterion))
    if open_queries and config.entailment_model:
        stances[open_queries] = _sure_stances(Entailment(config.entailment_model, config.device), pairs)
    return stances


def _sure_stances(model: Entailment, pairs: Sequence[tuple[str, str]]) -> Ints:
    """The model takes any differing detail for a contradiction, so one must also entail the opposite."""
    entails, _, contradicts = model.probabilities(pairs).T
    stances = np.where(entails > _SURE_OF_SUPPORT, SUPPORTS, NO_STANCE)
    suspects = np.flatnonzero(contradicts > _SURE_OF_CONTRADICTION)
    opposites = [(pairs[at][0], _negated(pairs[at][1])) for at in suspects.tolist()]
    stances[suspects[model.probabilities(opposites)[:, 0] > _SURE_OF_CONTRADICTION]] = CONTRADICTS
    return stances


def _negated(statement: str) -> str:
    """Its first auxiliary verb gains or loses a "not". A statement without one stays as it is."""
    return _AUXILIARY.sub(lambda verb: verb[1] if verb[2] else f"{verb[1]} not", statement, count=1)


def _is_learnable(contradicts: Bools) -> bool:
    rarer = min(contradicts.sum(), len(contradicts) - contradicts.sum())
    return len(contradicts) >= _LABELS_IN_ALL or bool(rarer >= _LABELS_OF_EACH_STANCE)


def _passages(dataset: Dataset, evidence: EvidenceSids) -> list[str]:
    starts, sentences = dataset.posts.starts[dataset.post], dataset.posts.sentences
    return [
        " ".join(sentences[start + sid] for sid in sorted(sids))
        for start, sids in zip(starts, evidence, strict=True)
    ]


def _with_lead_in(dataset: Dataset, query: int, sid: int) -> str:
    """The "shall not" that governs a list item stands in its lead-in."""
    start = dataset.posts.starts[dataset.post[query]]
    sids = [dataset.posts.lead_ins[start + sid], sid]
    return " ".join(dataset.posts.sentences[start + sid] for sid in sids if sid != PAD)
