"""SQLite stores that this user cannot write."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from chunk_kg import open_graph, remove, verify
from chunk_kg.cli import main
from evigraph_common.errors import ServiceError
from support.graph_samples import GROUPS, sqlite_sample
from support.graph_stores import add_news, add_texts
from support.read_only import as_owner, read_only_copy


@pytest.fixture
def news(local_graph):
    """The path of a closed store. Filling and verifying it loads the modules that the tests need."""
    add_news(local_graph)
    assert verify(local_graph) == []
    local_graph.close()
    return Path(local_graph.store.location)


@pytest.mark.parametrize("folder_too", [False, True])
@pytest.mark.parametrize("version", GROUPS)
def test_the_reading_commands_give_what_they_give_on_a_writable_store(tmp_path, run_cli, version, folder_too):
    path, group = sqlite_sample(version, tmp_path)
    commands = [["verify"], ["documents"], ["query", "actions", "Apple"], ["timeline", "SUED"]]

    def results(store):
        return [run_cli(main, *c, "--json", "--store", store, "--group", group).value for c in commands]

    expected = results(shutil.copy(path, tmp_path / "writable.db"))
    with read_only_copy(path, folder_too=folder_too) as copy:
        assert results(copy) == expected
        assert list(copy.parent.iterdir()) == [copy]


@pytest.mark.parametrize(("folder_too", "cause"), [(False, "it is"), (True, "its folder is")])
def test_a_change_is_refused_with_the_cause(news, folder_too, cause):
    with (
        read_only_copy(news, folder_too=folder_too) as copy,
        open_graph(copy) as graph,
        pytest.raises(ServiceError, match=f"cannot be written: {cause} read-only"),
    ):
        remove(graph, "deals")


def test_a_store_that_cannot_be_made_or_read_names_the_cause(news):
    with read_only_copy(news, folder_too=True) as copy, pytest.raises(ServiceError, match="folder is read"):
        open_graph(copy.with_name("new.db"))
    with read_only_copy(news, mode=0o000) as copy, pytest.raises(ServiceError, match="may not read it"):
        open_graph(copy)


@pytest.mark.parametrize("logs", [["-wal", "-shm"], ["-wal"]])
def test_changes_in_a_log_are_read_or_named(news, logs):
    with open_graph(news) as writer:
        add_texts(writer, {"late": "Oracle sued Apple."})
        with read_only_copy(news, folder_too=True, beside=logs) as copy:
            if "-shm" in logs:
                with open_graph(copy) as graph:
                    assert graph.stats().documents == 4
            else:
                with pytest.raises(ServiceError, match=r"graph\.db-wal holds its latest changes"):
                    open_graph(copy)


def test_a_reader_follows_what_the_owner_writes(news):
    with read_only_copy(news, folder_too=True) as copy, open_graph(copy) as reader:
        assert reader.stats().documents == 3
        with as_owner(copy), open_graph(copy) as writer:
            remove(writer, "deals")
        assert reader.stats().documents == 2

        with as_owner(copy):
            writer = open_graph(copy)
            remove(writer, "courts")
        with closing(writer):  # Its change is only in the log so far.
            assert reader.stats().documents == 1


def test_a_read_that_a_write_cuts_across_is_repeated(news):
    with read_only_copy(news, folder_too=True) as copy, open_graph(copy) as reader:
        counts = []

        def count_then_write():
            counts.append(reader.stats().documents)
            if len(counts) == 1:
                with as_owner(copy), open_graph(copy) as writer:
                    remove(writer, "deals")
            return counts[-1]

        assert (reader.store.read(count_then_write), counts) == (2, [3, 2])
