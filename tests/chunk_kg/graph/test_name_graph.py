"""Names link chunks with no typed fact, and follow every change of the group."""

import pytest

from chunk_kg import export_graph, import_graph, merge, open_graph, remove, split, verify
from chunk_kg.graph.embedding import Embedder
from chunk_kg.graph.group import change
from chunk_kg.graph.layout import lay_out
from chunk_kg.graph.writing import put_document
from chunk_kg.records.documents import ChunkRecord, DocumentRecord
from chunk_kg.records.extraction import Extraction, TaggedName
from chunk_kg.store.schema import CONFIRMED, KEY
from evigraph_common.errors import InputError
from support.graph_stores import RuleExtractor, WordEncoder, add_texts, contents, entity_sets, new_group

FILM = "# Grey Harbour\n\nGrey Harbour is a film. It was directed by Ilse Varn in Tarnby."
DIRECTOR = "# Ilse Varn\n\nIlse Varn is a director from Oskel."
TEXTS = {"film": FILM, "director": DIRECTOR}


def documents(graph, look_up, name, **options):
    key = graph.names.key_of(name)
    return sorted(chunk.document for chunk in graph.chunks(look_up([key], **options)[key]))


def mentioning(graph, name, **options):
    return documents(graph, graph.names.chunks_mentioning, name, **options)


def about(graph, name):
    return documents(graph, graph.names.chunks_about, name)


def are_same(graph, one, other):
    key = graph.names.key_of(one)
    return graph.names.key_of(other) in graph.names.same_keys([key])[key]


def test_a_mention_leads_to_the_chunk_about_it(graph):
    add_texts(graph, TEXTS)
    (film,) = graph.chunks(document="film")
    names = graph.names.names_of([film.uuid, "no such chunk"])[film.uuid]
    assert names.subject_texts == ("Grey Harbour",)
    (mention,) = [m for m in names.mentions if film.content[m.start : m.end] == "Ilse Varn"]
    assert film.content[mention.sentence_start : mention.sentence_end].startswith("It was directed")
    assert graph.chunks(graph.names.chunks_about([mention.key])[mention.key])[0].document == "director"
    assert graph.names.mention_counts([mention.key, "nobody"]) == {mention.key: 2, "nobody": 0}
    assert graph.names.subject_counts([mention.key]) == {mention.key: 1}
    assert mentioning(graph, "ILSE VARN's", most=2) == ["director", "film"]
    assert mentioning(graph, "Ilse Varn", most=1) == []
    assert graph.names.chunk_count() == 2


def test_an_empty_group_has_no_names(graph):
    assert (graph.names.chunk_count(), graph.names.subject_keys("Who is Ilse Varn?")) == (0, [])
    add_texts(graph, TEXTS)
    assert about(graph, "Ilse Varn") == ["director"]


def test_the_order_of_ingestion_does_not_matter():
    with open_graph(":memory:") as one, open_graph(":memory:") as other:
        add_texts(one, TEXTS)
        add_texts(other, dict(reversed(TEXTS.items())))
        assert contents(one) == contents(other)


def test_names_follow_replacing_and_removing(graph):
    add_texts(graph, TEXTS)
    assert mentioning(graph, "Tarnby") == ["film"]
    add_texts(graph, {"film": FILM.replace("Tarnby", "Oskel")})
    assert (mentioning(graph, "Tarnby"), mentioning(graph, "Oskel")) == ([], ["director", "film"])
    remove(graph, "director")
    assert (about(graph, "Ilse Varn"), mentioning(graph, "Ilse Varn")) == ([], ["film"])
    assert verify(graph) == []
    remove(graph, "film")
    assert graph.store.read(lambda: graph.store.nodes(KEY) + graph.store.nodes(CONFIRMED)) == []


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("Did Ilse Varn direct the grey harbour?", ["Ilse Varn", "grey harbour"]),
        ("Who hired Ilse Varn as director?", ["Ilse Varn"]),
        ("Who is Ilse Varn's mother?", ["Ilse Varn"]),
        ("Where is the Harbour? Is it in Tarnby?", ["Harbour"]),
        ("", []),
    ],
)
def test_a_question_names_its_longest_subjects(local_graph, question, names):
    add_texts(local_graph, TEXTS | {"port": "# Harbour\n\nShips wait here."})
    assert [question[span.start : span.end] for span in local_graph.names.subject_keys(question)] == names


def test_only_confirmed_names_are_entities(graph):
    add_texts(graph, TEXTS | {"news": "# Latest\n\nApple Inc. sued Intel."})
    listed = {entity.name: entity.facts for entity in graph.entities()}
    assert listed == {"Apple Inc.": 1, "Grey Harbour": 0, "Ilse Varn": 0, "Intel": 1}
    assert graph.stats().entities == 4
    assert [entity.name for entity in graph.entities(in_facts=True)] == ["Apple Inc.", "Intel"]
    assert graph.find_entities(["ilse varn", "Tarnby"]).keys() == {"ilse varn"}
    assert graph.actions("Ilse Varn") == []


def test_a_heading_does_not_rename_the_entity_of_a_fact(local_graph):
    add_texts(
        local_graph, {"news": "Apple Inc. sued Intel.", "profile": "# Apple\n\nApple is a maker of phones."}
    )
    assert entity_sets(local_graph) == {"Apple Inc.": {"Apple"}, "Intel": set()}


def test_a_tagged_name_is_an_entity_and_survives_export(graph, tmp_path):
    class Tagger(RuleExtractor):
        def extract(self, passages):
            return [Extraction(names=[TaggedName(text="Tarnby", kind="place")]) for _ in passages]

    add_texts(graph, {"film": FILM}, extractor=Tagger())
    assert set(entity_sets(graph)) == {"Grey Harbour", "Tarnby"}
    export_graph(graph, tmp_path / "graph.jsonl")
    with open_graph(":memory:", graph.group) as copy:
        import_graph(copy, tmp_path / "graph.jsonl")
        assert contents(copy) == contents(graph)


def test_merge_and_split_change_which_chunks_a_name_links(graph):
    add_texts(
        graph, TEXTS | {"prize": "The prize went to Ilse Brask, as Ilse Varn signs.\n\nWe met Ilse Brask."}
    )
    assert about(graph, "Ilse Brask") == []
    assert merge(graph, "Ilse Varn", "Ilse Brask").aliases == ("Ilse Brask",)
    assert about(graph, "Ilse Brask") == ["director"]
    assert mentioning(graph, "Ilse Varn") == ["director", "film", "prize", "prize"]
    key = graph.names.key_of("Ilse Brask")
    assert graph.names.mention_counts([key]) == {key: 4}
    assert [span.key for span in graph.names.subject_keys("Who is Ilse Brask?")] == [key]
    assert {entity.name for entity in split(graph, "Ilse Varn", "Ilse Brask")} == {"Ilse Varn", "Ilse Brask"}
    assert about(graph, "Ilse Brask") == []
    assert mentioning(graph, "Ilse Varn") == ["director", "film", "prize"]
    assert verify(graph) == []
    with pytest.raises(InputError, match="has no entity 'Nobody'"):
        merge(graph, "Ilse Varn", "Nobody")


def test_a_split_parts_two_spellings_of_one_key(graph):
    add_texts(
        graph,
        {"phones": "Apple Inc. sued Intel.", "music": "Apple Corp. hired Ann.", "plain": "They asked Apple."},
    )
    assert mentioning(graph, "Apple Corp.") == ["music", "phones", "plain"]
    split(graph, "Apple Inc.", "Apple Corp.")
    assert mentioning(graph, "Apple Corp.") == ["music"]
    assert mentioning(graph, "Apple Inc.") == ["phones", "plain"]
    merge(graph, "Apple Inc.", "Apple Corp.")
    assert mentioning(graph, "Apple Corp.") == ["music", "phones", "plain"]


def test_an_alias_that_another_file_defines_holds_until_that_file_goes(graph):
    add_texts(graph, {"use": "Rates at NCB rose.", "term": "They chose the Norland Central Bank (NCB)."})
    assert mentioning(graph, "Norland Central Bank") == ["term", "use"]
    remove(graph, "term")
    assert mentioning(graph, "Norland Central Bank") == []


PARTS = {"1": "Velmar Freight Lines acquired Oskel Timber.", "2": "Velmar invested in Brask Cables."}


def test_a_short_name_in_another_file_is_the_same_until_it_is_split(graph):
    add_texts(graph, PARTS)
    assert are_same(graph, "Velmar", "Velmar Freight Lines")
    assert mentioning(graph, "Velmar Freight Lines") == ["1", "2"]
    split(graph, "Velmar Freight Lines", "Velmar")
    assert mentioning(graph, "Velmar Freight Lines") == ["1"]


@pytest.mark.parametrize(
    ("text", "is_same"),
    [
        ("Velmar Freight sued Intel.", True),
        ("Velmar Foods sued Intel.", False),
        ("Velmar Inc. sued Intel.", False),
        ("# Velmar\n\nVelmar is a town.", False),
    ],
)
def test_a_short_name_needs_one_meaning(local_graph, text, is_same):
    add_texts(local_graph, PARTS | {"3": text})
    assert are_same(local_graph, "Velmar", "Velmar Freight Lines") == is_same


def test_a_lead_is_stored_searched_embedded_and_exported(graph, store_address, tmp_path):
    chunk = ChunkRecord(start=0, end=10, kind="table", lead="Revenue by region")
    document = DocumentRecord(name="table", text="North | 12", chunks=[chunk], reader="pdf 2")
    layout = lay_out(graph.store, Embedder(WordEncoder(), graph.ontology).embed(document), "words")
    change(graph.store, lambda: put_document(graph.store, layout, {}))
    export_graph(graph, tmp_path / "graph.jsonl")
    with open_graph(store_address, new_group()) as copy:
        import_graph(copy, tmp_path / "graph.jsonl")
        (stored,) = copy.chunks()
        assert (stored.kind, stored.lead, stored.content) == ("table", "Revenue by region", "North | 12")
        assert contents(copy)["DocumentNode"][0]["reader"] == "pdf 2"
        assert [uuid for uuid, _ in copy.match_keywords("revenues")] == [stored.uuid]
        (vector,) = WordEncoder().encode(["Revenue by region North 12"])
        assert copy.match_vector(vector)[0][1] == pytest.approx(1)
        remove(copy, "table")
        add_texts(copy, {"other": "Costs fell."})
        assert copy.match_keywords("revenues") == []


@pytest.mark.parametrize(
    "word", ["İzmir", "ISPARTA", "Straße", "ΟΔΟΣ", "Đắk", "हिन्दी", "Zoe\u0308lle", "ǅemal"]
)
def test_a_word_is_found_as_it_is_written(graph, word):
    add_texts(graph, {"mill": f"The mill in {word} opened in May.", "other": "I met Zoe and zmir."})
    found = graph.chunks([uuid for uuid, _ in graph.match_keywords(word)])
    assert [chunk.document for chunk in found] == ["mill"]
