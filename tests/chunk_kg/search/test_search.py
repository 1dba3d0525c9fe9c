import pytest

from evigraph_common.errors import InputError


def test_meaning_finds_what_shares_no_word(answerer_in_each_store):
    assert "Freight rates" in answerer_in_each_store.search("bad weather made cargo expensive")[0].content


def test_headings_count(answerer_in_each_store):
    assert {hit.header_path for hit in answerer_in_each_store.search("deals", 3)} == {"Deals"}


def test_hits_are_sorted_limited_and_dated(answerer_in_each_store):
    hits = answerer_in_each_store.search("sued", 2, since="2024", until="2024-06")
    assert [hit.document for hit in hits] == ["courts", "courts"]
    assert hits[0].score >= hits[1].score


@pytest.mark.parametrize("limit", [0, 1001])
def test_a_limit_out_of_range_is_refused(answerer, limit):
    with pytest.raises(InputError, match="between 1 and 1,000"):
        answerer.search("sued", limit)
