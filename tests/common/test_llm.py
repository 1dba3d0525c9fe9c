import json
import threading

import pytest

from evigraph_common.cache import ContentCache
from evigraph_common.errors import InputError, ServiceError
from evigraph_common.llm import BadReplyError, ChatModel
from evigraph_common.schemas import Schema
from support.llm_servers import completion


class Verdict(Schema):
    same: bool


def test_a_real_model_replies(real_llm):
    assert "Paris" in ChatModel(real_llm).reply("What is the capital of France?", max_tokens=12)


def test_a_rate_limit_is_retried_and_the_reply_is_cached(scripted_llm):
    replies = iter([(429, "{}"), '```json\n{"same": true}\n```'])
    scripted_llm.respond = lambda request: next(replies)
    assert [ChatModel("m").reply_as(Verdict, "?").same for _ in range(2)] == [True, True]
    assert len(scripted_llm.requests) == 2


def test_a_broken_reply_is_not_cached(scripted_llm):
    scripted_llm.respond = lambda request: '{"same": tr'
    with pytest.raises(BadReplyError):
        ChatModel("m").reply_as(Verdict, "?")
    scripted_llm.respond = lambda request: '{"same": false}'
    assert ChatModel("m").reply_as(Verdict, "?").same is False


@pytest.mark.parametrize(
    ("respond", "cause"),
    [
        (lambda request: (429, "{}"), "status 429"),
        (lambda request: (200, "{broken"), "valid chat completion"),
        (lambda request: (200, "{}"), "valid chat completion"),
        (lambda request: threading.Event().wait(3) or "late", "timed out"),
    ],
)
def test_a_failing_server_gets_one_line(scripted_llm, respond, cause):
    scripted_llm.respond = respond
    with pytest.raises(ServiceError, match=cause):
        ChatModel("m", timeout=1, retries=0).reply("?")


def test_no_server_is_guessed():
    with pytest.raises(InputError, match="OPENAI_BASE_URL"):
        ChatModel("m")


def rejection(message, param=None):
    return 400, json.dumps({"error": {"message": message, "param": param}})


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(None), "empty reply"),
        (completion(" \n"), "empty reply"),
        (completion("<think>Perhaps Paris"), "empty reply"),
        (completion(None, refusal="I cannot help."), r"refused to answer \(I cannot help"),
        (completion("It is", "content_filter"), "content filter"),
        (completion("It is Par", "length"), "cut off"),
        (completion("It is Par", "error"), "cut off"),
    ],
)
def test_a_bad_reply_is_neither_used_nor_cached(scripted_llm, reply, cause):
    model = ChatModel("m")
    scripted_llm.respond = lambda request: reply
    with pytest.raises(BadReplyError, match=cause):
        model.reply("?")
    scripted_llm.respond = lambda request: completion("Paris", "eos_token")
    assert model.reply("?") == "Paris"


@pytest.mark.parametrize(
    "content",
    [
        '<think>Is it {"same": false}?</think>\n\nANSWER',
        'Is it {"same": false}?\n</think>ANSWER',
        "<thinking>{</thinking>ANSWER<thinking>}</thinking>",
        [{"type": "thinking", "thinking": "{"}, {"type": "text", "text": "ANSWER"}],
    ],
)
def test_thinking_is_left_out(scripted_llm, content):
    answer = '{"same": true}'
    content = json.loads(json.dumps(content).replace("ANSWER", json.dumps(answer)[1:-1]))
    scripted_llm.respond = lambda request: completion(content)
    model = ChatModel("m")
    assert (model.reply("?"), model.reply_as(Verdict, "?").same) == (answer, True)


def test_marks_that_a_document_holds_may_be_quoted(scripted_llm):
    scripted_llm.respond = lambda request: "<think>Easy.</think>It ends with </think> [1]."
    assert ChatModel("m").reply("[1] A block ends with </think>.") == "It ends with </think> [1]."


def test_a_reasoning_model_gets_the_fields_that_it_takes(scripted_llm):
    def respond(request):
        if "max_tokens" in request:
            return rejection("'max_tokens' is not supported. Use 'max_completion_tokens'.", "max_tokens")
        if "temperature" in request:
            return rejection("Only the default (1) value is supported.", "temperature")
        return "Paris" if request["max_completion_tokens"] > 2000 else completion("", "length")

    scripted_llm.respond = respond
    model = ChatModel("m")
    assert [model.reply("?"), model.reply("!"), ChatModel("m").reply("?")] == ["Paris"] * 3
    assert len(scripted_llm.requests) == 4


def test_an_old_server_gets_the_old_fields_and_no_schema_that_it_rejects(scripted_llm):
    def respond(request):
        unknown = request.keys() - {"model", "messages", "temperature", "max_tokens"}
        return rejection(f"Unknown fields: {unknown}") if unknown else '{"same": true}'

    scripted_llm.respond = respond
    assert ChatModel("m").reply_as(Verdict, "?", max_tokens=100).same
    assert [(sent["max_tokens"], sent["temperature"]) for sent in scripted_llm.requests] == [(100, 0)] * 2


def test_a_refusal_that_no_field_mends_is_reported_and_changes_no_later_request(scripted_llm):
    model = ChatModel("m")
    scripted_llm.respond = lambda request: rejection("The prompt plus max_tokens is too long")
    with pytest.raises(ServiceError, match="too long"):
        model.reply("?")
    scripted_llm.respond = lambda request: str(request["max_tokens"])
    assert model.reply("?", max_tokens=9) == "9"


@pytest.mark.parametrize("thought", [{"content": "<think>Hm"}, {"content": None, "reasoning_content": "Hm"}])
def test_a_model_that_thinks_at_length_gets_the_room(scripted_llm, thought):
    cut_off = completion(finish_reason="length", **thought)
    scripted_llm.respond = lambda request: "Paris" if request["max_tokens"] > 10_000 else cut_off
    assert ChatModel("m").reply("?") == "Paris"


@pytest.mark.parametrize("window", [1000, 100_000])
def test_a_model_that_rambles_is_asked_only_twice(scripted_llm, window):
    scripted_llm.respond = lambda request: (
        completion("and so on", "length") if request["max_tokens"] < window else rejection("Too long")
    )
    with pytest.raises(BadReplyError, match="cut off"):
        ChatModel("m").reply("?")
    assert len(scripted_llm.requests) == 2


def test_of_version_1_of_the_cache_only_whole_json_is_used(scripted_llm):
    def key(prompt, **fields):
        messages = [{"role": "user", "content": prompt}]
        return json.dumps({"model": "m", "messages": messages, "temperature": 0} | fields, sort_keys=True)

    shape = {"type": "json_schema", "json_schema": {"name": "Verdict", "schema": Verdict.model_json_schema()}}
    verdicts = {
        "whole": b'<think>Hm.</think>```json\n{"same": true}\n```',
        "thinking": b'<think>Perhaps {"same": true}',
        "rambling": b'Perhaps {"same": true}, but',
    }
    stored = {key(prompt, max_tokens=1024, response_format=shape): text for prompt, text in verdicts.items()}
    stored |= {key("empty", max_tokens=512): b"", key("cut", max_tokens=512): b"It is Par"}
    ContentCache("llm-replies", f"{scripted_llm.url}/ m").put(stored)
    scripted_llm.respond = lambda request: '{"same": false}'
    model = ChatModel("m")
    assert [model.reply_as(Verdict, prompt).same for prompt in verdicts] == [True, False, False]
    assert {model.reply("empty"), model.reply("cut")} == {'{"same": false}'}
