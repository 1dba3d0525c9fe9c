import json
import xml.etree.ElementTree as ET

import pytest

from chunk_kg import export_graph, import_graph, load_ontology, merge, open_graph, split, verify
from chunk_kg.cli import main
from chunk_kg.ontology import Topic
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
