"""Each store finds a word, and an entity, however it is spelt."""

import pytest

from chunk_kg import open_graph
from support.graph_stores import add_texts, new_group

SAME_NAMES = [
    ("Zürich", "Zurich"),
    ("Nestle\u0301", "NESTLÉ"),
    ("Straße", "STRASSE"),
    ("Paciﬁc", "pacific"),
    ("İzmir", "izmir"),
    ("Οδός", "ΟΔΟΣ"),
    ("Ｓｏｎｙ", "Sony"),
    ("Velmar™", "Velmar"),
    ("O’Neil", "O'Neil's"),
    ("Rolls-Royce", "rolls royce"),
    ("株式会社", "株式会社"),
    ("X" * 300, "x" * 300),
]
SAME_WORDS = [
    *SAME_NAMES,
    ("Iğdır", "IGDIR"),
    ("acquisitions", "acquisition"),
    ("shipping", "shipped"),
    ("d'Arc", "Arc"),
    ("snake_case", "snake"),
    ("example.org", "example"),
    ("1,452.4", "1,452"),
    ("C++", "+c -(k) && e || !f"),
    ("path/to:file", 'file:"[g TO h]"~2^3 \\ {*?}'),
]


@pytest.fixture(scope="module", params=[0, 1], ids=["one way", "the other"])
def spelt(request, store_address):
    """A graph with one side of each pair, and the other sides to look for."""
    stored, asked = zip(*(pair[::-1] if request.param else pair for pair in SAME_WORDS), strict=True)
    with open_graph(store_address, new_group()) as graph:
        add_texts(graph, {"all": "\n\n".join(f"{word} sued Intel." for word in stored)}, form="text")
        yield graph, stored, asked


def test_a_word_finds_its_chunk_and_no_other(spelt):
    graph, stored, asked = spelt
    # A longer word does not find a part of itself.
    parts = {"Arc", "example", "1,452"}
    for chunk, word, query in zip(graph.chunks(), stored, asked, strict=True):
        expected = [] if word in parts else [chunk.uuid]
        assert [uuid for uuid, _ in graph.match_keywords(query)] == expected, query


def test_a_name_finds_its_entity(spelt):
    graph, stored, asked = spelt
    for name, query in zip(stored[: len(SAME_NAMES)], asked, strict=False):
        assert [fact.quote for fact in graph.actions(query)] == [f"{name} sued Intel."]
