import pytest

from chunk_kg import Answerer, open_graph
from support.graph_stores import add_texts, new_group

NEWS = {
    "deals": "# Deals\n\nNorvik Shipping acquired Halden Steel for $410 million."
    " The mill employs about 900 people."
    "\n\nTessaly Capital invested in Carver Foods.\n\nTessaly Capital invested in Orlane Robotics.",
    "courts": "Carver Foods sued Halden Steel.\n\nBrightwave Systems sued Orlane Robotics."
    "\n\nOstra Marine is in talks to buy Pellam Ports.",
    "recap": "Analysts looked back on the year. Carver Foods sued Halden Steel.",
    "markets": "Orlane Robotics partnered with Pellam Ports.\n\nPellam Ports sued Brightwave Systems."
    "\n\nFreight rates rose sharply because storms delayed sailings.",
    "undated": "Lindmoor Mills sued Tessaly Capital.\n\nLindmoor Dairy hired Ingrid Solheim."
    "\n\nOstra Marine filed a lawsuit against Pellam Ports.",
}
DATES = {"deals": "2023-02-12", "courts": "2024-06-03", "recap": "2024-12-30", "markets": "2025-01-20"}


def _news_answerer(store):
    with open_graph(store, new_group()) as graph:
        add_texts(graph, NEWS, DATES, encoder=None)
        yield Answerer(graph)


@pytest.fixture(scope="session")
def answerer(tmp_path_factory):
    """The real models over NEWS. Its facts come from rules, which miss "filed a lawsuit"."""
    yield from _news_answerer(tmp_path_factory.mktemp("news") / "news.db")


@pytest.fixture(scope="module")
def answerer_in_each_store(store_address):
    yield from _news_answerer(store_address)
