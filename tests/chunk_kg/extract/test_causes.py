import shutil
from pathlib import Path

import pytest

from chunk_kg import ExtractionConfig, Passage, make_extractor
from chunk_kg.extract.causes.model import BUILT_IN
from evigraph_common.errors import InputError


def links(found):
    return [
        (found.facts[link.cause].quote, link.kind, found.facts[link.effect].quote) for link in found.links
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rates rose because storms delayed ships.", [("storms delayed ships", "CAUSED", "Rates rose")]),
        ("Because of the strike, output fell.", [("the strike", "CAUSED", "output fell")]),
        ("The fire was caused by a faulty cable.", [("a faulty cable", "CAUSED", "The fire")]),
        ("The dam broke. As a result, the mill closed.", [("The dam broke", "CAUSED", "the mill closed")]),
        ("Sales fell. This was due to bad weather.", [("bad weather", "CAUSED", "Sales fell")]),
        ("Weak demand contributed to the loss.", [("Weak demand", "CONTRIBUTED_TO", "the loss")]),
        ("Strong demand prevented layoffs.", [("Strong demand", "PREVENTED", "layoffs")]),
        ("The strike did not result in delays.", []),
        ("Tariffs might have caused the decline.", []),
        ("Carver Foods sued Halden Steel. The complaint asks for $12 million in damages.", []),
        ("The town is popular because it is quiet.", []),
    ],
)
def test_stated_causes(extract, text, expected):
    assert links(extract(text)) == expected


def test_a_side_is_a_typed_fact_where_one_fits_and_else_a_statement(extract):
    found = extract("Apple sued Intel, causing Intel's stock to drop.")
    assert [(fact.type, fact.subject) for fact in found.facts] == [("SUED", "Apple"), ("STATEMENT", None)]
    assert links(found) == [("Apple sued Intel", "CAUSED", "Intel's stock to drop")]
    assert not found.links[0].inferred


def test_a_standing_relation_is_no_side_of_a_cause(extract):
    found = extract("Sales at Oslo-based Norvik Shipping fell because the port closed.")
    assert "BASED_IN" in {fact.type for fact in found.facts}
    assert [(found.facts[link.cause].type, found.facts[link.effect].type) for link in found.links] == [
        ("STATEMENT", "STATEMENT")
    ]


@pytest.mark.parametrize(
    "model", [BUILT_IN, Path(__file__).parents[1] / "samples" / "causes-1"], ids=["built in", "version 1"]
)
def test_an_implied_cause_is_off_by_default_and_always_marked(extract, model):
    cause = "A director sold 4,000 shares of the stock on Monday."
    effect = "Following the sale, she owns 62,000 shares, valued at $480,000."
    extractor = make_extractor(config=ExtractionConfig(cause_model=str(model), implied_causes=True))
    (found,) = extractor.extract([Passage(content=f"{cause} {effect}")])
    assert links(found) == [(cause, "CAUSED", effect)]
    assert found.links[0].inferred
    assert extract(f"{cause} {effect}").links == ()


def test_a_newer_cause_model_is_refused(tmp_path):
    shutil.copytree(BUILT_IN, tmp_path / "model")
    (tmp_path / "model" / "model.json").write_text('{"format": "evigraph cause model", "format_version": 99}')
    extractor = make_extractor(config=ExtractionConfig(cause_model=str(tmp_path / "model")))
    with pytest.raises(InputError, match=r"version 99.*upgrade"):
        extractor.extract([Passage(content="It rained.")])
