"""The store that `--docs` keeps in the cache, when it is damaged or cannot be written."""

import tempfile
from pathlib import Path

import pytest

from chunk_kg import ask, open_graph, verify
from chunk_kg.answer.cached_store import cached_store
from chunk_kg.store.sqlite import SqliteStore
from support.graph_stores import add_news, add_texts
from support.read_only import without_privileges

DAMAGE = {
    "cut short": lambda content: content[: len(content) // 2],
    "cut within a page": lambda content: content[:-3000],
    "junk": lambda content: b"junk" * 2000,
    "zeroed end": lambda content: content[:-8192] + bytes(8192),
    "later release": lambda content: content[:60] + (99).to_bytes(4) + content[64:],
}


@pytest.fixture
def cache(monkeypatch):
    """Outside pytest's folders, which only their owner may enter."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("EVIGRAPH_CACHE", folder)
        yield Path(folder)


def fill(docs):
    with cached_store([docs], None) as store, open_graph(store) as graph:
        add_news(graph)
        assert verify(graph) == []
    return store


def count_documents(docs):
    with cached_store([docs], None) as store, open_graph(store) as graph:
        return graph.stats().documents


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_store_gives_way_to_a_new_one(tmp_path, caplog, damage):
    store = fill(tmp_path)
    assert count_documents(tmp_path) == 3
    store.write_bytes(damage(store.read_bytes()))
    assert count_documents(tmp_path) == 0
    assert "building it again" in caplog.text


def test_a_question_is_answered_after_the_damage(tmp_path):
    (tmp_path / "ferry.md").write_text("The ferry leaves at noon.")
    fill(tmp_path).write_text("junk" * 2000)
    assert ask("When does the ferry leave?", docs=tmp_path).evidence[0].quote == "The ferry leaves at noon."


def test_an_unchanged_store_is_checked_once(tmp_path, monkeypatch):
    fill(tmp_path)
    checks = []
    monkeypatch.setattr(SqliteStore, "is_intact", lambda store: checks.append(store) or True)
    assert (count_documents(tmp_path), count_documents(tmp_path), len(checks)) == (3, 3, 1)


@pytest.mark.parametrize("is_filled", [False, True])
def test_a_read_only_cache_gives_a_temporary_store_with_what_it_holds(cache, monkeypatch, caplog, is_filled):
    fill(docs := Path("/documents"))
    count_documents(docs)
    if not is_filled:
        monkeypatch.setenv("EVIGRAPH_CACHE", str(cache / "absent"))
    for path in (cache, *cache.rglob("*")):
        path.chmod(0o555)
    with without_privileges(), cached_store([docs], None) as store, open_graph(store) as graph:
        add_texts(graph, {"late": "Oracle sued Apple."})
        assert graph.stats().documents == (4 if is_filled else 1)
    assert not store.parent.exists()
    assert "cannot be written" in caplog.text
