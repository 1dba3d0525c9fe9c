import gzip
import json
import os
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evigraph_common.errors import InputError
from evigraph_common.saved import cache_folder
from kgqa_gnn import Dataset, PaddedBatch
from kgqa_gnn.data import compiled
from kgqa_gnn.data.integer_lists import parse_question
from support.damage import DAMAGE, damage, warnings_of

ids = st.integers(0, 10**8 - 1) | st.integers(0, 20)


def as_lists(fields):
    return json.loads(json.dumps(fields, default=np.ndarray.tolist))


@given(
    st.lists(st.lists(ids, min_size=3, max_size=3), min_size=1),
    st.lists(ids, min_size=1),
    st.sampled_from([None, (",", ":")]),
)
def test_integer_lists_are_parsed_as_json_would(tuples, entities, separators):
    fields = {"question": 'a "subgraph": {', "subgraph": {"tuples": tuples, "entities": entities}, "z": [1]}
    parsed = parse_question(json.dumps(fields, separators=separators))
    assert isinstance(parsed["subgraph"]["tuples"], np.ndarray)
    assert as_lists(parsed) == fields


@given(
    st.integers(0, 44),
    st.integers(0, 2),
    st.sampled_from(["", "-", ".", " ", ",", "]", "[", "7", "e1", "123456789", '"']),
)
@example(4, 1, "")
def test_a_list_in_any_other_form_is_left_to_the_json_parser(at, cut, inserted):
    lists = '[[1, 22, 3], [41, 5, 6]], "entities": [7, 81]'
    line = f'{{"subgraph": {{"tuples": {lists[:at]}{inserted}{lists[at + cut :]}}}}}'
    if (parsed := parse_question(line)) is not None:
        assert as_lists(parsed) == json.loads(line)


@pytest.mark.parametrize("separators", [None, (",", ":")])
def test_no_list_is_misread_with_one_byte_changed(separators):
    line = json.dumps(
        {"subgraph": {"tuples": [[1, 22, 3], [41, 5, 6]], "entities": [7]}}, separators=separators
    )
    for at, cut, inserted in product(range(line.index("["), len(line)), (0, 1), ["", *" ,[]7:/é"]):
        changed = line[:at] + inserted + line[at + cut :]
        if (parsed := parse_question(changed)) is not None:
            assert as_lists(parsed) == json.loads(changed)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {
            "entities": ["m.d"],
            "subgraph": {
                "tuples": [["m.d", 0, "m.b"], [1, "people.person.place_of_birth", 2]],
                "entities": ["m.c", 3, "m.b"],
            },
        },
        {"entities": [{"text": "m.d"}], "answers": [{"kb_id": 17, "text": "m.c"}]},
        {"entities": ["other"], "entities_cid": [3], "answers": [], "answers_cid": [2]},
    ],
)
def test_every_form_gives_the_same_three_levels_of_id(gnn_rag_folder, fields):
    sample = Dataset(gnn_rag_folder(fields)).split("test")[0]
    assert sample.subgraph.nodes.tolist() == [3, 2, 1]
    assert sample.subgraph.triples.tolist() == [[0, 0, 2], [2, 1, 1]]
    assert (sample.answers, sample.answer_ids.tolist(), sample.subgraph.topics) == (["m.c"], [2], 1)


def test_edge_cases_are_kept_and_counted(gnn_rag_folder, kgqa):
    folder = gnn_rag_folder(
        {"entities": []},
        {"entities": [3, 0, 3]},
        {"answers": []},
        {"answers": [{"kb_id": "1971-10-13", "text": None}, {"kb_id": "m.e", "text": "Elsewhere"}]},
        {"subgraph": {"tuples": [], "entities": []}},
        {"subgraph": {"tuples": [[3, 0, 2]], "entities": [3]}},
    )
    counts = kgqa("inspect", folder, "--json").value["splits"]["test"]
    expected = {
        "questions": 6,
        "triple_ends_not_in_subgraph": 1,
        "with_answer_in_subgraph": 3,
        "topic_entity_not_in_subgraph": 2,
    }
    once = "no_topic_entity several_topic_entities no_answer literal_answer no_triple"
    assert counts.items() >= (expected | dict.fromkeys(once.split(), 1)).items()
    answers = kgqa("inspect", folder, "--question", "q3", "--json").value["question"]["answers"]
    assert [(a["external_id"], a["global_id"], a["local_id"]) for a in answers] == [
        ("1971-10-13", None, None),
        ("m.e", 4, None),
    ]
    assert "m.d" in kgqa("inspect", folder, "--question", "q3").stdout
    assert "no question with the id 'q9'" in kgqa("inspect", folder, "--question", "q9", status=2).stderr


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"entities": [5]}, "entity id 5 is out of range"),
        ({"entities": [10**30]}, "is out of range"),
        ({"entities": ["m.z"]}, "'m.z' is not in"),
        ({"subgraph": {"tuples": [[3, 2, 1]], "entities": [1]}}, "relation id 2 is out of range"),
        ({"subgraph": {"tuples": [[3, 0, -1]], "entities": [1]}}, "entity id -1 is out of range"),
        ({"subgraph": {"tuples": [[3, 0]], "entities": [1]}}, "is not a head, a relation and a tail"),
        ({"subgraph": {"tuples": [[3, 0, 1.5]], "entities": [1]}}, "1.5 is no entity id"),
        ({"question": None}, "'question' is missing"),
    ],
)
def test_a_bad_line_is_refused_with_its_cause(gnn_rag_folder, fields, message):
    with pytest.raises(InputError, match=f"test.json, line 2: .*{message}"):
        Dataset(gnn_rag_folder({}, fields))


def test_a_name_that_stands_twice_shifts_no_id(gnn_rag_folder, caplog):
    dataset = Dataset(gnn_rag_folder(entities="m.a m.a m.c m.d"))
    assert dataset.split("test")[0].answer_ids.tolist() == [2]
    assert "'m.a' stands on the lines 1, 2" in caplog.text


def test_gzipped_and_windows_files_load_alike(gnn_rag_folder):
    folder = gnn_rag_folder()
    for path in list(folder.iterdir()):
        content = b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n"
        path.with_name(f"{path.name.replace('test', 'test_simple')}.gz").write_bytes(gzip.compress(content))
        path.unlink()
    dataset = Dataset(folder)
    assert (dataset.entities.pad_id, dataset.split("test")[0].answer_ids.tolist()) == (5, [2])


def test_it_is_compiled_once_and_again_after_a_change_or_damage(gnn_rag_folder, monkeypatch, tmp_path):
    monkeypatch.setenv("EVIGRAPH_CACHE", str(tmp_path / "cache"))
    compile_dataset, runs = compiled._compile, []
    monkeypatch.setattr(compiled, "_compile", lambda *given: runs.append(1) or compile_dataset(*given))
    folder = gnn_rag_folder()
    with ThreadPoolExecutor(2) as pool:
        first, _ = pool.map(Dataset, [folder, folder])
    assert len(runs) == 1

    before = (folder / "test.json").stat()
    gnn_rag_folder({"entities": [1]})
    os.utime(folder / "test.json", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Dataset(folder).split("test")[0].subgraph.nodes.tolist() == [1, 2, 3]
    assert first.split("test")[0].subgraph.nodes.tolist() == [3, 2, 1]

    next(cache_folder("kgqa-datasets").glob("*/test.triples.i32")).write_bytes(b"")
    assert len(Dataset(folder).split("test")[0].subgraph.triples) == 2
    assert len(runs) == 3


def test_the_padded_view_is_gnn_rags(gnn_rag_folder):
    small = {"entities": [0], "subgraph": {"tuples": [[4, 1, 0]], "entities": [4]}}
    batch = PaddedBatch.of(Dataset(gnn_rag_folder({}, small)), "test", [0, 1])
    assert batch.candidate_entities.tolist() == [[3, 2, 1], [0, 4, 5]]
    assert batch.seed_dist.tolist() == batch.query_entities.tolist() == [[1, 0, 0], [1, 0, 0]]
    assert batch.answer_dists.tolist() == [[0, 1, 0], [0, 0, 0]]
    assert batch.answer_lists == [[2], [2]]
    assert np.stack(batch.kb_adj_mats[:4]).T[-3:].tolist() == [[4, 1, 3, 1], [3, 2, 3, 1], [4, 2, 4, 1]]
    assert batch.query_text.shape == (2, 7)
    assert batch.pred_dist([[0, 1, 0], [0.5, 0.5]]).tolist() == [[0, 1, 0], [0.5, 0.5, 0]]


@pytest.mark.realdata
def test_all_of_webqsp_dev_loads(data_dir, kgqa):
    counts = kgqa("inspect", data_dir / "kgqa" / "webqsp", "--json").value["splits"]["dev"]
    expected = {
        "questions": 250,
        "triples": 35_676,
        "with_answer_in_subgraph": 53,
        "no_topic_entity": 1,
        "several_topic_entities": 5,
        "topic_entity_not_in_subgraph": 4,
        "no_answer": 4,
        "literal_answer": 5,
        "no_triple": 5,
    }
    assert {name: counts[name] for name in expected} == expected


def contents(dataset):
    (sample,) = dataset.split("test")
    return sample.text, sample.subgraph.global_triples.tolist(), dataset.entities.names.to_list()


@pytest.mark.parametrize("how", DAMAGE)
def test_any_damaged_file_of_the_cache_costs_one_warning(gnn_rag_folder, monkeypatch, tmp_path, caplog, how):
    monkeypatch.setenv("EVIGRAPH_CACHE", str(tmp_path / "cache"))
    expected = contents(Dataset(folder := gnn_rag_folder()))
    files = list(cache_folder("kgqa-datasets").glob("*/*"))
    assert len(files) == 6
    for path in files:
        before = path.stat()
        damage(path, how)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert [contents(Dataset(folder)) for _ in range(2)] == [expected] * 2
        assert len(warnings_of(caplog)) == 1, path.name


def test_a_cache_without_checksums_is_used_until_a_file_changes(
    gnn_rag_folder, monkeypatch, tmp_path, caplog
):
    monkeypatch.setenv("EVIGRAPH_CACHE", str(tmp_path / "cache"))
    expected = contents(Dataset(folder := gnn_rag_folder()))
    manifest = next(cache_folder("kgqa-datasets").glob("*/manifest.json"))
    fields = json.loads(manifest.read_text())
    del fields["checksums"]
    manifest.write_text(json.dumps(fields))
    assert (contents(Dataset(folder)), json.loads(manifest.read_text())) == (expected, fields)
    damage(triples := manifest.with_name("test.triples.i32"))
    os.utime(triples, (0, manifest.stat().st_mtime + 1))
    assert (contents(Dataset(folder)), len(warnings_of(caplog))) == (expected, 1)


def test_it_opens_without_a_cache(gnn_rag_folder, monkeypatch, caplog):
    expected = contents(Dataset(folder := gnn_rag_folder()))
    monkeypatch.setenv("EVIGRAPH_CACHE", str(folder / "entities.txt"))
    assert [contents(Dataset(folder)) for _ in range(2)] == [expected] * 2
    assert len(warnings_of(caplog)) == 1
