import json
from copy import deepcopy
from fractions import Fraction

import numpy as np
import pytest
import torch

from evigraph_common.errors import InputError
from kgqa_gnn import Dataset, Reasoner, Settings, import_checkpoint
from kgqa_gnn.paths.tokens import TokenEncoder
from support.dense_rearev import checkpoint_weights, dense_rearev, linear, pooled_relation

RELATIONS = "film.film.directedBy people.person.place_of_birth_of_somebody written_by"
RELATION_WORDS = ["film directedBy", "person place of birth of somebody", "UNK"]
SOUND = checkpoint_weights(384, 4, 1, 1)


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
    undotted = {"tuples": [[3, 0, 1], [3, 2, 2]], "entities": [1, 2, 3]}
    folder = gnn_rag_folder(
        {"question": "who directed", "subgraph": undotted},
        {"question": "where was xylophonist Zbigniew born"},
        relations=RELATIONS,
    )
    tokenizer, transformer = deepcopy(TokenEncoder(Settings().encoder, torch.device("cpu")).pretrained)
    transformer.embeddings.LayerNorm.bias += 0.3 * tuned
    weights = checkpoint_weights(384, 10, 3, 2)
    stored = weights | {
        f"instruction.node_encoder.{name}": value for name, value in transformer.state_dict().items()
    }
    stored["instruction.node_encoder.embeddings.position_ids"] = torch.arange(512)[None]
    torch.save({"model_state_dict": stored | {"unused.weight": torch.ones(1)}}, tmp_path / "best.ckpt")

    options = ["--mask-topics", "--relation-word-emb", "True", "--normalized-gnn", "False"] * mask_topics
    result = kgqa(
        "import-checkpoint",
        tmp_path / "best.ckpt",
        folder,
        "--num-iter",
        2,
        "--out",
        tmp_path / "model",
        *options,
        "--json",
    )
    shape, warnings = result.value, " ".join(result.stderr.split())
    not_given = "" if options else "--relation-word-emb True, --normalized-gnn False, --no-mask-topics, "
    assert f"assumed {not_given}GNN-RAG's default" in warnings
    assert "under these options: 'unused'" in warnings
    assert "apart: 'written_by'" in warnings
    assert (shape["dim"], shape["instructions"], shape["layers"]) == (10, 3, 2)
    assert (tmp_path / "model" / "encoder").exists() == tuned
    dataset = Dataset(folder)
    for sample, p in zip(
        dataset.split("test"), Reasoner.load(tmp_path / "model").distributions(dataset), strict=True
    ):
        np.testing.assert_allclose(
            p, gnn_rag_distribution(weights, tokenizer, transformer, sample, 5, mask_topics), atol=1e-5
        )
    if tuned:
        with (tmp_path / "model/encoder/model.safetensors").open("r+b") as weights:
            weights.seek(-4096, 2)
            weights.write(bytes(4096))
        assert (
            "model.safetensors: is damaged" in kgqa("evaluate", tmp_path / "model", folder, status=2).stderr
        )


def test_a_model_imported_as_version_1_reads_relations_as_it_did(gnn_rag_folder, tmp_path):
    torch.save({"model_state_dict": checkpoint_weights(384, 10, 1, 2)}, tmp_path / "best.ckpt")
    folder, card = gnn_rag_folder(relations="directed_by person.born_in"), tmp_path / "model" / "model.json"
    import_checkpoint(tmp_path / "best.ckpt", folder, card.parent, num_iter=1)
    (as_unk,) = Reasoner.load(card.parent).distributions(Dataset(folder))
    fields = json.loads(card.read_text()) | {"format_version": 1}
    del fields["dotted_relations"]
    card.write_text(json.dumps(fields))
    (by_name,) = Reasoner.load(card.parent).distributions(Dataset(folder))
    assert by_name == pytest.approx([0.356162, 0.316688, 0.327151], abs=1e-5)  # From the first release.
    assert as_unk != pytest.approx(by_name, abs=1e-4)


def test_a_deeper_transformer_of_the_same_width_is_refused(gnn_rag_folder, tmp_path):
    _, transformer = TokenEncoder(Settings().encoder, torch.device("cpu")).pretrained
    deeper = transformer.state_dict() | {"encoder.layer.6.output.dense.bias": torch.ones(384)}
    stored = SOUND | {f"instruction.node_encoder.{name}": value for name, value in deeper.items()}
    torch.save({"model_state_dict": stored}, tmp_path / "best.ckpt")
    with pytest.raises(InputError, match=r"layer\.6.*--encoder"):
        import_checkpoint(tmp_path / "best.ckpt", gnn_rag_folder(), tmp_path / "model", num_iter=1)


@pytest.mark.parametrize(
    ("tensors", "options", "message"),
    [
        ({"x": Fraction(1, 2)}, [], "holds more than tensors"),
        (None, [], "has no 'model_state_dict'"),
        ({}, [], "has no tensor 'instruction.question_emb.weight'"),
        ({name: SOUND[name] for name in SOUND if "reform" not in name}, [], "NSM and GraftNet cannot"),
        ({name: SOUND[name] for name in SOUND if "type_layer" not in name}, [], "with entity embeddings"),
        (checkpoint_weights(768, 4, 1, 1), [], "name its transformer with --encoder"),
        (SOUND | {"instruction.node_encoder.embeddings.LayerNorm.bias": torch.ones(384)}, [], "--encoder"),
        (SOUND | {"reform0.fusion.g.weight": torch.ones(2)}, [], "has the shape [2]"),
        (SOUND | {"instruction.node_encoder.weight_ih_l0": torch.ones(2)}, [], "with --lm lstm"),
        (SOUND | {"reasoning.pos_emb0.weight": torch.ones(3, 4)}, [], "with --pos_emb"),
        (SOUND, ["--relation-word-emb", "False"], "with --relation_word_emb False"),
        (SOUND, ["--normalized-gnn", "True"], "with --normalized_gnn True"),
    ],
)
def test_other_files_are_refused(kgqa, gnn_rag_folder, tmp_path, tensors, options, message):
    torch.save({"model_state_dict": tensors}, checkpoint := tmp_path / "best.ckpt")
    arguments = (checkpoint, gnn_rag_folder(), "--num-iter", 2, "--out", tmp_path / "model", *options)
    assert message in kgqa("import-checkpoint", *arguments, status=2).stderr
    assert not (tmp_path / "model").exists()
