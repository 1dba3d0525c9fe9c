import errno
import logging

import click
from click.testing import CliRunner

from evigraph_common.cli import CommandGroup, json_option, print_json, print_table
from evigraph_common.errors import InputError

HOSTILE = "[red]x[/red] :smile: \x1b[2J\x9b\u202e"


@click.group(cls=CommandGroup)
def main():
    pass


@main.command()
@json_option
def show(as_json):
    logging.getLogger("chunk_kg.ingest").warning(HOSTILE)
    print_json([HOSTILE]) if as_json else print_table(["text"], [[HOSTILE]])


@main.command()
@json_option
def greet(as_json):
    print_json("é東") if as_json else print_table(["text"], [["é東"]])


@main.command()
def refuse():
    raise InputError("unknown id 'x'", "a.csv", 3)


@main.command()
def overflow():
    raise OSError(errno.ENOSPC, "No space left on device", "out.csv")


def test_text_cannot_drive_the_terminal(run_cli):
    result = run_cli(main, "show")
    shown = r"[red]x[/red] :smile: \x1b[2J\x9b\u202e"
    assert shown in result.stdout
    assert result.stderr == f"Warning: {shown}\n"


def test_json_is_exact_and_alone_on_standard_output(run_cli):
    result = run_cli(main, "show", "--json")
    assert result.value == [HOSTILE]
    assert result.stdout.isascii()


def test_failures_are_one_line_with_status_2(run_cli):
    assert run_cli(main, "refuse", status=2).stderr == "Error: a.csv, line 3: unknown id 'x'\n"
    assert run_cli(main, "overflow", status=2).stderr == "Error: out.csv: No space left on device\n"


def test_a_narrow_output_encoding_loses_nothing():
    runner = CliRunner(charset="latin-1")
    assert r"é\u6771" in runner.invoke(main, ["greet"], catch_exceptions=False).stdout
    assert runner.invoke(main, ["greet", "--json"]).stdout_bytes.decode() == '"é東"\n'
