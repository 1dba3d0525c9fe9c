import pytest

from chunk_kg import Passage, make_extractor
from chunk_kg.extract.text import read_sentences


@pytest.fixture(scope="module")
def names_in():
    reader = make_extractor().reader

    def read(text):
        passage = Passage(content=text)
        sentences = read_sentences(passage)
        readings = reader.read(sentences, [passage], also=sentences)
        return [mention.name for mention in readings[-1].mentions if not mention.reference]

    return read


@pytest.mark.parametrize(
    "name",
    [
        "Halden Trading (Shanghai) Co., Ltd.",
        "Halden and Company",
        "Halden's Corporation",
        "F/A-18E/F Super Hornet",
        "iPhone 12 Pro Max",
    ],
)
def test_a_name_is_whole(names_in, name):
    assert names_in(f"Norvik Shipping had talks about {name} last year.") == ["Norvik Shipping", name]


def test_a_trademark_ends_a_products_name(names_in):
    assert names_in("Norvik Shipping sells Windows lite® and Xbox+.")[1:] == ["Windows lite", "Xbox+"]


def test_a_plans_name_holds_no_person(names_in):
    assert names_in("Norvik Shipping has a Non-Employee Director Stock Plan.") == ["Norvik Shipping"]


def test_a_short_form_is_not_expanded_beside_its_kin(names_in):
    first = "Norvik Shipping runs ferries. "
    assert names_in(f"{first}Last year Norvik grew.") == ["Norvik Shipping"]
    assert names_in(f"{first}Last year Norvik sold Norvik Ports.") == ["Norvik", "Norvik Ports"]


def test_a_nickname_does_not_part_a_name(names_in):
    assert names_in('Norvik Shipping hired Thomas E. "Tom" Berg.')[1:] == ['Thomas E. "Tom" Berg']


def test_a_quoted_title_is_one_name(names_in):
    assert names_in('Norvik Shipping produced the film "Winter is Over".')[1:] == ["Winter is Over"]
