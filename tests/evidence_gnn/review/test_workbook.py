"""The workbook as a reviewer meets it, and what comes back from it as labels."""

import openpyxl
import pytest

import evidence_gnn
from evidence_gnn import Evidence, Prediction, import_files, load_dataset, write_predictions
from evigraph_common import InputError
from support.evidence_data import write_tables

SENTENCES = ["Rent is due monthly.", "Rent rises yearly.", "=No pets are allowed."]


def predicted(post, criterion, p_evidence, *sids):
    evidence = [
        Evidence(sid=sid, text=SENTENCES[sid], p=0.8, section="=Terms", context="[…]") for sid in sids
    ]
    fields = {"p_evidence": p_evidence, "has_evidence": bool(sids), "ranking": sids, "evidence": evidence}
    return Prediction(post_id=post, criterion_id=criterion, **fields)


@pytest.fixture
def book(tmp_path):
    """Rows 2 and 3 are a's rent, 4 its pets, and 5 and 6 are b's."""
    for name in ("a.txt", "b .txt"):
        (tmp_path / name).write_text("\n\n".join(SENTENCES))
    write_tables(tmp_path, criteria="criterion_id,text\nrent,Rent is due.\npets,Pets are banned.")
    queries = [("a", "rent", 0.9, 0, 1), ("a", "pets", 0.95, 2), ("b", "rent", 0.4), ("b", "pets", 0.02)]
    write_predictions(tmp_path / "review.xlsx", [predicted(*query) for query in queries])
    return tmp_path / "review.xlsx"


def read_back(book, **cells):
    workbook, folder = openpyxl.load_workbook(book), book.parent
    for cell, value in cells.items():
        workbook["Quotes"][cell] = value
    workbook.save(book)
    imported = import_files(sorted(folder.glob("*.txt")), folder / "criteria.csv", folder / "data", book)
    dataset = load_dataset(folder / "data")
    assert dataset.counts() == imported.counts
    return [
        sids if known else None for sids, known in zip(dataset.gold_sids(), dataset.reviewed, strict=True)
    ]


def test_the_overview_holds_coloured_numbers_that_link_to_their_quotes(book):
    workbook = openpyxl.load_workbook(book)
    cells = [cell for row in workbook["Overview"]["B2:C3"] for cell in row]
    assert [cell.value for cell in cells] == [0.9, 0.95, 0.4, 0.02]
    assert [cell.hyperlink.location for cell in cells] == [f"Quotes!D{row}" for row in (2, 4, 5, 6)]
    found, also_found, unsure, none = (cell.fill.fgColor.rgb for cell in cells)
    assert found == also_found
    assert len({found, unsure, none}) == 3
    header, first, *_ = workbook["Quotes"].values
    assert dict(zip(header, first, strict=True)).items() >= {"section": "=Terms", "reviewed": None}.items()
    assert all(cell.data_type != "f" for sheet in workbook for row in sheet for cell in row)


def test_an_untouched_workbook_becomes_labels_with_a_warning(book, caplog):
    assert read_back(book) == [[0, 1], [2], [], []]
    assert "no row is marked as reviewed" in caplog.text


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ({"I4": "yes", "I5": "X"}, [None, [2], [], None]),
        ({"I2": True, "D3": None, "I6": "no"}, [[0], None, None, None]),
        ({"I4": "yes", "A7": "b", "B7": "pets", "D7": "No pets are allowed"}, [None, [2], None, [2]]),
        ({"A7": "a", "I7": "yes"}, [[0, 1], [2], None, None]),
    ],
)
def test_only_what_is_marked_as_reviewed_becomes_labels(book, caplog, cells, labels):
    assert read_back(book, **cells) == labels
    assert "WARNING" not in caplog.text


def test_a_query_that_is_marked_in_part_is_left_out_and_named(book, caplog):
    assert read_back(book, I2="yes", I4="yes") == [None, [2], None, None]
    assert "line 3 is not marked as reviewed" in caplog.text


def test_an_unclear_mark_and_a_newer_workbook_are_refused(book):
    with pytest.raises(InputError, match="line 2: reviewed 'later' is none of"):
        read_back(book, I2="later")
    workbook = openpyxl.load_workbook(book)
    workbook.custom_doc_props["format_version"].value = "3"
    workbook.save(book)
    with pytest.raises(InputError, match="version 3, and this release reads up to 2"):
        read_back(book)


def test_predictions_of_imported_files_keep_their_offsets_and_sections(examples, contracts, contracts_model):
    predictions = evidence_gnn.EvidenceModel.load(contracts_model).predict(contracts)
    (found,) = (p for p in predictions if "brindle" in p.post_id and p.criterion_id == "return")
    quote, text = found.evidence[0], (examples / "evidence" / found.post_id).read_text()
    assert text[quote.start : quote.end] == quote.text
    assert quote.section == "Term"
    assert "written notice. […]" in quote.context
