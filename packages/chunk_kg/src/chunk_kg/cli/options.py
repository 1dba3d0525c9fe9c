"""Options and printing that the graph's commands share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evigraph_common.cli import PATH, Command, json_option, print_json, print_table, print_text
from evigraph_common.errors import InputError

if TYPE_CHECKING:
    from chunk_kg.graph.graph import Graph
    from chunk_kg.records.results import Fact


def store_options(command: Command) -> Command:
    """Add `--store`, `--group` and `--json`, passed as `store`, `group` and `as_json`."""
    store = click.option(
        "--store",
        metavar="FILE|URL",
        help="A file or a Neo4j address.  [default: $CHUNK_KG_STORE, else chunk_kg.db]",
    )
    group = click.option(
        "--group", default="default", show_default=True, help="Which of the store's separate graphs to use."
    )
    return store(group(json_option(command)))


def period_options(command: Command) -> Command:
    since = click.option("--since", metavar="DATE", help="Only documents from this day, month or year on.")
    until = click.option("--until", metavar="DATE", help="Only documents up to this day, month or year.")
    return since(until(command))


def event_period_options(command: Command) -> Command:
    since = click.option("--event-since", metavar="DATE", help="Only events from this day, month or year on.")
    until = click.option("--event-until", metavar="DATE", help="Only events up to this day, month or year.")
    return since(until(command))


table_option = click.option(
    "--out", type=PATH, metavar="TABLE", help="Write CSV, TSV, XLSX, JSONL or Parquet."
)

llm_option = click.option(
    "--llm", metavar="MODEL_NAME", help="An LLM at $OPENAI_BASE_URL, to find more facts."
)
device_option = click.option("--device", help="cpu, cuda, cuda:1 or mps.  [default: the best present]")


def graph_for(inputs: Iterable[Path], store: str | None, group: str) -> "Graph":
    """For commands that may make a store, which a mistyped input should not leave behind."""
    from chunk_kg.graph.graph import open_graph

    if missing := next((path for path in inputs if not path.exists()), None):
        raise InputError("No such file or directory", missing)
    return open_graph(store, group)


def existing_graph(store: str | None, group: str) -> "Graph":
    """For commands that only make sense on a store that is there, so that a mistyped path makes none."""
    from chunk_kg.graph.graph import open_graph

    return open_graph(store, group, create=False)


def pass_graph(command: Callable[..., None]) -> Callable[..., None]:
    """Add `store_options`, and pass the open `existing_graph` in place of `store` and `group`."""

    @wraps(command)
    def run(store: str | None, group: str, **arguments: Any) -> None:
        with existing_graph(store, group) as graph:
            command(graph, **arguments)

    return store_options(run)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def show(value: object, text: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        print_text(text)


def write_rows(out: Path, rows: Sequence[Mapping[str, object]], columns: dict[str, type]) -> None:
    import polars as pl

    from evigraph_common.tables import write_table

    write_table(out, pl.DataFrame(rows, schema=columns))


def show_rows(
    rows: Sequence[Mapping[str, object]],
    columns: dict[str, type],
    shown: Sequence[str],
    noun: str,
    as_json: bool,
    out: Path | None,
) -> None:
    """Write all `columns` to `out` if it is given; print JSON, or else the columns `shown`."""
    if out is not None:
        write_rows(out, rows, columns)
    if as_json:
        print_json(rows)
    elif out is not None:
        print_text(f"Wrote {counted(len(rows), 'row')} to {out}")
    elif not rows:
        print_text(f"No {noun}.")
    else:
        filled = [name for name in shown if any(row[name] not in (None, "") for row in rows)]
        print_table(filled, ([row[name] for name in filled] for row in rows))


def fact_columns() -> dict[str, type]:
    import datetime as dt

    from chunk_kg.records.results import Fact

    typed = {"confidence": float, "start": int, "end": int, "page": int, "valid_at": dt.date}
    return {name: typed.get(name, str) for name in Fact.model_fields}


def show_facts(facts: "Sequence[Fact]", as_json: bool, out: Path | None) -> None:
    shown = ["valid_at", "event_date", "subject", "type", "object", "role", "amount", "quote", "document"]
    rows = [dict(fact) for fact in facts]
    if not as_json and out is None:
        rows = [row | {"type": row["type"] + " (superseded)" * bool(row["superseded_by"])} for row in rows]
    show_rows(rows, fact_columns(), shown, "facts", as_json, out)
