import re

from ask_bench.news import WORDINGS
from chunk_kg import Answerer, load_ontology
from chunk_kg.answer.facts.reasoner import training
from chunk_kg.answer.facts.reasoner.clauses import parse_clauses
from chunk_kg.answer.facts.reasoner.grammar import Relation
from chunk_kg.answer.facts.reasoner.questions import QuestionWriter
from chunk_kg.records.extraction import ExtractedFact, Extraction
from evigraph_common.files import read_json
from support.damage import damage, warnings_of
from support.graph_stores import add_texts

MENTORING = """
[[types]]
name = "MENTORED"
passive = "GOT_MENTORED"
description = "Guided a younger colleague."
templates = ["{subject} mentored {object}.", "{subject} coached {object}."]
"""


def test_a_template_gives_its_passive_and_its_question_forms():
    active, passive = parse_clauses(["{subject} took {object} to court."])
    assert active.inversions("X", "")[0].split() == ["did", "X", "take", "to", "court"]
    assert (passive.lead, " ".join(passive.predicates("X")[0].split())) == (
        "object",
        "was taken to court by X",
    )


def test_a_type_whose_templates_are_no_clauses_is_asked_for_by_its_name():
    odd = (
        load_ontology()
        .fact_types[0]
        .model_copy(update={"name": "LICENSED_TO", "templates": ["A deal: {subject}."]})
    )
    (clause,) = Relation.of(odd).links
    assert clause.predicates("X")[0] == "licensed to X"


def test_the_shipped_reasoner_is_small_and_knows_the_built_in_types():
    assert sum(file.stat().st_size for file in training.SHIPPED_REASONER.iterdir()) < 5e6
    known = read_json(training.SHIPPED_REASONER / "reader.json")["relations"]
    assert list(known) == [type_.name for type_ in training.askable(load_ontology()).fact_types]


def test_held_out_wordings_stay_out_of_training():
    writer = QuestionWriter(load_ontology(), seed=0)
    written = "\n".join(writer.write().text for _ in range(3000)).casefold()
    lines = [
        line
        for roles in WORDINGS["held_out"].values()
        for forms in roles.values()
        for line in (*forms["phrases"], *forms["questions"])
    ]
    patterns = (re.escape(line.rstrip("?").casefold()).replace(r"\{\}", ".+") for line in lines)
    assert [pattern for pattern in patterns if re.search(pattern, written)] == []


class Mentors:
    fingerprint = "mentors"

    def extract(self, passages):
        return [Extraction(facts=[self._fact(passage.content)]) for passage in passages]

    def _fact(self, text):
        subject, _, object_ = text.rstrip(".").split()
        place = {"quote": text, "start": 0, "end": len(text)}
        return ExtractedFact(type="MENTORED", subject=subject, object=object_, confidence=1, **place)


def test_a_users_ontology_is_learned_once(local_graph, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(training, "_ADAPTING_QUESTIONS", 1200)
    (tmp_path / "types.toml").write_text(MENTORING)
    texts = {"a": "Ada mentored Bruno.", "b": "Bruno mentored Chiara."}
    add_texts(local_graph, texts, extractor=Mentors(), encoder=None, ontology=tmp_path / "types.toml")
    with caplog.at_level("INFO"):
        for question, name in [
            ("Who mentored Bruno?", "Ada"),
            ("Whom did the person that Ada mentored coach?", "Chiara"),
        ]:
            assert [entity.name for entity in Answerer(local_graph).ask(question).answers] == [name]
    assert caplog.text.count("This happens once") == 1


def test_a_damaged_or_unwritable_cache_has_the_ontology_learned_again(tmp_path, monkeypatch, caplog):
    runs = []
    monkeypatch.setattr(training, "train_reasoner", lambda *_, start, **__: runs.append(1) or start)
    monkeypatch.setenv("EVIGRAPH_CACHE", str(tmp_path))
    (types := tmp_path / "types.toml").write_text(MENTORING)
    ontology = load_ontology(types)
    training.load_reasoner(ontology)
    damage(next(tmp_path.glob("reasoners/*/weights.safetensors")))
    for _ in range(2):
        training.load_reasoner(ontology)
    assert (len(runs), len(warnings_of(caplog))) == (2, 1)
    monkeypatch.setenv("EVIGRAPH_CACHE", str(types))
    assert training.load_reasoner(ontology).read("Who sued X?")
    assert (len(runs), len(warnings_of(caplog))) == (3, 1)
