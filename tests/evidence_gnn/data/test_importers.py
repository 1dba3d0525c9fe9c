import gzip
import json

import pytest

from evidence_gnn import import_dataset, import_files, load_dataset
from evidence_gnn.cli import main
from evidence_gnn.data.dataset import CONTRADICTS, NO_STANCE
from evigraph_common import InputError
from support.evidence_data import write_tables

WIKIQA_TXT = (
    'who won ?\tA "race .\t0\nwho won ?\tAda won .\t1\nwho lost ?\tA "race .\t0\nwho lost ?\tAda won .\t0\n'
)
WIKIQA_TSV = (
    "QuestionID\tQuestion\tDocumentID\tDocumentTitle\tSentenceID\tSentence\tLabel\n"
    "Q1\tWho?\tD1\tT\tD1-0\tAda.\t1\n"
)


def contractnli(spans=(1,)):
    annotations = {
        "a": {"choice": "Contradiction", "spans": spans},
        "b": {"choice": "NotMentioned", "spans": []},
    }
    document = {
        "id": 7,
        "text": "Één. Two. ",
        "spans": [[0, 5], [5, 10]],
        "annotation_sets": [{"annotations": annotations}],
    }
    return json.dumps({"documents": [document], "labels": {name: {"hypothesis": name * 2} for name in "ab"}})


def test_contractnli(tmp_path, run_cli):
    (tmp_path / "dev.json.gz").write_bytes(gzip.compress(contractnli().encode()))
    result = run_cli(main, "import", "contractnli", tmp_path / "dev.json.gz", "--out", tmp_path / "out")
    assert "2 reviewed, 1 of them with evidence; 0 unreviewed" in result.stdout
    dataset = load_dataset(tmp_path / "out")
    assert (dataset.posts.ids, dataset.posts[0], dataset.criteria) == (["7"], ["Één.", "Two."], ["aa", "bb"])
    assert (dataset.gold_sids(), dataset.stance.tolist()) == ([[1], []], [CONTRADICTS, NO_STANCE])


@pytest.mark.parametrize("line_end", ["\n", "\r\n\r\n"])
def test_wikiqa_joins_documents_and_reads_one_file_a_split(tmp_path, line_end):
    files = {
        "train.txt": WIKIQA_TXT,
        "train.ref": "1 0 0 0",
        "dev.tsv": WIKIQA_TSV,
        "dev.txt": "Who ?\tAda .\t1",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text.replace("\n", line_end), newline="")
    import_dataset("wikiqa", [tmp_path], tmp_path / "out")
    dataset = load_dataset(tmp_path / "out")
    assert dataset.criterion_ids == ["Q1", "train-1", "train-2"]
    assert (dataset.post.tolist(), dataset.posts[1]) == ([0, 1, 1], ['A "race .', "Ada won ."])
    assert dataset.gold_sids() == [[0], [1], []]


def test_redsm5_takes_status_1_as_evidence(tmp_path):
    source = write_tables(
        tmp_path / "source",
        redsm5_posts="post_id,text\ns_1,I went out. I never sleep. I ate lunch.\ns_2,A fine day.\n",
        redsm5_annotations="post_id,sentence_id,sentence_text,DSM5_symptom,status,explanation\n"
        "s_1,s_1_9,I never sleep.,SLEEP_ISSUES,1,x\ns_1,s_1_2,I ate lunch.,APPETITE_CHANGE,0,x\n",
    )
    import_dataset("redsm5", [source], tmp_path / "out")
    dataset = load_dataset(tmp_path / "out")
    assert dataset.criterion_ids == ["APPETITE_CHANGE", "SLEEP_ISSUES"]
    assert dataset.gold_sids() == [[], [1], [], []]
    assert dataset.reviewed.all()


@pytest.mark.parametrize(
    ("source_format", "name", "text", "message"),
    [
        ("contractnli", "a.json", contractnli([2]), "document 7: 'a' or one of its spans is unknown"),
        ("contractnli", "a.json", '{"documents": [{}]}', "a.json: documents.0.id: Field required"),
        ("contractnli", "a.csv", "x", "a.csv: is no contractnli file"),
        ("wikiqa", "a.txt", WIKIQA_TXT + "who ?\tAda\tyes", "a.txt, line 5: needs 3 tab-separated fields"),
        ("wikiqa", "a.tsv", WIKIQA_TXT, "has no tab-separated header"),
        ("redsm5", "a.csv", "post_id,text\na,b", "ReDSM5 is two tables"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_and_nothing_is_written(tmp_path, run_cli, source_format, name, text, message):
    (tmp_path / name).write_text(text)
    result = run_cli(main, "import", source_format, tmp_path / name, "--out", tmp_path / "out", status=2)
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_labels_may_name_a_file_or_a_criterion_loosely_but_not_ambiguously(tmp_path):
    for name in ("old/nda.txt", "new/nda.txt", "new/Lease.md"):
        (tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "docs" / name).write_text(f"It is {name} here. Keep it secret.")

    def run(rows):
        write_tables(tmp_path, checklist="Text\nSecrecy\n", labels=f"post_id,criterion_id,quote\n{rows}")
        import_files(
            [tmp_path / "docs"], tmp_path / "checklist.csv", tmp_path / "out", tmp_path / "labels.csv"
        )
        return load_dataset(tmp_path / "out")

    dataset = run("lease,SECRECY,keep it secret\nC:\\files\\old\\NDA.txt,,\n")
    assert dataset.posts.ids == ["docs/new/Lease.md", "docs/new/nda.txt", "docs/old/nda.txt"]
    assert (dataset.gold_sids(), dataset.reviewed.tolist()) == ([[1], [], []], [True, False, True])
    with pytest.raises(InputError, match=r"line 2: post_id 'nda.txt' fits several documents"):
        run("nda.txt,,\n")
    with pytest.raises(InputError, match="line 2: post_id 'will' names none of the documents"):
        run("will,,\n")


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("name", "counts"), [("contractnli", (111, 1887, 1117, 2183)), ("wikiqa", (None, 2414, 999, 1180))]
)
def test_the_public_sets_keep_their_published_counts(data_dir, tmp_path, name, counts):
    import_dataset(name, [data_dir / "evidence" / name], tmp_path)
    found = load_dataset(tmp_path).counts()
    posts, *others = counts
    assert [
        found[key] for key in ("reviewed_queries", "queries_with_evidence", "evidence_sentences")
    ] == others
    assert posts in (None, found["posts"])
