"""Later facts and event dates, over facts that a script states: "subject TYPE object [role] [event date]"."""

from itertools import permutations

import pytest

from chunk_kg import load_ontology, merge, open_graph, remove, timeline, verify
from chunk_kg.cli import main
from chunk_kg.records.extraction import ExtractedFact, Extraction
from support.graph_stores import add_texts, flags

SUPERSEDES = {type_.name: " ".join(type_.supersedes) for type_ in load_ontology().types}


class Script:
    fingerprint = "script"

    def extract(self, passages):
        return [Extraction(facts=[self._fact(passage.content)]) for passage in passages]

    def _fact(self, text):
        subject, type_, object_, *rest = text.rstrip(".").split()
        date = rest.pop() if rest and rest[-1][0].isdigit() else None
        details = {"role": " ".join(rest) or None, "event_date": date, "supersedes": SUPERSEDES[type_]}
        place = {"quote": text, "start": 0, "end": len(text), "confidence": 0.9}
        return ExtractedFact(type=type_, subject=subject, object=object_, **details, **place)


def add(graph, texts):
    add_texts(graph, texts, {name: name for name in texts if name[0].isdigit()}, extractor=Script())


def superseded(graph):
    facts = {fact.uuid: fact for fact in graph.facts()}
    return {
        fact.document: facts[fact.superseded_by].document for fact in facts.values() if fact.superseded_by
    }


def test_a_deal_that_is_called_off_is_marked_until_the_later_document_goes(graph):
    add(graph, {"2024-05-02": "Oskel CALLED_OFF Velmar.", "2023-01-10": "Velmar ACQUIRED Oskel."})
    assert superseded(graph) == {"2023-01-10": "2024-05-02"}
    assert graph.facts(until="2023")[0].superseded_by
    remove(graph, "2024-05-02")
    assert (superseded(graph), verify(graph)) == ({}, [])


def test_the_order_of_ingestion_does_not_matter():
    texts = {f"{year}-01-01": f"{name} HOLDS_ROLE Velmar CEO." for year, name in enumerate("ABC", 2020)}
    for order in permutations(texts):
        with open_graph(":memory:") as graph:
            add(graph, {name: texts[name] for name in order})
            assert superseded(graph) == {"2020-01-01": "2021-01-01", "2021-01-01": "2022-01-01"}


@pytest.mark.parametrize(
    ("earlier", "later", "is_superseded"),
    [
        ("Arle HOLDS_ROLE Velmar Chairman and CEO", "Korhal HOLDS_ROLE Velmar chief executive officer", True),
        ("Arle HOLDS_ROLE Velmar CEO", "Arle EXECUTIVE_RESIGNATION Velmar", True),
        ("Velmar INVESTED Oskel", "Velmar DENIED_DEAL Oskel", True),
        ("Arle HOLDS_ROLE Velmar CEO and co-founder", "Korhal HOLDS_ROLE Velmar CEO", True),
        ("Arle HOLDS_ROLE Velmar chair", "Arle EXECUTIVE_RESIGNATION Velmar CEO", False),
        ("Arle HOLDS_ROLE Velmar CEO", "Arle HOLDS_ROLE Velmar CEO", False),
        ("Arle HOLDS_ROLE Velmar CEO", "Korhal HOLDS_ROLE Velmar CFO", False),
        ("Arle HOLDS_ROLE Velmar CEO", "Korhal HOLDS_ROLE Oskel CEO", False),
        ("Arle HOLDS_ROLE Velmar CEO", "Korhal HOLDS_ROLE Velmar former CEO", False),
        ("Arle HOLDS_ROLE Velmar director", "Korhal HOLDS_ROLE Velmar director", False),
        ("Arle HOLDS_ROLE Velmar President", "Korhal HOLDS_ROLE Velmar President, Europe", False),
        ("Arle HOLDS_ROLE Velmar President and CEO, Europe", "Korhal HOLDS_ROLE Velmar President", False),
        ("Velmar ACQUIRED Oskel", "Velmar CALLED_OFF Oskel 2019", False),
        ("Velmar ACQUIRED Oskel", "Brask CALLED_OFF Oskel", False),
        ("Velmar SUED Oskel", "Velmar CALLED_OFF Oskel", False),
    ],
)
def test_what_supersedes(local_graph, earlier, later, is_superseded):
    add(local_graph, {"2023-01-10": f"{earlier}.", "2024-05-02": f"{later}."})
    assert superseded(local_graph) == ({"2023-01-10": "2024-05-02"} if is_superseded else {})


def test_a_merge_of_names_is_followed(local_graph):
    add(local_graph, {"2023-01-10": "Velmar ACQUIRED Oskel.", "2024-05-02": "VFL CALLED_OFF Oskel."})
    assert superseded(local_graph) == {}
    merge(local_graph, "Velmar", "VFL")
    assert superseded(local_graph) == {"2023-01-10": "2024-05-02"}


def test_events_are_filtered_and_drawn_by_their_own_dates(local_graph, run_cli):
    add(local_graph, {"2024-05-02": "Velmar SUED Oskel 2017.", "2024-06-01": "Brask SUED Oskel."})

    def subjects(*options):
        return [
            fact["subject"] for fact in run_cli(main, "facts", *options, "--json", *flags(local_graph)).value
        ]

    assert subjects("--since", "2024") == ["Velmar", "Brask"]
    assert subjects("--event-since", "2017-06", "--event-until", "2018") == ["Velmar"]
    assert subjects("--event-since", "2024") == ["Brask"]
    points = timeline(local_graph, "SUED", every="year").points
    assert [(point.period.year, point.entity) for point in points] == [(2017, "Velmar"), (2024, "Brask")]
