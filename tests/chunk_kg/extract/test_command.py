import gzip
import json

import pytest

from chunk_kg import extract_file
from chunk_kg.cli import main
from evigraph_common import limits

LINE = '{"id": "007", "text": "📈 Apple sued Intel."}'


def read(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_lines_keep_their_fields_as_people_save_them(run_cli, tmp_path):
    source, out = tmp_path / "in.jsonl.gz", tmp_path / "out.jsonl"
    second = '{"text": "Wages were flat.", "header_path": ["Dallas Fed", "Labor"]}'
    source.write_bytes(gzip.compress(f"\ufeff{LINE}\r\n\r\n{second}\r\n".encode()))
    report = run_cli(main, "extract", source, "--out", out, "--json").value
    first, last = read(out)
    assert report == {"lines": 2, "facts": 2, "causes": 0}
    assert first["facts"][0].pop("confidence") > 0.9
    fact = {"type": "SUED", "subject": "Apple", "object": "Intel", "amount": None, "start": 0, "end": 19}
    assert first == json.loads(LINE) | {
        "facts": [fact | {"quote": "📈 Apple sued Intel.", "event_date": None, "role": None}],
        "causes": [],
        "topics": ["Litigation"],
    }
    assert last["facts"][0]["subject"] == "Federal Reserve Bank of Dallas"


def test_the_example_of_another_domain(run_cli, examples, tmp_path):
    folder, out = examples / "ontology", tmp_path / "out.jsonl"
    run_cli(
        main, "extract", folder / "medical-news.jsonl", "--ontology", folder / "medicine.toml", "--out", out
    )
    lines = read(out)
    assert [
        [(f["subject"], f["type"], f["object"]) for f in line["facts"] if f["subject"]] for line in lines
    ] == [
        [("Lindmoor Medicines Agency", "APPROVED", "Glucavex")],
        [("Arvane Therapeutics", "BEGAN_TRIAL", "Fluvanta")],
        [("Lindmoor Health Institute", "WARNED", "Influenza")],
        [],
    ]
    assert [(c["cause"], c["effect"]) for c in lines[2]["causes"]] == [
        ("few people were vaccinated", "Admissions rose")
    ]
    assert lines[0]["topics"] == ["Diabetes"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"body": "x"}', "needs `text`"),
        ('{"text": "x", "header_path": 3}', "`header_path` must be"),
        ('{"text": ', "is not valid JSON"),
        (json.dumps({"text": "x" * (limits.EXTRACT_CHARACTERS + 1)}), "has more than the limit"),
    ],
    ids=range(4),
)
def test_a_bad_line_is_named_and_the_old_output_stays(run_cli, tmp_path, line, message):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(f"{LINE}\n{line}\n", "utf-8")
    out.write_text("old")
    assert f"in.jsonl, line 2: {message}" in run_cli(main, "extract", source, "--out", out, status=2).output
    assert out.read_text() == "old"


def test_a_model_that_cannot_be_loaded_is_named_and_nothing_is_written(run_cli, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "in.jsonl").write_text(LINE, "utf-8")
    (tmp_path / "config.toml").write_text(f"name_model = {json.dumps(str(tmp_path / 'empty'))}")
    options = ("--out", tmp_path / "out.jsonl", "--config", tmp_path / "config.toml")
    assert "cannot be loaded" in run_cli(main, "extract", tmp_path / "in.jsonl", *options, status=2).output
    assert {path.name for path in tmp_path.iterdir()} == {"empty", "in.jsonl", "config.toml"}


def test_a_relative_date_counts_from_the_lines_date(tmp_path, caplog):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    lines = [{"text": "Last March, Apple sued Intel.", "document_date": d} for d in ("2024-01-15", "soon")]
    source.write_text("\n".join(map(json.dumps, lines)))
    extract_file(source, out)
    dates = [json.loads(line)["facts"][0]["event_date"] for line in out.read_text().splitlines()]
    assert dates == ["2023-03", None]
    assert "line 2: 'soon' is not a whole date" in caplog.text


def test_one_lines_date_settles_how_anothers_reads(tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    lines = [{"text": "Last month, Apple sued Intel.", "document_date": d} for d in ("3/6/2024", "25/1/2024")]
    source.write_text("\n".join(map(json.dumps, lines)))
    extract_file(source, out)
    assert json.loads(out.read_text().splitlines()[0])["facts"][0]["event_date"] == "2024-05"
