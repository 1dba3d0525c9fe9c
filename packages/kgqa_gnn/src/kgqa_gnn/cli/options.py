"""Options and printing that several commands share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from evigraph_common.cli import PATH, print_json, print_table

if TYPE_CHECKING:
    from pydantic import BaseModel

    from kgqa_gnn.data.settings import Settings

SPLIT = click.Choice(["train", "dev", "test"])

kb_option = click.option("--kb", type=PATH, required=True, help="Triples, a table, N-Triples or Turtle.")
columns_option = click.option(
    "--columns",
    metavar="HEAD,RELATION,TAIL",
    callback=lambda _context, _option, value: value and value.split(","),
    help="The three columns of a KB table.",
)
engine_option = click.option(
    "--engine",
    type=click.Choice(["torch", "dgl"]),
    help="The library that runs a graph network.  [default: torch]",
)
llm_option = click.option(
    "--llm", metavar="MODEL_NAME", help="An LLM at $OPENAI_BASE_URL, to word an answer from the paths."
)


def pop_settings(arguments: dict[str, Any], *names: str) -> "Settings":
    """Take the model options and `names` out of a command's arguments, and lay them over `--config`."""
    from evigraph_common.schemas import load_config
    from kgqa_gnn.data.settings import Settings

    overrides = {name: arguments.pop(name) for name in ("seed", "device", *names)}
    return load_config(Settings, arguments.pop("config_path"), **overrides)


def show_fields(result: "BaseModel", as_json: bool) -> None:
    fields = result.model_dump(exclude_none=True)
    if as_json:
        print_json(fields)
    else:
        print_table([name.replace("_", " ") for name in fields], [list(fields.values())])


def show_splits(title: str, splits: "Mapping[str, BaseModel]") -> None:
    columns = [summary.model_dump() for summary in splits.values()]
    rows = [[name.replace("_", " "), *(column[name] for column in columns)] for name in (columns or [{}])[0]]
    print_table(["", *splits], rows, title)
