"""Commands that make and score models."""

import os
from pathlib import Path
from typing import Any

import click

import kgqa_gnn
from evigraph_common.cli import PATH, json_option, model_options, print_json, print_text
from kgqa_gnn.cli.options import SPLIT, engine_option, pop_settings, show_fields

_mask_topics_option = click.option(
    "--mask-topics/--no-mask-topics",
    default=None,
    help="Never answer with an entity that the question names.",
)
_encoder_option = click.option(
    "--encoder", metavar="NAME|FOLDER", help="The transformer that reads texts.  [default: all-MiniLM-L6-v2]"
)


@click.command()
@click.argument("dataset", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="MODEL")
@click.option(
    "--model",
    type=click.Choice(["paths", "rearev", "nsm", "graftnet"]),
    help="The path model, or a graph network.  [default: paths after `prepare`, else rearev]",
)
@engine_option
@click.option("--resume", is_flag=True, help="Go on from the last whole epoch in MODEL.")
@click.option("--epochs", type=int, help="The most epochs; training stops sooner if the dev score stalls.")
@click.option("--num-iter", type=int, help="ReaRev's iterations.")
@click.option("--num-ins", type=int, help="ReaRev's instructions.")
@click.option("--num-gnn", type=int, help="A graph network's layers.")
@click.option(
    "--question-encoder", type=click.Choice(["transformer", "lstm"]), help="What it reads texts with."
)
@_encoder_option
@_mask_topics_option
@model_options
@json_option
def train(dataset: Path, out: Path, resume: bool, as_json: bool, **options: Any) -> None:
    """Train a model, with early stopping."""
    names = options.keys() - {"config_path", "seed", "device"}
    summary = kgqa_gnn.train_model(dataset, out, pop_settings(options, *names), resume=resume)
    if os.environ.get("RANK", "0") != "0":  # Under torchrun, one process reports.
        return
    if as_json:
        print_json(summary)
    else:
        kept = f"epoch {summary.best_epoch} of {len(summary.history)}"
        print_text(f"{out}: the {summary.model} model of {kept}, with dev Hits@1 {summary.dev_hit:.3f}")


@click.command()
@click.argument("checkpoint", type=PATH, metavar="FILE.ckpt")
@click.argument("dataset", type=PATH)
@click.option("--num-iter", type=int, required=True, help="As it was in training: the file does not say.")
@click.option("--relation-word-emb", type=bool, help="As it was in training. Only True is supported.")
@click.option("--normalized-gnn", type=bool, help="As it was in training. Only False is supported.")
@click.option("--out", type=PATH, required=True, metavar="MODEL")
@_encoder_option
@_mask_topics_option
@model_options
@json_option
def import_checkpoint(as_json: bool, **arguments: Any) -> None:
    """Convert a ReaRev checkpoint of GNN-RAG."""
    settings = pop_settings(arguments, "num_iter", "encoder", "mask_topics")
    assert settings.num_iter, "the option is required"
    show_fields(
        kgqa_gnn.import_checkpoint(**arguments, num_iter=settings.num_iter, settings=settings), as_json
    )


@click.command()
@click.argument("model", type=PATH)
@click.argument("dataset", type=PATH)
@click.option("--split", type=SPLIT, default="test", show_default=True)
@click.option("--info", type=PATH, metavar="FILE", help="Write GNN-RAG's .info file.")
@click.option("--names", is_flag=True, help="Write names into it in place of ids.")
@click.option(
    "--eps",
    type=float,
    default=0.95,
    show_default=True,
    help="Take answers until their probabilities add up to this.",
)
@engine_option
@model_options
@json_option
def evaluate(as_json: bool, **arguments: Any) -> None:
    """Score a model on a split of a dataset."""
    settings = pop_settings(arguments, "engine")
    show_fields(kgqa_gnn.evaluate_model(**arguments, device=settings.device, engine=settings.engine), as_json)


@click.command()
@click.argument("info", type=PATH, metavar="FILE.info")
@json_option
def score(info: Path, as_json: bool) -> None:
    """Recompute the metrics of a .info file."""
    show_fields(kgqa_gnn.score_info(info), as_json)


@click.command()
@click.argument("replies", type=PATH, metavar="FILE.jsonl")
@json_option
def score_replies(replies: Path, as_json: bool) -> None:
    """Score an LLM's replies. They come from `prompts --llm` or from GNN-RAG."""
    show_fields(kgqa_gnn.score_replies(replies), as_json)
