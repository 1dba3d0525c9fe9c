"""What a run leaves for the next, with the real models."""

import pytest

from chunk_kg import Answerer, ingest, open_graph
from chunk_kg.cli import main
from evigraph_common.encoders import batching
from support.graph_stores import RuleExtractor, add_texts, contents, flags, ingest_files, triples

REPORT = """# Courts

Carver Foods sued Halden Steel.

Norvik Shipping acquired Halden Steel for $410 million after a long summer of talks with its owners.

Freight rates rose sharply because storms delayed sailings.
"""


@pytest.fixture
def batches_run(monkeypatch):
    """For each batch of a document that has a memo, whether its model had to run."""
    ran = []

    class Counting(dict):
        def get(self, key):
            ran.append(key not in self)
            return super().get(key)

    original = batching.Memo.from_bytes
    monkeypatch.setattr(
        batching.Memo, "from_bytes", lambda packed: batching.Memo(Counting(original(packed).earlier))
    )
    return ran


def fresh(path):
    with open_graph(":memory:") as graph:
        ingest(graph, path)
        return contents(graph)


def test_facts_added_later_and_an_edit_give_the_graph_of_a_fresh_ingestion(
    local_graph, tmp_path, run_cli, batches_run
):
    (path := tmp_path / "report.md").write_text(REPORT)
    run_cli(main, "ingest", path, "--no-facts", *flags(local_graph))
    assert "1 document has no facts yet" in run_cli(main, "facts", *flags(local_graph)).stderr
    assert not local_graph.facts()
    assert "Carver Foods sued" in Answerer(local_graph).ask("Who sued Halden Steel?").evidence[0].quote

    assert ingest(local_graph, path).replaced == 1
    assert contents(local_graph) == fresh(path)
    assert not run_cli(main, "facts", *flags(local_graph)).stderr

    path.write_text(REPORT.replace("Carver Foods", "Orlane Robotics"))
    batches_run.clear()
    ingest(local_graph, path)
    assert 0 < sum(batches_run) < len(batches_run) / 2
    assert ("Orlane Robotics", "SUED", "Halden Steel") in triples(local_graph.facts())
    assert contents(local_graph) == fresh(path)


def test_without_facts_an_unchanged_document_keeps_its_own(graph):
    add_texts(graph, {"a": "Apple sued Intel.", "b": "Google sued Oracle."})
    report = add_texts(
        graph, {"a": "Apple sued Intel.", "b": "Google sued Sun."}, extractor=None, facts=False
    )
    assert (report.unchanged, report.replaced) == (1, 1)
    assert triples(graph.facts()) == [("Apple", "SUED", "Intel")]


def test_a_question_for_facts_is_told_that_some_documents_have_none(local_graph):
    add_texts(local_graph, {"a": "Apple sued Intel."}, encoder=None)
    add_texts(local_graph, {"b": "Google sued Intel."}, encoder=None, extractor=None, facts=False)
    for question in ("Who sued Intel?", "Whom did Google sue?"):
        assert "1 document has no facts yet" in Answerer(local_graph).ask(question).note


def test_an_extractor_is_refused_without_facts(local_graph, examples):
    with pytest.raises(ValueError, match="looks for facts"):
        ingest_files(local_graph, examples / "reports", extractor=RuleExtractor(), facts=False)
