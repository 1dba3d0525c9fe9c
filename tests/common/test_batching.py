import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evigraph_common.encoders import SENTENCE_MODEL, Entailment, SentenceEncoder, load_pretrained
from evigraph_common.encoders.batching import stable_batches
from evigraph_common.encoders.hub import settings_folder
from evigraph_common.encoders.pooling import mean_pooled_length

TEXTS = [
    "",
    "  The firm was SUED. ",
    "It rained all day in İzmir.",
    "It snowed all day in Oslo, too.",
    "word " * 300,
]


def batched(texts):
    return {tuple(texts[at] for at in rows) for rows in stable_batches(texts, list(map(len, texts)), 64)}


@given(st.lists(st.text("abé ", max_size=40), unique=True))
def test_stable_batches_hold_each_text_once_whatever_their_order(texts):
    assert sorted(text for batch in batched(texts) for text in batch) == sorted(texts)
    assert batched(texts[::-1]) == batched(texts)


def test_removing_a_text_changes_few_batches():
    texts = [f"text {n**3}" for n in range(300)]
    before = batched(texts)
    changed = [len(batched(texts[:at] + texts[at + 1 :]) - before) for at in range(0, 300, 10)]
    assert 30 < len(before) < 100 and max(changed) <= 2


@pytest.mark.parametrize("pooling", ["mean_tokens", "cls_token"])
def test_vectors_are_those_of_sentence_transformers(tmp_path, pooling):
    from sentence_transformers import SentenceTransformer

    SentenceEncoder(cached=False).encode(["present"])
    shutil.copytree(settings_folder(SENTENCE_MODEL), folder := tmp_path / "model", symlinks=False)
    modes = {f"pooling_mode_{mode}": mode == pooling for mode in ("mean_tokens", "cls_token")}
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(modes | {"word_embedding_dimension": 384}))

    assert mean_pooled_length(folder) == {"mean_tokens": 256}.get(pooling)
    expected = load_pretrained(SentenceTransformer, str(folder), device="cpu").encode(TEXTS)
    vectors = SentenceEncoder(str(folder), "cpu", cached=False).encode(TEXTS)
    assert np.sum(vectors * expected, axis=1) == pytest.approx(1, abs=2e-3)


def test_a_streamlined_model_scores_as_the_plain_one_from_several_threads():
    pairs = [("Halden sued Norvik on Monday.", claim) for claim in ("Norvik was sued.", "Nobody sued.")]
    models = [Entailment(cached=False), Entailment(cached=False, max_tokens=8)]
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(lambda model: model.probabilities(pairs), models * 2))
    assert np.array_equal(scores[:2], scores[2:])
    assert scores[0] == pytest.approx(Entailment().probabilities(pairs), abs=0.01)
