"""Stored documents after a change to their reader or to the chunker."""

import datetime as dt
import gzip
from dataclasses import replace
from pathlib import Path

import pytest

from chunk_kg import merge, open_graph, split, verify
from chunk_kg.intake import sources
from chunk_kg.store.schema import DOCUMENT
from evigraph_common.documents import Block, parse_text
from support.graph_stores import NEWS, RuleExtractor, add_texts, entity_sets, ingest_files, triples

PROSE = "Apple sued Intel. Apple Inc. hired Ann Lowe. Beats sued Oracle.\n\n"
TABLE = "| Port | Calls |\n|--|--|\n| Oslo | 4 |\n"


@pytest.fixture
def ingest_as_before(monkeypatch):
    """Ingest with a reader that, like the released one, keeps Markdown's tables as written paragraphs."""

    def read_untyped(path):
        document = parse_text(path.read_text())
        return replace(document, blocks=tuple(Block(block.start, block.end) for block in document.blocks))

    def ingest(graph, path, **options):
        with monkeypatch.context() as patch:
            patch.setattr(sources, "read_document", read_untyped)
            patch.setattr(sources, "reading_version", lambda path: "")
            ingest_files(graph, path, **options)

    return ingest


def readers(graph):
    return {node["reader"] for node in graph.store.read(lambda: graph.store.nodes(DOCUMENT))}


def test_a_new_reading_replaces_the_document_and_keeps_the_users_decisions(graph, tmp_path, ingest_as_before):
    (path := tmp_path / "a.md").write_text(PROSE + TABLE)
    (table := tmp_path / "meta.csv").write_text("document,date,desk\na.md,2020-01-02,Ports\n")
    ingest_as_before(graph, path, metadata=table)
    merge(graph, "Intel", "Oracle")
    split(graph, "Apple", "Apple Inc.")
    entities = entity_sets(graph)

    report = ingest_files(graph, path)
    assert (report.added, report.replaced, report.unchanged) == (0, 1, 0)
    assert [chunk.kind for chunk in graph.chunks()] == ["text", "table"]
    (document,) = graph.documents()
    assert (document.document_date, document.metadata) == (dt.date(2020, 1, 2), {"desk": "Ports"})
    assert entity_sets(graph) == entities
    assert ("Beats", "SUED", "Intel") in triples(graph.facts())
    assert verify(graph) == []
    assert ingest_files(graph, path).unchanged == 1


def test_a_given_date_does_not_pass_to_another_text(local_graph, tmp_path, ingest_as_before):
    (path := tmp_path / "a.md").write_text(PROSE)
    ingest_as_before(local_graph, path, date="2020-01-02")
    path.write_text("Google acquired Altera.")
    ingest_files(local_graph, path)
    assert local_graph.documents()[0].document_date is None


def test_a_date_that_was_found_is_found_anew(local_graph, tmp_path, ingest_as_before):
    (path := tmp_path / "a.md").write_text(f"Date: 2 May 2020\n\n{PROSE}")
    ingest_as_before(local_graph, path)
    path.write_text(f"Date: 3 May 2020\n\n{PROSE}")
    ingest_files(local_graph, path)
    assert local_graph.documents()[0].document_date == dt.date(2020, 5, 3)


def test_a_released_store_whose_documents_read_the_same_needs_no_extraction(tmp_path):
    sample = Path(__file__).parents[1] / "samples" / "sqlite-1.db.gz"
    (store := tmp_path / "sample.db").write_bytes(gzip.decompress(sample.read_bytes()))
    with open_graph(store, "sample") as graph:
        assert not any(readers(graph))
        report = add_texts(graph, NEWS, extractor=(extractor := RuleExtractor()))
        assert (report.unchanged, extractor.calls) == (3, 0)
        assert readers(graph) == {sources.reading_version("a.md")}
        assert verify(graph) == []
