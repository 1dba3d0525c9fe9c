import json

import pytest

from evigraph_common.files import read_jsonl
from evigraph_common.outputs import write_json, write_jsonl
from kgqa_gnn import write_prompts
from kgqa_gnn.answer.prompt_text import chat_prompt, llama_prompt, path_lines
from support.llm_servers import completion

QUESTION = "Who founded [Norvik Shipping]?"


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        (["arb", "bsc"], ["a -> r -> b -> s -> c"]),
        (["bra", "csb"], ["c -> s -> b -> r -> a"]),
        (["arb", "csb", "ctd"], ["a -> r -> b", "c -> s -> b", "c -> t -> d"]),
    ],
)
def test_every_arrow_runs_from_head_to_tail(path, lines):
    assert path_lines([path, path], str) == (lines, True)


def test_paths_are_taken_in_order_within_the_budget():
    assert path_lines([["arb"], ["arc"], ["ard"]], str, budget=24) == (["a -> r -> b", "a -> r -> c"], False)


def test_prompts_from_an_info_file_of_gnn_rag(kgqa, gnn_rag_folder, tmp_path):
    folder = gnn_rag_folder({"entities": []}, {})
    write_json(folder / "entities_names.json", {"m.d": "Tides", "m.c": "Carrow"})
    line = {
        "question": "where was the direct ##or born ",
        "answers": ["m.c"],
        "cand": [["m.c", 0.9], ["m.e", 0.1]],
    }
    write_jsonl(info := tmp_path / "test.info", [line])  # It has no line for a question without a topic.
    arguments = ("prompts", info, folder, "--out", tmp_path / "prompts.jsonl")
    assert kgqa(*arguments, "--json").value == {"questions": 2, "without_paths": 1, "cut_to_budget": 0}
    prompt = json.loads((tmp_path / "prompts.jsonl").read_text().splitlines()[1])
    assert (prompt["id"], prompt["ground_truth"]) == ("q1", ["Carrow"])
    path = "Tides -> film.film.directed_by -> m.b -> people.person.place_of_birth -> Carrow"
    assert prompt["input"].endswith(f"Paths:\n{path}\n\nQuestion:\nwhere was the director born? [/INST]")

    write_jsonl(info, [line] * 3)
    assert "has 3 lines and the split has 2" in kgqa(*arguments, status=2).stderr
    write_jsonl(info, [line | {"question": "how tall is mount ansel"}])
    assert "line 1: is not about the question 'q1'" in kgqa(*arguments, status=2).stderr


def test_several_info_files_give_the_union_of_their_candidates(kgqa, gnn_rag_folder, tmp_path):
    star = {"tuples": [[3, 0, end] for end in (0, 1, 2, 4)], "entities": [0, 1, 2, 3, 4]}
    folder, out = gnn_rag_folder({"entities": []}, {"subgraph": star}), tmp_path / "prompts.jsonl"
    theirs, ours = tmp_path / "theirs.info", tmp_path / "ours.info"
    write_jsonl(theirs, [{"answers": [], "cand": [["m.a", 0.6], ["m.b", 0.3], ["m.c", 0.1]]}])
    lines = [{"id": "q0", "cand": []}, {"id": "q1", "cand": [["m.c", 0.55], ["m.e", 0.45]]}]
    write_jsonl(ours, [line | {"answers": []} for line in lines])

    def ends():
        prompt = json.loads(out.read_text().splitlines()[1])["input"]
        return [line.split(" -> ")[-1] for line in prompt.splitlines() if " -> " in line]

    kgqa("prompts", theirs, ours, folder, "--out", out)
    assert ends() == ["m.a", "m.c", "m.e", "m.b"]
    write_prompts(str(ours), folder, out)
    assert ends() == ["m.c", "m.e"]
    write_jsonl(ours, [{"id": "other", "answers": [], "cand": []}])
    refusal = kgqa("prompts", theirs, ours, folder, "--out", out, status=2)
    assert "ours.info, line 1: is not about" in refusal.stderr


@pytest.mark.realdata
def test_the_prompt_is_the_one_that_gnn_rags_reader_was_given(data_dir):
    _, line = next(read_jsonl(data_dir / "kgqa/gnn_rag_outputs/webqsp/rearev-sbert/predictions.jsonl.gz"))
    paths = [text for text in line["input"].splitlines() if " -> " in text]
    assert llama_prompt(chat_prompt(line["question"], paths)) == line["input"]


def test_a_real_model_answers_from_the_paths(kgqa, path_model, kb_file, real_llm):
    reply = kgqa("ask", path_model, "--kb", kb_file, QUESTION, "--llm", real_llm, "--json").value["reply"]
    # A model this small may pick either end of the path.
    assert reply.startswith(("Norvik Shipping", "Kaia Aldermark"))


def test_replies_to_a_models_prompts_are_scored(kgqa, path_model, dataset, scripted_llm, tmp_path):
    def last_entity_of_the_first_path(request):
        return request["messages"][0]["content"].splitlines()[3].split(" -> ")[-1]

    scripted_llm.respond = last_entity_of_the_first_path
    kgqa("prompts", path_model, dataset, "--llm", "reader", "--out", out := tmp_path / "replies.jsonl")
    _, first = next(read_jsonl(out))
    assert [first["prediction"]] == first["ground_truth"]
    metrics = kgqa("score-replies", out, "--json").value
    assert metrics["questions"] == 42
    assert 0.4 < metrics["hit"] < 1


@pytest.mark.parametrize(
    ("reply", "message"), [((429, "{}"), "status 429"), ((200, "{broken"), "valid chat completion")]
)
def test_a_failing_server_is_named_and_nothing_is_written(
    kgqa, path_model, dataset, scripted_llm, tmp_path, reply, message
):
    scripted_llm.respond = lambda request: reply
    result = kgqa(
        "prompts", path_model, dataset, "--llm", "reader", "--out", tmp_path / "out.jsonl", status=2
    )
    assert message in result.stderr
    assert not any(tmp_path.iterdir())


def test_with_no_answer_the_llm_is_not_asked_to_guess(kgqa, path_model, kb_file, scripted_llm):
    found = kgqa(
        "ask", path_model, "--kb", kb_file, "Who founded Wick Instruments?", "--llm", "reader", "--json"
    ).value
    assert (found["reply"], scripted_llm.requests) == (None, [])


def test_a_refused_question_has_no_reply_and_stops_no_other(kgqa, gnn_rag_folder, scripted_llm, tmp_path):
    folder, out = gnn_rag_folder({"question": "what is secret"}, {}), tmp_path / "replies.jsonl"
    write_jsonl(info := tmp_path / "test.info", [{"answers": [], "cand": [["m.c", 1]]}] * 2)
    scripted_llm.respond = lambda request: (
        completion(None, refusal="No.") if "secret" in str(request) else "<think>Hm.</think>Carrow"
    )
    result = kgqa("prompts", info, folder, "--llm", "reader", "--out", out)
    assert "'what is secret': reader refused" in result.stderr
    assert [line["prediction"] for _, line in read_jsonl(out)] == [None, "Carrow"]
    assert kgqa("score-replies", out, "--json").value["hit"] == 0.5
