import json

import numpy as np
import pytest
import torch

from kgqa_gnn import Dataset, Reasoner, Settings, evaluate_model, prepare_dataset, train_model
from kgqa_gnn.data.subgraph import Subgraph
from kgqa_gnn.rearev.model import _carrier

SMALL = {"model": "rearev", "dim": 8, "epochs": 1, "num_iter": 1, "num_gnn": 2}
EDGE_CASES = (
    {},
    {"entities": []},
    {"answers": []},
    {"subgraph": {"tuples": [], "entities": []}},
    {"entities": [], "subgraph": {"tuples": [], "entities": []}},
)


def test_it_learns_on_path_subgraphs_and_answers_from_the_kb(kgqa, kb_file, tmp_path):
    files = {split: kb_file.with_name(f"{split}.txt") for split in ("train", "test")}
    prepare_dataset(kb_file, tmp_path / "data", hops=2, settings=Settings(epochs=2), **files)
    train_model(
        tmp_path / "data",
        model := tmp_path / "model",
        Settings(model="rearev", epochs=12, patience=12, batch_size=16, num_iter=1),
    )
    metrics = evaluate_model(model, tmp_path / "data", info=tmp_path / "test.info")
    assert metrics.hit >= 0.85
    assert evaluate_model(model, tmp_path / "data", engine="dgl").hit == metrics.hit
    assert json.loads((tmp_path / "test.info").read_text().splitlines()[0])["0"].keys() == {
        "rel_action",
        "action",
    }
    best = kgqa("ask", model, "--kb", kb_file, "Who founded Norvik Shipping?", "--json").value["answers"][0]
    assert best["paths"] == [[["Norvik Shipping", "founded_by", "Kaia Aldermark"]]]
    assert "no answer" in kgqa("ask", model, "--kb", kb_file, "Who founded Wick Instruments?").stdout


@pytest.mark.parametrize("name", ["nsm", "graftnet"])
def test_nsm_and_graftnet_learn_and_answer_from_the_kb(kgqa, dataset, kb_file, tmp_path, name):
    settings = Settings(model=name, epochs=14, batch_size=16, learning_rate=5e-3)
    model = tmp_path / "model"
    assert train_model(dataset, model, settings).model == name
    assert evaluate_model(model, dataset, info=tmp_path / "test.info").hit >= 0.8
    line = json.loads((tmp_path / "test.info").read_text().splitlines()[0])
    assert [key for key in line if key.isdecimal()] == ["0", "1"]
    best = kgqa("ask", model, "--kb", kb_file, "Who founded Norvik Shipping?", "--json").value["answers"][0]
    assert best["name"] == "Kaia Aldermark"
    refusal = kgqa("train", dataset, "--model", name, "--num-iter", 2, "--out", model, status=2)
    assert "takes only num_gnn" in refusal.stderr


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("rearev", ()),
        ("rearev", ("--engine", "dgl")),
        ("rearev", ("--question-encoder", "lstm")),
        ("paths", ("--model", "paths")),
        ("nsm", ("--model", "nsm", "--question-encoder", "lstm")),
        ("graftnet", ("--model", "graftnet", "--engine", "dgl")),
    ],
)
def test_no_edge_case_is_skipped(kgqa, gnn_rag_folder, tmp_path, name, options):
    folder = gnn_rag_folder(*EDGE_CASES, splits=("train", "test"))
    result = kgqa("train", folder, "--out", tmp_path / "model", "--epochs", 1, *options, "--json")
    assert result.value["model"] == name
    assert "teach nothing" in result.stderr
    metrics = kgqa("evaluate", tmp_path / "model", folder, "--info", tmp_path / "test.info", "--json").value
    assert (metrics["questions"], metrics["no_gold"], metrics["no_topic_entity"]) == (5, 1, 2)
    lines = [json.loads(line) for line in (tmp_path / "test.info").read_text().splitlines()]
    assert [line["id"] for line in lines] == ["q0", "q1", "q2", "q3", "q4"]
    assert "m.d" not in dict(lines[0]["cand"])
    assert lines[3]["cand"] == lines[4]["cand"] == []


def test_a_result_does_not_depend_on_its_batch(gnn_rag_folder, tmp_path):
    longer = {"question": "where in the whole wide world was the director of it born", "entities": [1]}
    train_model(
        gnn_rag_folder(splits=("train", "test")), tmp_path / "model", Settings(**SMALL, fact_dropout=0.3)
    )
    reasoner = Reasoner.load(tmp_path / "model")
    alone = reasoner.distributions(Dataset(gnn_rag_folder({})))[0]
    np.testing.assert_allclose(
        reasoner.distributions(Dataset(gnn_rag_folder(longer, {})))[1], alone, atol=1e-6
    )


def test_the_folders_embeddings_are_used_and_tie_the_model_to_its_ids(
    kgqa, gnn_rag_folder, kb_file, tmp_path
):
    folder, random = gnn_rag_folder(splits=("train", "test")), np.random.default_rng(0)
    (config := tmp_path / "config.toml").write_text(
        "entity_embeddings = true\nrelation_embeddings = true\nquestion_encoder = 'lstm'\nepochs = 1"
    )
    train = ("train", folder, "--config", config, "--out", model := tmp_path / "model")
    assert "entity_emb_100d.npy: cannot be read" in kgqa(*train, status=2).stderr
    (folder / "vocab.txt").write_text("where\ndirector\n")
    for name, rows in (("entity_emb_100d", 5), ("relation_emb_100d", 2), ("word_emb", 2)):
        np.save(folder / name, random.normal(size=(rows, 4)))
    kgqa(*train)

    reasoner = Reasoner.load(model)
    words = reasoner.model.network.reader.words.weight
    torch.testing.assert_close(words[:2], torch.tensor(np.load(folder / "word_emb.npy")).float())
    before = reasoner.distributions(Dataset(folder))[0]
    np.save(folder / "entity_emb_100d", random.normal(size=(5, 4)))
    assert not np.array_equal(reasoner.distributions(Dataset(folder))[0], before)
    assert (
        "embeddings by relation id"
        in kgqa("ask", model, "--kb", kb_file, "Who makes paint?", status=2).stderr
    )
    other = gnn_rag_folder(entities="m.b m.a m.c m.d m.e")
    assert "embeddings by entity id" in kgqa("evaluate", model, other, status=2).stderr


def test_a_step_is_named_by_the_relation_that_carried_most_probability():
    subgraph = Subgraph(np.arange(3), np.array([[0, 4, 1], [2, 7, 0]]), topics=1)
    assert [_carrier(subgraph, np.array([p])) for p in ([0, 0.8, 0.2], [0, 0.1, 0.9], [1, 0, 0])] == [
        4,
        7,
        None,
    ]
    assert _carrier(subgraph, np.array([[0.1, 0.9, 0], [0, 0.1, 0.9]]), first=1) == 7
