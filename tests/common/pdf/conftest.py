import pytest

from support.pdf_pages import Drawing


@pytest.fixture
def page(tmp_path):
    return Drawing(tmp_path / "drawn.pdf")
