"""Results as text for the terminal."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evigraph_common.cli import print_table, print_text

if TYPE_CHECKING:
    from evidence_gnn import CacheMetadata, CrossValidation, Imported, Prediction, Suggestion


def figures(values: Mapping[str, float]) -> None:
    print_table(["Measure", "Value"], [(name, value) for name, value in values.items() if not isnan(value)])


def _reviewed(counts: Mapping[str, int]) -> None:
    print_text(f"Posts: {counts['reviewed_posts']:,} reviewed, {counts['unreviewed_posts']:,} unreviewed")
    print_text(
        f"Queries: {counts['reviewed_queries']:,} reviewed, {counts['queries_with_evidence']:,} of them with "
        f"evidence; {counts['unreviewed_queries']:,} unreviewed"
    )


def imported(result: "Imported", out: Path) -> None:
    _reviewed(result.counts)
    if result.unmatched_quotes:
        rows = [(miss.line, miss.post_id, miss.criterion_id, miss.quote) for miss in result.unmatched_quotes]
        print_table(["Line", "Post", "Criterion", "Quote"], rows, "Quotes that match no sentence:")
    print_text(f"Wrote {out}")


def cache(metadata: "CacheMetadata", out: Path) -> None:
    _reviewed(metadata.counts)
    rows = [(fold, *stats.values()) for fold, stats in metadata.fold_stats.items()]
    print_table(["Fold", "Queries", "With evidence", "Candidates"], rows)
    print_text(f"Wrote {out}")


def cross_validation(result: "CrossValidation", out: Path) -> None:
    from evidence_gnn.checklist.metrics import HEADLINE

    _reviewed(result.counts)
    rows = [
        (
            row.title,
            *(f"{row.mean[name]:.3f} ± {row.std[name]:.3f}" if name in row.mean else "" for name in HEADLINE),
        )
        for row in result.models.values()
    ]
    print_table([f"Mean ± std over {result.folds} folds", *HEADLINE.values()], rows)
    for sentence in (*result.verdict, *result.losses, *result.cautions):
        print_text(sentence)
    print_text(f"See {out / 'report.html'}")


def training(summary: Mapping[str, Any], out: Path) -> None:
    from evidence_gnn.checklist.metrics import HEADLINE

    _reviewed(summary["counts"])
    print_text(f"Criteria with a scorer of their own: {summary['criteria_with_own_scorer']}")
    if few := summary["criteria_with_few_labels"]:
        print_text(f"Too few labels for that, so they serve as examples: {', '.join(few)}")
    if others := summary["criteria_for_general_model"]:
        print_text(f"Not learned, so read as `find` reads them: {', '.join(others)}")
    held_out = ", ".join(f"{title} {summary['held_out'][name]:.3f}" for name, title in HEADLINE.items())
    print_text(f"On the inner split, which also tuned it: {held_out}")
    print_text(f"Highest recall that it can promise: {summary['best_target_recall']}")
    if costs := [cost.values() for cost in summary["target_recall"]]:
        print_table(["Target recall", "Quotes a query", "Precision"], map(list, costs))
    print_text(f"Wrote {out}")


def suggestions(suggested: Sequence["Suggestion"]) -> None:
    if not suggested:
        print_text("Every document with text is reviewed, or is a copy of one that is.")
        return
    rows = [(found.post_id, found.gain, found.sentences, ", ".join(found.criteria)) for found in suggested]
    print_table(["Label in this order", "Gain", "Sentences", "Teaches most about"], rows)


def count_predictions(predictions: Sequence["Prediction"]) -> dict[str, int]:
    return {
        "queries": len(predictions),
        "queries_with_evidence": sum(prediction.has_evidence for prediction in predictions),
        "quotes": sum(len(prediction.evidence) for prediction in predictions),
    }


def written(counts: Mapping[str, int], out: Path) -> None:
    print_text(
        f"Found evidence for {counts['queries_with_evidence']:,} of {counts['queries']:,} queries, "
        f"in {counts['quotes']:,} quotes. Wrote {out}"
    )


def findings(predictions: Sequence["Prediction"]) -> None:
    for document, found in groupby(predictions, key=lambda prediction: prediction.post_id):
        print_text(document)
        for prediction in found:
            flag = "  [few labels]" if prediction.basis == "few labels" else ""
            print_text(f"  {prediction.criterion}  -> {prediction.verdict}{flag}")
            for evidence in prediction.evidence:
                page = f" (page {evidence.page})" if evidence.page else ""
                print_text(f"    {evidence.p:.2f}  {' '.join(evidence.text.split())}{page}")
