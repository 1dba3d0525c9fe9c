import pytest

from chunk_kg import open_graph
from chunk_kg.records.period import Period
from chunk_kg.search.searcher import Searcher
from support.graph_stores import add_texts, new_group

VELMAR = """# Velmar Freight

Velmar Freight is a carrier based in Tarnby. Ines Korhal founded it in 1998.

## People

Piet Oduya is our Chief Financial Officer.

Anouk Ferrow has been the CTO since 2019.

We had about 3,600 employees at the end of 2024.

## References

1. Esk, P. (2004). "Who founded Velmar Freight? A history". Harbour Times, p. 3.
2. Arle, J. (2009). "Carriers of the north". Transport Review, 12(3), pp. 4-19.
"""
RIVALS = [
    f"{first} {second}"
    for first in ("Arno", "Belk", "Cato", "Dray", "Esk")
    for second in ("Co", "Line", "Haul", "Cargo", "Rail", "Sea")
]
TEXTS = {
    "velmar": VELMAR,
    "korhal": "# Ines Korhal\n\nInes Korhal (born 1961) is an engineer. She grew up in Lindmoor.",
    "film": "# Salt on the Wind (1973 film)\n\nSalt on the Wind is a drama directed by Oda Brask.",
    "remake": "# Salt on the Wind (2004 film)\n\nSalt on the Wind is a comedy directed by Jon Selvik.",
    "brask": "Oda Marie Brask (4 May 1930 – 2 June 1999) was a Danish painter, raised in Quillon.",
    "mill": "The mill in İzmir opened in May.",
} | {
    # More rivals than there are seeds, each closer to the questions' words than the second hop is.
    f"rival{at}": f"# {name}\n\n{name} is a freight carrier. Its founder grew up near a film director's home."
    for at, name in enumerate(RIVALS)
}


@pytest.fixture(scope="module")
def searcher(store_address):
    with open_graph(store_address, new_group()) as graph:
        add_texts(graph, TEXTS, {"korhal": "2020-01-01"}, encoder=None)
        yield Searcher(graph)


def documents(found, count):
    return [candidate.chunk.document for candidate in found.candidates[:count]]


def test_a_name_leads_to_the_second_hop(searcher):
    found = searcher.find("Where did the founder of Velmar Freight grow up?")
    first = next(c for c in found.candidates[:3] if "founded it" in c.chunk.content)
    second = next(c for c in found.candidates[:3] if c.chunk.document == "korhal")
    assert (first.is_named, second.is_named) == (True, False)

    assert found.link(first, second) == found.link(second, first) == "Ines Korhal"


def test_a_qualifier_picks_the_namesake_and_a_passage_needs_no_title(searcher):
    found = searcher.find("Where was the director of Salt on the Wind (1973 film) raised?")
    assert set(documents(found, 2)) == {"film", "brask"}
    assert [name.text for name in found.question_names] == ["Salt on the Wind (1973 film)"]


def test_the_questions_own_name_is_no_link(searcher):
    found = searcher.find("Who directed Salt on the Wind?")
    assert set(documents(found, 2)) == {"film", "remake"}
    assert found.link(*found.candidates[:2]) is None


@pytest.mark.parametrize(
    ("question", "answer", "wording"),
    [
        ("Who is Velmar Freight's CFO?", "Oduya", "Who is Velmar Freight's Chief Financial Officer?"),
        ("who is the cfo", "Oduya", "who is the Chief Financial Officer"),
        ("Who is the chief technology officer?", "Ferrow", "Who is the CTO?"),
    ],
)
def test_an_abbreviation_meets_its_words(searcher, question, answer, wording):
    found = searcher.find(question)
    assert answer in found.candidates[0].chunk.content
    assert found.wordings[0] == question
    assert wording in found.wordings


def test_initials_alone_make_no_abbreviation(searcher):
    assert searcher.find("Which carriers transport oranges?").wordings == [
        "Which carriers transport oranges?"
    ]


def test_we_stands_for_the_documents_subject(searcher):
    best = searcher.find("How many employees does Velmar Freight have?").candidates[0]
    assert ("3,600" in best.chunk.content, best.speaker) == (True, "Velmar Freight")


def test_references_are_no_evidence_and_can_still_be_searched(searcher):
    found = searcher.find("Who founded Velmar Freight?", limit=1000)
    assert "founded it" in found.candidates[0].chunk.content
    assert not any("Harbour Times" in candidate.chunk.content for candidate in found.candidates)
    assert any("Harbour Times" in hit.content for hit in searcher.search("Arle, Transport Review", limit=3))


def test_an_unknown_name_does_not_block_the_text(searcher):
    found = searcher.find("Did Zorbex Freight open the mill in Izmir?")
    assert documents(found, 1) == ["mill"]
    assert [(name.text, name.is_known) for name in found.question_names] == [
        ("Zorbex Freight", False),
        ("Izmir", True),
    ]


def test_only_a_given_period_narrows_the_search(searcher):
    assert documents(searcher.find("Who is an engineer in 1850?"), 1) == ["korhal"]
    assert documents(searcher.find("Who founded Velmar Freight?", Period.of("2020", "2020")), 99) == [
        "korhal"
    ]
    assert searcher.find("Who founded Velmar Freight?", Period.of("1990", "1991")).candidates == []


def test_a_high_limit_lists_every_chunk_once_and_in_order(searcher):
    hits = searcher.search("mill", limit=1000)
    assert sorted(hit.chunk for hit in hits) == sorted(chunk.uuid for chunk in searcher.graph.chunks())
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_the_cross_encoder_reads_as_many_as_it_is_told(searcher):
    found = Searcher(searcher.graph, passages=3).find("Who founded Velmar Freight?")
    assert sum(candidate.relevance is not None for candidate in found.candidates) == 3


@pytest.mark.parametrize(
    "text",
    [
        "who is it",
        "?",
        "東京",
        "ﷺ ½ ™",
        "WHO FOUNDED VELMAR FREIGHT İ?",
        " ".join(f"w{at}" for at in range(300)),
    ],
)
def test_any_text_gets_probabilities(searcher, text):
    candidates = searcher.find(text).candidates
    assert candidates
    assert all(0 <= candidate.p <= 1 for candidate in candidates)


def test_it_follows_writes_from_an_empty_store(local_graph):
    searcher = Searcher(local_graph)
    assert searcher.find("Who bought Oskel Timber?").candidates == []
    add_texts(local_graph, {"marks": "* * * ???"}, encoder=None)
    assert documents(searcher.find("Who bought Oskel Timber?"), 5) == ["marks"]
    add_texts(local_graph, {"deal": "Velmar Freight Lines acquired Oskel Timber."}, encoder=None)
    assert documents(searcher.find("Who bought Oskel Timber?"), 1) == ["deal"]


def test_a_short_name_in_another_file(local_graph):
    texts = {"1": "Velmar Freight Lines acquired Oskel Timber.", "2": "Velmar invested in Brask Cables."}
    add_texts(local_graph, texts, encoder=None)
    found = Searcher(local_graph).find("Who did Velmar Freight Lines invest in?")
    assert documents(found, 1) == ["2"]
    assert "Who did Velmar invest in?" in found.wordings
