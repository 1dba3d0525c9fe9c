"""Stored formats stay readable, and a fault leaves the old output or the new one."""

import errno
import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

import evidence_gnn
from evidence_gnn import EvidenceModel, FoldGraphs
from evidence_gnn.checklist.folder.model import FolderRanker
from evidence_gnn.cli import main
from evidence_gnn.similarity.cache import read_cache
from evigraph_common import InputError, LeakageError
from support.damage import damage, warnings_of
from support.evidence_data import SAMPLES, quick_config


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def samples(tmp_path):
    return shutil.copytree(SAMPLES, tmp_path / "samples")


def test_version_1_of_a_data_set_and_a_model():
    predictions = EvidenceModel.load(SAMPLES / "model-v1").predict(SAMPLES / "dataset-v1")
    expected = json.loads((SAMPLES / "model-v1-p-evidence.json").read_text())
    # The encoders run in bfloat16 on some processors and in float32 on others.
    assert [prediction.p_evidence for prediction in predictions] == pytest.approx(expected, abs=0.05)
    assert evidence_gnn.evaluate(predictions, SAMPLES / "dataset-v1")["stance_accuracy"] == 1


def test_version_2_of_a_data_set_and_a_model():
    model, dataset = (
        EvidenceModel.load(SAMPLES / "model-v2"),
        evidence_gnn.load_dataset(SAMPLES / "dataset-v2"),
    )
    assert model.sentence_rule == dataset.posts.sentence_rule == 2
    assert evidence_gnn.evaluate(model.predict(dataset), dataset)["ndcg_at_10"] > 0.9


def test_version_3_of_a_data_set():
    dataset = evidence_gnn.load_dataset(SAMPLES / "dataset-v3")
    assert dataset.examples == {"copy": ["No copies may be made."]}
    assert dataset.posts.offsets[:2].tolist() == [0, 9]
    assert dataset.reviewed.tolist() == [True, False, False, False]


def test_version_3_of_a_model():
    predictions = EvidenceModel.load(SAMPLES / "model-v3").predict(SAMPLES / "dataset-v3")
    expected = json.loads((SAMPLES / "model-v3-p-evidence.json").read_text())
    learned = [prediction.p_evidence for prediction in predictions if prediction.basis == "labels"]
    assert learned == pytest.approx(expected, abs=0.05)
    assert [prediction.basis for prediction in predictions[:2]] == ["labels", "few labels"]


def test_version_1_of_the_folder_ranker():
    dataset = evidence_gnn.load_dataset(SAMPLES / "dataset-v3")
    verdicts = FolderRanker.load(folder=SAMPLES / "folder-v1").judge(dataset)
    assert "never copy" in dataset.posts[0][verdicts.sids[0, 0]]


@pytest.mark.parametrize("version", [1, 2])
def test_each_version_of_a_workbook_is_valid_labels(tmp_path, version):
    counted, book = SAMPLES / "counted-v1", SAMPLES / f"workbook-v{version}.xlsx"
    imported = evidence_gnn.import_files(
        [counted / "documents"], counted / "text/criteria.csv", tmp_path, book, sentence_rule=1
    )
    assert (imported.counts["queries_with_evidence"], imported.unmatched_quotes) == (2, [])


def test_version_1_of_a_cache():
    cache = read_cache(SAMPLES / "cache-v1")
    assert (len(cache.dataset), cache.candidates.posts.embeddings.shape) == (8, (12, 4))
    graphs = FoldGraphs(SAMPLES / "cache-v1" / "fold_1.pt")
    assert [(graph.x.shape, graph.fold_id) for graph in graphs[-2:]] == [((3, 12), 1)] * 2


@pytest.mark.parametrize(
    ("file", "read", "newest"),
    [
        ("model-v1/model.json", EvidenceModel.load, 3),
        ("dataset-v1/dataset.json", evidence_gnn.load_dataset, 3),
        ("folder-v1/model.json", lambda folder: FolderRanker.load(folder=folder), 1),
        ("cache-v1/metadata.json", read_cache, 1),
    ],
)
def test_a_newer_version_is_refused(samples, file, read, newest):
    edit_json(samples / file, format_version=newest + 1)
    with pytest.raises(InputError, match=f"version {newest + 1}, and this release reads up to {newest}"):
        read((samples / file).parent)


def test_a_newer_damaged_or_pickled_fold_file_is_refused(samples):
    path = samples / "cache-v1" / "fold_0.pt"
    stored, whole = torch.load(path, weights_only=True), path.read_bytes()
    for change, message in [({"format_version": 2}, "version 2"), ({"uids": range(3)}, "is no fold file")]:
        torch.save(stored | change, path)
        with pytest.raises(InputError, match=message):
            FoldGraphs(path)
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match="is damaged"):
        FoldGraphs(path)


def test_a_cache_whose_folds_share_a_post_is_refused(samples):
    shutil.copy(samples / "cache-v1" / "fold_0.pt", samples / "cache-v1" / "fold_1.pt")
    with pytest.raises(LeakageError, match=r"is in both fold_0\.pt and fold_1\.pt"):
        read_cache(samples / "cache-v1")


def test_another_models_weights_are_refused(samples, planted_model):
    shutil.copy(planted_model[1] / "weights.safetensors", samples / "model-v1")
    with pytest.raises(InputError, match=r"weights\.safetensors: does not fit model\.json"):
        EvidenceModel.load(samples / "model-v1")


@pytest.mark.parametrize("command", ["train", "build"])
def test_a_full_disk_keeps_the_earlier_output(samples, planted, run_cli, monkeypatch, command):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (samples / "c.toml").write_text("[network]\nepochs = 1\nmembers = 1")
    before, out = contents(samples), samples / ("model-v1" if command == "train" else "cache-v1")
    monkeypatch.setattr(os, "fsync", full)
    result = run_cli(main, command, planted, "--out", out, "--config", samples / "c.toml", status=2)
    assert "No space left on device" in result.stderr
    assert contents(samples) == before


def test_two_writers_leave_one_whole_model(planted_model, tmp_path):
    models = [planted_model[0], EvidenceModel.load(SAMPLES / "model-v1")]
    with ThreadPoolExecutor(2) as pool:
        saves = [pool.submit(model.save, tmp_path / "model") for model in models * 5]
    # The loser of a race may fail, which a command reports with status 2.
    assert all(isinstance(save.exception(), OSError | None) for save in saves)
    assert EvidenceModel.load(tmp_path / "model").criteria in [model.criteria for model in models]


def test_a_folder_of_other_files_is_refused_before_the_work(planted):
    with pytest.raises(InputError, match="holds other files"):
        evidence_gnn.train("no such data set", quick_config(), out=planted)


def test_an_encoder_that_cannot_be_loaded_is_named(contracts, tmp_path, run_cli):
    (tmp_path / "encoder").mkdir()
    (tmp_path / "c.toml").write_text(f"[first_stage]\nencoder = '{tmp_path / 'encoder'}'")
    options = "--out", tmp_path / "model", "--config", tmp_path / "c.toml"
    assert "cannot be loaded or downloaded" in run_cli(main, "train", contracts, *options, status=2).stderr
    assert not (tmp_path / "model").exists()


def test_half_zeroed_weights_are_refused_by_name(planted_model, planted, run_cli, tmp_path):
    model = shutil.copytree(planted_model[1], tmp_path / "model")
    damage(model / "weights.safetensors")
    result = run_cli(main, "predict", model, planted, "--out", tmp_path / "out.jsonl", status=2)
    assert "weights.safetensors: is damaged (its checksum" in result.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ensemble.0.deviation", 0),
        ("ensemble.members", 0),
        ("ensemble.members", 2**40),
        ("ensemble.shape", 2**40),
        ("recall.posts", 2**62),
        ("stance.words.terms", -(2**30)),
    ],
)
def test_damaged_weights_without_a_checksum_are_refused_by_name(samples, name, value):
    arrays = load_file(path := samples / "model-v1" / "weights.safetensors")
    save_file(arrays | {name: np.full_like(arrays[name], value)}, path)
    with pytest.raises(InputError, match=r"weights\.safetensors: .*is damaged"):
        EvidenceModel.load(path.parent)


@pytest.mark.parametrize("name", ["fold_1.pt", "dataset/posts.parquet"])
def test_a_damaged_cache_is_built_again_unless_its_data_set_changed(planted, tmp_path, caplog, name):
    def zeroed_inside(content):
        return content[: len(content) // 2] + bytes(200) + content[len(content) // 2 + 200 :]

    source, cache = shutil.copytree(planted, tmp_path / "source"), tmp_path / "cache"
    evidence_gnn.build(source, cache, quick_config(seed=7, graph={"top_k": 4}))
    whole = (cache / name).read_bytes()
    caplog.clear()
    for how in [zeroed_inside, "truncated"]:
        damage(cache / name, how)
        read_cache(cache)
        assert ((cache / name).read_bytes() == whole, len(warnings_of(caplog))) == (True, 1)
    damage(cache / name)
    os.utime(source / "dense.npy", (0, time.time() + 1))
    with pytest.raises(InputError, match=f"{name}: is damaged"):
        read_cache(cache)
