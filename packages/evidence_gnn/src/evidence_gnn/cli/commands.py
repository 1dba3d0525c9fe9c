"""The subcommands. Each parses its arguments, calls the library and prints."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import evidence_gnn as api
from evidence_gnn.cli import display
from evigraph_common.cli import PATH, Command, CommandGroup, json_option, model_options, print_json

if TYPE_CHECKING:
    from evidence_gnn.config import Config

_PRESET = click.option(
    "--preset",
    type=click.Choice(["default", "large", "source"]),
    help="large: for thousands of labelled sentences. source: link sentences by similarity alone.",
)
_SENTENCE_RULE = click.option(
    "--sentence-rule",
    type=int,
    metavar="N",
    help="1 splits at sentence ends, 2 also between run-on clauses.  [default: the model's, or else 2]",
)


def _policy_options(command: Command) -> Command:
    fixed_k = click.option(
        "--fixed-k", type=int, metavar="K", help="Show K sentences where there is evidence."
    )
    recall = click.option(
        "--target-recall", type=float, metavar="R", help="Find this share of the evidence, on average."
    )
    return fixed_k(recall(command))


def _out(metavar: str, description: str, *, required: bool = True) -> Callable[[Command], Command]:
    return click.option("--out", type=PATH, required=required, metavar=metavar, help=description)


def _config(config_path: Path | None, **options: Any) -> "Config":
    from evigraph_common.schemas import load_config

    policy = {
        name: options.pop(name) for name in ("fixed_k", "target_recall") if options.get(name) is not None
    }
    return load_config(api.Config, config_path, **options, policy=policy or None)


@click.group(cls=CommandGroup)
@click.version_option(package_name="evigraph")
def main() -> None:
    """Find the sentences of a document that bear on a criterion, or say that there are none.

    To begin: evidence-gnn find FOLDER --criteria CHECKLIST.csv

    A post is a document, and a query is one post with one criterion.
    """


@main.command("import")
@click.argument("source_format", type=click.Choice(["files", "contractnli", "cuad", "wikiqa", "redsm5"]))
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option(
    "--criteria", type=PATH, metavar="TABLE", help="For files: the checklist (criterion_id, text, examples)."
)
@click.option(
    "--labels", type=PATH, metavar="TABLE", help="For files: quotes (post_id, criterion_id, quote)."
)
@_SENTENCE_RULE
@_out("DATASET", "The folder to write.")
@json_option
def import_(
    source_format: str,
    paths: tuple[Path, ...],
    criteria: Path | None,
    labels: Path | None,
    sentence_rule: int | None,
    out: Path,
    as_json: bool,
) -> None:
    """Make a data set from your documents or from a public one."""
    if source_format != "files":
        if criteria or labels:
            raise click.UsageError("--criteria and --labels go only with `import files`.")
        if sentence_rule is not None:
            raise click.UsageError("--sentence-rule goes only with `import files`.")
        imported = api.import_dataset(source_format, paths, out)
    elif criteria is None:
        raise click.UsageError("`import files` needs --criteria.")
    else:
        imported = api.import_files(paths, criteria, out, labels, sentence_rule=sentence_rule)
    print_json(imported) if as_json else display.imported(imported, out)


@main.command()
@click.argument("dataset", type=PATH)
@_out("CACHE", "The folder to write.")
@model_options
@json_option
def build(dataset: Path, out: Path, as_json: bool, **options: Any) -> None:
    """Write similarity graphs by fold, for your own experiments."""
    metadata = api.build(dataset, out, _config(**options))
    print_json(metadata) if as_json else display.cache(metadata, out)


@main.command()
@click.argument("source", metavar="DATASET|CACHE", type=PATH)
@_out("RUN", "The folder for metrics.json, predictions.jsonl and report.html.")
@click.option("--baselines/--no-baselines", default=True, help="Compare with simpler methods, which is slow.")
@_PRESET
@_policy_options
@model_options
@json_option
def crossval(source: Path, out: Path, baselines: bool, as_json: bool, **options: Any) -> None:
    """Measure accuracy on your labels, by cross-validation."""
    result = api.crossval(source, out, _config(**options), baselines=baselines)
    print_json(result) if as_json else display.cross_validation(result, out)


@main.command()
@click.argument("dataset", type=PATH)
@_out("MODEL", "The folder to write.")
@_PRESET
@model_options
@json_option
def train(dataset: Path, out: Path, as_json: bool, **options: Any) -> None:
    """Train a model on a data set's labels."""
    summary = api.train(dataset, _config(**options), out=out).summary
    print_json(summary) if as_json else display.training(summary, out)


@main.command()
@click.argument("model")
@click.argument("dataset", type=PATH)
@_out("FILE.jsonl|TABLE", "An .xlsx also gets a sheet of documents by criteria.")
@_policy_options
@model_options
@json_option
def predict(model: str, dataset: Path, out: Path, as_json: bool, **options: Any) -> None:
    """Find evidence in a data set, with a trained model.

    MODEL is a folder from `train`, or a shipped model: `contracts` or `nda`.
    """
    from evigraph_common.tables import check_table_path

    check_table_path(out)
    config = _config(**options)
    predictions = api.EvidenceModel.load(model, config.device).predict(dataset, config.policy)
    api.write_predictions(out, predictions)
    counts = display.count_predictions(predictions)
    print_json(counts) if as_json else display.written(counts, out)


@main.command()
@click.argument("dataset", type=PATH)
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="How many to name.")
@model_options
@json_option
def suggest(dataset: Path, limit: int, as_json: bool, **options: Any) -> None:
    """Say which documents to label next. It needs no training."""
    suggestions = api.suggest(dataset, limit, _config(**options))
    print_json(suggestions) if as_json else display.suggestions(suggestions)


@main.command()
@click.argument("predictions", metavar="FILE.jsonl", type=PATH)
@click.argument("dataset", type=PATH)
@json_option
def evaluate(predictions: Path, dataset: Path, as_json: bool) -> None:
    """Score predictions against a data set's labels."""
    measures = api.evaluate(predictions, dataset)
    print_json(measures) if as_json else display.figures(measures)


@main.command()
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option(
    "--criterion", "texts", multiple=True, metavar="TEXT", help="A statement or a question; repeatable."
)
@click.option("--criteria", type=PATH, metavar="TABLE", help="A checklist.  [default: the model's own]")
@click.option(
    "--model", metavar="MODEL", help="A folder from `train`, or `contracts` or `nda`.  [default: none]"
)
@_SENTENCE_RULE
@_out("TABLE", "An .xlsx also gets a sheet of documents by criteria.", required=False)
@_policy_options
@model_options
@json_option
def find(
    paths: tuple[Path, ...],
    texts: tuple[str, ...],
    criteria: Path | None,
    model: str | None,
    sentence_rule: int | None,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Find evidence in documents. It needs no training."""
    from evigraph_common.tables import check_table_path

    if texts and criteria:
        raise click.UsageError("Give --criterion or --criteria, not both.")
    if out:
        check_table_path(out)
    checklist = api.read_criteria(criteria) if criteria else texts or None
    predictions = api.find(
        paths, checklist, model=model, config=_config(**options), sentence_rule=sentence_rule
    )
    if out:
        api.write_predictions(out, predictions)
    if as_json:
        print_json(predictions)
    elif out:
        display.written(display.count_predictions(predictions), out)
    else:
        display.findings(predictions)
