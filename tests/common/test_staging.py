import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from evigraph_common.outputs import atomic_folder, write_text

WRITER = """
import pathlib, sys
from evigraph_common.outputs import atomic_file, atomic_folder, write_blocks

def pause():
    print("paused", flush=True)
    sys.stdin.readline()

def blocks():
    yield b"new"
    pause()

kind, path = sys.argv[1:]
if kind == "file":  # One write inside another, as an export has it.
    with atomic_file(path) as temporary:
        write_blocks(temporary, blocks())
else:
    if kind == "swap":
        rename = pathlib.Path.rename
        pathlib.Path.rename = lambda *paths: (rename(*paths), pause())
    with atomic_folder(path, "model.json") as new:
        (new / "model.json").write_text("new")
        if kind == "folder":
            pause()
"""


@contextmanager
def paused_writer(kind, path):
    command = [sys.executable, "-c", WRITER, kind, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "paused\n"
        yield process


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("kind", ["file", "folder"])
def test_a_later_write_clears_a_killed_writers_files_and_not_a_live_ones(tmp_path, kind):
    with paused_writer(kind, tmp_path / "live") as live:
        with paused_writer(kind, tmp_path / "dead") as dead:
            dead.kill()
        before = names(tmp_path)
        write_text(tmp_path / "other", "text")
        assert len(list(tmp_path.glob(".partial-*"))) == len(before) / 2
    assert (live.returncode, names(tmp_path)) == (0, ["live", "other"])


def test_a_folder_that_a_kill_left_between_two_names_comes_back(tmp_path):
    for name in ("model.json", "notes.txt"):
        write_text(tmp_path / "model" / name, "old")
    with paused_writer("swap", tmp_path / "model") as writer:
        writer.kill()
    assert not (tmp_path / "model").exists()
    write_text(tmp_path / "other", "text")
    assert names(tmp_path) == ["model", "other"]
    assert [path.read_text() for path in (tmp_path / "model").iterdir()] == ["old", "old"]


def test_leftovers_do_not_make_a_folder_someone_elses(tmp_path):
    with paused_writer("file", tmp_path / "out" / "table.csv") as writer:
        writer.kill()
    with atomic_folder(tmp_path / "out", "model.json") as new:
        (new / "model.json").touch()
    assert names(tmp_path / "out") == ["model.json"]


def test_what_an_earlier_release_left_goes_once_it_has_long_been_idle(tmp_path):
    idle = [".partial-0123abcd-out.csv", ".partial-4567abcd-model/weights", ".partial-notes.txt"]
    for name in [*idle, ".partial-89abcdef-busy/weights", ".partial-00000000-fresh.csv"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    for name in [*idle, ".partial-4567abcd-model", ".partial-89abcdef-busy"]:
        os.utime(tmp_path / name, (0, 0))
    write_text(tmp_path / "out", "text")
    kept = [".partial-00000000-fresh.csv", ".partial-89abcdef-busy", ".partial-notes.txt", "out"]
    assert names(tmp_path) == kept
