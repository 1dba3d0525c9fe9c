import errno
import json
import os
import subprocess
import sys
import time

import pytest

from evigraph_common.errors import InputError
from kgqa_gnn import Settings, train_model
from kgqa_gnn.data.records import Epoch
from kgqa_gnn.train import run
from kgqa_gnn.train.state import TrainingState

# The LSTM needs no transformer, so a new process starts sooner.
SMALL = {
    "model": "rearev",
    "question_encoder": "lstm",
    "dim": 8,
    "num_iter": 1,
    "num_gnn": 2,
    "batch_size": 32,
    "fact_dropout": 0.1,
}


def stored(folder):
    return [(folder / name).read_bytes() for name in ("weights.safetensors", "training.safetensors")]


def config_file(folder, settings=SMALL):
    (folder / "small.toml").write_text("".join(f"{name} = {value!r}\n" for name, value in settings.items()))
    return folder / "small.toml"


@pytest.mark.parametrize(
    "settings", [SMALL, {"model": "paths", "dim": 8, "batch_size": 256}], ids=["rearev", "paths"]
)
def test_a_full_disk_loses_nothing_and_resuming_gives_the_unbroken_weights(
    dataset, tmp_path, monkeypatch, settings
):
    train_model(dataset, tmp_path / "unbroken", Settings(**settings, epochs=2))
    train_model(dataset, broken := tmp_path / "broken", Settings(**settings, epochs=1))
    before = stored(broken)

    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(run, "write_state", fail)
        train_model(dataset, broken, Settings(**settings, epochs=2), resume=True)
    assert stored(broken) == before
    summary = train_model(dataset, broken, Settings(**settings, epochs=2), resume=True)
    assert stored(broken) == stored(tmp_path / "unbroken") != before
    assert [epoch.epoch for epoch in summary.history] == [1, 2]
    assert (broken / "curves.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="the run had another 'seed'"):
        train_model(dataset, broken, Settings(**settings, seed=1), resume=True)


def test_a_killed_run_resumes_to_the_unbroken_weights(kgqa, dataset, tmp_path):
    train = ("train", dataset, "--config", config_file(tmp_path), "--epochs", 8, "--out")
    with subprocess.Popen(
        [sys.executable, "-m", "kgqa_gnn", *map(str, train), tmp_path / "killed"], stderr=subprocess.DEVNULL
    ) as process:
        while not (tmp_path / "killed").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "killed" / "curves.png").exists()
    kgqa(*train, tmp_path / "killed", "--resume")
    kgqa(*train, tmp_path / "unbroken")
    assert stored(tmp_path / "killed") == stored(tmp_path / "unbroken")


def test_two_processes_under_torchrun_match_one_with_twice_the_batch(kgqa, gnn_rag_folder, tmp_path):
    questions = [{"answers": [{"kb_id": f"m.{'bbc'[n % 3]}"}], "question": "where " * n} for n in range(8)]
    folder = gnn_rag_folder(*questions, splits=("train", "dev"))
    exact = SMALL | {"dropout": 0.0, "fact_dropout": 0.0, "learning_rate": 0.05, "epochs": 3}
    exact["adam_epsilon"] = 1e-4  # Or Adam turns the rounding errors of zero gradients into whole steps.
    expected = train_model(folder, tmp_path / "one", Settings(**exact | {"batch_size": 4})).history

    launch = ["-m", "torch.distributed.run", "--nproc-per-node", "2", "--local-addr", "127.0.0.1"]
    meeting = [
        "--rdzv-backend",
        "c10d",
        "--rdzv-conf",
        "store_type=file",
        "--rdzv-endpoint",
        tmp_path / "file",
    ]
    config = config_file(tmp_path, exact | {"batch_size": 2})
    train = ["train", folder, "--config", config, "--out", tmp_path / "two", "--json"]
    loopback = {
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1",
    }
    command = [sys.executable, *launch, *meeting, "-m", "kgqa_gnn", *train]
    result = subprocess.run(command, env=os.environ | loopback, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    losses = [epoch["loss"] for epoch in json.loads(result.stdout)["history"]]
    assert losses == pytest.approx([epoch.loss for epoch in expected], abs=1e-5)
    assert losses[-1] < losses[0] - 0.01
    assert losses[-1] < losses[0] - 0.1
    assert kgqa("evaluate", tmp_path / "two", folder, "--split", "dev", "--json").value["questions"] == 8
    assert "another 'number of processes'" in kgqa(*train, "--resume", status=2).stderr


def test_training_stops_when_the_dev_score_stalls_and_keeps_the_best_epoch():
    scores = [0.2, 0.6, 0.5, 0.55]
    state = TrainingState([Epoch(epoch=n, loss=1, dev_hit=s, dev_score=s) for n, s in enumerate(scores, 1)])
    assert (state.stalled(2), state.stalled(3), state.best.epoch) == (True, False, 2)


def test_a_misspelt_setting_or_a_used_folder_is_refused(kgqa, dataset, tmp_path):
    (config := tmp_path / "config.toml").write_text("epohcs = 3")
    assert (
        "epohcs: unknown field"
        in kgqa("train", dataset, "--config", config, "--out", tmp_path / "model", status=2).stderr
    )
    assert "holds other files" in kgqa("train", dataset, "--out", tmp_path, status=2).stderr


def test_an_encoder_that_cannot_be_loaded_is_named(kgqa, dataset, tmp_path):
    (empty := tmp_path / "encoder").mkdir()
    assert (
        "cannot be loaded"
        in kgqa("train", dataset, "--encoder", empty, "--out", tmp_path / "model", status=2).stderr
    )
    assert not (tmp_path / "model").exists()
