import pytest

from kgqa_gnn import Reasoner, read_kb


@pytest.fixture(scope="session")
def ferries_file(examples):
    return examples / "kgqa" / "ferries.ttl"


@pytest.fixture(scope="session")
def ferries(ferries_file):
    return read_kb(ferries_file)


@pytest.fixture(scope="session")
def shipped():
    return Reasoner.shipped()
