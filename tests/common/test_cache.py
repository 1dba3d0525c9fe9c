import random
import shutil
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from evigraph_common.cache import ContentCache, cached_folder
from evigraph_common.files import read_json
from support.damage import DAMAGE, damage, warnings_of
from support.read_only import read_only_copy

VALUES = {f"text {number}": random.Random(number).randbytes(number * 100 + 1) for number in range(60)}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EVIGRAPH_CACHE", str(tmp_path))
    cache = ContentCache("kind", "model")
    cache.put(VALUES)
    return cache


@pytest.fixture
def file(cache, tmp_path):
    return next(tmp_path.rglob("*.sqlite"))


def answer(builds):
    def build(folder):
        builds.append(folder)
        (folder / "answer.json").write_text("42")

    def load(folder):
        return read_json(folder / "answer.json") if folder.is_dir() else None

    return cached_folder("answers", "one", build, load)


def test_caches_are_kept_apart_by_producer(cache):
    assert cache.get(["text 1", "other"]) == {"text 1": VALUES["text 1"]}
    assert ContentCache("kind", "second").get(VALUES) == {}


@pytest.mark.parametrize("how", DAMAGE)
@pytest.mark.parametrize("is_read_first", [True, False])
def test_a_damaged_cache_costs_one_warning_and_works_again(cache, file, caplog, how, is_read_first):
    damage(file, how)
    if is_read_first:
        assert cache.get(VALUES) == {}
    cache.put(VALUES)
    assert cache.get(VALUES) == VALUES
    (warning,) = warnings_of(caplog)
    assert "kind cache is damaged" in warning


def test_junk_anywhere_in_the_file_never_gives_a_wrong_value(cache, file):
    whole, chance = file.read_bytes(), random.Random(0)
    for start in [*range(0, 4096, 512), *range(3800, 4096, 60), *chance.sample(range(len(whole) - 64), 30)]:
        file.write_bytes(whole[:start] + chance.randbytes(64) + whole[start + 64 :])
        found = cache.get(VALUES)
        assert found.items() <= VALUES.items(), start
        cache.put({text: value for text, value in VALUES.items() if text not in found})
        assert cache.get(VALUES) == VALUES, start


def test_many_users_of_a_damaged_cache_replace_it_once(cache, file, caplog):
    damage(file, "junk")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: cache.put({text: VALUES[text]}), list(VALUES)[:8]))
    assert len(cache.get(VALUES)) == 8
    assert len(warnings_of(caplog)) == 1


def test_a_cache_without_checksums_is_read_and_added_to(cache, file, caplog):
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("DROP TABLE checksums")
    assert cache.get(VALUES) == VALUES
    cache.put({"new": b"1"})
    assert cache.get([*VALUES, "new"]) == VALUES | {"new": b"1"}
    assert warnings_of(caplog) == []


def test_a_cache_that_cannot_be_a_folder_costs_one_warning_in_all(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EVIGRAPH_CACHE", str(tmp_path / "file"))
    for kind in ("first", "second"):
        ContentCache(kind, "model").put(VALUES)
        assert ContentCache(kind, "model").get(VALUES) == {}
    assert answer(builds := []) == 42
    assert not builds[0].exists()
    (warning,) = warnings_of(caplog)
    assert str(tmp_path / "file") in warning


def test_a_read_only_cache_is_still_read(cache, file, tmp_path, monkeypatch, caplog):
    answer(builds := [])
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(tmp_path, folder, dirs_exist_ok=True)
        for path in [Path(folder), *Path(folder).rglob("*")]:
            path.chmod(0o555)
        monkeypatch.setenv("EVIGRAPH_CACHE", folder)
        with read_only_copy(file):  # It gives up root's rights.
            assert (cache.get(VALUES), answer(builds), len(builds)) == (VALUES, 42, 1)
            assert warnings_of(caplog) == []
            cache.put({"new": b"1"})
            ContentCache("other", "model").put(VALUES)
            assert cache.get(["new"]) == {}
    assert len(warnings_of(caplog)) == 1
