import csv
import subprocess
import sys

import pytest

from chunk_kg.cli import main
from evigraph_common.tables import TABLE_SUFFIXES, read_table
from support.graph_stores import add_news, add_texts, flags

FACT_FIELDS = {
    *("uuid", "type", "subject", "object", "amount", "confidence", "quote", "start", "end"),
    *("chunk", "document", "header_path", "valid_at"),
}


@pytest.fixture
def run(local_graph, run_cli):
    add_news(local_graph)
    return lambda *arguments, status=0: run_cli(main, *arguments, *flags(local_graph), status=status)


def test_the_reading_commands_print_json_and_text(run):
    fact = run("facts", "--type", "SUED", "--entity", "Apple", "--until", "2024", "--json").value[0]
    assert fact.keys() >= FACT_FIELDS
    assert fact["valid_at"] == "2024-03-01"
    expected = {
        ("facts",): "Google sued Oracle.",
        ("entities",): "Apple Inc.",
        ("documents",): "2025-01-20",
        ("stats",): "edges",
        ("verify",): "violations",
        ("query", "actions", "Apple"): "ACQUIRED",
        ("query", "objects", "GOT_SUED"): "Oracle",
        ("query", "topics", run("facts", "--json").value[-1]["chunk"]): "Tariffs",
        ("query", "causes", "Apple.*Beats"): "Beats hired Ann Lowe.",
        ("query", "chunk", fact["chunk"]): "Courts > Suits",
    }
    for arguments, text in expected.items():
        assert text in run(*arguments).stdout
        assert text in run(*arguments, "--json").stdout


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_results_go_to_tables(run, tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    run("facts", "--type", "SUED", "--out", out)
    assert read_table(out, ["subject", "amount"])["amount"].to_list() == ["$2 million", None]
    run("query", "causes", "Beats", "--out", out)
    assert read_table(out, ["cause"])["cause"].to_list() == ["Beats hired Ann Lowe."]
    run("entities", "--out", out)
    assert read_table(out, ["name", "aliases"]).height == 7
    run("query", "objects", "GOT_REGULATED", "--out", out)
    assert out.exists()


def test_text_is_no_formula_and_no_terminal_code(run, local_graph, tmp_path):
    add_texts(local_graph, {"odd": "=SUM(A1) sued [red]Intel\x1b[2J."})
    run("facts", "--out", tmp_path / "facts.csv")
    with (tmp_path / "facts.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert not any(cell.startswith("=") for row in csv.reader(stream) for cell in row)
    shown = run("query", "actions", "=SUM(A1)").stdout
    assert "[red]Intel\\x1b[2J" in shown


def test_upkeep(run):
    assert run("merge", "Google", "Oracle", "--json").value["aliases"] == ["Oracle"]
    assert [e["name"] for e in run("split", "Google", "Oracle", "--json").value] == ["Google", "Oracle"]
    assert run("remove", "courts", "--json").value == {"removed": ["courts"]}
    assert "no document 'courts'" in run("remove", "courts", status=2).stderr


def test_a_query_loads_no_heavy_library(run, local_graph):
    script = (
        "import sys; from chunk_kg.cli import main; main(sys.argv[1:], standalone_mode=False); "
        "print({'torch', 'numpy', 'polars', 'neo4j'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, "query", "actions", "Apple", *flags(local_graph)]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.endswith("set()\n")
