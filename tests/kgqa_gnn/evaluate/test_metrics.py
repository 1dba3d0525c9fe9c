import numpy as np
import pytest

from evigraph_common.files import read_jsonl
from evigraph_common.outputs import write_jsonl
from kgqa_gnn.data.candidates import kept_candidates
from kgqa_gnn.evaluate.metrics import score_question
from kgqa_gnn.evaluate.replies import score_reply


@pytest.mark.parametrize(
    ("gold", "candidates", "expected"),
    [
        ("", "", (1, 1, 1, 1, 1)),
        ("", "a", (0, 1, 0, 1, 1)),
        ("a", "", (1, 0, 0, 0, 0)),
        ("a", "b", (0, 0, 0, 0, 0)),
        ("a", "ba", (1 / 2, 1, 2 / 3, 0, 1)),
        ("aa", "a", (1, 1 / 2, 2 / 3, 1, 1)),
    ],
)
def test_precision_recall_f1_hit_and_em(gold, candidates, expected):
    assert score_question(list(gold), list(candidates)) == pytest.approx(expected)


def test_candidates_are_kept_until_their_sum_passes_eps():
    p, barred = np.array([0.25, 0.125, 0.5, 0.125, 0.001]), np.zeros(5, dtype=bool)
    assert kept_candidates(p, barred, 5, 0.75).tolist() == [2, 0, 1]
    barred[2] = True
    assert kept_candidates(p, barred, 5, 0.95).tolist() == [0, 1, 3]
    assert kept_candidates(p, barred, 2000, 0.95).tolist() == [0, 1, 3, 4]


def test_score_goes_by_the_candidates_and_not_by_what_is_recorded(tmp_path, kgqa):
    lines = [{"answers": ["a"], "cand": [["b", 0.6], ["a", 0.4]], "hit": 1.0}, {"answers": [], "cand": []}]
    write_jsonl(info := tmp_path / "test.info.gz", lines)
    metrics = kgqa("score", info, "--json").value
    assert (metrics["hit"], metrics["em"], metrics["no_gold"], metrics["differing_lines"]) == (0.5, 1, 1, 1)
    write_jsonl(info, [*lines, {"answers": []}])
    assert "line 3: cand" in kgqa("score", info, status=2).stderr


def test_a_reply_is_matched_without_case_punctuation_or_articles():
    assert score_reply("Perhaps Paris\nthe U.S. Navy", ["US navy", "Rome"]) == (1, 0, 0.5, 0.5, 0.5)


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("run", "questions", "hit"), [("webqsp/rearev-sbert", 1639, 0.7639), ("cwq/rearev-lmsr", 3531, 0.5293)]
)
def test_every_line_of_gnn_rags_info_files_is_reproduced(data_dir, kgqa, run, questions, hit):
    metrics = kgqa("score", data_dir / "kgqa/gnn_rag_outputs" / run / "test.info.gz", "--json").value
    assert (metrics["questions"], round(metrics["hit"], 4), metrics["differing_lines"]) == (questions, hit, 0)


@pytest.mark.realdata
def test_gnn_rags_reply_scores_are_reproduced(data_dir, kgqa):
    folder = data_dir / "kgqa/gnn_rag_outputs/webqsp/rearev-sbert"
    for _, line in read_jsonl(folder / "detailed_eval_result.jsonl.gz"):
        recorded = [line[name] for name in ("hit", "hit1", "f1", "precission", "recall")]
        assert score_reply(line["prediction"], line["ground_truth"]) == pytest.approx(recorded)
    metrics = kgqa("score-replies", folder / "predictions.jsonl.gz", "--json").value
    assert [round(metrics[name], 4) for name in ("hit", "hit1", "f1")] == [0.8569, 0.8059, 0.7128]
