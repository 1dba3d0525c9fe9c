import datetime as dt

import pytest

from chunk_kg import timeline
from chunk_kg.cli import main
from support.graph_stores import add_texts, flags

TEXTS = {
    "january": "Carver sued Halden. Carver sued Orlane.",
    "march": "Pellam sued Halden.",
    "quiet": "Norvik acquired Halden.",
    "undated": "Tessaly sued Norvik. Tessaly hired Ingrid.",
}
DATES = {"january": "2024-01-31", "march": "2024-03-01", "quiet": "2024-10-05"}


def test_facts_are_counted_by_period_and_undated_ones_are_reported(graph, tmp_path, run_cli):
    add_texts(graph, TEXTS, DATES)
    result = run_cli(main, "timeline", "sued", "--out", tmp_path / "t.csv", *flags(graph))
    assert (tmp_path / "t.csv").read_text().split() == [
        "period,entity,facts",
        "2024-01-01,Carver,2",
        "2024-03-01,Pellam,1",
    ]
    assert "no date: 1 of 4" in result.stderr


def test_a_period_with_documents_and_no_facts_is_kept(local_graph):
    add_texts(local_graph, TEXTS, DATES)
    counts = timeline(local_graph, "SUED", by="object", every="quarter")
    assert [(point.entity, point.facts) for point in counts.points] == [("Halden", 2), ("Orlane", 1)]
    assert counts.periods == (dt.date(2024, 1, 1), dt.date(2024, 10, 1))
    assert timeline(local_graph, "SUED", until="2024-02").periods == (dt.date(2024, 1, 1),)


def test_the_picture_names_the_busiest_entities_as_written(local_graph, tmp_path):
    suits = [r"A$\oops$ sued B. A$\oops$ sued C.", *(f"Firm{n} sued B." for n in range(25))]
    add_texts(local_graph, {"suits": "\n\n".join(suits)}, {"suits": "2024-01-31"})
    counts = timeline(local_graph, "SUED")
    counts.save(tmp_path / "t.svg")
    counts.save(tmp_path / "t.png")
    assert r"A$\oops$" in (tmp_path / "t.svg").read_text()
    assert "7 others" in (tmp_path / "t.svg").read_text()
    assert (tmp_path / "t.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("type_", "name", "cause"),
    [
        ("SUDE", "t.png", "no type 'SUDE'"),
        ("INVESTED", "t.png", "no fact of type"),
        ("HIRED", "t.png", "has a date"),
        ("SUED", "t.gif", ".png"),
    ],
)
def test_a_timeline_that_cannot_be_made_names_its_cause(local_graph, tmp_path, run_cli, type_, name, cause):
    add_texts(local_graph, TEXTS, DATES)
    result = run_cli(main, "timeline", type_, "--out", tmp_path / name, *flags(local_graph), status=2)
    assert cause in result.stderr
    assert not (tmp_path / name).exists()
