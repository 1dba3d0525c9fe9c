"""Each folder of `cases/` holds a file that readers get wrong; `expect.json` has its right reading."""

import json
from pathlib import Path

import pytest

from evigraph_common import InputError
from evigraph_common.documents import read_document

CASES = sorted(Path(__file__).with_name("cases").iterdir())


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_a_file_is_read_as_its_reader_sees_it(folder):
    expected = json.loads((folder / "expect.json").read_text("utf-8"))
    (path,) = (path for path in folder.iterdir() if path.name != "expect.json")
    if "refused" in expected:
        with pytest.raises(InputError, match=expected["refused"]):
            read_document(path)
        return
    document = read_document(path)
    position = 0
    for words in expected["contains"]:
        assert words in document.text[position:]
        position = document.text.index(words, position) + len(words)
    for words in expected["lacks"] + expected.get("chunks_lack", []):
        assert words not in document.text
    if "headings" in expected:
        assert [block.heading for block in document.blocks if block.kind == "heading"] == expected["headings"]
