"""`ask` with no question: one question after another at a terminal, with the models loaded once."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evigraph_common.cli import print_text, printable
from evigraph_common.errors import EvigraphError

if TYPE_CHECKING:
    from chunk_kg.answer.config import AskConfig
    from chunk_kg.records.period import Period

_LAST_WORDS = ("exit", "quit")


def check_can_ask_on(out: Path | None, as_json: bool) -> None:
    """A script that lost its question must get an error, and not wait for one."""
    if not sys.stdin.isatty():
        raise click.UsageError("Give either a QUESTION or --questions. Only at a terminal are both optional.")
    if as_json or out is not None:
        raise click.UsageError("--json and --out need either a QUESTION or --questions.")


def ask_until_end(
    docs: tuple[Path, ...],
    store: str | None,
    group: str,
    llm: str | None,
    ontology: Path | None,
    config: "AskConfig",
    period: "Period",
) -> None:
    """Answer each line that is typed. A question that fails or is interrupted does not end the run."""
    from chunk_kg.answer.asking import open_answerer

    with open_answerer(docs, store, group, llm, ontology, config) as answerer:
        click.echo("Type a question. `exit` or Ctrl-D ends.", err=True)
        for question in _typed_questions():
            try:
                print_text(answerer.ask(question, since=period.since, until=period.until))
            except EvigraphError as error:
                click.echo(f"Error: {printable(error)}", err=True)
            except KeyboardInterrupt:
                click.echo("\nStopped.", err=True)


def _typed_questions() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401 - gives `input` line editing and a history, where there is one.

    while True:
        try:
            print_text()
            line = input("Question: ").strip()
        except (EOFError, KeyboardInterrupt):
            print_text()
            return
        if line.lower() in _LAST_WORDS:
            return
        if line:
            yield line
