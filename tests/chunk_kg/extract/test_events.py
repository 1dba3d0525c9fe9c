import json
from pathlib import Path

import pytest

from chunk_kg import Passage, ingest, load_ontology, make_extractor, open_graph

CASES = [json.loads(line) for line in (Path(__file__).parent / "cases.jsonl").read_text("utf-8").splitlines()]
A, B, C, P = "Norvik Shipping", "Halden Steel", "Carver Foods", "Ingrid Solheim"

ONE_OF_EACH = [
    (f"{B} was taken over by {A}.", A, "ACQUIRED", B),
    (f"{B} faces a lawsuit from {A}.", A, "SUED", B),
    (f"{A} and {B} formed an alliance.", A, "PARTNERED", B),
    (f"{B} raised $20 million from {A}.", A, "INVESTED", B),
    (f"{A} sold its stake in {B}.", A, "DIVESTED", B),
    (f"{P} joined {A} as head of sales.", A, "HIRED", P),
    (
        f"{A} was fined by the Securities and Exchange Commission.",
        "Securities and Exchange Commission",
        "REGULATED",
        A,
    ),
    (f"{A} launched Skylark, a cargo drone.", A, "LAUNCHED_PRODUCT", "Skylark"),
    (f"{A} opened a factory in Poland.", A, "EXPANDED", "Poland"),
    (f"{A} shut down two plants.", A, "CLOSED", None),
    (f"{A} posted a net loss.", A, "REPORTED_FINANCIALS", None),
    (f"{A} raised its full-year guidance.", A, "ISSUED_GUIDANCE", None),
    (f"{A} raised its quarterly dividend.", A, "DECLARED_DIVIDEND", None),
    (f"{A}'s board approved a share buyback.", A, "AUTHORIZED_BUYBACK", None),
    (f"{A} sold $500 million of bonds.", A, "ISSUED_DEBT", None),
    (f"{A} missed an interest payment to {B}.", A, "DEFAULTED", B),
    (f"{A}, a supplier to {B}, went bankrupt.", A, "FILED_BANKRUPTCY", None),
    (f"{A} settled its lawsuit with {B}.", A, "SETTLED_LEGAL_DISPUTE", B),
    (f"{A} was awarded a patent.", A, "GRANTED_PATENT", None),
    (f"{A} recalled 40,000 heaters.", A, "RECALLED_PRODUCT", None),
    (f"{A} disclosed a data breach.", A, "EXPERIENCED_DATA_BREACH", None),
    (f"{P} resigned from the board of {A}.", P, "EXECUTIVE_RESIGNATION", A),
    (f"{B} was downgraded by Tessaly Capital.", "Tessaly Capital", "ANALYST_RATING_CHANGE", B),
    ("The Bank of England hiked rates.", "Bank of England", "RAISED_POLICY_RATE", None),
    (
        "The Committee decided to lower the federal funds rate.",
        "Federal Open Market Committee",
        "LOWERED_POLICY_RATE",
        None,
    ),
    (
        "The Labor Department said unemployment fell.",
        "Labor Department",
        "REPORTED_ECONOMIC_DATA",
        "Labor Markets",
    ),
    (f"Canada imposed sanctions on {A}.", "Canada", "IMPOSED_SANCTIONS", A),
    (f"{A} set up a subsidiary called {B}.", A, "ESTABLISHED_SUBSIDIARY", B),
    (f"{A} folded {B} into its main business.", A, "INTEGRATED_SUBSIDIARY", B),
    (f"{B} was spun out of {A} in 2020.", A, "SPUN_OFF", B),
    (f"{A} abandoned its takeover of {B}.", A, "CALLED_OFF", B),
    (f"{A} denied that it had acquired {B}.", A, "DENIED_DEAL", B),
]
EVENTS = {type_.name for type_ in load_ontology().types if type_.family == "event"}


def triples(extraction):
    return {(fact.subject, fact.type, fact.object) for fact in extraction.facts if fact.type in EVENTS}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"])
def test_cases(extract, case):
    found = sorted(triples(extract(case["text"])), key=str)
    assert len(found) == len(case["facts"])
    for subject, type_, object_ in case["facts"]:
        assert any(subject in s and type_ == t and (object_ or "") in (o or "") for s, t, o in found)


@pytest.mark.parametrize(("text", "subject", "type_", "object_"), ONE_OF_EACH)
def test_each_event_type(extract, text, subject, type_, object_):
    assert triples(extract(text)) == {(subject, type_, object_)}


def test_no_event_type_is_left_untested():
    assert {case[2] for case in ONE_OF_EACH} == EVENTS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{B}, acquired by {A} last year, sued {C}.", {(A, "ACQUIRED", B), (B, "SUED", C)}),
        (f"{A} sold {B} to {C}.", {(A, "DIVESTED", B), (C, "ACQUIRED", B)}),
        (f"{A} bought a 15% stake in {B}.", {(A, "INVESTED", B)}),
        (f"{A} acquired all outstanding shares of {B}.", {(A, "ACQUIRED", B)}),
        (f"{A} Acquires {B} for $5 Million", {(A, "ACQUIRED", B)}),
        (f"**{A}** sued\n*{B}*.", {(A, "SUED", B)}),
        (f"{A} had a good year. It bought {B}.", {(A, "ACQUIRED", B)}),
        (f"{A} hired {P}. Later, Solheim sued Norvik.", {(A, "HIRED", P), (P, "SUED", A)}),
        (
            "Federal Reserve raised policy rates affecting inflation",
            {("Federal Reserve", "RAISED_POLICY_RATE", "Inflation")},
        ),
        (f"{B} was acquired by Cedar Holdings.", {("Cedar Holdings", "ACQUIRED", B)}),
        (f"In May {A} sued {B} because a deal fell through.", {(A, "SUED", B)}),
        (f"{A} may acquire {B}.", set()),
        (f"{B} is now owned by {A}.", set()),
        (f"{A}'s acquisition of {B} fell through.", {(A, "CALLED_OFF", B)}),
        (f"If prices fall, {A} will buy {B}.", set()),
        (f"{A} bought steel from {B}.", set()),
        (f"We acquired {B}.", set()),
        ("Upstate New York auto dealers reported higher sales.", set()),
        ("", set()),
    ],
)
def test_grammar(extract, text, expected):
    assert triples(extract(text)) == expected


def test_each_event_has_its_own_amount(extract):
    found = extract(f"{A} bought {B} for $1.2 billion and declared a dividend of 35 cents per share.")
    assert [fact.amount for fact in found.facts] == ["$1.2 billion", "35 cents per share"]


@pytest.mark.parametrize(
    "text",
    [
        f"{A} acquired {B}, which has sales of $90 million.",
        f"{A} acquired {B}, a mill with revenue of $90 million.",
        f"After raising $90 million from a rights issue last year, {A} acquired {B}.",
    ],
)
def test_the_amount_of_another_clause_is_not_the_price(extract, text):
    assert [fact.amount for fact in extract(text).facts if fact.type == "ACQUIRED"] == [None]


def test_each_event_has_its_own_date(extract):
    found = extract(f"{B}, acquired by {A} in 2019, sued {C} on 4 March 2021.")
    assert {(fact.type, fact.event_date) for fact in found.facts} == {
        ("ACQUIRED", "2019"),
        ("SUED", "2021-03-04"),
    }


def test_each_object_has_its_own_date(extract):
    found = extract(f"{A} bought {B} in May 2019 and {C} in June 2021.")
    assert [(f.object, f.event_date) for f in found.facts] == [(B, "2019-05"), (C, "2021-06")]


def test_a_change_has_its_new_amount(extract):
    assert [f.amount for f in extract(f"{A} raised its dividend from $1.10 to $1.25.").facts] == ["$1.25"]


def test_the_board_of_a_filing_acts_for_its_registrant():
    passages = [
        Passage(content="(Exact name of registrant as specified in its charter)", header_path="NORVIK CORP"),
        Passage(content="The Board of Directors declared a cash dividend.", header_path="Item 8.01"),
    ]
    assert triples(make_extractor().extract(passages)[1]) == {("NORVIK CORP", "DECLARED_DIVIDEND", None)}


def test_the_example_reports(examples, tmp_path):
    with open_graph(tmp_path / "graph.db") as graph:
        ingest(graph, examples / "reports")
        found = {
            (fact.subject, fact.type, fact.object, fact.amount)
            for fact in graph.facts()
            if fact.type in EVENTS
        }
    assert found == {
        (A, "ACQUIRED", B, "$410 million"),
        ("Tessaly Capital", "INVESTED", "Brightwave Systems", "$60 million"),
        (A, "HIRED", P, None),
        (C, "SUED", B, None),
        ("Brightwave Systems", "SUED", "Orlane Robotics", None),
        ("Orlane Robotics", "PARTNERED", "Pellam Ports", None),
        (C, "CLOSED", None, None),
        (A, "DECLARED_DIVIDEND", None, "35 cents per share"),
    }


@pytest.mark.realdata
def test_costco_declares_its_own_dividend(data_dir, tmp_path):
    with open_graph(tmp_path / "graph.db") as graph:
        ingest(graph, next((data_dir / "chunk_kg" / "sec_8k").glob("COSTCO*")))
        dividends = [fact for fact in graph.facts() if fact.type == "DECLARED_DIVIDEND"]
    assert {fact.subject for fact in dividends} == {"Costco Wholesale Corporation"}
    assert "90 cents per share" in {fact.amount for fact in dividends}


def test_the_tagger_confirms_a_name_that_no_fact_holds(extract):
    found = extract("Siemens acquired Altair Engineering, Angela Merkel said on Tuesday.")
    assert "Angela Merkel" not in {name for fact in found.facts for name in (fact.subject, fact.object)}
    assert ("Angela Merkel", "person") in [(name.text, name.kind) for name in found.names]
    assert "Tuesday" not in [name.text for name in found.names]
