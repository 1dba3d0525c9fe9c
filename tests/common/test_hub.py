import pytest
from huggingface_hub import constants

from chunk_kg import ExtractionConfig
from chunk_kg.answer.text.reader import SHIPPED_READER, _card
from evigraph_common.cache import ContentCache
from evigraph_common.encoders import SENTENCE_MODEL, hub
from evigraph_common.encoders.hub import PINNED_REVISIONS, model_cache, model_identity, model_revision
from evigraph_common.errors import ServiceError
from kgqa_gnn import Settings

PINNED, NEWER = PINNED_REVISIONS[SENTENCE_MODEL], "b" * 40


@pytest.fixture
def downloaded(tmp_path, monkeypatch):
    """Lays out commits in an empty cache of the hub, which is offline. The last one is `main`."""

    def lay_out(name, *commits):
        folder = tmp_path / f"models--{name.replace('/', '--')}"
        for commit in commits:
            (folder / "snapshots" / commit).mkdir(parents=True)
        (folder / "refs").mkdir(exist_ok=True)
        (folder / "refs" / "main").write_text(commits[-1])
        forget()

    def forget():
        hub._commit.cache_clear()
        hub._settings.cache_clear()

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    yield lay_out
    forget()


def test_every_default_model_is_pinned():
    extraction = ExtractionConfig()
    defaults = {extraction.name_model, extraction.entailment_model, _card(SHIPPED_READER).base}
    assert defaults | {Settings().encoder} <= PINNED_REVISIONS.keys()


def test_a_default_model_keeps_its_revision_when_a_newer_one_is_downloaded(downloaded, caplog):
    downloaded(SENTENCE_MODEL, PINNED, NEWER)
    assert model_revision(SENTENCE_MODEL) == PINNED
    assert model_revision(f"{SENTENCE_MODEL}@main") == NEWER
    assert not caplog.text


def test_another_revision_stands_in_with_a_warning(downloaded, caplog):
    downloaded(SENTENCE_MODEL, NEWER)
    assert model_revision(SENTENCE_MODEL) == NEWER
    assert "runs at revision bbbbbbb" in caplog.text


def test_a_named_revision_has_no_stand_in(downloaded):
    downloaded(SENTENCE_MODEL, NEWER)
    with pytest.raises(ServiceError, match=PINNED):
        model_revision(f"{SENTENCE_MODEL}@{PINNED}")


def test_the_key_of_caches_follows_the_revision(downloaded):
    downloaded("someone/model", "a" * 40)
    before = model_identity("someone/model")
    downloaded("someone/model", NEWER)
    assert model_identity("someone/model") != before


def test_outputs_cached_by_name_alone_serve_while_the_pinned_revision_is_the_only_one(
    downloaded, tmp_path, monkeypatch
):
    monkeypatch.setenv("EVIGRAPH_CACHE", str(tmp_path / "cache"))
    ContentCache("scores", f"{SENTENCE_MODEL}:512").put({"old": b"1"})
    downloaded(SENTENCE_MODEL, PINNED)
    cache = model_cache("scores", SENTENCE_MODEL, ":512")
    cache.put({"new": b"2"})
    assert cache.get(["old", "new", "other"]) == {"old": b"1", "new": b"2"}

    downloaded(SENTENCE_MODEL, NEWER)
    assert model_cache("scores", SENTENCE_MODEL, ":512").get(["old", "new"]) == {"new": b"2"}
    assert model_cache("scores", f"{SENTENCE_MODEL}@{NEWER}", ":512").get(["old", "new"]) == {}
