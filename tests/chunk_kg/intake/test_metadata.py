import datetime as dt
from pathlib import Path

import pytest

from chunk_kg.intake.sources import MetadataTable
from evigraph_common.errors import InputError
from support.graph_stores import RuleExtractor, ingest_files

CASES = Path(__file__).parents[2] / "table_cases"


@pytest.fixture
def ingest_with(local_graph, tmp_path):
    folder = tmp_path / "reports"
    folder.mkdir()
    (folder / "a.md").write_text("Date: 2020-01-01\n\nApple sued Intel.")

    def run(table, **options):
        (tmp_path / "metadata.csv").write_bytes(table.encode())
        return ingest_files(local_graph, folder, metadata=tmp_path / "metadata.csv", **options)

    return run


@pytest.mark.parametrize(
    "table",
    [
        "document,date,code\nreports/a.md,2024-03-15,007\n",
        "\ufeffMy reports\r\n\r\nFile;Document Date;code\r\na.md;15.03.2024;007\r\n;;\r\n",
        "doc_id,DATE,code\na,15 Mar 2024,007\n",
        "path,date,code\nreports\\a.md,2024/03/15,007\n",
    ],
)
def test_a_row_outranks_the_dateline_and_the_date_option(local_graph, ingest_with, table):
    ingest_with(table, date="2021-01-01")
    (document,) = local_graph.documents()
    assert (document.document_date, document.metadata) == (dt.date(2024, 3, 15), {"code": "007"})


def test_new_metadata_needs_no_model(local_graph, ingest_with):
    ingest_with("document,desk\na.md,law\n")
    extractor = RuleExtractor()
    assert ingest_with("document,desk\na.md,tech\n", extractor=extractor).replaced == 1
    assert (local_graph.documents()[0].metadata, extractor.calls) == ({"desk": "tech"}, 0)


def test_a_row_for_no_document_is_named(ingest_with, caplog):
    ingest_with("document,desk\ntypo.md,law\n")
    assert "no document was read for 'typo.md'" in caplog.text


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("title,date\nA,2024-03-15\n", "no column 'document'"),
        ("document,date\na.md,03/04/2024\n", "line 2: '03/04/2024' could be"),
        ("document,desk\na.md,law\na.md,tech\n", "line 3: names 'a.md' a second time"),
    ],
)
def test_a_bad_table_stops_the_run_before_it_starts(local_graph, ingest_with, table, message):
    with pytest.raises(InputError, match=message):
        ingest_with(table)
    assert local_graph.documents() == []


@pytest.mark.parametrize(
    ("name", "date", "fields"),
    [
        ("meta_year.csv", dt.date(1975, 3, 18), {}),
        ("meta_two_sheets.xlsx", dt.date(2024, 2, 3), {"author": "Ann Lee", "pages": "12"}),
    ],
)
def test_tables_as_excel_saves_them(name, date, fields):
    assert MetadataTable(CASES / name).row_for("a.md", None) == (date, fields)
