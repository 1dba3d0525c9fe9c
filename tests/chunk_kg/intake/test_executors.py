import json
import pickle
import socket

import pytest

from chunk_kg import make_extractor, open_graph, verify
from chunk_kg.cli import main
from chunk_kg.intake.executors import cluster as dask_executor
from evigraph_common.errors import InputError, ServiceError
from loopback_cluster import HOST, loopback_cluster, only_loopback
from support.failing_workers import OtherInWorkers, Troubled
from support.graph_stores import RuleExtractor, contents, ingest_files


@pytest.fixture
def folder(tmp_path):
    """More documents than are submitted at once, with failures, and names that depend on the order."""
    lines = [{"doc_id": f"d{n}", "text": f"Firm {n} sued Firm {n % 7}.\n\nWages rose."} for n in range(40)]
    lines[3]["text"], lines[5]["text"], lines[20]["text"] = "Bad news.", "Odd news.", "Fatal sued Intel."
    later = [{"doc_id": "d39", "text": "Apple acquired Beats."}, lines[38]]
    texts = {"a.jsonl": lines, "b.jsonl": later}
    (folder := tmp_path / "news").mkdir()
    for name, rows in texts.items():
        (folder / name).write_text("\n".join(map(json.dumps, rows)))
    (folder / "c.pdf").write_text("no PDF")
    return folder


def ingested(folder, deaths=0, **options):
    with open_graph(":memory:") as graph:
        report = ingest_files(graph, folder, extractor=Troubled(folder.parent, deaths), **options)
        assert verify(graph) == []
        return report, contents(graph)


def test_local_workers_give_the_graph_of_one_process_though_one_dies(folder, caplog):
    report, graph = ingested(folder, deaths=1, workers=2)
    assert "A worker died" in caplog.text and "an odd passage" in caplog.text
    assert (report.added, report.replaced, report.unchanged, report.failed) == (39, 1, 1, 2)
    assert (report, graph) == ingested(folder)


def test_workers_that_keep_dying_end_the_run_and_the_next_goes_on(folder, local_graph):
    with pytest.raises(ServiceError, match="a worker died 3 times"):
        ingest_files(local_graph, folder, extractor=Troubled(folder.parent, deaths=99), workers=2)
    ingest_files(local_graph, folder, extractor=Troubled(folder.parent))
    assert contents(local_graph) == ingested(folder)[1]


def test_a_dask_cluster_gives_that_graph_though_a_worker_is_killed(folder, local_graph):
    with loopback_cluster(2) as cluster, only_loopback(cluster.hosts_log):
        assert ingested(folder, deaths=1, scheduler=cluster.address) == ingested(folder)
        assert (folder.parent / "death 0").exists()

        with pytest.raises(ServiceError, match="a worker has other models"):
            ingest_files(local_graph, folder, extractor=OtherInWorkers(), scheduler=cluster.address)
        assert set(cluster.hosts_log.read_text().split()) == {HOST}


def test_a_scheduler_that_does_not_answer_is_named(folder, local_graph, monkeypatch, tmp_path):
    monkeypatch.setattr(dask_executor, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unused, only_loopback(tmp_path / "hosts"):
        unused.bind((HOST, 0))
        with pytest.raises(ServiceError, match="cannot be reached"):
            ingest_files(local_graph, folder, scheduler=f"{HOST}:{unused.getsockname()[1]}")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--workers", "0"], "--workers"),
        (["--workers", "2", "--scheduler", "anywhere"], "not both"),
        (["--scheduler", ""], "no scheduler's address"),
    ],
)
def test_bad_options_are_refused(run_cli, folder, options, cause):
    assert cause in run_cli(main, "ingest", folder, "--store", ":memory:", *options, status=2).stderr


def test_an_extractor_that_cannot_be_sent_is_refused(folder, local_graph):
    class Local(RuleExtractor):
        pass

    with pytest.raises(InputError, match="can be pickled"):
        ingest_files(local_graph, folder, extractor=Local(), workers=2)


def test_the_real_extractor_is_sent_without_the_key(scripted_llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-secret")
    extractor = make_extractor(llm="scripted")
    packed = pickle.dumps(extractor)
    assert b"a-secret" not in packed
    assert pickle.loads(packed).fingerprint == extractor.fingerprint
