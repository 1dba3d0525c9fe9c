"""Commands that answer questions."""

import os
from typing import TYPE_CHECKING, Any

import click

import kgqa_gnn
from evigraph_common.cli import PATH, json_option, model_options, print_json, print_text
from kgqa_gnn.cli.options import SPLIT, columns_option, kb_option, llm_option, pop_settings, show_fields

if TYPE_CHECKING:
    from kgqa_gnn.data.records import Prediction

_ANSWERS_SHOWN = 20
_PATHS_SHOWN = 12


@click.command()
@click.argument("model", required=False, metavar="[MODEL]")
@click.argument("question", required=False, metavar="QUESTION")
@kb_option
@columns_option
@llm_option
@model_options
@json_option
def ask(model: str | None, question: str | None, as_json: bool, **arguments: Any) -> None:
    """Answer one question, with its program and triples. MODEL is optional: a folder from `train`."""
    if question is None:
        model, question = None, model
    if question is None or (model is None and _is_model_folder(question)):
        raise click.UsageError("Missing argument 'QUESTION'.")
    settings = pop_settings(arguments)
    prediction = kgqa_gnn.ask_file(
        model, question=question, **arguments, device=settings.device, settings=settings
    )
    if as_json:
        print_json(prediction)
    else:
        _show_prediction(prediction)


def _is_model_folder(argument: str) -> bool:
    return os.path.isfile(os.path.join(argument, "model.json"))  # noqa: PTH113, PTH118 (Path fails on long text.)


def _show_prediction(prediction: "Prediction") -> None:
    if prediction.topics:
        print_text(f"Topic: {', '.join(dict.fromkeys(topic.name for topic in prediction.topics))}")
    if prediction.program:
        print_text(f"Program: {prediction.program}")
    for answer in prediction.answers[:_ANSWERS_SHOWN]:
        print_text(f"{answer.name}  (p = {answer.p:.2f})")
        for path in answer.named_paths[:_PATHS_SHOWN]:
            print_text("    " + "; ".join(map(" -> ".join, path)))
        if (rest := len(answer.paths) - _PATHS_SHOWN) > 0:
            print_text(f"    ... and {rest:,} more paths, which --json lists")
    if (rest := len(prediction.answers) - _ANSWERS_SHOWN) > 0:
        print_text(f"... and {rest:,} more, which --json lists")
    if prediction.note:
        print_text(f"{prediction.note[0].upper()}{prediction.note[1:]}.")
    if prediction.reply is not None:
        print_text(f"Reply: {prediction.reply}")


@click.command()
@click.argument("model", type=PATH, required=False)
@kb_option
@columns_option
@click.option("--questions", type=PATH, required=True, help="A question a line, or a table.")
@click.option("--out", type=PATH, required=True, metavar="FILE.jsonl|TABLE")
@model_options
@json_option
def predict(as_json: bool, **arguments: Any) -> None:
    """Answer a file of questions, a line for each. MODEL is optional: a folder from `train`."""
    settings = pop_settings(arguments)
    show_fields(kgqa_gnn.predict_file(**arguments, device=settings.device, settings=settings), as_json)


@click.command()
@click.argument("source", type=PATH, nargs=-1, required=True, metavar="MODEL|FILE.info...")
@click.argument("dataset", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="FILE.jsonl")
@click.option("--split", type=SPLIT, help="[default: test, or else the last that the dataset has]")
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    default=12_000,
    show_default=True,
    help="The most characters of paths in a prompt.",
)
@llm_option
@model_options
@json_option
def prompts(as_json: bool, **arguments: Any) -> None:
    """Write a prompt for an LLM from each question's paths. Several sources pool their answers."""
    device = pop_settings(arguments).device
    show_fields(kgqa_gnn.write_prompts(**arguments, device=device), as_json)
