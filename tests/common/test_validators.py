import pytest

from evigraph_common.errors import InputError
from evigraph_common.schemas import Schema, Span, load_config, validate
from evigraph_common.validators.leakage import (
    LeakageError,
    assert_disjoint,
    assert_no_leakage,
    forbidden_features,
)
from evigraph_common.validators.provenance import (
    Citation,
    ProvenanceError,
    assert_provenance,
    find_violations,
)


@pytest.mark.parametrize(
    "name",
    [
        "is_gold",
        "isGold",
        "GroundTruth",
        "MRR",
        "recall_at_20",
        "Recall@5",
        "ReCall_At_5",
        "map_at_3",
        "nDCG_at_7",
        "min_gold_rank",
        "n_gold_sentences",
        "gold_sentence_ids",
        "y",
        "has_evidence",
        "node_labels",
    ],
)
def test_features_from_labels_are_refused(name):
    with pytest.raises(LeakageError, match=name):
        assert_no_leakage({"embedding": 0, name: 0})


def test_honest_features_pass():
    assert (
        forbidden_features(["embedding", "rank_percentile", "score_minmax", "goldman_mentions", "y_offset"])
        == []
    )


def test_splits_may_repeat_a_member_but_not_share_one():
    assert_disjoint({"train": ["a", "a"], "test": ["b"]})
    with pytest.raises(LeakageError, match="post 'a' is in both train and test"):
        assert_disjoint({"train": ["a"], "test": ["b", "a"]}, "post")


@pytest.mark.parametrize(
    ("citation", "problem"),
    [
        (Citation("edge", None, "sued", 2, 6), "has no source"),
        (Citation("edge", "other", "sued", 2, 6), "does not exist"),
        (Citation("edge", "chunk", "sued", 1, 5), "not at 1:5"),
        (Citation("edge", "chunk", "sued", -6, -2), "not at"),
        (Citation("edge", "chunk", "B", 7, 99), "not at"),
        (Citation("edge", "chunk", "", 0, 0), "empty quote"),
    ],
)
def test_a_claim_needs_its_quote_in_its_chunk(citation, problem):
    sources = {"chunk": "📈 sued B"}
    assert find_violations([Citation("good", "chunk", "sued", 2, 6)], sources) == []
    with pytest.raises(ProvenanceError, match=problem):
        assert_provenance([citation], sources)


def test_a_span_must_fit_its_offsets():
    assert Span.cut("📈 sued", 2, 6).text == "sued"
    with pytest.raises(InputError, match=r"a\.jsonl, line 3: 0:9 does not cover"):
        validate(Span, {"text": "a", "start": 0, "end": 9}, "a.jsonl", 3)


class Settings(Schema):
    seed: int = 0
    epochs: int = 1


def test_flags_override_the_file_and_misspelt_settings_are_refused(tmp_path):
    path = tmp_path / "c.toml"
    path.write_text("seed = 1\nepochs = 2")
    assert load_config(Settings, path, seed=5, epochs=None) == Settings(seed=5, epochs=2)
    path.write_text("epoch = 2")
    with pytest.raises(InputError, match=r"c\.toml: epoch: unknown field"):
        load_config(Settings, path)
