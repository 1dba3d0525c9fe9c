"""The similarity graphs of a whole data set. Their first stage sees no label, so all folds can share it."""

from dataclasses import replace

from evidence_gnn.checklist.first_stage.routes import CriterionRoutes
from evidence_gnn.checklist.first_stage.stage import FirstStage, Scores
from evidence_gnn.checklist.graphs.assembly import QueryGraphs, assemble_graphs
from evidence_gnn.config import Config
from evidence_gnn.data.dataset import Dataset


def with_candidates(dataset: Dataset, config: Config) -> Dataset:
    """`dataset` with scores and embeddings: the user's where it has them, else the pretrained models'."""
    scores = unlearned_scores(dataset, config)
    posts = replace(dataset.posts, embeddings=scores.embeddings)
    return replace(dataset, given_scores=scores.logit, posts=posts)


def similarity_graphs(dataset: Dataset, config: Config) -> QueryGraphs:
    return assemble_graphs(dataset, unlearned_scores(dataset, config), config.source_graph())


def unlearned_scores(dataset: Dataset, config: Config) -> Scores:
    settings = config.first_stage.model_copy(update={"learn": False})
    unlearned = config.model_copy(update={"first_stage": settings})
    return FirstStage(unlearned, CriterionRoutes.choose(dataset, settings)).score(dataset)
