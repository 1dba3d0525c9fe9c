from copy import deepcopy
from fractions import Fraction

import numpy as np
import pytest
import torch

from kgqa_gnn import Dataset, Reasoner, Settings
from kgqa_gnn.paths.tokens import TokenEncoder
from support.dense_rearev import checkpoint_weights, dense_rearev, linear, pooled_relation

RELATIONS = "film.film.directed_by people.person.place_of_birth_of_somebody"
RELATION_WORDS = ["film directed by", "person place of birth of somebody"]


@torch.no_grad()
def gnn_rag_distribution(weights, tokenizer, transformer, sample, longest, mask_topics):
    def states(text, length):
        ids = tokenizer(text, max_length=length, padding="max_length", truncation=True, return_tensors="pt")
        return transformer(input_ids=ids["input_ids"]).last_hidden_state[0][ids["attention_mask"][0] == 1]

    padding = transformer(input_ids=torch.zeros(1, 6, dtype=torch.long)).last_hidden_state[0]
    self_loop = linear(weights, "instruction.question_emb", padding).mean(dim=0)
    along, against = (
        torch.stack(
            [
                *(
                    pooled_relation(weights, states(" ".join(text.split()[::order]), 6))
                    for text in RELATION_WORDS
                ),
                self_loop,
            ]
        )
        for order in (1, -1)
    )
    return dense_rearev(
        weights, states(sample.text, longest + 2), along, against, sample.subgraph, 2, mask_topics
    )


@pytest.mark.parametrize(("tuned", "mask_topics"), [(False, False), (True, True)])
def test_an_imported_model_computes_what_gnn_rag_does(kgqa, gnn_rag_folder, tmp_path, tuned, mask_topics):
    folder = gnn_rag_folder(
        {"question": "who directed"}, {"question": "where was xylophonist Zbigniew born"}, relations=RELATIONS
    )
    tokenizer, transformer = deepcopy(TokenEncoder(Settings().encoder, torch.device("cpu")).pretrained)
    transformer.embeddings.LayerNorm.bias += 0.3 * tuned
    weights = checkpoint_weights(384, 10, 3, 2)
    stored = weights | {
        f"instruction.node_encoder.{name}": value for name, value in transformer.state_dict().items()
    }
    torch.save({"model_state_dict": stored | {"unused.weight": torch.ones(1)}}, tmp_path / "best.ckpt")

    options = ["--mask-topics"] * mask_topics
    shape = kgqa(
        "import-checkpoint",
        tmp_path / "best.ckpt",
        folder,
        "--num-iter",
        2,
        "--out",
        tmp_path / "model",
        *options,
        "--json",
    ).value
    assert (shape["dim"], shape["instructions"], shape["layers"]) == (10, 3, 2)
    assert (tmp_path / "model" / "encoder").exists() == tuned
    dataset = Dataset(folder)
    for sample, p in zip(
        dataset.split("test"), Reasoner.load(tmp_path / "model").distributions(dataset), strict=True
    ):
        np.testing.assert_allclose(
            p, gnn_rag_distribution(weights, tokenizer, transformer, sample, 5, mask_topics), atol=1e-5
        )


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ({"model_state_dict": {"x": Fraction(1, 2)}}, "holds more than tensors"),
        ({"weights": {}}, "has no 'model_state_dict'"),
        ({"model_state_dict": {}}, "has no tensor 'instruction.question_emb.weight'"),
        ({"model_state_dict": checkpoint_weights(768, 4, 1, 1)}, "name its transformer with --encoder"),
        (
            {
                "model_state_dict": checkpoint_weights(384, 4, 1, 1)
                | {"reform0.fusion.g.weight": torch.ones(2)}
            },
            "has the shape [2]",
        ),
    ],
)
def test_other_files_are_refused(kgqa, gnn_rag_folder, tmp_path, stored, message):
    torch.save(stored, tmp_path / "best.ckpt")
    result = kgqa(
        "import-checkpoint",
        tmp_path / "best.ckpt",
        gnn_rag_folder(),
        "--num-iter",
        2,
        "--out",
        tmp_path / "model",
        status=2,
    )
    assert message in result.stderr
    assert not (tmp_path / "model").exists()
