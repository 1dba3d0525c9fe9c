"""docs/api/ is what the docstrings give. test_docstrings.py checks that each public name has one."""

from api_reference import FOLDER, load_pages


def test_the_reference_is_up_to_date():
    stored = {path: path.read_text("utf-8") for path in FOLDER.glob("*.md")}
    fresh = {path: page.text() for path, page in load_pages().items()}
    stale = sorted(path.name for path in stored.keys() | fresh.keys() if stored.get(path) != fresh.get(path))
    assert not stale, f"{stale} differ from the docstrings: run `uv run tools/api_reference.py`"
