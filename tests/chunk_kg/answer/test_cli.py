import shutil

import pytest

from chunk_kg import ask
from chunk_kg.cli import main
from evigraph_common.tables import read_table
from support.graph_stores import add_texts, flags
from support.llm_servers import completion

QUESTION = "Who sued the company that Norvik acquired?"


def test_from_a_folder_to_an_answer_that_follows_the_folder(run_cli, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(examples / "reports", "reports")
    printed = run_cli(main, "ask", "--docs", "reports", QUESTION).stdout
    assert printed.startswith("Answer: Carver Foods\n\nNorvik Shipping → acquired → Halden Steel\n  [1] ")
    assert '[2] "Carver Foods sued Halden Steel' in printed and "reports/2024-06-03-courts.md" in printed
    assert f"{ask(QUESTION, docs='reports')}\n" == printed
    assert [path.name for path in tmp_path.iterdir()] == ["reports"]
    (tmp_path / "reports" / "2024-06-03-courts.md").unlink()
    assert not ask(QUESTION, docs="reports").has_evidence


def test_json_fields(run_cli, answerer):
    answer = run_cli(main, "ask", QUESTION, "--json", *flags(answerer.graph)).value
    assert answer.keys() >= {"has_evidence", "p_evidence", "answers", "evidence"}
    assert answer["answers"][0].keys() == {"name", "p", "paths"}
    assert answer["evidence"][0].keys() >= {"quote", "document", "header_path", "chunk", "start", "end", "p"}
    (hit,) = run_cli(main, "search", "mill", "--limit", 1, "--json", *flags(answerer.graph)).value
    assert hit.keys() >= {"chunk", "document", "header_path", "content", "score"}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_a_table_of_questions_gives_a_table_of_answers(run_cli, answerer, tmp_path, suffix):
    questions, out = tmp_path / "questions.csv", tmp_path / f"answers.{suffix}"
    questions.write_bytes(
        f"\ufeffMy list\r\nid;Question;note\r\n007;{QUESTION};=1+1\r\n\r\nNA;Who sued Zorbex?;\r\n".encode()
    )
    listed = run_cli(
        main, "ask", "--questions", questions, "--out", out, "--json", *flags(answerer.graph)
    ).value
    assert [answer["has_evidence"] for answer in listed] == [True, False]
    assert read_table(out).select("id", "answers", "input_note").rows() == [
        ("007", "Carver Foods", "=1+1"),
        ("NA", None, None),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either a QUESTION or --questions"),
        ([""], "the question is empty"),
        (["--questions", "gap.csv"], "gap.csv, line 3: the question is empty"),
        ([QUESTION, "--docs", "nowhere"], "nowhere: No such file"),
        ([QUESTION, "--docs", "broken.pdf"], "broken.pdf"),
        ([QUESTION, "--out", "answers.pdf"], "is not a table"),
        ([QUESTION, "--since", "2025", "--until", "2024"], "before it begins"),
        ([QUESTION, "--threshold", "2"], "threshold"),
        ([QUESTION, "--store", "missing.db"], "missing.db"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(run_cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gap.csv").write_text("id,question\n1,Who?\n2,\n")
    (tmp_path / "broken.pdf").write_text("no PDF")
    assert cause in run_cli(main, "ask", *arguments, status=2).stderr
    assert len(list(tmp_path.iterdir())) == 2


def test_documents_cannot_redraw_the_terminal(run_cli, local_graph):
    add_texts(local_graph, {"a": "Apple sued Intel for $5 \x1b[2J[bold]million."}, encoder=None)
    for command in ("ask", "search"):
        assert (
            r"\x1b[2J[bold]million" in run_cli(main, command, "Who sued Intel?", *flags(local_graph)).stdout
        )


def test_the_llm_sees_numbered_quotes_and_may_cite_only_those(run_cli, answerer, scripted_llm):
    scripted_llm.respond = lambda request: "Carver Foods did [2, 9] [7]."
    arguments = ["--llm", "any", "--json", *flags(answerer.graph)]
    assert run_cli(main, "ask", QUESTION, *arguments).value["summary"] == "Carver Foods did [2]."
    assert run_cli(main, "ask", "Who sued Zorbex?", *arguments).value["summary"] is None
    (request,) = scripted_llm.requests
    assert "[2] (courts, 2024-06-03) Carver Foods sued Halden Steel." in request["messages"][-1]["content"]


@pytest.mark.parametrize("reply", [(400, b"{}"), (200, b"{broken")])
def test_a_broken_llm_server_gets_one_line(run_cli, answerer, scripted_llm, reply):
    scripted_llm.respond = lambda request: reply
    assert (
        "the LLM server"
        in run_cli(main, "ask", QUESTION, "--llm", "any", *flags(answerer.graph), status=2).stderr
    )


def test_a_cut_off_summary_is_left_out_and_the_quotes_stand(run_cli, answerer, scripted_llm):
    scripted_llm.respond = lambda request: completion("Carver Foods did not", "length")
    result = run_cli(main, "ask", QUESTION, "--llm", "any", "--json", *flags(answerer.graph))
    assert (result.value["summary"], result.value["has_evidence"]) == (None, True)
    assert "any was cut off" in result.stderr


def test_a_real_llm_writes_from_the_quotes(answerer, real_llm):
    graph = answerer.graph
    answer = ask("Who acquired Halden Steel?", store=graph.store.location, group=graph.group, llm=real_llm)
    assert "Norvik" in answer.summary and answer.summary in str(answer)
