import pytest

from evigraph_common.files import read_jsonl
from kgqa_gnn import Dataset

TURTLE = """@prefix : <http://x.test/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:q1 rdfs:label "Tides" ; :directedBy :q2 ; :releaseYear 1999 . :q2 rdfs:label "Ada Vey" .
:q3 rdfs:label "Embers" ; :directedBy :q4 ; :releaseYear 2004 . :q4 rdfs:label "Bram Oss" ."""


@pytest.fixture
def prepare(kgqa, kb_file, tmp_path):
    def run(text, *options, status=0):
        (questions := tmp_path / "train.txt").write_text(text)
        arguments = ("--train", questions, "--hops", 1, "--retriever", "pagerank", "--out", tmp_path / "out")
        return kgqa("prepare", "--kb", kb_file, *arguments, *options, status=status)

    return run


def test_the_folder_is_gnn_rags_with_global_ids(dataset, firms):
    entities, relations = (
        (dataset / name).read_text().splitlines() for name in ("entities.txt", "relations.txt")
    )
    for _, line in read_jsonl(dataset / "test.json"):
        assert entities[line["entities"][0]] in line["question"]
        assert len(line["subgraph"]["entities"]) <= 25
        assert {(entities[h], relations[r], entities[t]) for h, r, t in line["subgraph"]["tuples"]} <= set(
            firms.triples()
        )


def test_unknown_topics_and_answers_are_kept_with_a_warning(prepare, tmp_path):
    result = prepare("Who founded [Nobody]?\tpaint\nWho makes paint?\tHalden Freight|Gone\n", "--json")
    assert result.value["splits"]["train"]["no_topic_entity"] == 1
    assert "no topic entity on line 1" in result.stderr
    assert "no entity for the answer 'Gone'" in result.stderr
    assert [sample.answers for sample in Dataset(tmp_path / "out").split("train")] == [
        ["paint"],
        ["Halden Freight", "Gone"],
    ]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Who founded [Nobody]?\tpaint\n", (), "train.txt, line 1: the KB has no entity 'Nobody'"),
        ("Who makes [paint]?\tx\nbroken\n", (), "train.txt, line 2: has no tab"),
        ("Who makes [paint]?\tx\n", ("--hops", 7), "between 1 and 6"),
        ("Who makes [paint]?\tx\n", ("--test", "absent.txt"), "absent.txt: No such file"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(prepare, tmp_path, text, options, message):
    assert message in prepare(text, *options, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["train.txt"]


def test_subgraphs_do_not_depend_on_the_answers_of_dev_or_test(kgqa, kb_file, tmp_path):
    (config := tmp_path / "quick.toml").write_text("epochs = 1\ndim = 8")
    (train := tmp_path / "train.txt").write_text(
        "".join(kb_file.with_name("train.txt").read_text().splitlines(True)[:20])
    )
    subgraphs = []
    for answer in ("Kaia Aldermark", "cargo ships"):
        (held := tmp_path / "held.txt").write_text(f"Who founded [Norvik Shipping]?\t{answer}\n")
        kgqa(
            "prepare",
            "--kb",
            kb_file,
            "--train",
            train,
            "--dev",
            held,
            "--test",
            held,
            "--hops",
            2,
            "--config",
            config,
            "--out",
            tmp_path / "out",
        )
        subgraphs.append(
            [
                line["subgraph"]
                for split in ("dev", "test")
                for _, line in read_jsonl(tmp_path / f"out/{split}.json")
            ]
        )
        subgraphs[-1].append((tmp_path / "out/retriever/weights.safetensors").read_bytes())
    assert subgraphs[0] == subgraphs[1]


def test_a_bare_kb_is_enough_to_answer(kgqa, tmp_path):
    (kb := tmp_path / "films.ttl").write_text(TURTLE)
    (config := tmp_path / "quick.toml").write_text(
        "generated_questions = 300\nepochs = 1\nretriever = 'pagerank'"
    )
    assert kgqa(
        "prepare", "--kb", kb, "--hops", 1, "--config", config, "--out", tmp_path / "data", "--json"
    ).value["generated"]
    kgqa("train", tmp_path / "data", "--config", config, "--out", tmp_path / "model")
    for question, name in (("Who directed Tides?", "Ada Vey"), ("When was Embers released?", "2004")):
        answers = kgqa("ask", tmp_path / "model", "--kb", kb, question, "--json").value["answers"]
        assert [answer["name"] for answer in answers] == [name]
