import pickle
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from evigraph_common.checksums import verify_checksums, write_checksums
from evigraph_common.errors import InputError
from evigraph_common.saved import load_arrays, save_arrays
from support.damage import DAMAGE, damage, warnings_of

ARRAYS = {
    "weights": np.linspace(1, 2, 4000, dtype=np.float32),
    "count": np.array(3),
    "none": np.zeros((0, 2)),
}
PACKAGES = Path(__file__).parents[2] / "packages"


@pytest.mark.parametrize(
    "how",
    [*DAMAGE, lambda content: content[:-1] + b"\1", lambda content: content.replace(b"F32", b"I32")],
)
def test_damaged_arrays_are_refused_by_name(tmp_path, how):
    save_arrays(path := tmp_path / "a.safetensors", ARRAYS)
    np.testing.assert_equal(load_arrays(path), ARRAYS)
    np.testing.assert_equal(load_file(path), ARRAYS)  # As a release that knows no checksums reads it.
    damage(path, how)
    with pytest.raises(InputError, match=r"a\.safetensors: is damaged") as raised:
        load_arrays(path)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_arrays_without_a_checksum_open_and_their_damage_is_noticed(tmp_path, caplog):
    save_file(ARRAYS, path := tmp_path / "a.safetensors")
    np.testing.assert_equal(load_arrays(path), ARRAYS)
    assert warnings_of(caplog) == []
    damage(path)
    load_arrays(path)
    assert "a.safetensors may be damaged" in warnings_of(caplog)[0]
    damage(path, lambda content: content[:-400] + DAMAGE["junk"](bytes(400)))
    with pytest.raises(InputError, match="numbers that no training gives"):
        load_arrays(path)


def test_the_shipped_weights_match_their_checksums():
    unchecked = []
    for path in PACKAGES.glob("*/src/**/*.safetensors"):
        assert load_arrays(path)
        if not safe_open(path, "numpy").metadata():
            unchecked.append(path)
    assert [path for path in unchecked if path.parent.parts[-2:] != ("extract", "weights")] == []


@pytest.mark.parametrize("name", ["table", "checksums.json"])
def test_a_folders_files_are_held_to_their_checksums(tmp_path, name):
    (tmp_path / "table").write_text("some rows")
    assert not verify_checksums(tmp_path)
    write_checksums(tmp_path)
    assert verify_checksums(tmp_path)
    damage(tmp_path / name)
    with pytest.raises(InputError, match=f"{name}: is damaged"):
        verify_checksums(tmp_path)
