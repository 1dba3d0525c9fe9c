"""The `kgqa-gnn` command."""

import click

from evigraph_common.cli import CommandGroup
from kgqa_gnn.cli.answering import ask, predict, prompts
from kgqa_gnn.cli.datasets import inspect, prepare
from kgqa_gnn.cli.models import evaluate, import_checkpoint, score, score_replies, train


@click.group(
    cls=CommandGroup,
    commands=[
        prepare,
        inspect,
        train,
        import_checkpoint,
        evaluate,
        score,
        predict,
        ask,
        prompts,
        score_replies,
    ],
)
def main() -> None:
    """Answer questions over a knowledge base (KB) of triples, and show the triples behind each answer.

    To begin: kgqa-gnn ask --kb FILE "QUESTION"
    """
