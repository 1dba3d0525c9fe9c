import io

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

from chunk_kg import export_graph, import_graph, open_graph
from chunk_kg.server.pdf_pages import draw_page, mark_page
from evigraph_common import InputError
from support.graph_stores import ingest_files
from support.pdf_pages import LEADING, TOP, Drawing

SENTENCE = "Carver sued Halden over the delivery of storage tanks."


def write(path, *lines):
    drawing = Drawing(path)
    drawing.lines(lines)
    return drawing.read().text


def lines_marked(graph, start, end):
    boxes = mark_page(graph, "a.pdf", 1, start, end).boxes
    return [round(((box.top + box.height) * 792 - (792 - TOP)) / LEADING) for box in boxes]


def test_a_quote_is_found_over_a_broken_word_and_among_its_twins(local_graph, tmp_path):
    lines = [SENTENCE, "", "In May it went on. Carver sued Halden over the deliv-", "ery of storage tanks."]
    text = write(tmp_path / "a.pdf", *lines)
    ingest_files(local_graph, tmp_path / "a.pdf")
    assert lines_marked(local_graph, 0, len(SENTENCE)) == [0]
    assert lines_marked(local_graph, text.rindex("Carver"), len(text)) == [2, 3]


@pytest.mark.parametrize("turn", [0, 90])
def test_the_box_covers_the_ink_of_a_turned_and_cropped_page(local_graph, tmp_path, turn):
    write(tmp_path / "plain.pdf", SENTENCE)
    pdf = pdfium.PdfDocument(tmp_path / "plain.pdf")
    pdf[0].set_rotation(turn)
    pdf[0].set_cropbox(40, 300, 500, 760)
    pdf.save(tmp_path / "a.pdf")
    ingest_files(local_graph, tmp_path / "a.pdf")
    (box,) = mark_page(local_graph, "a.pdf", 1, 0, len(SENTENCE)).boxes
    picture = np.array(Image.open(io.BytesIO(draw_page(local_graph, "a.pdf", 1))).convert("L"))
    down, across = np.nonzero(picture < 128)
    ink = np.array([across.min(), down.min(), np.ptp(across), np.ptp(down)]) / len(picture)
    assert [box.left, box.top, box.width, box.height] == pytest.approx(ink, abs=0.01)


def test_a_file_that_no_longer_holds_the_text_is_not_passed_off_for_it(local_graph, tmp_path):
    path = tmp_path / "a.pdf"
    text = write(path, SENTENCE, "It asks for $410 million.")
    ingest_files(local_graph, path)
    write(path, SENTENCE, "It asks for $975 million.")
    assert lines_marked(local_graph, text.index("It asks"), len(text)) == []
    write(path, "The salaries of the staff are listed below.")
    with pytest.raises(InputError, match="has changed"):
        draw_page(local_graph, "a.pdf", 1)
    path.write_text("no PDF")
    with pytest.raises(InputError, match="has changed"):
        draw_page(local_graph, "a.pdf", 1)
    path.unlink()
    with pytest.raises(InputError, match="has moved"):
        draw_page(local_graph, "a.pdf", 1)


def test_an_imported_pdf_has_pages_once_its_file_is_ingested(local_graph, tmp_path):
    write(tmp_path / "a.pdf", SENTENCE)
    with open_graph(":memory:") as origin:
        ingest_files(origin, tmp_path / "a.pdf")
        export_graph(origin, tmp_path / "export.jsonl")
    import_graph(local_graph, tmp_path / "export.jsonl")
    with pytest.raises(InputError, match="came from an export"):
        draw_page(local_graph, "a.pdf", 1)
    assert ingest_files(local_graph, tmp_path / "a.pdf").unchanged == 1
    assert lines_marked(local_graph, 0, len(SENTENCE)) == [0]
