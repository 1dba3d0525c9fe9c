import pytest

from chunk_kg import Passage, make_extractor


@pytest.fixture(scope="session")
def extract():
    """The findings in one text, with the real models."""
    extractor = make_extractor()
    return lambda text, header_path="": extractor.extract([Passage(content=text, header_path=header_path)])[0]
