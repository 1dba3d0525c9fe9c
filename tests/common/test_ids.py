from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evigraph_common.errors import InputError
from evigraph_common.ids import MISSING, IdRegistry, LocalIds


@given(st.lists(st.text()), st.data())
def test_ids_survive_every_round_trip_through_save_and_load(tmp_path_factory, names, data):
    path = tmp_path_factory.mktemp("ids") / "[ids].parquet"
    IdRegistry(names).save(path)
    registry = IdRegistry.load(path)
    mentions = data.draw(st.lists(st.sampled_from(names))) if names else []
    global_ids = registry.to_global(mentions)
    subgraph = LocalIds(global_ids)
    assert global_ids.tolist() == [names.index(name) for name in mentions]
    assert registry.to_external(subgraph.to_global(subgraph.to_local(global_ids))) == mentions
    assert registry.to_external(subgraph.global_ids) == list(dict.fromkeys(mentions))
    assert registry.to_external(np.arange(registry.pad_id)) == names


@given(st.lists(st.text()), st.text())
def test_only_a_listed_name_is_found(names, name):
    assert (IdRegistry(names).find([name])[0] == MISSING) == (name not in names)


def test_a_repeated_name_shifts_no_id():
    registry = IdRegistry(["a", "b", "a", "c"])
    assert registry.to_global(["a", "c"]).tolist() == [0, 3]
    assert registry.duplicates() == {"a": [0, 2]}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: IdRegistry(["a"]).to_global(["a", "b"]), "unknown id 'b'"),
        (lambda: IdRegistry(["a"]).to_external([-1]), "global id -1 is outside 0 to 0"),
        (lambda: LocalIds([7]).to_local([[7, 8]]), "global id 8 is not in the subgraph"),
        (lambda: LocalIds([7]).to_global([1]), "local id 1 is outside"),
    ],
)
def test_unknown_ids_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_version_1_registry_opens():
    registry = IdRegistry.load(Path(__file__).parent / "samples/id-registry-v1.parquet")
    assert registry.to_external([0, 1, 2]) == ["m.01", "007", "Société"]
