import os

import pytest

from chunk_kg import Answerer, open_graph
from support.graph_stores import add_texts, new_group
from with_neo4j import missing_programs, throw_away_server


def pytest_collection_modifyitems(items):
    # A restarted server plans every query anew, so such tests come after those that use it warm.
    items.sort(key=lambda item: "restarted" in item.name)


@pytest.fixture(scope="session", autouse=True)
def _own_stores():
    """Tests never reach the store that the user's environment names."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("CHUNK_KG_", "NEO4J_"))]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def neo4j_server(_own_stores):
    """One real server for the whole run. Tests keep apart by using a group each."""
    if missing := missing_programs():
        pytest.skip(f"the Neo4j tests need Java and Maven; not found: {', '.join(missing)}")
    with throw_away_server() as server, pytest.MonkeyPatch.context() as patch:
        for name, value in server.environment.items():
            if name.startswith("NEO4J_"):
                patch.setenv(name, value)
        yield server


@pytest.fixture(scope="module", params=["sqlite", "neo4j"])
def store_address(request, tmp_path_factory):
    """Runs a test over both stores."""
    if request.param == "sqlite":
        return str(tmp_path_factory.mktemp("store") / "graph.db")
    return request.getfixturevalue("neo4j_server").address


@pytest.fixture
def graph(store_address):
    """An empty graph, in each store."""
    with open_graph(store_address, new_group()) as opened:
        yield opened


@pytest.fixture
def local_graph(tmp_path):
    """An empty graph in SQLite, for what does not depend on the store."""
    with open_graph(tmp_path / "graph.db") as opened:
        yield opened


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


@pytest.fixture(scope="session")
def _tab(_browser):
    from support.browser import Tab

    return Tab(_browser)


@pytest.fixture
def visit(_tab):
    """Open an address in Chromium. A script error, a dialog or a request to anywhere else fails the test."""
    yield _tab.visit
    assert _tab.leave() == []
