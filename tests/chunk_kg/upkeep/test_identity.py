import json

import pytest

from chunk_kg import merge, remove, split, suggest_merges, verify
from evigraph_common.errors import InputError
from support.graph_stores import add_texts, entity_sets, triples

DEFINITION = "We met Nordic Freight Lines (NFL) today."
CLOSE_NAMES = {"a": "Norvik sued Tessel.", "b": "Norvik Holdings sued Tessel Group."}


def test_an_alias_holds_while_exactly_one_definition_of_it_is_stored(graph):
    add_texts(graph, {"a": "NFL sued Intel.", "b": "Nordic Freight Lines hired Ann.", "c": DEFINITION})
    assert entity_sets(graph)["Nordic Freight Lines"] == {"NFL"}
    add_texts(graph, {"d": "The National Football League (NFL) met."})
    assert entity_sets(graph)["Nordic Freight Lines"] == set()
    remove(graph, "d")
    assert len(graph.actions("NFL")) == 2
    remove(graph, "c")
    assert (len(graph.actions("NFL")), verify(graph)) == (1, [])


def test_a_namesake_of_another_kind_in_one_document_is_another_entity(local_graph):
    add_texts(local_graph, {"a": "Apple acquired Beats. Orchard Foods invested in apple."})
    assert {"Apple", "apple (fruit)"} <= entity_sets(local_graph).keys()


def test_a_merge_outlives_its_documents(graph):
    texts = {"a": "Alphabet sued Intel.", "b": "Google hired Ann."}
    add_texts(graph, texts)
    assert merge(graph, "Alphabet", "Google").aliases == ("Google",)
    remove(graph, *texts)
    assert graph.entities() == []
    add_texts(graph, {"c": "Google LLC sued Oracle."})
    assert (triples(graph.facts()), verify(graph)) == ([("Alphabet", "SUED", "Oracle")], [])


def test_a_split_outlives_later_ingests_until_a_merge(graph):
    add_texts(graph, {"a": "Merck Inc. sued Intel.", "b": "Merck KGaA hired Ann."})
    split(graph, "Merck Inc.", "Merck KGaA")
    add_texts(graph, {"c": "MERCK KGAA acquired Beats."})
    assert [fact.type for fact in graph.actions("Merck KGaA")] == ["HIRED", "ACQUIRED"]
    assert [fact.type for fact in graph.actions("Merck Inc.")] == ["SUED"]
    assert merge(graph, "Merck Inc.", "Merck KGaA").facts == 3
    assert verify(graph) == []


def test_a_split_overrules_a_definition(local_graph):
    add_texts(local_graph, {"a": f"NFL sued Intel. Nordic Freight Lines hired Ann.\n\n{DEFINITION}"})
    split(local_graph, "Nordic Freight Lines", "NFL")
    add_texts(local_graph, {"b": DEFINITION})
    assert triples(local_graph.actions("NFL")) == [("NFL", "SUED", "Intel")]


@pytest.mark.parametrize(
    ("command", "names", "message"),
    [
        (merge, ("Apple", "Nobody"), "no entity 'Nobody'"),
        (split, ("Apple", "Intel"), "no alias of 'Apple'"),
        (split, ("Apple", "APPLE"), "are one name"),
    ],
)
def test_an_impossible_decision_changes_nothing(local_graph, command, names, message):
    add_texts(local_graph, {"a": "Apple sued Intel. APPLE hired Ann."})
    revision = local_graph.revision
    with pytest.raises(InputError, match=message):
        command(local_graph, *names)
    assert local_graph.revision == revision


def test_close_names_are_only_suggested(local_graph):
    add_texts(local_graph, CLOSE_NAMES)
    assert local_graph.stats().entities == 4
    merge(local_graph, "Tessel", "Tessel Group")
    assert [(pair.first, pair.second) for pair in suggest_merges(local_graph)] == [
        ("Norvik", "Norvik Holdings")
    ]


def test_an_llms_verdicts_are_stored_and_can_be_overruled(graph, scripted_llm):
    def respond(request):
        first, _ = json.loads(request["messages"][-1]["content"])
        assert "sued" in first["sentences"]
        return json.dumps({"same": first["name"] == "Norvik"})

    scripted_llm.respond = respond
    add_texts(graph, CLOSE_NAMES, llm="judge")
    assert entity_sets(graph) == {"Norvik": {"Norvik Holdings"}, "Tessel": set(), "Tessel Group": set()}
    split(graph, "Norvik", "Norvik Holdings")
    add_texts(graph, {"c": "Norvik sued Tessel Group."}, llm="judge")
    assert (graph.stats().entities, len(scripted_llm.requests)) == (4, 2)


def test_a_broken_verdict_merges_nothing_and_is_asked_for_again(local_graph, scripted_llm, caplog):
    scripted_llm.respond = lambda request: '{"same": tr'
    add_texts(local_graph, CLOSE_NAMES, llm="judge")
    assert "stay apart" in caplog.text
    assert len(suggest_merges(local_graph)) == 2
