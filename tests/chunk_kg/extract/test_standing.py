import json
from pathlib import Path

import pytest

from chunk_kg import Passage, load_ontology, make_extractor, open_graph, verify
from chunk_kg.extract.text import read_sentences
from chunk_kg.extract.typed.candidates import find_candidates
from chunk_kg.extract.typed.premises import as_pair
from support.graph_stores import add_texts

LINES = (Path(__file__).parent / "fact_cases.jsonl").read_text("utf-8").splitlines()
A, B, P = "Norvik Shipping", "Halden Steel", "Ingrid Solheim"

ONE_OF_EACH = [
    (f"{P} is the chair of {A}.", P, "HOLDS_ROLE", A),
    (f"{A} was co-founded by {P}.", P, "FOUNDED", A),
    (f"{B} is now owned by {A}.", A, "HAS_SUBSIDIARY", B),
    (f"{A} has a 20% stake in {B}.", A, "OWNS_STAKE", B),
    (f"The Oslo-based {A} had a good year.", A, "BASED_IN", "Oslo"),
    (f"{A} manufactures the Skylark drone.", A, "MAKES", "Skylark"),
    (f"{A} is the largest customer of {B}.", B, "SUPPLIES", A),
    (f"{A}'s main rival is {B}.", A, "COMPETES_WITH", B),
]

FILING = f"""# Annual report

{A} Inc. (the "Company") runs ferries. Our main competitors are:

- Carver Lines
- Ostra Marine

## Officers

| Name | Age | Position |
|--|--|--|
| {P} | 52 | Chief Executive Officer since May 2019. |
| Tomas Berg | 47 | Vice President, Finance |

## Subsidiaries

| Name | Country |
|--|--|
| {B} Ltd | Norway |

## Results

| Segment | Revenue |
|--|--|
| Coastal Ferries | $1,200 |
"""


def matches(fact, pattern):
    found = (fact.subject, fact.type, fact.object)
    return all(wanted is None or wanted in (own or "") for wanted, own in zip(pattern, found, strict=True))


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["text"])
def test_cases(extract, case):
    facts = extract(case["text"]).facts
    given = [next((fact for fact in facts if matches(fact, pattern)), None) for pattern in case["gives"]]
    assert None not in given
    assert not [fact for fact in facts for pattern in case["never"] if matches(fact, pattern)]
    if "event_date" in case:
        assert given[0].event_date == case["event_date"]


@pytest.mark.parametrize(("text", "subject", "type_", "object_"), ONE_OF_EACH)
def test_each_standing_type(extract, text, subject, type_, object_):
    assert {(fact.subject, fact.type, fact.object) for fact in extract(text).facts} == {
        (subject, type_, object_)
    }


def test_no_standing_type_is_left_untested():
    assert {case[2] for case in ONE_OF_EACH} == {
        t.name for t in load_ontology().types if t.family == "standing"
    }


@pytest.mark.parametrize(
    ("text", "role"),
    [
        (f"{P}, the chief executive of {A}, met the president of Chile.", "chief executive"),
        (f"{P} is Chairman of the Board and CEO of {A}.", "Chairman of the Board and CEO"),
        (f"{P} is head of sales at {A}.", "head of sales"),
        (f"{P} is Head of Safety and Quality at {A}.", "Head of Safety and Quality"),
        (f"{P} served as treasurer of {A} from 2010 to 2014.", "former treasurer"),
    ],
)
def test_a_role_has_its_title(extract, text, role):
    assert [fact.role for fact in extract(text).facts if fact.type == "HOLDS_ROLE"] == [role]


def test_a_title_and_its_date_stay_with_their_own_employer(extract):
    facts = extract(f"Before joining {A}, {P} served as treasurer for {B} from May 2010.").facts
    roles = {fact.object: (fact.role, fact.event_date) for fact in facts if fact.type == "HOLDS_ROLE"}
    assert roles == {A: (None, None), B: ("former treasurer", "2010-05")}


@pytest.mark.parametrize(("gap", "roles"), [("\n", ["Chief Financial Officer"]), ("\n\n", [])])
def test_a_signature_gives_a_role_within_one_paragraph(extract, gap, roles):
    facts = extract(f"Name: {P}{gap}Title: Chief Financial Officer", f"{A} Inc.").facts
    assert [fact.role for fact in facts if (fact.subject, fact.object) == (P, f"{A} Inc.")] == roles


def test_a_filing_does_not_take_another_firms_post_for_its_own(extract):
    facts = extract(f"{P} previously served as President of {B}.", f"{A} Inc.").facts
    assert [(fact.object, fact.role) for fact in facts] == [(B, "former President")]


def test_an_earlier_employer_hires_nobody(extract):
    facts = extract(f"{P}, former chair of {B}, has been appointed chief executive of {A}.").facts
    assert [(fact.subject, fact.role) for fact in facts if fact.type == "HIRED"] == [(A, "chief executive")]


def test_a_board_stands_for_its_firm(extract):
    facts = extract(f"{A} runs ferries. It has appointed {P} as chair of the {A} Board.").facts
    assert {fact.object for fact in facts if fact.type == "HOLDS_ROLE"} == {A}


def test_a_dateline_names_no_party(extract):
    facts = extract(
        f"TARNBY, Ohio, May 4, 2022 - {A} said that its board has approved a share buyback."
    ).facts
    assert [(fact.subject, fact.type) for fact in facts] == [(A, "AUTHORIZED_BUYBACK")]


def test_an_article_is_about_its_whole_heading(extract):
    text = "The Rope and Sail Works is a boatyard. A successor of Halden Steel, it is based in Oslo."
    facts = extract(text, "Rope and Sail Works").facts
    assert [fact.subject for fact in facts if fact.type == "BASED_IN"] == ["Rope and Sail Works"]


def test_nobody_gets_anothers_title(extract):
    facts = extract(f"The chair of {A} is {P} and its treasurer is Tomas Berg.").facts
    assert [fact.subject for fact in facts if fact.role == "chair"] == [P]


def test_what_a_product_is_based_on_is_no_party(extract):
    assert extract(f"{A} sells Linux-based servers.").facts == ()


def test_a_resignation_does_not_date_the_role(extract):
    facts = extract(f"{P} will step down as chair of {A}, effective May 4, 2022.").facts
    dates = {fact.type: fact.event_date for fact in facts}
    assert dates == {"EXECUTIVE_RESIGNATION": "2022-05-04", "HOLDS_ROLE": None}


def test_brands_are_made_though_they_sound_like_firms(extract):
    facts = extract(f"{A} sells clothes under brands such as Carver Sports and Ostra Marine.").facts
    assert [fact.object for fact in facts if fact.type == "MAKES"] == ["Carver Sports", "Ostra Marine"]


def test_a_filings_results_are_its_authors(extract):
    (fact,) = extract("Net sales were $7.3 billion in 2021.", f"{A} Inc.").facts
    assert (fact.subject, fact.type, fact.amount) == (f"{A} Inc.", "REPORTED_FINANCIALS", "$7.3 billion")
    assert extract("Net sales were lower in 2021.", f"{A} Inc.").facts == ()


def test_a_relation_in_brackets_within_a_list_reaches_the_verifier():
    passage = Passage(content=f"They are Carver Lines ({B}, a unit of {A}), Ostra Marine and Pellam Ports.")
    (reading,) = make_extractor().reader.read(read_sentences(passage), [passage])
    inner = [c for c in find_candidates(reading) if c.subjects[0].name == A and c.objects[0].name == B]
    assert "Zenith, a unit of Acme" in as_pair(inner[0])[0]


def test_lists_and_tables_state_relations():
    with open_graph(":memory:") as graph:
        add_texts(graph, {"filing": FILING}, extractor=None)
        found = {(fact.type, fact.quote, fact.role, fact.event_date) for fact in graph.facts()}
        assert verify(graph) == []
    assert found == {
        ("COMPETES_WITH", "Carver Lines", None, None),
        ("COMPETES_WITH", "Ostra Marine", None, None),
        (
            "HOLDS_ROLE",
            f"{P} | 52 | Chief Executive Officer since May 2019.",
            "Chief Executive Officer",
            "2019-05",
        ),
        ("HOLDS_ROLE", "Tomas Berg | 47 | Vice President, Finance", "Vice President, Finance", None),
        ("HAS_SUBSIDIARY", f"{B} Ltd | Norway", None, None),
    }
