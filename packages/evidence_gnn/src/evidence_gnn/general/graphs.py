"""Candidates as graphs. No feature knows which criterion or which words it is about, so any will do."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from evidence_gnn.data.arrays import Bools
from evidence_gnn.general.candidates import MOST_SENTENCES, Candidates
from evidence_gnn.general.words import Coverage
from evidence_gnn.nn.graphs import Graphs

# A passage's lead over other documents is left out on purpose. It helps a little on TAT-QA, but halves the
# answers wherever two documents say the same thing.
FEATURES = (
    "sentence_score",
    "sentence_gap",
    "passage_score",
    "passage_gap",
    "documents",
    "first_stage_rank",
    *(f"sentence_{name}" for name in Coverage.NAMES),
    *(f"passage_{name}" for name in Coverage.NAMES),
    *(f"document_{name}" for name in Coverage.NAMES),
    "criterion_length",
    "is_question",
    "sentence_length",
    "opens_passage",
    "is_whole_passage",
    "is_lead_in",
    "has_number",
)
EDGE_TYPES = ("previous", "next", "same_passage", "same_document")

# The weights were trained on this pattern, so it cannot follow the one that decides on a stance.
_QUESTION = re.compile(r"\?|^\W*(what|which|who|whom|whose|when|where|why|how)\b", re.IGNORECASE)
_LOGIT_SCALE, _LOGIT_SHIFT = 0.3, -2.0


def build_graphs(batch: Sequence[Candidates]) -> Graphs:
    features = np.zeros((len(batch), MOST_SENTENCES, len(FEATURES)), np.float32)
    adjacency = np.zeros((len(batch), len(EDGE_TYPES), MOST_SENTENCES, MOST_SENTENCES), bool)
    for at, candidates in enumerate(batch):
        if size := len(candidates.sentences):
            features[at, :size] = _features(candidates)
            adjacency[at, :, :size, :size] = _edges(candidates)
    mask = np.arange(MOST_SENTENCES) < np.array([len(candidates.sentences) for candidates in batch])[:, None]
    sentence_score = features[..., FEATURES.index("sentence_score")]
    passage_score = features[..., FEATURES.index("passage_score")]
    logit = _LOGIT_SCALE * (sentence_score + passage_score) / 2 + _LOGIT_SHIFT
    return Graphs(features, mask, adjacency, logit, np.zeros(len(batch), np.int64))


def _features(candidates: Candidates) -> list[list[float]]:
    criterion, passages = candidates.query
    scores = candidates.passage_scores
    coverage = Coverage(criterion, [passage.in_context() for passage in passages])
    documents = defaultdict(list)
    for passage in passages:
        documents[passage.document].append(passage.in_context())
    rows = []
    for sentence, score in zip(candidates.sentences, candidates.sentence_scores, strict=True):
        passage, text = passages[sentence.passage], candidates.text(sentence)
        own = scores[sentence.passage]
        rows.append(
            [
                score,
                score - max(candidates.sentence_scores),
                own,
                own - max(scores),
                np.log(len(documents)),
                np.log1p(sentence.passage),
                *coverage.of(passage.in_context(text)),
                *coverage.of(passage.in_context()),
                *coverage.of("\n".join(documents[passage.document])),
                np.log1p(coverage.size),
                bool(_QUESTION.search(criterion)),
                np.log1p(len(text)),
                sentence.start == 0,
                len(text) == len(passage.text),
                text.endswith(":"),
                any(map(str.isdecimal, text)),
            ]
        )
    return rows


def _edges(candidates: Candidates) -> list[Bools]:
    passage = np.array([sentence.passage for sentence in candidates.sentences])
    document = np.array([candidates.query.passages[at].document for at in passage])
    same_passage, size = passage[:, None] == passage, len(passage)
    return [
        same_passage & np.eye(size, k=1, dtype=bool),
        same_passage & np.eye(size, k=-1, dtype=bool),
        same_passage & ~np.eye(size, dtype=bool),
        ~same_passage & (document[:, None] == document),
    ]
