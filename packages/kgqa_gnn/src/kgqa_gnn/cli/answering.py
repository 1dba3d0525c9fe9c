"""Commands that answer questions."""

from typing import TYPE_CHECKING, Any

import click

import kgqa_gnn
from evigraph_common.cli import PATH, json_option, model_options, print_json, print_text
from kgqa_gnn.cli.options import SPLIT, columns_option, kb_option, llm_option, pop_settings, show_fields

if TYPE_CHECKING:
    from kgqa_gnn.data.records import Prediction

_ANSWERS_SHOWN = 20


@click.command()
@click.argument("model", type=PATH)
@click.argument("question")
@kb_option
@columns_option
@llm_option
@model_options
@json_option
def ask(as_json: bool, **arguments: Any) -> None:
    """Answer one question, with the paths. Brackets may mark its [topic entity]."""
    device = pop_settings(arguments).device
    prediction = kgqa_gnn.ask_file(**arguments, device=device)
    if as_json:
        print_json(prediction)
    else:
        _show_prediction(prediction)


def _show_prediction(prediction: "Prediction") -> None:
    print_text(f"Topic: {', '.join(topic.name for topic in prediction.topics)}")
    for answer in prediction.answers[:_ANSWERS_SHOWN]:
        print_text(f"{answer.name}  (p = {answer.p:.2f})")
        for path in answer.paths:
            print_text("    " + "; ".join(map(" -> ".join, path)))
    if (rest := len(prediction.answers) - _ANSWERS_SHOWN) > 0:
        print_text(f"... and {rest:,} more, which --json lists")
    if prediction.note:
        print_text(f"{prediction.note[0].upper()}{prediction.note[1:]}.")
    if prediction.reply is not None:
        print_text(f"Reply: {prediction.reply}")


@click.command()
@click.argument("model", type=PATH)
@kb_option
@columns_option
@click.option("--questions", type=PATH, required=True, help="A question a line, or a table.")
@click.option("--out", type=PATH, required=True, metavar="FILE.jsonl|TABLE")
@model_options
@json_option
def predict(as_json: bool, **arguments: Any) -> None:
    """Answer a file of questions, a line for each."""
    device = pop_settings(arguments).device
    show_fields(kgqa_gnn.predict_file(**arguments, device=device), as_json)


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
    help="Characters of paths a prompt.",
)
@llm_option
@model_options
@json_option
def prompts(as_json: bool, **arguments: Any) -> None:
    """Write each question's shortest paths as a prompt for an LLM. Several sources pool their candidates."""
    device = pop_settings(arguments).device
    show_fields(kgqa_gnn.write_prompts(**arguments, device=device), as_json)
