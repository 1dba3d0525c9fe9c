import datetime as dt
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chunk_kg.intake.sources import MetadataTable, SourceReader, find_sources
from chunk_kg.intake.sources.datelines import find_date
from chunk_kg.records.dates import DateColumn, parse_date
from evigraph_common.errors import InputError

DAY = dt.date(2024, 3, 15)
CREATED = dt.date(2025, 1, 1)


@pytest.mark.parametrize(
    "text",
    ["2024-03-15", "2024/3/15", "20240315", "15.03.2024", "3/15/2024", "15-Mar-24", "2024-03-15T23:00:00Z"],
)
def test_spellings(text):
    assert parse_date(text) == DAY


@pytest.mark.parametrize(
    "text", ["03/04/2024", "March 2024", "15 March", "45366", "202403", "2024-02-30", "soon"]
)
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


def test_a_year_of_two_digits_is_not_in_the_far_future():
    this_year = dt.date.today().year
    for form in ("18-Mar-{:02}", "3/18/{:02}"):
        for year in (this_year - 70, this_year - 51, this_year, this_year + 1):
            assert parse_date(form.format(year % 100)) == dt.date(year, 3, 18)
        with pytest.raises(InputError, match=f"could be in {this_year - 95} or {this_year + 5}"):
            parse_date(form.format((this_year + 5) % 100))


@pytest.fixture(params=["table", "documents", "chunks"])
def read_dates(request, tmp_path):
    """The dates that each kind of file gives for a column of texts, the first of which is on line 2."""

    def read(*texts):
        if request.param == "table":
            (path := tmp_path / "meta.csv").write_text(
                "document,date\n" + "".join(f"d{at},{text}\n" for at, text in enumerate(texts))
            )
            table = MetadataTable(path)
            return [str(table.row_for(f"d{at}", None).date) for at in range(len(texts))]
        lines = [
            {"doc_id": at, "text": "Hello.", "date": text}
            if request.param == "documents"
            else {"doc_id": at, "body": "Hello.", "metadata": {"document_date": text}}
            for at, text in enumerate(texts)
        ]
        (path := tmp_path / "lines.jsonl").write_text("".join(f"\n{json.dumps(line)}" for line in lines))
        (file,) = find_sources([path])
        SourceReader().count(file)
        return [str(dated.document.document_date) for dated in SourceReader().read(file)]

    return read


@pytest.mark.parametrize(
    ("doubtful", "telling", "date"),
    [
        ("3/4/2024", "1/25/2024", "2024-03-04"),
        ("3/4/2024", "25/1/2024", "2024-04-03"),
        ("03.04.2024", "25.01.2024", "2024-04-03"),
        ("3/4/24", "1/25/24", "2024-03-04"),
        ("3/4/2024 2:30 PM", "1/25/2024 09:00", "2024-03-04"),
    ],
)
def test_a_later_date_settles_how_a_column_reads(read_dates, doubtful, telling, date):
    assert read_dates(doubtful, "2020-05-06", telling) == [date, "2020-05-06", "2024-01-25"]


@pytest.mark.parametrize(
    ("others", "reason"),
    [
        (["5/6/2024", "2024-01-25", "25.1.2024"], "no other date of the file shows which"),
        (["1/25/2024", "25/1/2024"], "'1/25/2024' on line 3 and '25/1/2024' on line 4 put the day"),
    ],
)
def test_a_column_that_settles_nothing_is_refused(read_dates, others, reason):
    message = f"line 2: '3/4/2024' could be 2024-03-04 or 2024-04-03, and {reason}.*; write it as"
    with pytest.raises(InputError, match=message):
        read_dates("3/4/2024", *others)


def test_a_column_of_both_orders_is_pointed_out(read_dates, caplog):
    assert read_dates("1/25/2024", "25/1/2024") == ["2024-01-25"] * 2
    assert "'1/25/2024' on line 2 and '25/1/2024' on line 3" in caplog.text


@given(
    st.lists(st.dates(dt.date(1990, 1, 1), dt.date(2024, 12, 31)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%y/%m/%d", "%d-%b-%y", "%a %m/%d/%Y"]),
)
def test_a_column_is_read_right_or_refused(dates, form):
    cells = [(line, date.strftime(form)) for line, date in enumerate(dates)]
    column = DateColumn(cells, "dates.csv")
    for (line, text), date in zip(cells, dates, strict=True):
        try:
            assert column.parse(text, line) == date
        except InputError as error:
            assert str(date) in error.cause


@pytest.mark.realdata
def test_filings_have_the_dates_of_their_reports_whatever_their_names(data_dir):
    files = find_sources([data_dir / "chunk_kg" / "sec_8k"])
    readings = [next(SourceReader().read(file._replace(name="filing.pdf"))) for file in files]
    dates = [str(reading.document.document_date) for reading in readings]
    assert dates == ["2022-07-01", "2023-01-19", "2022-08-19", "2023-08-23"]
    assert all(reading.document.chunks[-1].page > 1 for reading in readings)
