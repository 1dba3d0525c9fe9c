import json
from pathlib import Path

import pytest

from chunk_kg import merge, remove, verify
from chunk_kg.resolution.clusters import resolve
from chunk_kg.resolution.definitions import find_definitions
from chunk_kg.resolution.keys import name_key, qualify
from chunk_kg.resolution.namesakes import find_namesakes
from chunk_kg.resolution.suggestions import suggest_pairs
from eval_entities import score_aliases
from support.graph_stores import add_texts, triples

CASES = list(map(json.loads, (Path(__file__).parent / "entity_cases.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("case", CASES, ids=[case["about"][0] for case in CASES])
def test_cases_with_the_real_extractor(local_graph, case):
    add_texts(local_graph, {str(number): text for number, text in enumerate(case["texts"])}, extractor=None)
    about = [
        entity
        for entity in local_graph.entities()
        if any(
            part.lower() in name.lower() for part in case["about"] for name in (entity.name, *entity.aliases)
        )
    ]
    assert len(about) == case["entities"]
    facts = local_graph.facts(entity=[entity.name for entity in about])
    assert len({fact.document for fact in facts}) == len(case["texts"])


@pytest.mark.parametrize(
    "names",
    [
        ("Apple", "APPLE INC", "Apple, Inc.", "Apple’s", "Apple Inc.'s", "Apple Inc. (Cupertino)"),
        ("The Coca-Cola Company", "Coca Cola Co."),
        ("Johnson & Johnson", "Johnson and Johnson"),
        ("Nestlé S.A.", "Nestle"),
        ("Amazon.com, Inc.", "Amazon"),
        ("Lowe Bros.", "Lowe Brothers"),
        ("PT Garam Biru (Persero) Tbk", "Garam Biru"),
        ("International Business Machines (IBM)", "International Business Machines Corp."),
    ],
)
def test_spellings_of_one_name(names):
    assert len(set(map(name_key, names))) == 1


@pytest.mark.parametrize(
    "names",
    [
        ("Delta", "Delta Air Lines", "Delta Dental"),
        ("Vodafone", "Vodafone UK"),
        ("Fund 1.5", "Fund 15"),
        ("Apple", "Apple (fruit)"),
        ("Inc", "Ltd", "&", "?"),
    ],
)
def test_different_names(names):
    assert len(set(map(name_key, names))) == len(names)


def test_the_shortest_spelling_in_mixed_case_names_an_entity():
    assert [cluster.name for cluster in resolve(["APPLE", "Apple Inc.", "Apple Incorporated"])] == [
        "Apple Inc."
    ]


def test_only_a_namesake_of_a_known_kind_is_qualified():
    mentions = [("Ford", "person"), ("Ford", "organization"), ("Ford", "other"), ("Lowe", "person")]
    assert list(qualify(mentions).values()) == ["Ford (person)", "Ford", "Ford", "Lowe"]


@pytest.mark.parametrize(
    ("text", "defined"),
    [
        ("Today the Bank of Norvik Trust (BNT) grew.", {("BNT", "Bank of Norvik Trust")}),
        ("BNT (Bank of Norvik Trust) grew.", {("BNT", "Bank of Norvik Trust")}),
        ('Norvik Marine Corp. ("Norvik" or the "Company") grew.', {("Norvik", "Norvik Marine Corp.")}),
        ("Shares of Norvik, Inc. (NYSE: NVK) rose.", {("NVK", "Norvik, Inc.")}),
        ("Tessel, formerly known as Brightwater Labs, grew.", {("Brightwater Labs", "Tessel")}),
        ('Bank of Norvik (the "Bank") grew.', set()),
        ("Ann Lowe (CEO) joined Norvik (Oslo).", set()),
    ],
)
def test_definitions(text, defined):
    assert find_definitions(text) == defined


def test_close_names_are_suggested_and_numbered_or_regional_ones_are_not():
    names = [
        "Brightwater",
        "Brightwatter",
        "Norvik",
        "Norvik Holdings",
        "Growth Fund 2021",
        "Growth Fund 2022",
    ]
    names += ["Federal Reserve Bank of Boston", "Federal Reserve Bank of Dallas"]
    assert {(pair.first, pair.second) for pair in suggest_pairs(names)} == {
        ("Brightwater", "Brightwatter"),
        ("Norvik", "Norvik Holdings"),
    }


@pytest.mark.realdata
def test_company_aliases(data_dir):
    merged = score_aliases(data_dir)["merged"]
    assert merged["precision"] >= 0.97
    assert merged["recall"] >= 0.18


@pytest.mark.parametrize(
    ("other", "are_two"),
    [
        ("Velmar Asia LLC", True),
        ("Velmar Asia GmbH", True),
        ("Velmar Asia Ltd.", False),
        ("VELMAR ASIA CO., LIMITED", False),
        ("Velmar Asia", False),
        ("Oskel LLC", False),
    ],
)
def test_only_another_legal_form_makes_a_namesake(other, are_two):
    assert bool(find_namesakes(["Velmar Asia Limited", other])) is are_two


def test_namesakes_are_two_entities_while_a_chunk_has_both_and_nobody_merges_them(graph):
    limited, llc = "Velmar Asia Limited", "Velmar Asia LLC"
    both = {"both": f"Oskel acquired {limited}. Oskel acquired {llc}."}
    add_texts(graph, {"a": f"{limited} sued Intel.", "b": f"{llc} hired Ann."} | both)
    assert triples(graph.actions(llc)) == [(llc, "HIRED", "Ann")]
    assert graph.names.key_of(llc) != graph.names.key_of(limited)
    assert verify(graph) == []

    remove(graph, "both")
    assert len(graph.actions(llc)) == 2

    add_texts(graph, both)
    assert merge(graph, limited, llc).facts == 4
    assert graph.names.key_of(llc) == graph.names.key_of(limited)
    assert verify(graph) == []
