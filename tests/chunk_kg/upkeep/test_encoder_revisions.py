import pytest
import torch
from sentence_transformers import SentenceTransformer

from chunk_kg import Answerer, reembed
from chunk_kg.graph.group import read_group
from evigraph_common.encoders import SENTENCE_MODEL, hub, load_pretrained
from evigraph_common.errors import InputError
from support.graph_stores import add_texts


def test_a_group_keeps_to_the_revision_that_embedded_it(local_graph, monkeypatch):
    add_texts(local_graph, {"suit": "Google sued Oracle."}, encoder=None)
    recorded = read_group(local_graph.store)["encoder_revision"]
    assert recorded == hub.model_revision(SENTENCE_MODEL)

    commit = hub._commit
    monkeypatch.setattr(
        hub, "_commit", lambda name, revision: commit(name, revision) if revision else "b" * 40
    )
    add_texts(local_graph, {"deal": "Intel acquired Altera."}, encoder=SENTENCE_MODEL)
    assert read_group(local_graph.store)["encoder_revision"] == recorded


def test_a_folder_with_new_weights_is_refused_until_the_group_is_embedded_again(local_graph, tmp_path):
    folder = str(tmp_path / "tuned")
    model = load_pretrained(SentenceTransformer, SENTENCE_MODEL, device="cpu")
    model.save(folder, create_model_card=False)
    add_texts(local_graph, {"suit": "Google sued Oracle."}, encoder=folder)
    with torch.no_grad():
        next(model.parameters()).mul_(0.5)
    model.save(folder, create_model_card=False)

    with pytest.raises(InputError, match="chunk-kg reembed"):
        Answerer(local_graph).search("lawsuit")
    with pytest.raises(InputError, match="chunk-kg reembed"):
        add_texts(local_graph, {"deal": "Intel acquired Altera."}, encoder=None)
    reembed(local_graph)
    assert len(Answerer(local_graph).search("lawsuit")) == 1
