import json
from itertools import product
from pathlib import Path

import pytest

from evigraph_common.errors import InputError
from kgqa_gnn import KnowledgeBase, PathReader, Reading, follow_readings

RELATIONS = {"teaches": "teaches", "knows": "is a friend of"}
PHRASES = {("teaches", True): "pupil", ("teaches", False): "teacher", ("knows", True): "friend"}
EXAMPLES = [
    *((f"Who is the {noun} of X?", [step]) for step, noun in PHRASES.items()),
    *((f"Who is the {PHRASES[b]} of the {PHRASES[a]} of X?", [a, b]) for a, b in product(PHRASES, repeat=2)),
    ("How old is X?", []),
]
KB = KnowledgeBase.from_triples([("ada", "teaches", "bo"), ("ada", "teaches", "cy"), ("bo", "knows", "cy")])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    PathReader.train(RELATIONS, EXAMPLES, symmetric=["knows"], epochs=40).save(folder)
    return folder


def test_a_saved_reader_reads_its_examples(saved):
    reader = PathReader.load(saved)
    for question, steps in EXAMPLES:
        likely = [list(reading.steps) for reading in reader.read(question) if reading.p > 0.5]
        assert likely == ([steps] if steps else [])


def test_a_reader_of_version_1_opens():
    reader = PathReader.load(Path(__file__).parents[1] / "samples" / "reader-v1")
    assert reader.read("Who is the teacher of X?")[0].steps == (("teaches", False),)


def test_a_newer_version_is_refused(saved, tmp_path):
    card = json.loads((saved / "reader.json").read_text())
    (tmp_path / "reader.json").write_text(json.dumps(card | {"format_version": 2}))
    with pytest.raises(InputError, match="upgrade"):
        PathReader.load(tmp_path)


@pytest.mark.parametrize(
    ("examples", "cause"), [([("Who?", [])], "no example"), ([("Who?", [("is", True)])], "'is'")]
)
def test_unusable_examples_are_refused(examples, cause):
    with pytest.raises(InputError, match=cause):
        PathReader.train(RELATIONS, examples)


def test_the_first_reading_that_leads_anywhere_answers_and_others_add_to_it():
    readings = [
        Reading(steps=[("teaches", False)], p=0.4),
        Reading(steps=[("owns", True)], p=0.3),
        Reading(steps=[("teaches", True)], p=0.2),
        Reading(steps=[("teaches", True), ("knows", True)], p=0.1),
    ]
    answers = follow_readings(KB, "ada", readings)
    assert [(a.entity, round(a.p, 2), a.rows) for a in answers] == [("cy", 0.3, [[1]]), ("bo", 0.2, [[0]])]
    assert follow_readings(KB, "nobody", readings) == []
