import pytest

from chunk_kg import open_graph
from support.graph_stores import add_texts, ingest_files
from support.pdf_pages import Drawing
from support.serving import serving

MARKUP = "<img src=x onerror=alert(1)>"
TEXTS = {
    "deals": "# Deals\n\nPrices 📈 again. Norvik Shipping acquired Halden Steel. The mill is old.",
    "courts": "Carver Foods sued Halden Steel.\n\nSociété Générale sued Carver Foods.",
    "long": "\n\n".join(f"Berth {number} is open." for number in range(130)),
}


@pytest.fixture(scope="module")
def served_graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    drawing = Drawing(folder / "minutes.pdf")
    drawing.lines(["The board met in the spring and approved the accounts."])
    drawing.turn_page()
    drawing.lines(["The board also heard a report on the harbour."])
    drawing.lines(["Ostra Marine invested in Pellam Ports."], line=20)
    drawing.canvas.save()
    with open_graph(folder / "graph.db") as graph:
        add_texts(graph, TEXTS, {"deals": "2023-02-12", "courts": "2024-06-03"}, encoder=None)
        add_texts(graph, {f"{MARKUP}.txt": f"Orlane hired {MARKUP} Lund."}, form="text", encoder=None)
        ingest_files(graph, drawing.path, encoder=None)
        yield graph


@pytest.fixture(scope="module")
def client(served_graph):
    with serving(served_graph) as client:
        yield client
