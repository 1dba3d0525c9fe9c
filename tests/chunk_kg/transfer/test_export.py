import json
import xml.etree.ElementTree as ET

import pytest

from chunk_kg import export_graph, import_graph, load_ontology, merge, open_graph, remove, split, verify
from chunk_kg.cli import main
from chunk_kg.ontology import Topic
from chunk_kg.store.schema import DOCUMENT
from evigraph_common.errors import InputError
from kgqa_gnn import read_kb
from support.graph_stores import (
    WordEncoder,
    add_news,
    add_texts,
    entity_sets,
    flags,
    ingest_files,
    triples,
)

GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"


@pytest.fixture
def export(local_graph, tmp_path):
    add_news(local_graph)
    export_graph(local_graph, tmp_path / "export.jsonl")
    return tmp_path / "export.jsonl"


def test_a_graph_moves_to_another_store_and_group_and_back_unchanged(graph, local_graph, tmp_path, run_cli):
    built_in = load_ontology()
    ontology = built_in.model_copy(update={"topics": (*built_in.topics, Topic(name="Fjords"))})
    add_news(local_graph)
    add_texts(local_graph, {"more": "Apple Ltd sued Google."}, ontology=ontology)
    merge(local_graph, "Intel", "Altera")
    split(local_graph, "Apple", "Apple Ltd")
    there, back = tmp_path / "there.jsonl.gz", tmp_path / "back.jsonl.gz"

    run_cli(main, "export", "--out", there, *flags(local_graph))
    assert run_cli(main, "import", there, "--json", *flags(graph)).value["added"] == 4
    assert (verify(graph), graph.ontology, entity_sets(graph)) == ([], ontology, entity_sets(local_graph))
    export_graph(graph, back)
    assert back.read_bytes() == there.read_bytes()

    revision = graph.revision
    assert import_graph(graph, there).unchanged == add_news(graph).unchanged + 1 == 4
    assert graph.revision == revision


def edit(number, change):
    def edited(lines):
        record = json.loads(lines[number])
        change(record)
        return [*lines[:number], json.dumps(record), *lines[number:][1:]]

    return edited


BROKEN = {
    "newer": (edit(0, lambda header: header.update(format_version=99)), "version 99.*upgrade"),
    "no header": (lambda lines: lines[1:], "no chunk-kg export"),
    "empty": (lambda lines: [], "is empty"),
    "cut short": (lambda lines: lines[:-1], "cut short"),
    "lost line": (lambda lines: lines[:5] + lines[6:], "line 12: counts 11 records"),
    "half a line": (lambda lines: [*lines[:-2], lines[-2][:50]], "line 12: is not valid JSON"),
    "misquote": (
        edit(-2, lambda line: line["chunk"]["facts"][0].update(quote="No")),
        "line 11: fact .* quote",
    ),
    "vector": (edit(-2, lambda line: line["chunk"].update(embedding="AAAAAA==")), "another size"),
    "topic": (edit(-2, lambda line: line["chunk"].update(topics=["Fjords"])), "unknown topic 'Fjords'"),
}


@pytest.mark.parametrize(("damage", "message"), BROKEN.values(), ids=BROKEN)
def test_a_broken_export_is_refused_whole(export, damage, message):
    export.write_text("\n".join(damage(export.read_text().splitlines())))
    with open_graph(":memory:") as graph:
        with pytest.raises(InputError, match=message):
            import_graph(graph, export)
        assert graph.revision is None


def test_an_import_keeps_to_the_groups_encoder_and_names(export, tmp_path):
    (tmp_path / "s.md").write_text("Norvik sued Tessel.")
    with open_graph(":memory:") as other_encoder, open_graph(":memory:") as used_name:
        ingest_files(other_encoder, tmp_path / "s.md", encoder=WordEncoder("other"))
        with pytest.raises(InputError, match="is embedded with 'other'"):
            import_graph(other_encoder, export)
        export.write_text(export.read_text().replace('"name":"courts"', '"name":"s.md"'))
        ingest_files(used_name, tmp_path / "s.md")
        with pytest.raises(InputError, match="--replace"):
            import_graph(used_name, export)
        assert import_graph(used_name, export, replace=True).replaced == 1


def test_an_export_is_not_taken_for_documents(local_graph, export):
    with pytest.raises(InputError, match="`chunk-kg import` reads it"):
        ingest_files(local_graph, export)


def test_an_export_never_overwrites_its_store(local_graph):
    with pytest.raises(InputError, match="the store itself"):
        export_graph(local_graph, local_graph.store.location)


def test_graphml_has_every_node_and_edge_with_markup_as_text(graph, tmp_path):
    add_news(graph)
    add_texts(graph, {"odd": "A</data>&amp;amp;]]> sued B\x07."})
    counts = export_graph(graph, tmp_path / "graph.graphml")
    root = ET.parse(tmp_path / "graph.graphml").getroot()
    nodes = {node.get("id"): {d.get("key"): d.text for d in node} for node in root.iter(f"{GRAPHML}node")}
    edges = list(root.iter(f"{GRAPHML}edge"))
    assert (len(nodes), len(edges)) == (sum(dict(counts).values()) - counts.edges, counts.edges)
    assert {edge.get(end) for edge in edges for end in ("source", "target")} == nodes.keys()
    assert {"A</data>&amp;]]>", "B\ufffd"} <= {node.get("node_name") for node in nodes.values()}


@pytest.mark.parametrize("name", ["kb.txt", "kb.tsv", "kb.csv", "kb.parquet"])
def test_triples_are_a_knowledge_base(local_graph, tmp_path, run_cli, name):
    add_news(local_graph)
    add_texts(local_graph, {"odd": "Lowe, Patel | Co sued 007."})
    run_cli(main, "export", "--format", "triples", "--out", tmp_path / name, *flags(local_graph))
    expected = {triple for triple in triples(local_graph.facts()) if triple[2]}
    assert set(map(tuple, read_kb(tmp_path / name).triples())) == expected


@pytest.fixture
def reports(tmp_path):
    (folder := tmp_path / "private-place" / "reports").mkdir(parents=True)
    (folder / "a.md").write_text("Apple sued Intel.")
    (folder / "b.md").write_text("Google sued Oracle.")
    (folder / "lines.jsonl").write_text('{"text": "Carver sued Halden."}')
    return folder


@pytest.fixture
def imported(local_graph, reports, tmp_path):
    """A graph that has the `reports` from an export."""
    with open_graph(":memory:") as origin:
        ingest_files(origin, reports)
        export_graph(origin, tmp_path / "reports.jsonl")
    import_graph(local_graph, tmp_path / "reports.jsonl")
    return local_graph


def sources(graph):
    nodes = graph.store.read(lambda: graph.store.nodes(DOCUMENT))
    return {node["name"]: node["source"] for node in nodes}


@pytest.mark.parametrize("name", ["out.jsonl", "out.graphml", "out.csv"])
def test_no_export_tells_where_the_files_lie(local_graph, reports, tmp_path, name):
    ingest_files(local_graph, reports)
    export_graph(local_graph, tmp_path / name)
    text = (tmp_path / name).read_text()
    assert "Carver" in text
    assert "private-place" not in text


def test_an_imported_document_is_still_its_files(imported, reports):
    (reports / "a.md").write_text("Apple sued Beats.")
    assert remove(imported, str(reports / "b.md")) == ["reports/b.md"]
    report = ingest_files(imported, reports)
    assert (report.replaced, report.added, report.unchanged, report.failed) == (1, 1, 1, 0)
    assert sources(imported)["reports/lines.jsonl#1"] == f"{reports.resolve()}/lines.jsonl#1"


def test_a_file_from_elsewhere_takes_an_imported_document_only_with_the_same_text(
    imported, reports, tmp_path
):
    moved = reports.rename(tmp_path / "reports")
    (moved / "a.md").write_text("Apple sued Beats.")
    report = ingest_files(imported, moved)
    assert (report.unchanged, report.failed) == (2, 1)
    assert "from an import" in report.failures[0].cause
    assert sources(imported)["reports/b.md"] == str(moved.resolve() / "b.md")


def test_an_import_puts_back_an_earlier_text_and_keeps_the_known_path(imported, reports, tmp_path):
    (reports / "a.md").write_text("Apple sued Beats.")
    ingest_files(imported, reports)
    known = sources(imported)
    assert import_graph(imported, tmp_path / "reports.jsonl").replaced == 1
    assert sources(imported) == known


def test_an_earlier_export_with_paths_still_imports(export, tmp_path):
    path = str(tmp_path.resolve() / "courts.md")
    lines = export.read_text().replace('"name":"courts"', f'"name":"courts","source":{json.dumps(path)}')
    export.write_text("\n".join(edit(0, lambda header: header.update(format_version=3))(lines.splitlines())))
    with open_graph(":memory:") as graph:
        import_graph(graph, export)
        assert remove(graph, path) == ["courts"]
