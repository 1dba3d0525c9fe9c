import datetime as dt

import pytest

from chunk_kg.intake.sources import SourceReader, find_sources
from chunk_kg.intake.sources.datelines import find_date
from chunk_kg.records.dates import parse_date
from evigraph_common.errors import InputError

DAY = dt.date(2024, 3, 15)
CREATED = dt.date(2025, 1, 1)


@pytest.mark.parametrize(
    "text",
    ["2024-03-15", "2024/3/15", "20240315", "15.03.2024", "3/15/2024", "15-Mar-24", "2024-03-15T23:00:00Z"],
)
def test_spellings(text):
    assert parse_date(text) == DAY


@pytest.mark.parametrize("text", ["03/04/2024", "March 2024", "15 March", "45366", "2024-02-30", "soon"])
def test_an_unclear_date_is_refused(text):
    with pytest.raises(InputError, match="write it as"):
        parse_date(text)


@pytest.mark.parametrize(
    ("text", "name", "date"),
    [
        ("Date of Report (Date of earliest event reported): March 15, 2024", "2020-01-01.pdf", DAY),
        ("March 15, 2024\n\n(Date of Report)", "a.pdf", DAY),
        ("---\ndate: 2024-03-15\n---\n", "a.md", DAY),
        ("# Beige Book - March 15, 2024", "a.md", DAY),
        ("OSLO, 15 March 2024 (Wire) - Norvik grew.", "a.txt", DAY),
        ("The plant opened on May 1, 1999.", "2019/report_20240315.md", DAY),
        ("Date: 03/04/2024", "a.md", CREATED),
        ("The plant opened on May 1, 1999.", "order-12345678.md", CREATED),
    ],
)
def test_the_dateline_comes_before_the_name_and_that_before_the_metadata(text, name, date):
    assert find_date(text, name, CREATED) == date


@pytest.mark.realdata
def test_filings_have_the_dates_of_their_reports_whatever_their_names(data_dir):
    files = find_sources([data_dir / "chunk_kg" / "sec_8k"])
    readings = [next(SourceReader().read(file._replace(name="filing.pdf"))) for file in files]
    dates = [str(reading.document.document_date) for reading in readings]
    assert dates == ["2022-07-01", "2023-01-19", "2022-08-19", "2023-08-23"]
    assert all(reading.document.chunks[-1].page > 1 for reading in readings)
