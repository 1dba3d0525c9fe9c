import pytest

from chunk_kg.records.period import Period
from chunk_kg.search.retrieval import retrieve
from evigraph_common.encoders import SentenceEncoder
from evigraph_common.errors import InputError


def test_meaning_finds_what_shares_no_word(answerer_in_each_store):
    assert "Freight rates" in answerer_in_each_store.search("bad weather made cargo expensive")[0].content


def test_headings_count(answerer_in_each_store):
    assert {hit.header_path for hit in answerer_in_each_store.search("deals", 3)} == {"Deals"}


def test_the_graph_lifts_the_facts_of_an_entity_and_of_its_neighbours(answerer):
    def scores(*names):
        entities = answerer.graph.find_entities(names).values()
        found = retrieve(answerer.graph, SentenceEncoder(), "Norvik", entities, Period(), 100)
        return {chunk.content: score for chunk, score in found}

    plain = scores()
    lifts = {text: score - plain[text] for text, score in scores("Norvik Shipping").items()}
    own, *others = sorted((text for text in lifts if lifts[text]), key=lifts.get, reverse=True)
    assert own.startswith("Norvik Shipping acquired Halden Steel")
    assert [text[-31:] for text in others] == ["Carver Foods sued Halden Steel."] * 2


def test_hits_are_sorted_limited_and_dated(answerer_in_each_store):
    hits = answerer_in_each_store.search("sued", 2, since="2024", until="2024-06")
    assert [hit.document for hit in hits] == ["courts", "courts"]
    assert hits[0].score >= hits[1].score


@pytest.mark.parametrize("limit", [0, 1001])
def test_a_limit_out_of_range_is_refused(answerer, limit):
    with pytest.raises(InputError, match="between 1 and 1,000"):
        answerer.search("sued", limit)
