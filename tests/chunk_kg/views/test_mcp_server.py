import os
import sys
from importlib.metadata import version

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from chunk_kg import open_graph
from chunk_kg.cli import main
from support.graph_stores import add_texts

TEXTS = {
    "deals": "Norvik acquired Halden for $410 million. Tariffs rose because talks failed.",
    "courts": "Carver sued Halden. Carver sued Orlane.",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("mcp") / "graph.db"
    with open_graph(path) as graph:
        add_texts(graph, TEXTS, {"deals": "2023-02-12", "courts": "2024-06-03"}, encoder=None)
    return path


@pytest.fixture(scope="module")
def session(store):
    """The SDK's client, talking to the command in a process of its own. `--json` must not stop that."""
    command = ["-c", "from chunk_kg.cli import main; main()", "mcp", "--json", "--store", str(store)]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield portal, client


@pytest.fixture
def call(session):
    portal, client = session

    def call_tool(name, **arguments):
        result = portal.call(client.call_tool, name, arguments)
        return {"error": result.content[0].text} if result.is_error else result.structured_content

    return call_tool


def test_the_eight_tools_are_read_only(session):
    portal, client = session
    tools = portal.call(client.list_tools).tools
    names = ["ask", "search", "facts", "actions", "objects", "topics", "causes", "chunk"]
    assert [tool.name for tool in tools if tool.annotations.read_only_hint and tool.description] == names


def test_ask_and_search_answer_and_leave_the_graph_alone(call, store):
    with open_graph(store) as graph:
        before = graph.revision
        answer = call("ask", question="Who sued the company that Norvik acquired?")
        assert [found["name"] for found in answer["answers"]] == ["Carver"]
        assert call("search", text="lawsuit", limit=1)["result"][0]["document"] == "courts"
        assert graph.revision == before


def test_facts_come_in_pages(call):
    page = call("facts", since="2024", limit=1, offset=1)
    assert (page["total"], [fact["quote"] for fact in page["items"]]) == (2, ["Carver sued Orlane."])


def test_the_five_queries_answer(call):
    [fact] = call("actions", entity="Norvik")["items"]
    assert fact["amount"] == "$410 million"
    sued = call("objects", passive_type="GOT_SUED")["items"]
    assert [fact["object"] for fact in sued] == ["Halden", "Orlane"]
    assert call("topics", chunk=fact["chunk"])["result"] == ["Tariffs"]
    assert call("causes", regex="(?i)tariff")["items"][0]["cause"]["quote"] == "talks failed."
    assert call("chunk", chunk=fact["chunk"])["chunk"]["content"] == TEXTS["deals"]


def test_bad_input_is_a_tool_error_with_its_cause(call):
    assert "Nobody" in call("actions", entity="Nobody")["error"]
    assert "empty" in call("ask", question=" ")["error"]


def test_a_missing_store_is_not_created(tmp_path, run_cli):
    assert "typo.db" in run_cli(main, "mcp", "--store", tmp_path / "typo.db", status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_the_server_gives_its_version(session):
    assert session[1].server_info.version == version("evigraph")


def test_json_with_no_client_is_the_setting_for_one(store, run_cli, monkeypatch):
    monkeypatch.chdir(store.parent)
    setting = run_cli(main, "mcp", "--json", "--store", store.name, "--seed", 0).value["mcpServers"]
    arguments = ["mcp", "--store", str(store.resolve()), "--group", "default", "--seed", "0"]
    assert setting == {"evigraph": {"command": "chunk-kg", "args": arguments}}
