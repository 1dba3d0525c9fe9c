"""The samples were written by the first release and must open in every later one."""

import json
import shutil
from pathlib import Path

import pytest

from evigraph_common import InputError
from kgqa_gnn import Dataset, Reasoner, Settings, train_model
from support.damage import DAMAGE, damage

SAMPLES = Path(__file__).parent / "samples"
SAMPLE_SETTINGS = Settings(
    model="rearev", question_encoder="lstm", dim=4, num_iter=1, num_ins=1, num_gnn=1, epochs=2
)


@pytest.fixture
def samples(tmp_path):
    return shutil.copytree(SAMPLES, tmp_path / "samples")


def test_saved_models_give_the_results_that_they_gave():
    dataset = Dataset(SAMPLES / "dataset-v1")
    (answer,) = Reasoner.load(dataset.folder / "retriever").ask(dataset.kb, "Who founded Umber?").answers
    assert (answer.name, answer.p) == ("Bram Oss", pytest.approx(0.9768, abs=1e-3))
    assert Reasoner.load(SAMPLES / "model-v1").distributions(dataset)[0] == pytest.approx(
        [0, 0.501127, 0.498873], abs=1e-5
    )


def test_a_saved_run_resumes(samples):
    (first,) = json.loads((samples / "model-v1/training.json").read_text())["history"]
    summary = train_model(samples / "dataset-v1", samples / "model-v1", SAMPLE_SETTINGS, resume=True)
    assert (summary.history[0].model_dump(), len(summary.history)) == (first, 2)


@pytest.mark.parametrize(
    "name", ["dataset-v1/prepared.json", "model-v1/model.json", "model-v1/training.json"]
)
def test_a_newer_version_is_refused(kgqa, samples, name):
    (samples / name).write_text(json.dumps(json.loads((samples / name).read_text()) | {"format_version": 99}))
    model, dataset = samples / "model-v1", samples / "dataset-v1"
    command = (
        ("train", dataset, "--resume", "--out", model) if "training" in name else ("evaluate", model, dataset)
    )
    assert "version 99, and this release reads up to" in kgqa(*command, status=2).stderr


def test_a_damaged_model_is_refused(kgqa, samples):
    shutil.copy(samples / "model-v1/retriever/weights.safetensors", samples / "model-v1")
    assert (
        "does not fit model.json"
        in kgqa("evaluate", samples / "model-v1", samples / "dataset-v1", status=2).stderr
    )
    assert "is no model folder" in kgqa("evaluate", samples, samples / "dataset-v1", status=2).stderr


def test_half_zeroed_arrays_are_refused_by_name(kgqa, samples):
    model, dataset = samples / "model-v1", samples / "dataset-v1"
    train_model(dataset, model, SAMPLE_SETTINGS, resume=True)
    for name in ("weights.safetensors", "retriever/weights.safetensors"):
        damage(model / name)
        assert f"{model / name}: is damaged" in kgqa("evaluate", model, dataset, status=2).stderr
    damage(model / "training.safetensors")
    with pytest.raises(InputError, match=r"training\.safetensors: is damaged"):
        train_model(dataset, model, SAMPLE_SETTINGS, resume=True)


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_ranker_is_refused_by_name(kgqa, samples, how):
    model = samples / "dataset-v1/retriever"
    damage(Path(shutil.copy(samples / "ranker-v1/ranker.json", model)), how)
    assert "ranker.json" in kgqa("evaluate", model, model.parent, status=2).stderr
