"""The settings of `--model contracts`, and its figures on contracts that it never saw."""

from evidence_bench.cuad import Cuad
from evidence_bench.new_criteria import split
from evidence_gnn import Config
from evidence_gnn.checklist.conformal import TARGET_RECALLS
from evidence_gnn.checklist.metrics import Outcomes
from evidence_gnn.checklist.training import fit_model
from evidence_gnn.evaluation.baselines import by_scores, tfidf_regression

# CUAD marks that a clause is there, and gives it no stance.
CONFIG = Config(preset="large", entailment_model="")


def contract_rows(cuad: Cuad):
    """Train on three parts of the contracts as the shipped model is trained on all, and score the fourth."""
    training, test = split(cuad.dataset)
    run = fit_model(training, CONFIG)
    ours, short = run.model.judge(test), cuad.is_short(test)
    yield {"row": "The model", "contracts": len(test.posts), **cuad.measure(test, ours)}
    yield {"row": "The model, short contracts", **cuad.measure(test, ours, short)}
    yield {"row": "The model, long contracts", **cuad.measure(test, ours, ~short)}
    for recall in TARGET_RECALLS:
        if recall <= run.model.recall.best:
            verdicts = ours.with_cutoff(run.model.recall.cutoff(recall))
            measured = Outcomes.of_verdicts(test, verdicts).measure()
            figures = {
                name: measured[name] for name in ("precision", "recall_per_post", "sentences_per_query")
            }
            yield {
                "row": f"Target recall {recall}",
                "expected_precision": verdicts.expected_precision,
                **figures,
            }
    first_stage = by_scores(
        run.dataset, run.scores.logit, test, run.model.first_stage.score(test).logit, CONFIG
    )
    yield {"row": "Its linear first stage alone", **cuad.measure(test, first_stage)}
    regression = tfidf_regression(training, test, training.criteria, CONFIG)
    yield {"row": "Per-criterion TF-IDF regression", **cuad.measure(test, regression)}
