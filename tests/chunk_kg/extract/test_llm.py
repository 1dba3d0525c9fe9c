import json
import time

import pytest

from chunk_kg import ExtractionConfig, Passage, ingest, make_extractor, open_graph, verify
from evigraph_common.errors import ServiceError
from evigraph_common.llm import BadReplyError, ChatModel

# No trigger proposes the first sentence.
OWNED = "Norvik Shipping made Halden Steel its own for $410 million."
TEXT = f"{OWNED} Carver Foods never sued Norvik Shipping.\n\nIce blocked the port, so the ships stayed home."
ACQUIRED = {"type": "ACQUIRED", "subject": "Norvik Shipping", "object": "Halden Steel", "quote": OWNED}


def reply(*facts, causes=()):
    return lambda request: json.dumps({"facts": facts, "causes": causes})


def run(text=TEXT, llm="scripted", **settings):
    return make_extractor(config=ExtractionConfig(**settings), llm=llm).extract([Passage(content=text)])[0]


def events(found):
    return [(fact.subject, fact.type, fact.object, fact.amount) for fact in found.facts if fact.subject]


def test_a_proposal_that_its_quote_bears_out_is_added_as_the_text_spells_it(scripted_llm, extract):
    loose = {"subject": "NORVIK SHIPPING", "quote": OWNED.replace(" ", "  "), "amount": "$410 million"}
    scripted_llm.respond = reply(ACQUIRED | loose)
    found = run()
    assert events(found) == [("Norvik Shipping", "ACQUIRED", "Halden Steel", "$410 million")]
    assert found.facts[0].quote == OWNED
    assert events(extract(TEXT)) == []


@pytest.mark.parametrize(
    "change",
    [
        {"quote": "Norvik Shipping acquired Halden Steel."},
        {"quote": TEXT},
        {"subject": "Pellam Ports"},
        {"object": "Pellam Ports"},
        {"subject": "Halden Steel", "object": "Norvik Shipping"},
        {"type": "SUED"},
        {"type": "X]->() DETACH DELETE n"},
        {
            "type": "SUED",
            "subject": "Carver Foods",
            "object": "Norvik Shipping",
            "quote": "sued Norvik Shipping",
        },
    ],
)
def test_a_proposal_that_the_text_does_not_bear_out_is_counted_and_left_out(scripted_llm, caplog, change):
    scripted_llm.respond = reply(ACQUIRED | change)
    with caplog.at_level("INFO", "chunk_kg"):
        assert events(run()) == []
    assert "Left out 1 of the LLM's 1 proposals" in caplog.text


def test_an_invented_amount_gives_way_to_the_sentences(scripted_llm):
    scripted_llm.respond = reply(ACQUIRED | {"amount": "$9 billion"})
    assert events(run()) == [("Norvik Shipping", "ACQUIRED", "Halden Steel", "$410 million")]


def test_a_proposal_gets_its_date_and_no_heading_as_a_name(scripted_llm):
    text = (
        "In 2019, Norvik Shipping made Halden Steel its own. Norvik bought the Consolidated Balance Sheets."
    )
    junk = {"object": "Consolidated Balance Sheets", "quote": "bought the Consolidated Balance Sheets"}
    scripted_llm.respond = reply(ACQUIRED | {"quote": "made Halden Steel its own"}, ACQUIRED | junk)
    assert [(f.object, f.event_date) for f in run(text).facts if f.type == "ACQUIRED"] == [
        ("Halden Steel", "2019")
    ]


def test_a_fact_that_both_find_stands_once(scripted_llm):
    text = "Norvik Shipping acquired Halden Steel."
    scripted_llm.respond = reply(ACQUIRED | {"quote": text})
    assert len(run(text).facts) == 1


def test_causes_are_held_to_the_text(scripted_llm):
    stated = {"cause": "Ice blocked the port", "effect": "the ships stayed home"}
    scripted_llm.respond = reply(causes=[stated, stated | {"cause": "A strike"}])
    found = run("Ice blocked the port, so the ships stayed home.")
    quotes = [(found.facts[link.cause].quote, found.facts[link.effect].quote) for link in found.links]
    assert (stated["cause"], stated["effect"]) in quotes
    assert "strike" not in str(quotes)


def test_one_call_for_each_distinct_chunk_and_none_the_second_time(scripted_llm):
    scripted_llm.respond = reply()
    passages = [Passage(content=text) for text in ("It rained.", "It snowed.", "It rained.")]
    for _ in range(2):
        assert len(make_extractor(llm="scripted").extract(passages)) == 3
    assert len(scripted_llm.requests) == 2


def test_a_rate_limit_is_waited_out(scripted_llm):
    scripted_llm.respond = lambda r: reply(ACQUIRED)(r) if len(scripted_llm.requests) > 2 else (429, "{}")
    assert len(events(run())) == 1


@pytest.mark.parametrize(
    ("respond", "message"),
    [(lambda r: time.sleep(0.5) or "", "timed out"), (lambda r: (429, "{}"), "status 429")],
)
def test_a_failing_server_is_named_and_not_asked_for_every_chunk(scripted_llm, respond, message):
    scripted_llm.respond = respond
    extractor = make_extractor(llm=ChatModel("scripted", timeout=0.2, retries=0))
    with pytest.raises(ServiceError, match=message):
        extractor.extract([Passage(content=f"Line {number}.") for number in range(200)])
    assert len(scripted_llm.requests) < 50


def test_broken_json_fails_its_document_and_a_second_run_completes_it(scripted_llm, tmp_path):
    (tmp_path / "news.txt").write_text(OWNED)
    scripted_llm.respond = lambda request: '{"facts": [{"type": "ACQ'
    with open_graph(tmp_path / "graph.db") as graph:
        (failure,) = ingest(graph, tmp_path / "news.txt", llm="scripted").failures
        assert "did not reply with the JSON" in failure.cause
        scripted_llm.respond = reply(ACQUIRED)
        assert ingest(graph, tmp_path / "news.txt", llm="scripted").added == 1
        assert [fact.type for fact in graph.facts() if fact.subject] == ["ACQUIRED"]
        assert not verify(graph)


def test_a_real_model_too_small_for_the_task_adds_nothing_false(real_llm, tmp_path):
    ontology = tmp_path / "one.toml"
    ontology.write_text(
        'base = "none"\n[[types]]\nname = "SUED"\npassive = "GOT_SUED"\ndescription = "Began a lawsuit."\n'
        'templates = ["{subject} sued {object}."]'
    )
    passages = [Passage(content="Apple sued Intel.")]
    lenient = make_extractor(ontology, ExtractionConfig(skip_bad_replies=True), real_llm)
    assert events(lenient.extract(passages)[0]) == [("Apple", "SUED", "Intel", None)]


def test_a_bad_reply_names_the_setting_that_skips_it(scripted_llm, caplog):
    scripted_llm.respond = lambda request: "I cannot help with that."
    with pytest.raises(BadReplyError, match="skip_bad_replies"):
        run("Apple sued Intel.")
    assert len(run("Apple sued Intel.", skip_bad_replies=True).facts) == 1
    assert "only the local models' facts" in caplog.text
