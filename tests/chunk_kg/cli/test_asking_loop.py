import os
import sys

import click
import pytest

from chunk_kg.cli import main
from support.graph_stores import flags

END_OF_INPUT = "\x04"


@pytest.fixture
def type_in(monkeypatch):
    """Standard input becomes a terminal, and the value types at it."""
    keyboard, terminal = os.openpty()
    with open(terminal) as stdin:  # noqa: PTH123 - a descriptor.
        monkeypatch.setattr(sys, "stdin", stdin)
        yield lambda text: os.write(keyboard, text.encode())
    os.close(keyboard)


@pytest.mark.parametrize("ending", [END_OF_INPUT, "exit\nWho sued Halden Steel?\n"])
def test_it_asks_on_past_a_bad_question(answerer, type_in, capsys, ending):
    type_in(f"Who acquired Halden Steel?\n\n???\nWho hired Ingrid Solheim?\n{ending}")
    main(["ask", *flags(answerer.graph)], standalone_mode=False)
    printed = capsys.readouterr()
    answers = [line.partition("Answer: ")[2] for line in printed.out.splitlines() if "Answer: " in line]
    assert answers == ["Norvik Shipping", "Lindmoor Dairy"]
    assert printed.err.count("Error: the question is empty") == 1


@pytest.mark.parametrize("option", [["--json"], ["--out", "answers.csv"]])
def test_one_json_value_or_a_table_needs_the_questions_beforehand(type_in, option):
    with pytest.raises(click.UsageError, match="need either a QUESTION"):
        main(["ask", *option], standalone_mode=False)
