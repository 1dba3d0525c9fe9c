"""After any fault the graph verifies, keeps what was acknowledged, and can be finished by running again."""

import random
import signal
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from chunk_kg import open_graph, verify
from chunk_kg.store.schema import CHUNK
from evigraph_common.errors import ServiceError
from support.graph_stores import RuleExtractor, contents, ingest_files, new_group
from support.graph_worker import finish, start_worker

DOCUMENTS = 6


@pytest.fixture
def reports(tmp_path):
    folder = tmp_path / "reports"
    folder.mkdir()
    for number in range(DOCUMENTS):
        (folder / f"{number}.md").write_text(
            f"Norvik {'ASA ' * (number % 2)}acquired Firm {number} because tariffs rose.\n\n"
            + f"Firm {number + 1} sued Norvik.\n\n" * 20
        )
    return folder


def assert_finishes_as_if_unbroken(graph, reports):
    assert verify(graph) == []
    stored = graph.stats().documents
    report = ingest_files(graph, reports)
    assert (report.unchanged, report.added) == (stored, DOCUMENTS - stored)
    with open_graph(":memory:", graph.group) as unbroken:
        ingest_files(unbroken, reports)
        assert contents(graph) == contents(unbroken)


def test_ingest_is_killed(store_address, reports):
    status, steps = finish(start_worker("ingest", store_address, new_group(), path=reports))
    assert status == 0
    for moment in random.Random(0).sample(range(1, steps), 2):
        group = new_group()
        worker = start_worker("ingest", store_address, group, path=reports, die_at=moment)
        assert finish(worker)[0] == -signal.SIGKILL
        with open_graph(store_address, group) as graph:
            assert_finishes_as_if_unbroken(graph, reports)


def test_writers_at_once_with_a_reader(store_address, reports, tmp_path):
    address = store_address if "://" in store_address else str(tmp_path / "new.db")
    group = new_group()

    def write():
        with open_graph(address, group) as graph:
            return ingest_files(graph, reports).added

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write) for _ in range(3)]
        with open_graph(address, group) as graph:
            while wait(writers, timeout=0.02).not_done:
                counts = graph.stats()
                assert counts.chunks == 21 * counts.documents
            assert sum(writer.result() for writer in writers) == DOCUMENTS
            assert_finishes_as_if_unbroken(graph, reports)


def test_the_disk_fills(local_graph, reports):
    connection = local_graph.store._connection
    (pages,) = connection.execute("PRAGMA page_count").fetchone()
    connection.execute(f"PRAGMA max_page_count = {pages + 40}")
    with pytest.raises(ServiceError, match=r"graph\.db: database or disk is full"):
        ingest_files(local_graph, reports)
    assert 0 < local_graph.stats().documents < DOCUMENTS
    with open_graph(local_graph.store.location) as graph:
        assert_finishes_as_if_unbroken(graph, reports)


def test_a_model_fails_midway(graph, reports):
    class Failing(RuleExtractor):
        def extract(self, passages):
            if self.calls == 2:
                raise ServiceError("the LLM server timed out")
            return super().extract(passages)

    with pytest.raises(ServiceError, match="timed out"):
        ingest_files(graph, reports, extractor=Failing())
    assert graph.stats().documents == 2
    assert_finishes_as_if_unbroken(graph, reports)


def test_neo4j_is_killed_and_restarted_during_a_write(neo4j_server, reports, monkeypatch):
    with open_graph(neo4j_server.address, new_group()) as graph:
        put_nodes, writes = graph.store.put_nodes, []

        def put_then_crash(label, nodes):
            put_nodes(label, nodes)
            writes.append(label)
            if label == CHUNK and writes.count(CHUNK) == 3:
                neo4j_server.kill()
                neo4j_server.start()

        monkeypatch.setattr(graph.store, "put_nodes", put_then_crash)
        assert ingest_files(graph, reports).added == DOCUMENTS
        assert writes.count(CHUNK) == DOCUMENTS + 1
        assert_finishes_as_if_unbroken(graph, reports)
