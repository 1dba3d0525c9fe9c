import openpyxl
import pytest

from evigraph_common import limits, read_document
from evigraph_common.documents import find_documents
from evigraph_common.documents.office.number_formats import show_number
from support.read_blocks import kinds, tables


@pytest.mark.parametrize(
    ("stored", "code", "shown"),
    [
        ("0.30000000000000004", "General", "0.3"),
        ("0.125", "0.0%", "12.5%"),
        ("2.5", "0", "3"),
        ("-1234.5", "#,##0.00", "-1,234.50"),
        ("-1234", "#,##0_);[Red](#,##0)", "(1,234)"),
        ("-5", "0;[Red]0", "-5"),
        ("1234567", '[$€-407]0.0,,"M"', "€1.2M"),
        ("-5", '0" (est.)"', "-5 (est.)"),
        ("-5", '0;[Red]0" (est.)"', "-5 (est.)"),
        ("2.5", 'General" kg"', "2.5 kg"),
        ("777", ";;;", ""),
        ("150", "00000", "00150"),
        ("45356", "d-mmm-yy", "2024-03-05"),
        ("45356", "[$-409]mmm yyyy;@", "2024-03"),
        ("1.5", "[h]:mm", "36:00:00"),
        ("1e30", "yyyy", "1e30"),
    ],
)
def test_numbers_are_shown_in_their_format(stored, code, shown):
    assert show_number(stored, code) == shown


def test_a_workbook_is_read_as_it_is_shown(tmp_path, caplog):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Income"
    rows = [["Results"], ["(in millions)"], [], [None, 2024, "Draft", 2023], ["Sales", 84, 1, 70], []]
    rows += [["Margin", None, 1, 0.125], ["Old", 1, 1, 1], ["Total", "=B5", 1, 2], [], ["Unaudited."], []]
    for row in [*rows, ["Depots"], ["Town", "Staff"], ["Oslo", 4]]:
        sheet.append(row)
    sheet["D7"].number_format = "0.0%"
    sheet.column_dimensions["C"].hidden = sheet.row_dimensions[8].hidden = True
    secret = book.create_sheet("Secret")
    secret["A1"], secret.sheet_state = "No", "hidden"
    book.save(tmp_path / "a.xlsx")
    document = read_document(tmp_path / "a.xlsx")
    income = [["", "2024", "2023"], ["Sales", "84", "70"], ["Margin", "", "12.5%"], ["Total", "", "2"]]
    assert tables(document) == [
        ("Results (in millions)", 1, income),
        ("Depots", 1, [["Town", "Staff"], ["Oslo", "4"]]),
    ]
    assert [text for kind, text in kinds(document) if kind == "heading"] == ["Income"]
    assert "cell 'B9' holds a formula that was never computed" in caplog.text
    assert "what is hidden of sheet 'Income', 'Secret' is not read" in caplog.text


@pytest.mark.parametrize("separator", ",;\t")
def test_csv_keeps_empty_cells_under_any_separator(tmp_path, separator):
    lines = ["Firm^Paid^Owed", '"Velmar,\nOslo"^^"5,5"', "Oskel^007"]
    (tmp_path / "a.csv").write_text("\n".join(lines).replace("^", separator))
    rows = [["Firm", "Paid", "Owed"], ["Velmar, Oslo", "", "5,5"], ["Oskel", "007", ""]]
    assert tables(read_document(tmp_path / "a.csv")) == [("", 1, rows)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("checklist.csv", "Text\nIt may be ended.", "is a checklist"),
        ("labels.csv", "Review\n\nPost ID;criterion_id;quote\na.md;1;Yes", "is a checklist"),
        ("dates.tsv", "name\tdate\na\t2024-01-02", "is a table about the documents"),
        ("broken.xlsx", "no workbook", "is damaged"),
        ("data.csv", "1,2\n" * (limits.FOLDER_SHEET_BYTES // 3), "is larger than"),
    ],
    ids=lambda value: value[:13],
)
def test_a_sheet_beside_the_documents_is_one_only_if_named(tmp_path, caplog, name, content, cause):
    for file, text in {"a.md": "Yes", "staff.csv": "Name,Role\nAda,Chair", name: content}.items():
        (tmp_path / file).write_text(text)
    assert [file.path.name for file in find_documents([tmp_path])] == ["a.md", "staff.csv"]
    assert f"{name} {cause}" in caplog.text
    assert len(find_documents([tmp_path, tmp_path / name])) == 3
    assert len(find_documents([tmp_path], exclude=[tmp_path / "staff.csv"])) == 1


def test_names_of_groups_above_the_columns_are_part_of_the_header(tmp_path):
    (path := tmp_path / "t.csv").write_text("Unit,,Results,\nName,Port,Sales,Cost\nFerries,Veld,12,9\n")
    assert read_document(path).blocks[0].table.header_rows == 2
    path.write_text("Name,Port,Sales,Cost\nFerries,Veld,none,none\nPorts,Veld,12,9\n")
    assert read_document(path).blocks[0].table.header_rows == 1
