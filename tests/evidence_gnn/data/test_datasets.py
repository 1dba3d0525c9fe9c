import gzip
import json
import shutil

import numpy as np
import polars as pl
import pytest

from evidence_gnn import load_dataset
from evidence_gnn.data.dataset import CONTRADICTS, NO_STANCE, Dataset, Posts
from evidence_gnn.data.quotes import QuoteFinder
from evigraph_common import InputError, limits
from evigraph_common.tables import write_table
from support.evidence_data import write_tables

TABLES = {
    "posts": "post_id,text\n007,I sleep badly. I eat well.\nNA,Nothing here.\n1e5,Not read yet.\n",
    "criteria": "criterion_id,text\nA,Poor sleep\nB,Poor appetite\n",
    "labels": "post_id,criterion_id,sid,quote,stance\n007,A,0,,\n007,B,,eat well,Contradicts\nNA,,,,\n",
}
CANDIDATES = "post_id,criterion_id,sid,sent_uid,sentence,reranker_score,is_gold\np,A,0,u0,One.,0.5,1\n"

SENTENCES = [
    "The Recipient shall keep the ﬁles “strictly” confidential.",
    "It may tell its advisers.",
    "On termination it shall return every document to the Discloser.",
    "It may tell its advisers.",
    "_____",
]


def test_reviewed_means_that_the_post_stands_in_the_labels(tmp_path):
    dataset = load_dataset(write_tables(tmp_path, **TABLES))
    assert dataset.posts.ids == ["007", "NA", "1e5"]
    assert dataset.gold_sids() == [[0], [1], [], [], [], []]
    assert dataset.reviewed.tolist() == [True] * 4 + [False] * 2
    assert dataset.stance[:2].tolist() == [NO_STANCE, CONTRADICTS]
    assert dataset.only_reviewed().posts.ids == ["007", "NA"]


def test_a_queries_table_says_what_was_reviewed(tmp_path):
    dataset = load_dataset(
        write_tables(tmp_path, **TABLES, queries="post_id,criterion_id\n1e5,B\n007,B\n007,A\n")
    )
    assert dataset.keys() == [("1e5", "B"), ("007", "B"), ("007", "A")]
    assert dataset.gold_sids() == [[], [1], [0]]
    assert dataset.reviewed.all()


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".csv.gz"])
def test_lists_of_sentences_in_every_format(tmp_path, suffix):
    posts = pl.DataFrame({"Post ID": ["a", "b"], "Sentences": [["=One; two.", 'Say "three".'], []]})
    write_table(write_tables(tmp_path, criteria=TABLES["criteria"]) / f"Posts{suffix}", posts)
    loaded = load_dataset(tmp_path).posts
    assert [loaded[0], loaded[1]] == posts["Sentences"].to_list()


def test_labels_as_spreadsheets_save_them(tmp_path):
    rows = (
        "\ufeffMy labels;;;",
        ";;;",
        "Post_ID;Criterion ID;SID;Stance",
        "007;B;1,0;CONTRADICTS ",
        "007;A;0.0;",
    )
    labels = "\r\n".join(rows)
    assert load_dataset(write_tables(tmp_path, **TABLES | {"labels": labels})).gold_sids()[:2] == [[0], [1]]


@pytest.mark.parametrize(
    ("stem", "table", "message"),
    [
        (
            "labels",
            "post_id,criterion_id,sid\n007,A,0\nzz,A,0",
            "labels.csv, line 3: names the unknown post_id 'zz'",
        ),
        ("labels", "post_id,criterion_id,sid\n007,Z,", "line 2: names the unknown criterion_id 'Z'"),
        ("labels", "post_id,criterion_id,sid\n007,A,2", "line 2: post '007' has no sentence '2'"),
        ("labels", "post_id,criterion_id,sid\n007,A,-1", "line 2: sid '-1' is not a whole number"),
        ("labels", "post_id,criterion_id,sid\n007,,0", "line 2: has no criterion_id"),
        ("labels", "post_id,criterion_id,sid,stance\n007,A,0,maybe", "line 2: stance 'maybe' is none of"),
        ("labels", "post_id,criterion_id,passage\n007,A,x", "neither a 'sid' nor a 'quote' column"),
        ("labels", f"post_id,criterion_id,quote\n007,A,{'x' * 20_001}", "line 2: has a quote past the limit"),
        (
            "queries",
            "post_id,criterion_id\n007,A",
            "line 3: post '007' with criterion 'B' is not among the queries",
        ),
        ("queries", "post_id,criterion_id\n007,A\n007,A", "line 3: repeats post_id '007', criterion_id 'A'"),
        ("posts", "post_id,text\n007,a\n007,b", "posts.csv, line 3: repeats post_id '007'"),
        ("posts", "post_id,body\n007,a", "neither a 'text' nor a 'sentences' column"),
        ("posts", "post_id,sentences\n007,One. Two.", "line 2: sentences must be a list"),
        ("posts", "post_id,text", "has no posts"),
        ("criteria", "criterion_id,text\nA,", "criteria.csv, line 2: has no text"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, stem, table, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write_tables(tmp_path, **TABLES | {stem: table}))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("p,A,1,u1,Two.,nan,0", "line 3: reranker_score 'nan' is not a finite number"),
        ("p,A,1,u9,Two.,0.1,0", "line 3: the sentence uid 'u9' is not in uid_to_idx.json"),
        ("p,A,0.0,u0,One.,0.1,0", "line 3: repeats post_id 'p', criterion_id 'A', sid '0'"),
        ("p,B,0,u0,Other.,0.1,0", "line 2: sentence '0' of post 'p' has another sentence"),
        ("p,A,1,u1,,−0.1,0", "line 3: has no sentence"),
        ("p,A,1,u1,Two.,0.1,2", "line 3: is_gold '2' is none of"),
        ("p,A,4000000000,u1,Two.,0.1,0", "more than the limit"),
    ],
)
def test_bad_candidates_are_refused_with_their_line(tmp_path, row, message):
    np.save(tmp_path / "dense.npy", np.eye(2))
    (tmp_path / "uid_to_idx.json").write_text(json.dumps({"u0": 0, "u1": 1}))
    with pytest.raises(InputError, match=message):
        load_dataset(write_tables(tmp_path, candidates=CANDIDATES + row))


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (np.full((1, 2), np.inf), "row 0 holds a value that is not finite"),
        (np.ones(3), "must hold one matrix"),
        (np.array([[{}]]), "cannot be read as a NumPy array"),
    ],
)
def test_bad_embeddings_are_refused(tmp_path, vectors, message):
    np.save(tmp_path / "dense.npy", vectors)
    with pytest.raises(InputError, match=message):
        load_dataset(write_tables(tmp_path, candidates=CANDIDATES))


def test_gzipped_embeddings(planted, tmp_path):
    shutil.copy(planted / "candidates.parquet", tmp_path)
    for name in ("dense.npy", "uid_to_idx.json"):
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress((planted / name).read_bytes()))
    np.testing.assert_array_equal(load_dataset(tmp_path).posts.embeddings, np.load(planted / "dense.npy"))


def test_too_many_pairs_are_refused_before_they_are_made():
    posts = Posts.from_sentences(["p"], [["One."] * 10_000])
    with pytest.raises(InputError, match="past the limit"):
        Dataset.unlabelled(posts, {str(c): "c" for c in range(limits.EVIDENCE_PAIRS // 10_000 + 1)})


@pytest.mark.parametrize(
    ("quote", "sids"),
    [
        ('the recipient shall keep the files "strictly"\n confidential', [0]),
        ("return every document", [2]),
        ("shall retrun every docu-\nment to the Discloser", [2]),
        ("strictly confidential. It may tell its advisers. On termination it shall return", [0, 1, 2]),
        ("confidential. It may tell its advisers.", [1]),
        ("The Recipient shall keep [...] every document", [0, 2]),
        ("_____", [4]),
        ("The Recipient shall pay damages for every breach.", []),
        ("n/a", []),
        ("ell", []),
        (" ".join(SENTENCES) + " And much more that the post does not say at all." * 5, []),
    ],
)
def test_quotes_match_loosely_and_across_sentences(quote, sids):
    assert QuoteFinder(SENTENCES).find(quote) == sids


def test_a_repeated_sentence_is_taken_in_turn():
    finder = QuoteFinder(SENTENCES)
    assert [finder.find(SENTENCES[1], criterion) for criterion in "aab"] == [[1], [3], [1]]


def test_a_query_whose_quote_is_unmatched_is_not_taught_as_empty(tmp_path, caplog):
    labels = "post_id,criterion_id,quote\n007,A,Words from another post\n"
    dataset = load_dataset(write_tables(tmp_path, **TABLES | {"labels": labels}))
    assert dataset.reviewed[:2].tolist() == [False, True]
    assert "line 2: no sentence of '007' matches 'Words from another post'" in caplog.text


def test_a_corrected_quote_overrides_its_rows_sid(tmp_path):
    labels = "post_id,criterion_id,sid,quote\n007,A,1,I sleep badly.\n"
    assert load_dataset(write_tables(tmp_path, **TABLES | {"labels": labels})).gold_sids()[0] == [0]
