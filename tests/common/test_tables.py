import csv
import datetime as dt
import os
import zipfile

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.tables import LINE, find_table, read_table, write_table

COLUMNS = ["post_id", "text"]
ROWS = [("007", "a, b"), ("1e5", "NA")]
SUFFIXES = ["csv", "tsv", "xlsx", "jsonl", "parquet", "csv.gz"]


def rows(path, required=COLUMNS):
    return read_table(path, required).drop(LINE).rows()


@pytest.mark.parametrize(
    "content",
    [
        'post_id,text\n007,"a, b"\n1e5,NA',
        '\ufeffpost_id,text\r\n007,"a, b"\r\n\r\n,\r\n1e5,NA\r\n',
        'post_id,text\r007,"a, b"\r1e5,NA\r',
        "Post ID;TEXT\n007;a, b\n1e5;NA\n",
        "sep=;\npost_id;text\n007;a, b\n1e5;NA\n",
        "post_id\ttext\n007\ta, b\n1e5\tNA\n",
        'My posts, May\n\npost_id,text\n007,"a, b"\n1e5,NA\n',
        ',post_id , text,,\n, 007, "a, b",,\n,1e5 ,NA,,\n',
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content.encode())
    assert rows(tmp_path / "t.csv") == ROWS


def test_a_single_column_keeps_the_other_separators_as_text(tmp_path):
    (tmp_path / "t.csv").write_text("question\nWho, then?\n")
    assert rows(tmp_path / "t.csv", ["question"]) == [("Who, then?",)]


def test_without_names_to_look_for_a_title_is_passed_and_no_row_is(tmp_path):
    (tmp_path / "t.csv").write_text("Facts\na;b;\n1;2;3\n")
    assert read_table(tmp_path / "t.csv").rows() == [("1", "2", "3", 3)]


def test_a_workbook_with_a_cover_sheet_numbers_and_dates(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me"])
    sheet = workbook.create_sheet()
    for row in (["Posts"], [], ["Post ID", "Text"], [7, dt.datetime(2024, 2, 1)]):
        sheet.append(row)
    workbook.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx", COLUMNS).rows() == [("7", "2024-02-01", 4)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id,text\n1,a", "line 1: has no column 'post_id'; its columns are 'id', 'text'"),
        ("t.csv", 'post_id,text\n1,"two\nlines"\n2,a,b', "line 4: has 3 cells"),
        ("t.csv", 'post_id,text\n1,"open\n2,b', "line 2: has a broken quote"),
        ("t.csv", "post_id,text,Text\n1,a,b", "column 'text' twice"),
        ("t.csv", "", "is empty"),
        ("t.jsonl", '{"post_id": 1, "text": "a"}\n{"post_id":', "line 2: is not valid JSON"),
        ("t.jsonl", '{"a":' + "[" * 5000, "line 1: is not valid JSON"),
        ("t.jsonl", '[\n{"post_id": 1}\n]', "line 1: .*one object a line"),
        ("t.xlsx", "text", "is damaged"),
        ("t.parquet", "text", "not a readable Parquet"),
        ("t.xls", "text", "is not a table"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_table_names_its_line_and_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        rows(tmp_path / name)


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(texts=st.lists(st.text("a0=+-@'\",;\t\né📈 ").map(str.strip).filter(bool), min_size=1, max_size=4))
def test_text_survives_a_round_trip(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.mktemp("table") / f"t.{suffix}"
    write_table(path, pl.DataFrame({"post_id": texts, "text": texts}))
    assert rows(path) == list(zip(texts, texts, strict=True))


def test_spreadsheets_get_no_formula(tmp_path):
    frame = pl.DataFrame({"=name": ["=1+1", "@x"], "n": [-1, 2]})
    write_table(tmp_path / "t.csv", frame)
    write_table(tmp_path / "t.xlsx", frame)
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert list(csv.reader(lines)) == [["'=name", "n"], ["'=1+1", "-1"], ["'@x", "2"]]
    column = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in column] == [("=name", "s"), ("=1+1", "s"), ("@x", "s")]


def test_a_cell_too_long_for_excel_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match="32,767"):
        write_table(tmp_path / "t.xlsx", pl.DataFrame({"text": ["a" * 40_000]}))
    assert list(tmp_path.iterdir()) == []


def test_two_tables_with_one_stem_are_ambiguous(tmp_path):
    (tmp_path / "Posts.CSV").touch()
    assert find_table(tmp_path, "posts").name == "Posts.CSV"
    assert find_table(tmp_path, "labels") is None
    (tmp_path / "posts.xlsx").touch()
    with pytest.raises(InputError, match="more than one posts table"):
        find_table(tmp_path, "posts")


def test_a_stray_cell_far_away_is_named_before_it_takes_all_memory(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["post_id", "text"])
    workbook.active["XFD1048576"] = "stray"
    workbook.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="XFD1048576 is past the limit"):
        read_table(tmp_path / "t.xlsx")


def test_a_spreadsheet_error_is_not_an_empty_cell_in_silence(tmp_path, caplog):
    workbook = openpyxl.Workbook()
    workbook.active.append(["post_id", "text"])
    workbook.active.append(["007", "#REF!"])
    workbook.save(tmp_path / "t.xlsx")
    assert rows(tmp_path / "t.xlsx") == [("007", None)]
    assert "'B2' holds a spreadsheet error" in caplog.text


def test_nan_is_an_empty_cell(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"post_id": "NaN", "text": NaN}')
    assert rows(tmp_path / "t.jsonl") == [("NaN", None)]


def workbook_of(path, **sheets):
    workbook = openpyxl.Workbook()
    for name, lines in sheets.items():
        sheet = workbook.create_sheet(name)
        for line in lines:
            sheet.append(line)
    workbook.save(path)
    return path


def test_a_test_of_the_header_picks_the_sheet_and_the_row(tmp_path, caplog):
    def read(**sheets):
        path = workbook_of(tmp_path / "t.xlsx", **sheets)
        return read_table(path, optional=["file", "date"], is_header=lambda cells: "file" in cells).rows()

    table = [["Exported by", "Ann"], ["file", "date"], ["a.md", "today"]]
    assert read(Notes=[["Read", "me"]], Data=table) == [("a.md", "today", 3)]
    assert not caplog.text
    assert read(Key=[["file", "The name of a file"]], Data=table) == [("a.md", "today", 3)]
    assert "'Data' is read, and not 'Key'" in caplog.text
    with pytest.raises(InputError, match="more than one sheet"):
        read(May=table, June=table)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_cell_limit_counts_the_rows_below_the_header(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(limits, "TABLE_CELLS", 8)
    path = tmp_path / f"t.{suffix}"
    write_table(path, pl.DataFrame({"post_id": list("abc"), "text": ["one\ntwo\nthree"] * 3}))
    assert len(rows(path)) == 3
    write_table(path, pl.DataFrame({"post_id": list("abcde"), "text": list("abcde")}))
    with pytest.raises(InputError, match="limit of 8 cells"):
        rows(path)


def test_a_table_past_the_limit_is_refused_before_its_rows_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", 100)
    (tmp_path / "t.csv").write_text("post_id,text\n1,too,wide\n" + "2,b\n" * 50)
    with pytest.raises(InputError, match="limit of 100 cells"):
        rows(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("content", "message"),
    [("post_id,text" + "," * 200_000, "100,000 columns"), ("post_id,text\n" + "," * 3_000_000, "separators")],
    ids=["header", "row"],
)
def test_an_endless_row_is_refused(tmp_path, content, message):
    (tmp_path / "t.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        rows(tmp_path / "t.csv")


def test_a_long_file_keeps_its_rows_and_lines_across_blocks(tmp_path):
    count = 70_000
    content = "post_id,text\r\n" + "".join(f'{at},"é{at}\r\nand more"\r\n' for at in range(count))
    (path := tmp_path / "t.csv").write_bytes(content.encode())
    expected = [(str(at), f"é{at}\nand more", 2 + 2 * at) for at in range(count)]
    assert read_table(path, COLUMNS).rows() == expected
    path.write_bytes(content.encode() + b"1,caf\xe9")
    with pytest.raises(InputError, match=f"line {2 + 2 * count}: is not UTF-8"):
        rows(path)


def test_a_table_may_come_through_a_pipe():
    out, into = os.pipe()
    os.write(into, b"post_id,text\n007,a\n")
    os.close(into)
    assert read_table(f"/dev/fd/{out}", COLUMNS, suffix=".csv").rows() == [("007", "a", 2)]
    os.close(out)


def test_a_stray_cell_is_found_in_any_spelling_of_its_tag(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", '<x:c t="n" r="XFD1048576"><x:v>1</x:v></x:c>')
    with pytest.raises(InputError, match="XFD1048576 is past the limit"):
        read_table(tmp_path / "t.xlsx")
