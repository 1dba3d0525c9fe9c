import pytest

import evidence_gnn
from evidence_bench.synthetic import write_synthetic
from support.evidence_data import quick_config


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """A folder of the user's own candidates and embeddings, with planted evidence."""
    return write_synthetic(tmp_path_factory.mktemp("planted") / "data", posts=80, criteria=3, sentences=8)


@pytest.fixture(scope="session")
def planted_model(planted, tmp_path_factory):
    """Trained on the first 50 posts of `planted`."""
    dataset, folder = evidence_gnn.load_dataset(planted), tmp_path_factory.mktemp("planted-model")
    return evidence_gnn.train(dataset.select(dataset.post < 50), quick_config(), out=folder), folder


@pytest.fixture(scope="session")
def contracts(examples, tmp_path_factory):
    """The example contracts, imported: eight are labelled and two are not."""
    source, folder = examples / "evidence", tmp_path_factory.mktemp("contracts")
    evidence_gnn.import_files([source / "contracts"], source / "checklist.csv", folder, source / "labels.csv")
    return folder


@pytest.fixture(scope="session")
def contracts_model(contracts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("contracts-model")
    evidence_gnn.train(contracts, out=folder)
    return folder
