"""Files of each format, from a folder to their chunks, facts and pages."""

import datetime as dt
import zipfile
from email.message import EmailMessage

import openpyxl
import pytest
from pptx import Presentation

from chunk_kg import verify
from chunk_kg.cli import main
from evigraph_common import limits
from evigraph_common.documents import markdown
from support.graph_stores import ingest_files
from support.office_files import write_pdf

_BOOK = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
    '<rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
    "book.opf": '<package xmlns="http://www.idpf.org/2007/opf"><manifest>'
    '<item id="one" href="one.xhtml" media-type="application/xhtml+xml"/></manifest>'
    '<spine><itemref idref="one"/></spine></package>',
    "one.xhtml": "<html><body><h1>Suits</h1><p>Brightwave Systems sued Orlane Robotics.</p></body></html>",
}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "files").mkdir()
    deck = Presentation()
    for title, body in [("Agenda", "Welcome"), ("Deals", "Norvik Shipping acquired Halden Steel.")]:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    deck.save(folder / "deck.pptx")

    workbook = openpyxl.Workbook()
    for row in [("Port", "Calls", "Berths"), ("Oslo", None, 4), ("Riga", 712, 9)]:
        workbook.active.append(row)
    workbook.save(folder / "ports.xlsx")
    (folder / "log.csv").write_text("Year,Event\n2021,Tessaly Capital invested in Carver Foods.\n")

    message = EmailMessage()
    message["Subject"], message["Date"] = "Staff", "Tue, 05 Mar 2024 09:00:00 +0100"
    message.set_content("Lindmoor Dairy hired Ingrid Solheim.")
    (folder / "note.eml").write_bytes(message.as_bytes())
    with zipfile.ZipFile(folder / "book.epub", "w") as book:
        for name, content in _BOOK.items():
            book.writestr(name, content)
    return folder


def test_slides_sheets_mail_and_books_are_ingested(local_graph, folder):
    report = ingest_files(local_graph, folder)
    assert (report.added, report.failed) == (5, 0)
    facts = {fact.document.removeprefix("files/"): fact for fact in local_graph.facts()}
    assert {name: fact.object for name, fact in facts.items()} == {
        "book.epub": "Orlane Robotics",
        "deck.pptx": "Halden Steel",
        "log.csv": "Carver Foods",
        "note.eml": "Ingrid Solheim",
    }
    assert (facts["deck.pptx"].page, facts["note.eml"].valid_at) == (2, dt.date(2024, 3, 5))
    (table,) = local_graph.chunks(document="files/ports.xlsx")
    assert (table.kind, table.content) == ("table", "Port | Calls | Berths\nOslo |  | 4\nRiga | 712 | 9")
    assert verify(local_graph) == []


def test_ask_reads_every_format_and_not_its_own_tables(folder, run_cli, tmp_path):
    (questions := folder / "questions.jsonl").write_text(
        '{"question": "Who acquired Halden Steel?", "text": "x"}\n'
    )
    options = ["--docs", folder, "--store", tmp_path / "g.db", "--questions", questions]
    for _ in range(2):
        result = run_cli(main, "ask", *options, "--out", folder / "answers.jsonl", "--json")
        assert result.value[0]["evidence"][0]["page"] == 2
        assert "Not ingested" not in result.stderr
    assert len(run_cli(main, "documents", "--store", tmp_path / "g.db", "--json").value) == 5


@pytest.mark.parametrize("name", ["meta.csv", "meta.jsonl"])
def test_the_metadata_table_in_a_folder_is_no_document(local_graph, tmp_path, name):
    (folder := tmp_path / "files").mkdir()
    (folder / "a.md").write_text("Apple sued Intel.")
    rows = {"meta.csv": "name,desk\na,Courts\n", "meta.jsonl": '{"name": "a", "desk": "Courts"}\n'}
    (folder / name).write_text(rows[name])
    assert ingest_files(local_graph, folder, metadata=folder / name).failed == 0
    assert [(d.name, d.metadata) for d in local_graph.documents()] == [("files/a.md", {"desk": "Courts"})]


def test_a_place_in_a_chunk_has_its_own_page(graph, tmp_path):
    ingest_files(
        graph, write_pdf(tmp_path / "a.pdf", ["Cover.", "\f", "Apple sued Intel and", "\f", "won. It paid."])
    )
    chunk = graph.chunks()[-1]
    assert chunk.content == "Apple sued Intel and won. It paid."
    assert [graph.page_at(chunk.uuid, chunk.content.index(word)) for word in ("Apple", "It paid")] == [2, 3]


def test_a_file_past_the_limit_is_refused_before_it_is_parsed(local_graph, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 100)
    monkeypatch.setattr(markdown, "_parser", None)
    (path := tmp_path / "a.md").write_text("Prices rose.\n\n" * 10)
    (failure,) = ingest_files(local_graph, path).failures
    assert "limit of 100 characters" in failure.cause
