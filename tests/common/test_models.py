import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from evigraph_common.encoders import (
    SENTENCE_MODEL,
    Entailment,
    Reranker,
    SentenceEncoder,
    choose_device,
    length_batches,
    load_transformer,
)
from evigraph_common.errors import InputError, ServiceError


def test_embeddings_follow_meaning_and_come_back_from_the_cache(monkeypatch):
    texts = ["The firm was sued.", "It rained all day.", "A lawsuit hit the company.", "The firm was sued."]
    vectors = SentenceEncoder().encode(texts)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1] + 0.3
    monkeypatch.setattr(SentenceEncoder, "_compute", None)
    assert np.array_equal(SentenceEncoder().encode(texts[::-1]), vectors[::-1])


def test_cross_encoders_rank_and_judge():
    relevant, other = Reranker().score(
        [("Who sued Norvik?", t) for t in ("Halden sued Norvik.", "It rained.")]
    )
    assert relevant > other
    claims = ["Norvik was sued.", "Halden sued Norvik on Monday over money.", "Nobody sued Norvik."]
    assert Entailment().probabilities([("Halden sued Norvik.", c) for c in claims]).argmax(1).tolist() == [
        0,
        1,
        2,
    ]


def test_batches_hold_every_text_within_the_budget():
    assert length_batches([5, 50, 4, 5, 9], 16) == [[2, 0, 3], [4], [1]]


@pytest.mark.parametrize("name", ["abacus", "cuda:99"])
def test_an_absent_device_is_named(name):
    with pytest.raises(InputError, match=name):
        choose_device(name)


def test_a_cached_model_needs_no_hub_and_a_failed_download_is_named(scripted_llm):
    Reranker().score([("warm", "the cache")])
    program = (
        "from evigraph_common.encoders import Reranker;"
        "print(Reranker(cached=False).score([('a', 'b')]).shape);"
        "Reranker('nobody/nothing').score([('a', 'b')])"
    )
    broken_hub = os.environ | {"HF_ENDPOINT": scripted_llm.url}
    result = subprocess.run([sys.executable, "-c", program], env=broken_hub, capture_output=True, text=True)
    assert result.stdout == "(1,)\n"
    assert "ServiceError: the model 'nobody/nothing' cannot be loaded" in result.stderr


def test_a_model_folder_without_its_tokenizer_is_refused(tmp_path):
    _, model = load_transformer(SENTENCE_MODEL, "AutoModel", torch.device("cpu"), torch.float32)
    model.save_pretrained(tmp_path)
    with pytest.raises(ServiceError, match="lacks its tokenizer's files"):
        load_transformer(str(tmp_path), "AutoModel", torch.device("cpu"), torch.float32)
