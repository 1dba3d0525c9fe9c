import numpy as np
import pytest

from evigraph_common.encoders import SENTENCE_MODEL, SentenceEncoder
from kgqa_gnn import KnowledgeBase, Question
from kgqa_gnn.data.linking import link
from kgqa_gnn.programs.reading.vectors import PhraseEncoder
from kgqa_gnn.programs.schema.typed_kb import TypedKb
from kgqa_gnn.programs.schema.values import day_number, write_number


def typed(*triples):
    return TypedKb(KnowledgeBase.from_triples(triple.split("|") for triple in triples))


@pytest.mark.parametrize(
    ("smaller", "larger", "sort"),
    [
        ("900", "1,200.5", "number"),
        ("-85", "3e2", "number"),
        ("$9.99", "$10", "number"),
        ("9 kg", "10 kg", "number"),
        ("1999", "2004", "date"),
        ("2020-02-29", "2020-11-01T08:00:00Z", "date"),
        ("3 March 2020", "April 1, 2020", "date"),
        ("25/01/2024", "01/02/2024", "date"),
        ("1/25/2024 9:30", "3/1/2024 10:00", "date"),
        ("25-01-2024", "01-02-2024", "date"),
        ("02.01.2024", "01.02.2024", "date"),
        ("18-Mar-1975", "1-Jan-1980", "date"),
        ("-$40", "$5", "number"),
        ("−40", ".5", "number"),
        ("2020-01-01T08:00", "2020-01-01 09:30", "date"),
        ("2020-01-01T23:59:59", "2020-01-02", "date"),
        ("1/25/2024 11:30 AM", "1/25/2024 1:15 PM", "date"),
        ("9:05", "14:30", "clock"),
        ("11:05 AM", "2:30 PM", "clock"),
    ],
)
def test_values_are_ordered_as_they_read(smaller, larger, sort):
    kb = typed(f"a|value|{smaller}", f"b|value|{larger}")
    first, second = kb.values.numbers[kb.triples[:, 2]]
    assert (kb.sorts, first < second) == ([sort], True)


@pytest.mark.parametrize("values", [("5 kg", "300 g"), ("01/02/2024", "03/01/2024"), ("3A", "12B")])
def test_mixed_units_and_ambiguous_dates_are_not_compared(values):
    assert typed(*(f"x{at}|size|{value}" for at, value in enumerate(values))).sorts == ["thing"]


@pytest.mark.parametrize(
    "values",
    [
        {"1,500": 1500, "2.125": 2.125, "12 500": 12500, ".5": 0.5},
        {"1.500": 1500, "2,125": 2.125, "12\u202f500,5": 12500.5},
        {"1.500": 1500, "1.234.567": 1234567},
        {"−3": -3, "(1,200.50)": -1200.5, "4": 4},
        {"-$5": -5, "$-6": -6, "($7)": -7},
        {"5 €": 5, "€6": 6},
    ],
)
def test_a_relations_numbers_show_how_they_are_written(values):
    kb = typed(*(f"x{at}|size|{text}" for at, text in enumerate(values)))
    assert (kb.sorts, kb.values.numbers[kb.triples[:, 2]].tolist()) == (["number"], list(values.values()))


def test_each_relation_has_its_own_order_of_day_and_month():
    kb = typed("a|built|1/25/2024", "b|built|3/4/2024", "a|sold|25/1/2024", "b|sold|4/3/2024")
    built, sold = kb.values.numbers[kb.triples[:, 2]].reshape(2, 2).tolist()
    assert built == sold == [day_number(2024, 1, 25), day_number(2024, 3, 4)]


def test_a_kb_of_decimal_commas_leaves_a_point_in_doubt():
    assert typed("a|depth|2,5", "a|people|1.500", "b|people|2.250").sorts == ["number", "thing"]


@pytest.mark.parametrize(
    ("relation", "values", "sort"),
    [
        ("vintage", ("1850", "2004"), "date"),
        ("town_founded", ("850", "1204"), "date"),
        ("price_year", ("1850", "2004"), "date"),
        ("rent", ("1850", "2004"), "number"),
        ("deposit", ("$1850", "$2004"), "number"),
        ("deposit", ("1,850", "2,004"), "number"),
        ("top_speed", ("850", "1204"), "number"),
        ("amount_owed", ("850", "1204"), "number"),
        ("candidates", ("850", "1204"), "number"),
    ],
)
def test_an_amount_is_no_year(relation, values, sort):
    assert typed(*(f"x{at}|{relation}|{value}" for at, value in enumerate(values))).sorts == [sort]


@pytest.mark.parametrize(
    ("relation", "mutual"),
    [
        ("competes_with", True),
        ("merged_with", True),
        ("rival_of", True),
        ("replaced_with", False),
        ("built_with", False),
        ("next_arrival", False),
    ],
)
def test_a_relation_that_is_stored_once_holds_both_ways_only_by_its_name(relation, mutual):
    assert typed(f"a|{relation}|b", "a|is_a|Part", "b|is_a|Part").mutual[0] == mutual


def test_a_class_holds_the_members_of_its_subclasses():
    kb = typed(
        "Rex|is_a|Dog", "Tom|is_a|Cat", "Dog|subclass_of|Pet", "Cat|subclass_of|Pet", "Pet|subclass_of|Animal"
    )
    (animal,) = kb.vocabulary.entities.to_global(["Animal"])
    assert sorted(kb.names.gather(kb.members(kb.kinds.classes[animal]))) == ["Rex", "Tom"]


def test_without_classes_kinds_follow_from_relations():
    kb = typed("f1|director|Ada", "f1|year|1999", "f2|director|Bram", "f2|year|2004", "Ada|born_in|Veld")
    f1, f2, ada, bram = kb.kinds.of_node[kb.vocabulary.entities.to_global(["f1", "f2", "Ada", "Bram"])]
    assert f1 == f2 != ada == bram


def test_a_name_relation_names_its_heads(shipped):
    rows = [("e1", "name", "Ada Vey"), ("e2", "name", "Bram Oss"), ("e1", "manager", "e2")]
    (answer,) = shipped.ask(KnowledgeBase.from_triples(rows), "Who is the manager of Ada Vey?").answers
    assert (answer.entity, answer.name, answer.named_paths) == (
        "e2",
        "Bram Oss",
        [[("Ada Vey", "manager", "Bram Oss")]],
    )


def test_a_class_is_no_topic_entity(ferries):
    topics = {
        topic
        for each in link(ferries, Question(text="Which Company is on Veld?"))
        for topic in each.query.topics
    }
    assert ferries.vocabulary.entity_names.gather(list(topics)).to_list() == ["Veld"]


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (0.3 - 0.1 - 0.2, "0"),
        (3670038.0, "3670038"),
        (0.1 + 0.2, "0.3"),
        (4.125, "4.125"),
        (200 / 3, "66.67"),
        (1 / 300, "0.00333"),
    ],
)
def test_a_computed_number_is_written_plainly(number, text):
    assert write_number(number) == text


def test_the_phrase_encoder_agrees_with_sentence_transformers():
    texts = ["boss", "flows through", "how many people live in X"]
    cosines = (PhraseEncoder(SENTENCE_MODEL).encode(texts) * SentenceEncoder(cached=False).encode(texts)).sum(
        axis=1
    )
    assert cosines == pytest.approx(np.ones(3), abs=2e-3)
