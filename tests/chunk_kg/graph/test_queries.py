import datetime as dt

import numpy as np
import pytest

from chunk_kg import open_graph
from chunk_kg.graph import patterns
from chunk_kg.store.schema import ENTITY
from evigraph_common.errors import InputError
from support.graph_stores import NEWS, add_news, add_texts, contents, new_group, triples


@pytest.fixture(scope="module")
def news(store_address):
    with open_graph(store_address, new_group()) as graph:
        add_news(graph)
        yield graph


def test_two_facts_of_one_chunk_keep_their_own_objects(news):
    assert triples(news.actions("apple inc")) == [("Apple", "SUED", "Intel"), ("Apple", "ACQUIRED", "Beats")]
    assert triples(news.actions("Google")) == [("Google", "SUED", "Oracle")]


@pytest.mark.parametrize("name", ["GOT_SUED", "got sued", "SUED"])
def test_objects(news, name):
    assert [fact.object for fact in news.objects(name)] == ["Intel", "Oracle"]


def test_a_fact_has_its_place_amount_and_date(news):
    fact = news.facts()[0]
    (chunk,) = news.chunks([fact.chunk])
    assert (fact.document, fact.header_path, fact.amount) == ("courts", "Courts > Suits", "$2 million")
    assert fact.valid_at == dt.date(2024, 3, 1)
    assert chunk.content[fact.start : fact.end] == fact.quote
    assert NEWS["courts"][chunk.start : chunk.end] == chunk.content


def test_a_chunks_topics_and_roles(news):
    first, second = news.chunks(document="courts")
    assert news.topics(second.uuid) == ["Inflation", "Wages"]
    view = news.chunk(first.uuid)
    assert [(role.entity, role.rel) for role in view.subjects] == [("Apple", "SUED"), ("Google", "SUED")]
    assert [role.fact_uuid for role in view.objects] == [fact.uuid for fact in view.facts]


def test_a_fact_without_an_object_has_only_its_active_edge(news):
    view = news.chunk(news.chunks(document="undated")[0].uuid)
    assert ([role.rel for role in view.subjects], view.objects) == (["FILED_BANKRUPTCY"], ())
    assert triples(view.facts)[1] == (None, "STATEMENT", None)


def test_what_prevented_a_fact_is_not_among_its_causes(news):
    assert [(link.cause.quote, link.kind) for link in news.causes(".*Altera.*")] == [
        ("tariffs rose.", "CONTRIBUTED_TO")
    ]
    assert {link.kind for link in news.causal_links()} == {"CAUSED", "CONTRIBUTED_TO", "PREVENTED"}


@pytest.mark.parametrize(
    ("filters", "subjects"),
    [
        ({"type": "sued"}, ["Apple", "Google"]),
        ({"entity": "Intel"}, ["Apple", "Intel"]),
        ({"entity": "Intel", "type": "ACQUIRED"}, ["Intel"]),
        ({"entity": "Apple", "since": "2025"}, ["Apple"]),
        ({"until": "2024-03"}, ["Apple", "Google"]),
        ({"since": "March 1, 2024", "until": "2024-03-01"}, ["Apple", "Google"]),
        ({"type": "RECALLED_PRODUCT"}, []),
    ],
)
def test_filters(news, filters, subjects):
    assert [fact.subject for fact in news.facts(**filters)] == subjects


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"type": "ACQUIRE"}, "did you mean 'ACQUIRED'"),
        ({"entity": "Gogle"}, "did you mean 'Google'"),
        ({"since": "01/02/2024"}, "could be 2024-01-02 or 2024-02-01"),
        ({"since": "2025", "until": "2024"}, "before it begins"),
    ],
)
def test_a_wrong_filter_is_named(news, filters, message):
    with pytest.raises(InputError, match=message):
        news.facts(**filters)


def test_stats(news):
    # 5 HAS_CHUNK, 3 ABOUT, 6 active, 5 passive, 8 MENTIONED_IN and 3 causal edges.
    expected = {"documents": 3, "chunks": 5, "entities": 7, "facts": 8, "topics": 3, "edges": 30}
    assert dict(news.stats()) == expected


def test_an_entity_is_summed_up_by_its_five_latest_facts(graph):
    years = [str(year) for year in range(2001, 2008)]
    add_texts(graph, {y: f"Norvik acquired Firm {y}." for y in years}, {y: f"{y}-01-01" for y in years})
    entity = graph.find_entities(["Norvik"])["Norvik"]
    assert entity.facts == 7
    assert entity.summary == " ".join(f"Norvik acquired Firm {year}." for year in years[:1:-1])
    for node in contents(graph)[ENTITY.name]:
        assert np.linalg.norm(np.frombuffer(node["embedding"], "<f4")) == pytest.approx(1)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("(a|aa)+$", "too slow"),
        ("((a{1000}){1000}){1000}", "multiply"),
        ("a" * 1001, "longer than"),
        ("(unclosed", "not a valid"),
    ],
    ids=["backtracking", "repeats", "length", "syntax"],
)
def test_a_slow_or_broken_regular_expression_is_refused(local_graph, monkeypatch, pattern, message):
    monkeypatch.setattr(patterns, "PATTERN_SECONDS", 0.05)
    add_texts(local_graph, {"a": f"{'a' * 200}! because tariffs rose."})
    with pytest.raises(InputError, match=message):
        local_graph.causes(pattern)
