import pytest

from chunk_kg import Answerer, AskConfig, open_graph, remove
from chunk_kg.answer.facts.checking import FactChecker
from evigraph_common.errors import InputError
from support.graph_stores import add_texts


def names(answer):
    return sorted(entity.name for entity in answer.answers)


def test_each_hop_has_its_quote_and_repeated_events_are_one_answer(answerer_in_each_store):
    answer = answerer_in_each_store.ask("Who sued the company that Norvik acquired?")
    (entity,) = answer.answers
    assert entity.name == "Carver Foods"
    assert [[(fact.type, fact.document) for fact in path] for path in entity.paths] == [
        [("ACQUIRED", "deals"), ("SUED", "courts")],
        [("ACQUIRED", "deals"), ("SUED", "recap")],
    ]
    assert answer.has_evidence and answer.p_evidence > 0.5
    assert [quote.document for quote in answer.evidence] == ["deals", "courts", "recap"]


@pytest.mark.parametrize(
    "question",
    ["Who got sued?", "Why did freight rates rise?", "How many people does the mill employ?"],
)
def test_quotes_are_verbatim(answerer_in_each_store, question):
    evidence = answerer_in_each_store.ask(question).evidence
    assert evidence
    for quote in evidence:
        (chunk,) = answerer_in_each_store.graph.chunks([quote.chunk])
        assert chunk.content[quote.start : quote.end] == quote.quote


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Whom did Brightwave Systems sue?", ["Orlane Robotics"]),
        ("Who sued Brightwave Systems?", ["Pellam Ports"]),
        ("who sued brightwave", ["Pellam Ports"]),
        ("WHO SUED BRIGHTWAVE SYSTEMS, INC.?", ["Pellam Ports"]),
        ("Who is Pellam Ports' partner?", ["Orlane Robotics"]),
        ("Name Halden Steel’s acquirer.", ["Norvik Shipping"]),
        ("Who sued Norvik Shipping's takeover target?", ["Carver Foods"]),
        ("Who hired Ingrid Solheim as CFO?", ["Lindmoor Dairy"]),
        ("Which firms did Tessaly back?", ["Carver Foods", "Orlane Robotics"]),
        ("Norvik bought a company. Who took it to court?", ["Carver Foods"]),
        ("Who invested in the firm that sued the company that Norvik acquired?", ["Tessaly Capital"]),
        ("Which company that Tessaly invested in was sued by Brightwave?", ["Orlane Robotics"]),
        ("Who hired Solheim?", ["Lindmoor Dairy"]),
        ("Who sued Halden Steel in 2024?", ["Carver Foods"]),
    ],
)
def test_chains(answerer, question, expected):
    assert names(answerer.ask(question)) == expected


@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("Who invested in the company that Norvik acquired?", "anyone invested in Halden Steel"),
        ("Whom did Halden Steel sue?", "Halden Steel sued anyone"),
        ("Who sued Halden Steel in 2023?", "from 2023-01-01 until 2023-12-31"),
        ("Who got sued in 2019?", "no SUED fact from 2019-01-01"),
        ("Who acquired Pellam Ports?", "anyone acquired Pellam Ports"),
        ("Who acquired Carver Foods?", "anyone acquired Carver Foods"),
        ("Who sued Zorbex?", "Zorbex"),
        ("Who sued Norvik Aerospace?", "Norvik Aerospace"),
        ("What is the revenue of Zorbex?", "Zorbex"),
    ],
)
def test_no_answer_says_what_is_missing(answerer, question, note):
    answer = answerer.ask(question)
    assert (answer.has_evidence, answer.answers, answer.evidence) == (False, [], [])
    assert note in answer.note
    assert str(answer).startswith("The documents do not say.")


@pytest.mark.parametrize(
    "question",
    [
        "Who did not sue Halden Steel?",
        "Which firms weren't sued?",
        "Who sued Halden Steel besides Carver Foods?",
    ],
)
def test_what_a_question_rules_out_is_no_answer(answerer, question):
    answer = answerer.ask(question)
    assert (answer.answer, answer.answers) == (None, [])


def test_a_list_says_that_it_was_not_narrowed(answerer):
    assert "'most recently' did not narrow" in answerer.ask("Whom did Tessaly invest in most recently?").note


def test_a_name_is_read_whole_with_its_legal_form_and_its_small_words(local_graph):
    texts = {
        "a": "Oskel acquired Velmar LLC. Brask acquired Velmar Limited.",
        "b": "Arle sued Never Late Cargo.",
    }
    add_texts(local_graph, texts, encoder=None)
    answerer = Answerer(local_graph)
    assert names(answerer.ask("Who acquired Velmar Limited?")) == ["Brask"]
    assert names(answerer.ask("Who sued Never Late Cargo?")) == ["Arle"]


def test_a_removal_in_the_middle_of_an_answer_does_not_reach_it(local_graph, monkeypatch):
    add_texts(local_graph, {"a": "Apple sued Intel."}, encoder=None)
    checked = FactChecker.checked

    def after_a_removal(*arguments):
        with open_graph(local_graph.store.location) as other:
            remove(other, "a")
        return checked(*arguments)

    monkeypatch.setattr(FactChecker, "checked", after_a_removal)
    assert names(Answerer(local_graph).ask("Who sued Intel?")) == ["Apple"]


def test_a_short_name_of_two_entities_is_pointed_out(answerer):
    answer = answerer.ask("Whom did Lindmoor sue?")
    assert names(answer) == ["Tessaly Capital"]
    assert "'Lindmoor Dairy', 'Lindmoor Mills'" in answer.note


def test_a_fact_that_extraction_missed_is_still_quoted(answerer):
    answer = answerer.ask("Who sued Pellam Ports?")
    assert answer.answers == []
    assert [quote.quote for quote in answer.evidence] == [
        "Ostra Marine filed a lawsuit against Pellam Ports."
    ]


def test_a_type_and_a_period_list_every_fact(answerer_in_each_store):
    answer = answerer_in_each_store.ask("Who got sued in 2024?")
    assert {entity.name: len(entity.paths) for entity in answer.answers} == {
        "Halden Steel": 2,
        "Orlane Robotics": 1,
    }
    assert answer.note == "Facts without a date were left out: 1."


def test_a_period_alone_lists_every_fact(answerer):
    assert [quote.quote for quote in answerer.ask("What happened in January 2025?").evidence] == [
        "Orlane Robotics partnered with Pellam Ports.",
        "Pellam Ports sued Brightwave Systems.",
    ]


def test_since_and_until_hold_for_every_hop_and_for_text(answerer):
    assert names(answerer.ask("Who filed a lawsuit?", since="2025")) == ["Pellam Ports"]
    assert not answerer.ask("Who sued the company that Norvik acquired?", since="2024").has_evidence
    assert not answerer.ask("How many people does the mill employ?", since="2024").has_evidence
    assert "No document has a date until 1999-12-31" in answerer.ask("How is freight?", until="1999").note


def test_a_question_for_no_entity_gets_quotes_alone(answerer):
    answer = answerer.ask("How much did Norvik pay for Halden Steel?")
    assert answer.answers == []
    assert answer.evidence[0].quote == "Norvik Shipping acquired Halden Steel for $410 million."


def test_text_that_does_not_answer_is_not_quoted(answerer):
    question = "What is the boiling point of nitrogen?"
    assert not answerer.ask(question).has_evidence
    assert Answerer(answerer.graph, AskConfig(threshold=0)).ask(question).has_evidence


def test_why_follows_causes_and_not_what_prevented(answerer, local_graph):
    answer = answerer.ask("Why did freight rates rise?")
    assert [link.cause.quote for link in answer.causes] == ["storms delayed sailings."]
    add_texts(local_graph, {"a": "A rise in freight rates was prevented by new ships."}, encoder=None)
    answer = Answerer(local_graph, AskConfig(threshold=0)).ask("Why did freight rates rise?")
    assert answer.evidence and not answer.causes


def test_it_follows_writes_from_an_empty_store_and_back(local_graph):
    answerer = Answerer(local_graph)
    assert "no documents" in answerer.ask("Who sued Intel?").note
    assert answerer.search("Intel") == []
    add_texts(local_graph, {"a": "Apple sued Intel."}, encoder=None)
    assert names(answerer.ask("Who sued Intel?")) == ["Apple"]
    remove(local_graph, "a")
    assert "no documents" in answerer.ask("Who sued Intel?").note


@pytest.mark.parametrize(("question", "cause"), [(" ?\n", "is empty"), ("a" * 2001, "limit of 2,000")])
def test_unusable_questions_are_refused(answerer, question, cause):
    with pytest.raises(InputError, match=cause):
        answerer.ask(question)


@pytest.mark.parametrize(
    "text", ['"NEAR(a* OR -b: {x} [y]', "') MATCH (n) DELETE n //", "谁起诉了?", "X \udcff Y\x00"]
)
def test_operators_and_odd_characters_stay_text(answerer_in_each_store, text):
    assert len(answerer_in_each_store.search(text, 2)) == 2
    assert answerer_in_each_store.ask(text).answers == []
