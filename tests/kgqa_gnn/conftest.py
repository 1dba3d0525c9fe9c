import json

import pytest

from kgqa_gnn import Reasoner, Settings, prepare_dataset, read_kb, train_model
from kgqa_gnn.cli import main


@pytest.fixture(scope="session")
def kgqa(run_cli):
    return lambda *arguments, status=0: run_cli(main, *arguments, status=status)


@pytest.fixture(scope="session")
def kb_file(examples):
    return examples / "kgqa" / "kb.txt"


@pytest.fixture(scope="session")
def firms(kb_file):
    return read_kb(kb_file)


@pytest.fixture(scope="session")
def dataset(kb_file, tmp_path_factory):
    """The example questions, with PageRank subgraphs."""
    folder = tmp_path_factory.mktemp("kgqa") / "dataset"
    train, test = kb_file.with_name("train.txt"), kb_file.with_name("test.txt")
    prepare_dataset(
        kb_file,
        folder,
        hops=2,
        train=train,
        test=test,
        settings=Settings(retriever="pagerank", subgraph_entities=25),
    )
    return folder


@pytest.fixture(scope="session")
def path_model(dataset):
    train_model(dataset, dataset.with_name("paths"), Settings(epochs=3))
    return dataset.with_name("paths")


@pytest.fixture(scope="session")
def reasoner(path_model):
    return Reasoner.load(path_model)


@pytest.fixture
def gnn_rag_folder(tmp_path):
    """Writes a folder in GNN-RAG's layout. Each question overrides fields of a sound one."""

    def write(
        *questions,
        entities="m.a m.b m.c m.d m.e",
        relations="film.film.directed_by people.person.place_of_birth",
        splits=("test",),
    ):
        folder = tmp_path / "gnn-rag"
        folder.mkdir(exist_ok=True)
        (folder / "entities.txt").write_text(entities.replace(" ", "\n") + "\n")
        (folder / "relations.txt").write_text(relations.replace(" ", "\n") + "\n")
        sound = {
            "question": "where was the director born",
            "entities": [3],
            "answers": [{"kb_id": "m.c", "text": "Carrow"}],
            "subgraph": {"tuples": [[3, 0, 1], [1, 1, 2]], "entities": [2, 3, 1]},
        }
        lines = [
            json.dumps({"id": f"q{at}"} | sound | fields) + "\n"
            for at, fields in enumerate(questions or [{}])
        ]
        for split in splits:
            (folder / f"{split}.json").write_text("".join(lines))
        return folder

    return write
