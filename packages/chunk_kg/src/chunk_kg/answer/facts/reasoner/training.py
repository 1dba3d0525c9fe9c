"""The reasoner for an ontology: the one that ships, or one trained for a user's own types and cached."""

import hashlib
import json
import logging
from collections.abc import Collection
from pathlib import Path

from chunk_kg.answer.facts.reasoner.grammar import relation_text
from chunk_kg.answer.facts.reasoner.questions import QuestionWriter
from chunk_kg.ontology import Ontology, load_ontology
from evigraph_common.cache import cached_folder
from kgqa_gnn import PathReader

logger = logging.getLogger(__name__)

SHIPPED_REASONER = Path(__file__).parent / "model"

_QUESTIONS = 50_000
_EPOCHS = 3
_ADAPTING_QUESTIONS = 6_000
_ADAPTING_EPOCHS = 2


def askable(ontology: Ontology) -> Ontology:
    """The types that questions are read as. What stands, or undoes a deal, is answered from its sentences.

    "The owner of X" would otherwise have two readings, and a role one for all its titles.
    """
    events = {type_.name for type_ in ontology.types if type_.family == "event"}
    types = (t for t in ontology.types if t.family != "standing" and events.isdisjoint(t.supersedes))
    return ontology.model_copy(update={"types": tuple(types)})


def train_reasoner(
    ontology: Ontology,
    *,
    questions: int = _QUESTIONS,
    epochs: int = _EPOCHS,
    focus: Collection[str] = (),
    start: PathReader | None = None,
    seed: int = 0,
    device: str | None = None,
) -> PathReader:
    """Train on generated questions and their chains. No store is read."""
    ontology = askable(ontology)
    writer = QuestionWriter(ontology, seed, focus)
    return PathReader.train(
        {type_.name: relation_text(type_) for type_ in ontology.fact_types},
        [writer.write() for _ in range(questions)],
        symmetric=[type_.name for type_ in ontology.fact_types if type_.symmetric],
        epochs=epochs,
        start=start,
        seed=seed,
        device=device,
    )


def load_reasoner(ontology: Ontology, seed: int = 0, device: str | None = None) -> PathReader:
    shipped = PathReader.load(SHIPPED_REASONER, device=device)
    known = _what_is_learned(load_ontology())
    wanted = _what_is_learned(ontology)
    new = [name for name, words in wanted.items() if known.get(name) != words]
    if wanted == known:
        return shipped
    recipe = hashlib.sha256(json.dumps([wanted, seed], sort_keys=True).encode())
    for file in sorted(SHIPPED_REASONER.iterdir()):
        recipe.update(file.read_bytes())

    def learn(folder: Path) -> None:
        logger.info("Learning to read questions about this ontology's types. This happens once.")
        train_reasoner(
            ontology,
            questions=_ADAPTING_QUESTIONS,
            epochs=_ADAPTING_EPOCHS,
            focus=new,
            start=shipped,
            seed=seed,
            device=device,
        ).save(folder)

    def load(folder: Path) -> PathReader | None:
        return PathReader.load(folder, device=device) if any(folder.glob("*")) else None

    return cached_folder("reasoners", recipe.hexdigest()[:24], learn, load)


def _what_is_learned(ontology: Ontology) -> dict[str, str]:
    """A change to a type's triggers or topics needs no training."""
    fields = {"templates", "symmetric", "family"}
    return {type_.name: type_.model_dump_json(include=fields) for type_ in askable(ontology).fact_types}
