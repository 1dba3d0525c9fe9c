"""`ask --docs` follows its files. No text here has a trigger, but for one, so few models run."""

import json
import os

import pytest

from chunk_kg import ask, export_graph, import_graph, open_graph
from chunk_kg.answer.asking import open_answerer
from chunk_kg.intake import sources, stamps
from chunk_kg.upkeep.removal import remove
from evigraph_common.documents import folders

TEXTS = {
    "ferry.md": "The ferry leaves at noon.",
    "mill.md": "The mill is quiet.",
    "pier.md": "The pier is long.",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    # Files count as settled at once, so that no test waits.
    monkeypatch.setattr(stamps, "_FINE_TICK_NS", 0)
    monkeypatch.setattr(stamps, "_COARSE_TICK_NS", 0)
    (folder := tmp_path / "notes").mkdir()
    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def files_read(monkeypatch):
    names, read = [], sources.SourceReader.read
    monkeypatch.setattr(
        sources.SourceReader, "read", lambda self, file: names.append(file.path.name) or read(self, file)
    )
    return names


def found(folder, store=None):
    with open_answerer(folder, store, "default", None, None, None) as answerer:
        return {hit.content for hit in answerer.search("ferry")}


def write_line(path, text):
    path.write_text(json.dumps({"doc_id": "dock", "text": text}))


@pytest.mark.parametrize("in_own_store", [False, True])
def test_a_deleted_or_emptied_file_is_never_quoted_though_another_fails(folder, in_own_store):
    store = folder.parent / "own.db" if in_own_store else None
    (folder / "log.jsonl").write_text('{"level": "info"}\n')
    (folder / "suit.md").write_text("Carver Foods sued Halden Steel.")
    write_line(folder / "lines.jsonl", "The dock is wet.")
    assert len(found(folder, store)) == 5

    (folder / "suit.md").unlink()
    (folder / "lines.jsonl").unlink()
    (folder / "ferry.md").write_text("")
    (folder / "mill.md").write_bytes(b"\xff")
    assert not ask("Who sued Halden Steel?", docs=folder, store=store).evidence
    assert found(folder, store) == {TEXTS["pier.md"]}
    if store:
        with open_graph(store) as graph:
            assert graph.stats().documents == 5


def test_only_changed_files_are_read(folder, files_read):
    found(folder)
    files_read.clear()
    assert (found(folder), files_read) == (set(TEXTS.values()), [])

    # Of the same size and time, as a copy that keeps the times can be.
    times = (folder / "pier.md").stat()
    (folder / "pier.md").write_text("The pier is gone.")
    os.utime(folder / "pier.md", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "The pier is gone." in found(folder)
    assert files_read == ["pier.md"]


def test_a_file_is_read_again_if_its_document_left_the_store(folder):
    found(folder, store := folder.parent / "own.db")
    with open_graph(store) as graph:
        remove(graph, "notes/mill.md")
    assert found(folder, store) == set(TEXTS.values())


def test_a_file_too_fresh_for_its_times_to_tell_is_read_again(folder, files_read, monkeypatch):
    monkeypatch.setattr(stamps, "_FINE_TICK_NS", 10**18)
    monkeypatch.setattr(stamps, "_COARSE_TICK_NS", 10**18)
    found(folder)
    found(folder)
    assert files_read == [*TEXTS, *TEXTS]


def test_of_two_files_with_one_doc_id_the_later_stands_though_it_is_unchanged(folder):
    write_line(folder / "b.jsonl", "The dock is wet.")
    found(folder)
    write_line(folder / "a.jsonl", "The dock is dry.")
    assert found(folder) - set(TEXTS.values()) == {"The dock is wet."}


def test_the_deleted_file_of_an_imported_document_is_never_quoted(folder):
    found(folder, folder.parent / "origin.db")
    with open_graph(folder.parent / "origin.db") as origin, open_graph(folder.parent / "copy.db") as copy:
        export_graph(origin, folder.parent / "export.jsonl")
        import_graph(copy, folder.parent / "export.jsonl")
    (folder / "ferry.md").unlink()
    assert found(folder, folder.parent / "copy.db") == {TEXTS["mill.md"], TEXTS["pier.md"]}


def test_an_unchanged_spreadsheet_is_not_opened(folder, files_read, monkeypatch):
    (folder / "berths.csv").write_text("name,length\nquay,40 m\n")
    assert len(found(folder)) == 4
    files_read.clear()
    with monkeypatch.context() as patch:
        patch.setattr(folders, "read_document", lambda path: files_read.append(path))
        assert (len(found(folder)), files_read) == (4, [])
        # Beside a file that it lists, it is a table about the documents.
        (folder / "quay.md").write_text("The quay is new.")
        assert found(folder) == {*TEXTS.values(), "The quay is new."}
    (folder / "berths.csv").write_text("berth,length\nquay,40 m\n")
    assert len(found(folder)) == 5
