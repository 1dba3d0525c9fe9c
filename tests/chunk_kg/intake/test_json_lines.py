import datetime as dt
import json

import pytest

from chunk_kg import verify
from chunk_kg.cli import main
from chunk_kg.intake.sources import SourceReader, find_sources
from support.graph_stores import flags, ingest_files

GOOD = {"doc_id": "a", "text": "Apple sued Intel."}


@pytest.fixture
def save(tmp_path):
    def save_lines(*lines):
        path = tmp_path / "lines.jsonl"
        path.write_text(
            "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
        )
        return path

    return save_lines


def test_documents_keep_their_ids_dates_and_other_fields(local_graph, save):
    path = save(
        {"doc_id": "007", "markdown": "# Suits\n\nApple sued Intel.", "document_date": "2024-03-15"},
        "",
        {"Doc ID": 8, "TEXT": "# No heading", "Date": "15 March 2024", "desk": "law"},
        {"text": "Prices rose.", "header_path": "Boston > Prices", "document_date": None},
    )
    ingest_files(local_graph, path)
    day = dt.date(2024, 3, 15)
    assert [(d.name, d.document_date, d.metadata) for d in local_graph.documents()] == [
        ("007", day, {}),
        ("8", day, {"desk": "law"}),
        ("lines.jsonl#4", None, {}),
    ]
    assert [chunk.header_path for chunk in local_graph.chunks()] == ["Suits", "", "Boston > Prices"]


def test_ready_chunks_of_both_formats_stay_as_they_were_cut(local_graph, save):
    older = {"heading": "Boston", "subheading": "Body", "metadata": {"page_numbers": [4, 3]}}
    newer = {"header_path": "Dallas > Oil", "metadata": {"document_date": "2024-03-15T00:00:00"}}
    path = save(
        {"doc_id": "old", "body": "One.\r\n\r\nTwo.", **older},
        {"doc_id": "new", "body": "Apple sued Intel.", **newer},
        {"doc_id": "old", "body": "Three.", "breadcrumbs": ["Boston", "Prices"]},
    )
    assert ingest_files(local_graph, path).added == 2
    assert [(c.document, c.header_path, c.content, c.page, c.valid_at) for c in local_graph.chunks()] == [
        ("new", "Dallas > Oil", "Apple sued Intel.", None, dt.date(2024, 3, 15)),
        ("old", "Boston", "One.\n\nTwo.", 3, None),
        ("old", "Boston > Prices", "Three.", None, None),
    ]
    assert verify(local_graph) == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"doc_id": "b", "text"', "not valid JSON"),
        ({"doc_id": "b"}, "no `text`"),
        ({"body": "A chunk of nothing."}, "doc_id"),
        (GOOD | {"text": "Other text."}, "repeats the doc_id 'a' of line 1"),
        (GOOD | {"doc_id": "b", "document_date": "03/04/2024"}, "could be"),
        ({"doc_id": "b", "body": "x" * 100_001}, "at most 100000"),
    ],
    ids=["syntax", "no text", "no id", "repeated id", "date", "size"],
)
def test_a_broken_line_is_named_and_nothing_is_stored(local_graph, save, run_cli, line, cause):
    message = run_cli(main, "ingest", save(GOOD, line), *flags(local_graph), status=2).stderr
    assert "lines.jsonl, line 2" in message
    assert cause in message
    assert local_graph.documents() == []


@pytest.mark.realdata
@pytest.mark.parametrize(("version", "chunks"), [("v1", 131), ("v2", 181)])
def test_real_ready_chunks(local_graph, data_dir, version, chunks):
    ingest_files(local_graph, data_dir / f"chunk_kg/upstream_chunks/BeigeBook_20251015.{version}.jsonl.gz")
    assert [chunk.valid_at for chunk in local_graph.chunks()] == [dt.date(2025, 10, 15)] * chunks
    assert verify(local_graph) == []


def test_nan_is_a_missing_value(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"doc_id": NaN, "text": "Hello.", "date": NaN, "pages": NaN}')
    (dated,) = SourceReader().read(*find_sources([path]))
    document = dated.document
    assert (document.name, document.document_date, document.metadata) == ("a.jsonl#1", None, {"pages": None})
