import json
import shutil
from pathlib import Path
from random import Random

import pytest

from evidence_gnn import GeneralModel, Passage
from evidence_gnn.general.candidates import Candidates
from evidence_gnn.general.graphs import FEATURES
from evidence_gnn.general.model import SHIPPED_MODEL
from evidence_gnn.general.records import Query, Sentence
from evidence_gnn.general.training import Episode, train_general_model
from evigraph_common.errors import InputError
from evigraph_common.validators.leakage import forbidden_features

LEASE = [
    "This lease begins on the first of May.",
    "",
    "The tenant may not keep pets in the flat.",
    "The monthly rent is 900 euros.",
    *(f"Room {number} was painted last year." for number in range(30)),
]


@pytest.fixture(scope="module")
def model():
    return GeneralModel.load()


def test_it_finds_questions_and_statements_and_says_when_there_is_nothing(model):
    criteria = [
        "How much is the monthly rent?",
        "The tenant is not allowed to keep pets.",
        "Who won the election?",
    ]
    *judged, empty = model.judge_many([*((criterion, LEASE) for criterion in criteria), ("Any rent?", [])])
    assert [judgement.chosen for judgement in judged] == [[3], [2], []]
    assert all(j.p == sorted(j.p, reverse=True) and 1 not in j.ranking for j in judged)
    assert (empty.has_evidence, empty.p_evidence, empty.ranking) == (False, 0, [])


def test_a_model_of_version_1_opens():
    stored = GeneralModel.load(folder=Path(__file__).parents[1] / "samples" / "general-v1")
    assert stored.judge_many([("How much is the monthly rent?", LEASE)])[0].chosen == [3]


def test_it_picks_the_sentence_within_a_passage(model):
    passages = [
        Passage("The garden is shared.", document="rules"),
        Passage(" ".join(LEASE[2:5]), "Terms", "lease"),
    ]
    at, start, end = model.judge("How much is the monthly rent?", passages).chosen[0]
    assert passages[at].text[start:end] == LEASE[3]
    assert not model.judge("How much is the monthly rent?", passages, threshold=1).has_evidence


def test_the_shipped_model_is_small_and_reads_no_label():
    assert sum(file.stat().st_size for file in SHIPPED_MODEL.iterdir()) < 5e6
    assert forbidden_features(FEATURES) == []


@pytest.mark.parametrize(
    ("change", "cause"), [({"format_version": 2}, "upgrade"), ({"features": ["x"]}, "train it")]
)
def test_a_model_of_another_release_is_refused(tmp_path, change, cause):
    card = shutil.copytree(SHIPPED_MODEL, tmp_path / "model") / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        GeneralModel.load(folder=card.parent)


def test_training_learns_what_the_cross_encoder_misses(tmp_path):
    random = Random(0)

    def episode(number):
        texts = random.sample(["the rent is due", "a cat sat", "it may rain", "we went home"], 2)
        scores = [random.gauss(0, 1) for _ in texts]
        sentences = [Sentence(at, 0, len(text)) for at, text in enumerate(texts)]
        candidates = Candidates(Query("rent due", list(map(Passage, texts))), scores, sentences, scores)
        gold = ["rent" in text for text in texts]
        return Episode(candidates, gold, sum(gold), ("pool", "sentences")[number % 2], str(number))

    train_general_model([episode(number) for number in range(400)]).save(tmp_path)
    model, unseen = GeneralModel.load(folder=tmp_path), [episode(number) for number in range(20)]
    judged = model.decide([e.candidates for e in unseen], model.card.for_sentences)
    assert [[s.passage for s in j.chosen] for j in judged] == [
        [e.gold.index(True)] if e.gold_count else [] for e in unseen
    ]
