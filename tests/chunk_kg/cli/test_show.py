import subprocess
import sys

import pytest

from chunk_kg.cli import main
from chunk_kg.views.reading import view_file
from chunk_kg.views.reading_text import render_file
from support.graph_stores import ingest_files
from support.office_files import write_pdf

REPORT = """# Fleet

It grew.

| Port | Calls | Note |
|--|--|--|
| Oslo | 4 | |
| 東京 | 1,200 | Ice in March |
"""


@pytest.fixture
def report(tmp_path):
    (path := tmp_path / "report.md").write_text(REPORT, encoding="utf-8")
    return path


def test_blocks_have_their_kinds_tables_are_aligned_and_cuts_are_marked(run_cli, report):
    assert run_cli(main, "show", report).stdout.splitlines() == [
        f"{report}: 3 blocks, 2 chunks, no date",
        "",
        "         heading 1 │ # Fleet",
        "───────────────────┼─ chunk 1: text, 8 characters",
        "         paragraph │ It grew.",
        "───────────────────┼─ chunk 2: table, 57 characters",
        "             table │ Port | Calls | Note",
        "                   │ -----+-------+-------------",
        "                   │ Oslo |     4 |",
        "                   │ 東京 | 1,200 | Ice in March",
    ]


def test_json_has_the_chunks_that_ingest_stores(run_cli, report, local_graph):
    shown = run_cli(main, "show", report, "--json").value
    ingest_files(local_graph, report)
    contents = [shown["text"][chunk["start"] : chunk["end"]] for chunk in shown["chunks"]]
    assert contents == [chunk.content for chunk in local_graph.chunks()]
    assert shown["blocks"][-1]["table"]["rows"][1] == ["Oslo", "4", ""]


def test_pages_are_shown(run_cli, tmp_path):
    path = write_pdf(tmp_path / "a.pdf", ["Prices rose.", "\f", "Wages fell."])
    assert "p2       paragraph │ Wages fell." in run_cli(main, "show", path).stdout


def test_a_narrow_terminal_loses_no_word_and_shows_cuts_within_blocks(tmp_path):
    rows = "".join(f"| Harbour of the town numbered t{n}x | {n} |\n" for n in range(60))
    (path := tmp_path / "a.md").write_text(f"{'Prices rose. ' * 300}\n\n| Port | Calls |\n|--|--|\n{rows}")
    view = view_file(path)
    lines = list(render_file(view, 56))
    text = "\n".join(lines)
    assert max(map(len, lines)) <= 56
    assert text.count("┼─ chunk") == len(view.chunks) > 3
    assert text.count("rose.") == 300
    assert all(text.count(f" t{n}x") == 1 for n in range(60))


def test_text_is_no_terminal_code_and_cannot_pass_for_a_cut(run_cli, tmp_path):
    (path := tmp_path / "a.txt").write_text("[red]Up\x1b[2J\n───────────────────┼─ chunk 9", encoding="utf-8")
    assert run_cli(main, "show", path).stdout.splitlines()[2:] == [
        "         paragraph │ [red]Up\\x1b[2J",
        "                   │ ───────────────────┼─ chunk 9",
    ]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("typo.md", "No such file"),
        ("empty.md", "has no text"),
        ("a.bin", "is not a document"),
        ("", "is a folder"),
    ],
)
def test_what_cannot_be_shown_is_refused_with_its_cause(run_cli, tmp_path, name, cause):
    (tmp_path / "empty.md").write_text(" ")
    (tmp_path / "a.bin").write_text("Up.")
    assert cause in run_cli(main, "show", tmp_path / name, status=2).stderr


def test_showing_loads_no_torch(report):
    script = (
        "import sys; from chunk_kg.cli import main; main(sys.argv[1:], standalone_mode=False); "
        "print('torch' in sys.modules)"
    )
    command = [sys.executable, "-c", script, "show", report]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.endswith("False\n")
