"""The rows of the comparison: the model, its ablations and the baselines, all on one fold."""

from typing import Literal, NamedTuple

from evidence_gnn.checklist.ranker import Ranker
from evidence_gnn.checklist.training import TrainingRun
from evidence_gnn.config import Config, GraphConstructionConfig
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.evaluation import baselines
from evidence_gnn.nn.verdicts import Verdicts
from evidence_gnn.similarity.graphs import unlearned_scores


class Rival(NamedTuple):
    title: str
    kind: Literal["model", "ablation", "baseline"]
    ranks: bool = True
    """Whether it picks sentences; if not, only its AUROC means anything."""


MODEL = "gnn"

RIVALS = {
    "top_score": Rival("Cross-encoder, or your own scores", "baseline"),
    "criterion_prior": Rival("Criterion prior", "baseline", ranks=False),
    "graph_statistics": Rival("Regression on graph statistics", "baseline", ranks=False),
    "source_gnn": Rival("GNN on the similarity graph", "baseline"),
    "tfidf": Rival("Per-criterion TF-IDF regression", "baseline"),
    "first_stage": Rival("Learned first stage alone", "baseline"),
    "gnn_absolute": Rival("+ GNN with absolute scores, criterion and a residual", "ablation"),
    "gnn_context": Rival("+ scores on the other criteria, position", "ablation"),
    MODEL: Rival("The model", "model"),
    "gnn_no_edges": Rival("The model without edges", "ablation"),
}


def judge_baselines(train: Dataset, test: Dataset, config: Config) -> dict[str, Verdicts]:
    """Those that start from the unlearned first stage. Both parts must hold their candidates."""
    train_scores, test_scores = unlearned_scores(train, config), unlearned_scores(test, config)
    network = config.network.model_copy(update={"conditioned": False, "members": 1})
    source = config.model_copy(update={"graph": config.source_graph(), "network": network})
    return {
        "top_score": baselines.by_scores(train, train_scores.logit, test, test_scores.logit, config),
        "criterion_prior": baselines.criterion_prior(train, test),
        "graph_statistics": baselines.statistics_regression(train, test, config),
        "source_gnn": Ranker.fit(train, train_scores, source)[0].judge(test, test_scores),
    }


def judge_ablations(training: TrainingRun, test: Dataset, verdicts: Verdicts) -> dict[str, Verdicts]:
    """Those that share the model's first stage. They keep its `verdicts` for criteria that it leaves."""
    stage, config = training.model.first_stage, training.model.config
    covered = stage.routes.covers(test)
    if not covered.any():
        return dict.fromkeys(["first_stage", *_ablations(config)], verdicts)
    own = test.select(covered)
    scores = stage.score(own)
    judged = {
        "first_stage": baselines.by_scores(training.dataset, training.scores.logit, own, scores.logit, config)
    }
    for name, variant in _ablations(config).items():
        judged[name] = Ranker.fit(training.dataset, training.scores, variant)[0].judge(own, scores)
    return {name: verdicts.with_rows(covered, part) for name, part in judged.items()}


def _ablations(config: Config) -> dict[str, Config]:
    def vary(members: int, **graph: object) -> Config:
        network = config.network.model_copy(update={"members": members})
        return config.model_copy(update={"graph": config.graph.model_copy(update=graph), "network": network})

    untyped = {"edge_types": GraphConstructionConfig().edge_types, "pull_neighbours": False}
    return {
        "gnn_absolute": vary(1, features=("relative", "absolute"), **untyped),
        "gnn_context": vary(1, features=("relative", "absolute", "context"), **untyped),
        "gnn_no_edges": vary(config.network.members, edge_types=()),
    }
