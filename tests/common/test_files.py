import errno
import gzip
import subprocess
import sys

import numpy as np
import pytest

from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.files import read_lines
from evigraph_common.outputs import atomic_file, atomic_folder, write_jsonl, write_text
from evigraph_common.saved import Format, load_arrays, save_arrays


def test_lines_keep_their_numbers_whatever_ends_them(tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffa\r\n\r\nb\u2028c\rd".encode())
    assert list(read_lines(tmp_path / "a.txt")) == [(1, "a"), (2, ""), (3, "b\u2028c"), (4, "d")]


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with RLIMIT_DATA")
@pytest.mark.parametrize(
    "filler", [b"0" * 1024, b"0" * 1023 + b"\n", b"\n" * 1024], ids=["line", "lines", "blank"]
)
@pytest.mark.parametrize("call", ["read_text(path)", "sum(1 for _ in read_lines(path))"])
def test_a_gzip_that_expands_to_4_gib_is_refused_under_a_memory_cap(tmp_path, filler, call):
    path = tmp_path / "bomb.txt.gz"
    path.write_bytes(gzip.compress(filler * 4096) * 1024)
    program = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29));"
        f"from evigraph_common.files import *; path = sys.argv[1]; {call}"
    )
    result = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True, timeout=60)
    assert "InputError" in result.stderr
    assert "the limit of" in result.stderr


def test_a_file_past_its_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.txt").open("wb") as stream:
        stream.truncate(limits.STREAM_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        next(read_lines(tmp_path / "a.txt"))


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def records():
        yield {"a": 1}
        raise InputError("broken")

    write_text(tmp_path / "out.jsonl", "old")
    with pytest.raises(InputError):
        write_jsonl(tmp_path / "out.jsonl", records())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_names_the_output(tmp_path):
    with pytest.raises(OSError, match=r"out\.csv"), atomic_file(tmp_path / "out.csv"):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_a_folder_is_replaced_whole_and_keeps_the_users_files(tmp_path):
    model = tmp_path / "model"
    model.mkdir()
    for name in ("model.json", "fold_9.pt", "notes.txt"):
        (model / name).write_text("old")
    with pytest.raises(InputError), atomic_folder(model, "model.json") as new:
        (new / "model.json").write_text("half")
        raise InputError("broken")
    assert (model / "model.json").read_text() == "old"
    with atomic_folder(model, "model.json", stale=["fold_*.pt"]) as new:
        (new / "model.json").write_text("new")
    assert {path.name: path.read_text() for path in model.iterdir()} == {
        "model.json": "new",
        "notes.txt": "old",
    }
    assert list(tmp_path.iterdir()) == [model]


def test_a_folder_of_other_things_is_not_taken_over(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="holds other files"), atomic_folder(tmp_path, "model.json"):
        pass


def test_older_versions_open_and_newer_or_foreign_ones_are_refused(tmp_path):
    Format("model", 2).write(tmp_path / "m.json", {"width": 3})
    assert Format("model", 3).read(tmp_path / "m.json") == {"width": 3}
    with pytest.raises(InputError, match="version 2, and this release reads up to 1"):
        Format("model", 1).read(tmp_path / "m.json")
    with pytest.raises(InputError, match="not 'dataset'"):
        Format("dataset", 2).read(tmp_path / "m.json")


def test_arrays_keep_their_values_when_not_contiguous(tmp_path):
    transposed = np.arange(6).reshape(2, 3).T
    save_arrays(tmp_path / "a.safetensors", {"a": transposed})
    assert load_arrays(tmp_path / "a.safetensors")["a"].tolist() == transposed.tolist()
