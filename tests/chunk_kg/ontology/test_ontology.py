import json

import pytest

from chunk_kg import load_ontology, make_extractor
from evigraph_common.errors import InputError

OWN = {
    "name": "LEASED",
    "passive": "GOT_LEASED",
    "description": "Rented.",
    "templates": ["{subject} leased {object}."],
}


def write(tmp_path, **fields):
    path = tmp_path / "own.json"
    path.write_text(json.dumps(fields))
    return path


def test_the_built_in_types_and_their_passive_names():
    passives = {type_.name: type_.passive for type_ in load_ontology().types}
    assert len(passives) == 62
    assert len(set(passives.values()) - {None}) == 58
    assert [
        passives[name] for name in ("ACQUIRED", "SUED", "INVESTED", "REGULATED", "RAISED_POLICY_RATE")
    ] == [
        "GOT_ACQUIRED",
        "GOT_SUED",
        "RECEIVED_INVESTMENT",
        "GOT_REGULATED",
        "AFFECTED_BY_RATE_RAISE",
    ]


@pytest.mark.realdata
def test_names_and_fibo_ids_are_the_published_ones(data_dir):
    from evigraph_common.files import read_json, read_jsonl

    published = read_json(data_dir / "chunk_kg/ontology/relationship_types.json")
    iris = {row["iri"] for _, row in read_jsonl(data_dir / "chunk_kg/fibo/concepts_all.jsonl.gz")}
    assert {type_.name for type_ in load_ontology().types} >= {type_["name"] for type_ in published}
    assert {topic.fibo_id for topic in load_ontology().topics} - iris == {None}


def test_a_file_adds_to_the_built_in_types_or_stands_alone(tmp_path):
    added = load_ontology(write(tmp_path, types=[OWN]))
    alone = load_ontology(write(tmp_path, types=[OWN], base="none"))
    assert (len(added.types), len(alone.fact_types), alone.topics) == (63, 1, ())
    assert len({make_extractor(ontology).fingerprint for ontology in (None, added, alone)}) == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "leased to"}, "capital letters"),
        ({"name": "CAUSES"}, "part of every graph"),
        ({"passive": "GOT_SUED"}, "only once"),
        ({"passive": None}, "needs `passive`"),
        ({"templates": ["{subject.__class__} leased."]}, "no other braces"),
        ({"triggers": ["... leased"]}, "begin and end with a word"),
        ({"object_topics": ["Boats"]}, "no such topic"),
        ({"supersedes": ["RENTED"]}, "no such type"),
        ({"trigger": ["leased"]}, "types.0.trigger: unknown field"),
    ],
)
def test_a_faulty_type_is_named_with_its_file(tmp_path, change, message):
    with pytest.raises(InputError, match=rf"own\.json: .*{message}"):
        load_ontology(write(tmp_path, types=[OWN | change]))
