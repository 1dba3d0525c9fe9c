"""Starting, reading --docs meanwhile, and ending."""

import json
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from chunk_kg import Answerer, open_graph, verify
from chunk_kg.cli import main
from chunk_kg.server.ingesting import BackgroundIngestion
from chunk_kg.server.serving import listen
from support.graph_stores import add_texts, flags, ingest_files, new_group
from support.serving import Client, serving

CLIENTS = 20
ANSWERS = {"Who acquired Halden Steel?": "Norvik Shipping", "Who sued Halden Steel?": "Carver Foods"}


def test_twenty_clients_get_the_answers_of_one_while_documents_are_read(local_graph, tmp_path, visit):
    text = "Norvik Shipping acquired Halden Steel.\n\nCarver Foods sued Halden Steel."
    add_texts(local_graph, {"news": text}, encoder=None)
    alone = {question: Answerer(local_graph).ask(question).model_dump(mode="json") for question in ANSWERS}
    assert {question: answer["answer"] for question, answer in alone.items()} == ANSWERS
    docs = tmp_path / "docs"
    docs.mkdir()
    for number in range(4):
        (docs / f"{number}.txt").write_text(f"Berth {number} is open on weekdays.")
    (docs / "deleted.txt").write_text("Ostra Marine acquired Carver Foods.")
    ingest_files(local_graph, docs / "deleted.txt", encoder=None)
    (docs / "deleted.txt").unlink()
    (docs / "broken.pdf").write_text("no PDF")

    def ask_at_once():
        questions = [*ANSWERS] * (CLIENTS // len(ANSWERS))
        with ThreadPoolExecutor(CLIENTS) as clients:
            replies = list(clients.map(lambda question: client.post("ask", question=question), questions))
        for question, reply in zip(questions, replies, strict=True):
            assert (reply["answer"], reply["evidence"]) == (ANSWERS[question], alone[question]["evidence"])
            assert reply["partial"] or reply["documents"] == 6

    with ExitStack() as stack:

        def start_while_no_write_can_land():
            client = stack.enter_context(serving(local_graph, docs))
            page = visit(client.url, "#q=Who acquired Pellam Ports?")
            assert page.inner_text("#answer") == "Nothing found so far."
            page.get_by_text("Reading documents: 0 of 5.").wait_for()
            return client, page

        client, page = local_graph.store.write(start_while_no_write_can_land)
        client.wait_until(lambda status: status["documents"] > 2)
        ask_at_once()
        status = client.wait_until(lambda status: status["ingestion"]["state"] == "done")
        assert (status["ingestion"]["done"], status["ingestion"]["report"]["added"]) == (5, 4)
        assert "deleted.txt" in status["ingestion"]["warnings"][-1]
        assert not client.post("ask", question="Who acquired Carver Foods?")["has_evidence"]

        page.get_by_text("6 documents. 1 could not be read.").wait_for()
        assert "broken.pdf" in page.locator("#progress li").first.text_content()
        page.get_by_role("button", name="Show what is new").click()
        assert page.inner_text("#answer") == "The documents do not say."


def test_neo4j_is_served_while_documents_are_read(neo4j_server, tmp_path, monkeypatch):
    (tmp_path / "ferry.md").write_text("The ferry leaves at noon.")
    states, take = [], BackgroundIngestion._take
    monkeypatch.setattr(
        BackgroundIngestion, "_take", lambda job, e: take(job, e) or states.append(job.progress)
    )
    with open_graph(neo4j_server.address, new_group()) as graph:
        add_texts(graph, {"news": "Norvik Shipping acquired Halden Steel."}, encoder=None)
        with serving(graph, tmp_path / "ferry.md") as client:
            assert client.wait_until(lambda status: status["ingestion"]["state"] == "done")["documents"] == 2
            assert client.post("ask", question="Who acquired Halden Steel?")["answer"] == "Norvik Shipping"
            assert client.post("search", text="boat at midday")[0]["document"] == "ferry.md"
            assert client.get("document", name="ferry.md")["total"] == 1
            assert client.get("entity", name="halden steel")["total"] == 1
            assert len(client.get("graph")["facts"]) == 1
        assert verify(graph) == []
    assert (0, 1, 1.0) in [(state.done, state.step, state.step_share) for state in states]


def test_a_server_that_is_killed_leaves_a_whole_store_and_no_process(local_graph, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    for number in range(200):
        (docs / f"{number}.txt").write_text(f"berth {number} is open.\n\nit is closed at night.")
    command = [sys.executable, "-c", "from chunk_kg.cli import main; main()", "serve", "--port", "0"]
    with subprocess.Popen([*command, "--docs", docs, *flags(local_graph)], stderr=subprocess.PIPE) as server:
        try:
            while server.poll() is None and not local_graph.revision:
                time.sleep(0.05)
            time.sleep(random.Random(0).uniform(0, 0.2))
        finally:
            server.kill()
        server.communicate(timeout=60)  # The pipe ends only when the server's children have.
    counts = local_graph.stats()
    assert 0 < counts.documents < 200
    assert (counts.chunks, verify(local_graph)) == (2 * counts.documents, [])


def test_the_command_prints_its_address_and_ends_quietly(local_graph):
    start = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # A runner may ignore it.
    )
    command = [
        sys.executable,
        "-c",
        f"{start}; from chunk_kg.cli import main; main()",
        "serve",
        "--port",
        "0",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--json", *flags(local_graph)], **pipes) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            assert Client(url).get("documents") == []
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.communicate(), process.returncode) == (("", ""), 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--store", "missing.db"], "missing.db"),
        (["--store", ":memory:"], "in memory"),
        (["--docs", "nowhere"], "nowhere: No such file"),
        (["--docs", "."], "holds no document"),
        (["--ontology", "types.toml"], "an ontology applies"),
        (["--port", "70000"], "65535"),
    ],
)
def test_bad_input_starts_no_server(run_cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in run_cli(main, "serve", "--port", 0, *arguments, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_port_that_is_taken_is_named(run_cli, local_graph):
    with listen(0) as taken:
        port = taken.getsockname()[1]
        result = run_cli(main, "serve", "--port", port, *flags(local_graph), status=2)
    assert f"port {port} cannot be used" in result.stderr
