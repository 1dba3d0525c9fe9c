"""What the three CLIs have in common: errors, `--json`, model options and safe printing."""

import atexit
import gc
import io
import logging
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import click

from evigraph_common.errors import EvigraphError
from evigraph_common.progress import show_progress

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
"""For every path argument: the library checks paths, so that Python callers get the same messages."""

_LOGGERS = ("evigraph_common", "evidence_gnn", "kgqa_gnn", "chunk_kg")
_FAILURE_STATUS = 2
_WIDTH_WHEN_PIPED = 160
# At Python's default of 700, a quarter of the time to import torch and transformers goes to the collector.
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
# Control characters and direction overrides would let a document redraw the terminal.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """`text` with its control characters spelled out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def collect_garbage_rarely() -> None:
    """For a process of our own, before it imports torch."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def run_as_program(command: click.Command) -> None:
    """Run a command and end the process, without the second that Python takes to free torch's modules."""
    status = 1

    def leave() -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError, AttributeError):
                stream.flush()
        os._exit(status)

    atexit.register(leave)  # First, so that the libraries' own handlers run before it.
    try:
        command()
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise


class _Failure(click.ClickException):
    exit_code = _FAILURE_STATUS


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + printable(record.getMessage()), err=True)


class CommandGroup(click.Group):
    """Shows progress and our log on standard error, and ends a known failure with one line and status 2."""

    def invoke(self, ctx: click.Context) -> Any:
        collect_garbage_rarely()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        handler = _StderrHandler()
        loggers = [logging.getLogger(name) for name in _LOGGERS]
        for logger in loggers:
            logger.addHandler(handler)
            logger.setLevel(logging.INFO)
        try:
            with show_progress():
                return super().invoke(ctx)
        except EvigraphError as error:
            raise _Failure(printable(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise _Failure(printable(f"{place}{error.strerror or error}")) from error
        finally:
            for logger in loggers:
                logger.removeHandler(handler)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def model_options(command: Command) -> Command:
    """Add `--seed`, `--device` and `--config`, passed as `seed`, `device` and `config_path`, or None."""
    options = (
        click.option(
            "--config", "config_path", type=PATH, metavar="FILE.toml", help="A file of further settings."
        ),
        click.option("--device", help="cpu, cuda, cuda:1 or mps.  [default: the best present]"),
        click.option(
            "--seed", type=click.IntRange(0, 2**32 - 1), help="One seed gives one result on the CPU."
        ),
    )
    for option in options:
        command = option(command)
    return command


def print_json(value: object) -> None:
    """Print one JSON value, indented on a terminal."""
    from evigraph_common.outputs import json_bytes

    text = json_bytes(value, indent=2 if sys.stdout.isatty() else None).decode()
    click.echo(_UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode())


def print_text(text: object = "") -> None:
    """Print a line, with its control characters spelled out."""
    click.echo(printable(text))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Print rows whose cells are shown as they are: floats with three decimals, None as nothing."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: object) -> Text:
        return Text("" if value is None else f"{value:.3f}" if isinstance(value, float) else printable(value))

    if title:
        print_text(title)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(cell(name), overflow="fold")
    for row in rows:
        table.add_row(*map(cell, row))
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_WHEN_PIPED)
    with console.capture() as capture:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in capture.get().splitlines()))
