"""The linear first stage, the shipped model that has it, and the fine-tuned cross-encoder."""

from dataclasses import replace

import numpy as np
import pytest

import evidence_gnn
from evidence_gnn import Config, EvidenceModel
from evidence_gnn.checklist.first_stage import adapter
from evidence_gnn.checklist.first_stage.linear import LinearScorers
from evidence_gnn.data.dataset import Dataset, Posts
from evidence_gnn.nn.platt import Platt
from evidence_gnn.weights.storage import WEIGHTS_FOLDER
from support.evidence_data import quick_config

SUPPLY = """SUPPLY AGREEMENT

1. Orders. The Buyer shall send each order in writing, and the Supplier shall confirm it within five days.

2. Insurance. The Supplier shall maintain commercial general liability insurance with limits of not less than
$2,000,000 per occurrence, and shall name the Buyer as an additional insured.

3. Governing Law. This Agreement shall be governed by and construed under the laws of the State of Oregon.
"""


def test_the_linear_preset_needs_no_encoder_and_loads_as_it_was_saved(contracts, tmp_path):
    config = quick_config(preset="large", first_stage={"encoder": str(tmp_path / "none")})
    model = evidence_gnn.train(contracts, config, out=tmp_path / "model")
    predictions = EvidenceModel.load(tmp_path / "model").predict(contracts)
    assert predictions == model.predict(contracts)
    assert evidence_gnn.evaluate(predictions, contracts)["ndcg_at_10"] > 0.9


def test_linear_scorers_score_a_training_post_without_its_labels(contracts):
    dataset = evidence_gnn.load_dataset(contracts).only_reviewed()
    changed = replace(dataset, gold=dataset.gold ^ (dataset.post == 0)[dataset.pair_query])
    folds, own = np.arange(len(dataset.posts)) % 2, dataset.posts.owner == 0
    before, after = (LinearScorers.fit(data, data.criterion, folds, 0)[1] for data in (dataset, changed))
    np.testing.assert_array_equal(before[own], after[own])
    assert np.abs(before - after).max() > 0.1


def test_the_shipped_contracts_model(tmp_path):
    (tmp_path / "supply.txt").write_text(SUPPLY)
    found = {p.criterion_id: p for p in evidence_gnn.find(tmp_path, model="contracts")}
    assert len(found) == 41
    assert "State of Oregon" in found["Governing Law"].evidence[0].text
    assert (found["Insurance"].finding, found["Insurance"].evidence[0].section) == ("found", "Insurance")
    assert found["Source Code Escrow"].finding == found["Non-Compete"].finding == "none"
    (by_name,) = evidence_gnn.find(tmp_path, "governing law", model="contracts")
    assert (by_name.basis, by_name.ranking) == ("labels", found["Governing Law"].ranking)


@pytest.mark.parametrize("name", ["contracts", "folder"])
def test_shipped_weights_are_small(name):
    assert 0 < sum(file.stat().st_size for file in (WEIGHTS_FOLDER / name).iterdir()) < 5e6


def test_fine_tuning_learns_new_labels_and_scores_each_post_before_it_does(monkeypatch):
    """The labels are the wrong way round, so that the pretrained model cannot pass for the tuned one."""
    monkeypatch.setattr(adapter, "_PAIRS_PER_UPDATE", 4)
    posts = [[f"Ada built mill {number}.", f"It rained on day {number}."] for number in range(44)]
    posts = Posts.from_sentences(map(str, range(44)), posts)
    dataset, pairs = (
        Dataset.unlabelled(posts, {"q": "Who built the mill?"}).with_labels([[1]] * 44),
        np.arange(88),
    )
    tuned, logits = adapter.Adapter.fit(dataset, pairs[:80], Platt(slope=0.5), Config())
    unseen = tuned.score(dataset, pairs[80:], Config())
    assert (unseen[1::2] > unseen[::2]).all()
    assert 2 <= (logits[1::2] < logits[::2]).sum() < 40
