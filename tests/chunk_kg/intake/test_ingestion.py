import datetime as dt

import pytest

from chunk_kg import verify
from chunk_kg.cli import main
from chunk_kg.records.extraction import ExtractedFact, Extraction
from evigraph_common.errors import InputError
from support.graph_stores import (
    RuleExtractor,
    WordEncoder,
    add_texts,
    contents,
    flags,
    ingest_files,
    triples,
)


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write_file


def names(graph):
    return [document.name for document in graph.documents()]


def test_a_second_run_changes_nothing_and_runs_no_model(graph, write):
    folder = write("reports/2024/a.md", "Apple sued Intel.").parent.parent
    assert ingest_files(graph, folder).added == 1
    revision, extractor = graph.revision, RuleExtractor()
    assert ingest_files(graph, folder, extractor=extractor).unchanged == 1
    assert (graph.revision, extractor.calls, names(graph)) == (revision, 0, ["reports/2024/a.md"])


def test_a_changed_file_replaces_its_document_and_all_that_rested_on_it(graph, write):
    ingest_files(graph, write("a.md", "Apple sued Intel because tariffs rose."))
    assert ingest_files(graph, write("a.md", "Apple acquired Beats.")).replaced == 1
    assert triples(graph.facts()) == [("Apple", "ACQUIRED", "Beats")]
    assert (graph.stats().entities, graph.stats().topics, verify(graph)) == (2, 0, [])


@pytest.mark.parametrize("option", [{"date": "2020-01-01"}, {"extractor": RuleExtractor("other models")}])
def test_another_date_or_model_replaces_a_document(local_graph, write, option):
    path = write("a.md", "Apple sued Intel.")
    ingest_files(local_graph, path)
    assert ingest_files(local_graph, path, **option).replaced == 1


def test_a_given_date_holds_until_another_is_given(local_graph, write):
    path = write("a.md", "Apple sued Intel.")
    ingest_files(local_graph, path, date="2020-01-01")
    assert ingest_files(local_graph, path).unchanged == 1
    assert local_graph.facts()[0].valid_at == dt.date(2020, 1, 1)


def test_a_paragraph_that_recurs_is_a_chunk_each_time(graph):
    add_texts(graph, {"a": "Apple sued Intel.\n\nApple sued Intel.", "b": "Apple sued Intel."})
    assert (graph.stats().chunks, graph.stats().facts, graph.stats().entities) == (3, 3, 2)


def test_another_file_with_a_used_name_is_refused_until_told_what_to_do(local_graph, write):
    first, second = write("x/a.md", "Apple sued Intel."), write("y/a.md", "Google sued Oracle.")
    ingest_files(local_graph, first)
    (failure,) = ingest_files(local_graph, second).failures
    assert "--prefix" in failure.cause
    assert triples(local_graph.facts()) == [("Apple", "SUED", "Intel")]
    assert ingest_files(local_graph, second, replace=True).replaced == 1
    assert ingest_files(local_graph, first, prefix="x/").added == 1
    assert names(local_graph) == ["a.md", "x/a.md"]


def test_one_file_is_one_document_by_any_path(local_graph, write):
    path = write("reports/a.md", "Apple sued Intel.")
    ingest_files(local_graph, path.parent)
    assert ingest_files(local_graph, path).unchanged == 1
    assert names(local_graph) == ["reports/a.md"]


def test_a_moved_folder_is_followed(local_graph, write, tmp_path):
    ingest_files(local_graph, write("old/reports/a.md", "Apple sued Intel.").parent)
    (tmp_path / "old").rename(tmp_path / "new")
    assert ingest_files(local_graph, tmp_path / "new/reports").unchanged == 1
    assert ingest_files(local_graph, write("new/reports/a.md", "Google sued Oracle.").parent).replaced == 1


def test_unreadable_files_do_not_stop_a_folder(local_graph, write):
    for name, text in {"a.pdf": "no PDF", "b.md": "Apple sued Intel.", "c.md": " ", "d.jsonl": "{"}.items():
        folder = write(f"reports/{name}", text).parent
    report = ingest_files(local_graph, folder)
    causes = {failure.file[-5:]: failure.cause for failure in report.failures}
    assert (report.added, report.failed, causes["/c.md"]) == (1, 3, "has no text")
    assert causes["jsonl"].startswith("line 1: holds no whole JSON object")


def test_pruning_removes_what_is_gone_but_not_what_failed(local_graph, write):
    gone, broken, kept = (write(f"reports/{name}.md", f"{name} sued Intel.") for name in "ABC")
    ingest_files(local_graph, kept.parent)
    gone.unlink()
    broken.write_bytes(b"\xff")
    assert ingest_files(local_graph, kept.parent, prune=True).removed == 1
    assert names(local_graph) == ["reports/B.md", "reports/C.md"]


def test_an_emptied_file_is_pruned_and_what_stays_of_a_failed_one_is_named(local_graph, write, caplog):
    emptied, broken = (write(f"reports/{name}.md", f"{name} sued Intel.") for name in "AB")
    ingest_files(local_graph, broken.parent)
    emptied.write_text("\n")
    broken.write_bytes(b"\xff")
    assert ingest_files(local_graph, broken.parent).kept == ("reports/A.md", "reports/B.md")
    report = ingest_files(local_graph, broken.parent, prune=True)
    assert (report.removed, report.kept, names(local_graph)) == (1, ("reports/B.md",), ["reports/B.md"])
    assert "since their files failed: 'reports/B.md';" in caplog.text


def test_a_broken_json_lines_file_keeps_only_what_it_may_hold_from_pruning(local_graph, write):
    gone = write("reports/a.md", "Apple sued Intel.")
    write("reports/b.jsonl", '{"doc_id": "b", "text": "Yes."}\n{"text": "No."}')
    ingest_files(local_graph, gone.parent)
    gone.rename(gone.with_name("c.md"))
    write("reports/b.jsonl", "{")
    ingest_files(local_graph, gone.parent, prune=True)
    assert names(local_graph) == ["b", "reports/b.jsonl#2", "reports/c.md"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"quote": "Apple sued Oracle."}, "not at 0:17"),
        ({"quote": "Apple sued Intel.\n\nYes", "end": 22}, "crosses a blank line"),
        ({"subject": None}, "no subject"),
        ({"type": "STATEMENT"}, "no subject or object"),
        ({"type": "X`]->() DELETE n"}, "not in capitals"),
        ({"type": "BEFRIENDED"}, "no passive name"),
    ],
)
def test_a_fact_that_breaks_a_rule_is_refused(local_graph, write, fields, cause):
    class Careless(RuleExtractor):
        def extract(self, passages):
            (fact,) = super().extract(passages)[0].facts
            return [Extraction(facts=[ExtractedFact(**dict(fact) | fields)])]

    path = write("a.jsonl", r'{"doc_id": "a", "body": "Apple sued Intel.\n\nYes"}')
    (failure,) = ingest_files(local_graph, path, extractor=Careless()).failures
    assert cause in failure.cause
    assert not any(contents(local_graph).values())


def test_another_encoder_is_refused(local_graph):
    add_texts(local_graph, {"a": "Apple sued Intel."})
    with pytest.raises(InputError, match="reembed"):
        add_texts(local_graph, {"b": "Google sued Oracle."}, encoder=WordEncoder("other"))


def test_a_missing_file_makes_no_store(run_cli, tmp_path):
    result = run_cli(main, "ingest", tmp_path / "typo.md", "--store", tmp_path / "new.db", status=2)
    assert "typo.md: No such file" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_command_with_real_models(graph, write, run_cli):
    write("reports/broken.docx", "no archive")
    folder = write("reports/2024-03-01.md", "# Courts\n\nApple sued Intel.").parent
    result = run_cli(main, "ingest", folder, "--json", *flags(graph), status=1)
    assert (result.value["added"], result.value["failed"]) == (1, 1)
    assert "broken.docx" in result.stderr
    assert triples(graph.facts(since="2024")) == [("Apple", "SUED", "Intel")]
    run_cli(main, "reembed", *flags(graph))
    run_cli(main, "verify", *flags(graph))
