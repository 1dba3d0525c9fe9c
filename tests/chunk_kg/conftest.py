import os

import pytest

from chunk_kg import open_graph
from support.graph_stores import new_group
from with_neo4j import missing_programs, throw_away_server


def pytest_collection_modifyitems(items):
    # A restarted server plans every query anew, so its test comes after those that use it warm.
    items.sort(key=lambda item: "neo4j_is_killed" in item.name)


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
