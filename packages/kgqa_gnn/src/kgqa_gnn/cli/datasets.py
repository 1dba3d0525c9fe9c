"""Commands that make and describe datasets."""

from pathlib import Path
from typing import Any

import click

import kgqa_gnn
from evigraph_common.cli import PATH, json_option, model_options, print_json, print_table, print_text
from kgqa_gnn.cli.options import columns_option, kb_option, pop_settings, show_splits


@click.command()
@kb_option
@columns_option
@click.option(
    "--train", type=PATH, help="Questions with answers. Without them, some are written from the KB."
)
@click.option("--dev", type=PATH, help="Questions for early stopping.")
@click.option("--test", type=PATH, help="Questions for `evaluate`.")
@click.option("--hops", type=int, required=True, help="The most steps from a topic entity to an answer.")
@click.option(
    "--retriever",
    type=click.Choice(["paths", "pagerank"]),
    help="What picks each question's subgraph, for a graph network.  [default: paths]",
)
@click.option(
    "--subgraph-entities",
    type=int,
    help="The most entities in one.  [default: 100 with paths, 500 with pagerank]",
)
@click.option("--out", type=PATH, required=True, metavar="DATASET")
@model_options
@json_option
def prepare(out: Path, as_json: bool, **arguments: Any) -> None:
    """Make a dataset from a KB and question files."""
    settings = pop_settings(arguments, "retriever", "subgraph_entities")
    summary = kgqa_gnn.prepare_dataset(**arguments, out=out, settings=settings)
    if as_json:
        print_json(summary)
        return
    sizes = f"{summary.triples:,} triples, {summary.entities:,} entities, {summary.relations:,} relations"
    show_splits(f"{out}: {sizes}", summary.splits)
    if summary.generated:
        print_text("The training questions were written from the KB's own paths.")


@click.command()
@click.argument("dataset", type=PATH)
@click.option("--question", metavar="ID", help="Show this question's external, global and local ids.")
@json_option
def inspect(dataset: Path, question: str | None, as_json: bool) -> None:
    """Count a dataset's questions. It also counts those that lack a topic, or an answer in their subgraph."""
    summary = kgqa_gnn.inspect_dataset(dataset, question)
    if as_json:
        print_json(summary)
    elif found := summary.question:
        roles = {
            "topic": found.topics,
            "answer": found.answers,
            "entity": found.entities[len(found.topics) :],
        }
        rows = [[role, *ids.model_dump().values()] for role, entities in roles.items() for ids in entities]
        title = f"{found.id} ({found.split}, {found.triples:,} triples): {found.question}"
        print_table(["role", "external id", "global id", "local id", "name"], rows, title)
    else:
        sizes = f"{summary.entities:,} entities, {summary.relations:,} relations"
        show_splits(f"{summary.questions:,} questions, {sizes}", summary.splits)
