"""The words that questions are made of: a small grammar, and each type's wordings."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

from chunk_kg.answer.facts.reasoner.clauses import SLOT, Clause, Role, parse_clauses, verb_form
from chunk_kg.ontology import load_ontology
from chunk_kg.ontology.model import Kind, RelationType
from evigraph_common.schemas import read_toml

TOPIC = "X"
OTHER_NAME = "Y"
ANYONE = f"{TOPIC}: "
"""Opens a question that names nobody, whose one step then leads from every entity."""

_DATA = Path(__file__).parent / "data"
_CHOICE = re.compile(r"\(([^()]*)\)")
_RULE = re.compile(r"<(\w+)>")
_TEMPLATES_PER_TEXT = 3


@cache
def _data(name: str) -> dict[str, Any]:
    return read_toml(_DATA / f"{name}.toml")


def expand(rule: str, random: Random) -> str:
    """One random line of `rule`, with only its `{slots}` left to fill."""
    return _RULE.sub(lambda inner: expand(inner[1], random), choose(_data("grammar")["rules"][rule], random))


def choose(lines: list[str], random: Random) -> str:
    return _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), random.choice(lines))


def _clauses_of(line: str) -> list[Clause]:
    """Every wording of a line. Together they weigh more than a single one, but far less than their number."""
    parts = _CHOICE.split(_spelled_out(line))
    variants = ["".join(words) for words in product(*(part.split("|") for part in parts))]
    return parse_clauses(variants, len(variants) ** -0.6)


def _spelled_out(template: str) -> str:
    return re.sub(r"\bO\b", "{object}", re.sub(r"\bS\b", "{subject}", template))


@dataclass(frozen=True)
class Relation:
    """All the ways to speak of a type. `name` is None for a relation that the ontology lacks."""

    name: str | None
    clauses: list[Clause]
    kinds: dict[Role, tuple[Kind, ...]]
    nouns: dict[Role, list[str]]
    action_nouns: list[str]
    events: list[str]
    symmetric: bool = False
    is_report: bool = False

    @classmethod
    def of(cls, type_: RelationType) -> "Relation":
        extra = _extra_wordings(type_)
        subjects = extra.get("subject", [])
        verb, *rest = type_.name.lower().split("_")
        clauses = parse_clauses(type_.templates) or [Clause("subject", verb, " ".join([*rest, SLOT]))]
        return cls(
            type_.name,
            clauses + [clause for line in extra.get("templates", ()) for clause in _clauses_of(line)],
            {"subject": type_.subject_kinds, "object": type_.object_kinds or ("other",)},
            {"subject": subjects, "object": subjects if type_.symmetric else extra.get("object", [])},
            extra.get("action_nouns", []),
            extra.get("events", []),
            type_.symmetric,
            type_.family != "event",
        )

    @cached_property
    def links(self) -> list[Clause]:
        """The clauses that join two entities."""
        return [] if self.is_report else [clause for clause in self.clauses if clause.has_slot]


def _extra_wordings(type_: RelationType) -> dict[str, list[str]]:
    # A user may give a built-in name another meaning, so ours apply only beside our plainest template.
    is_ours = any((t.name, t.templates[0]) == (type_.name, type_.templates[0]) for t in load_ontology().types)
    return dict(_data("wordings").get(type_.name, {})) if is_ours else {}


def foreign_relations(known: list[Relation]) -> list[Relation]:
    """Everyday relations, less those that the ontology has a wording for."""

    def gist(clause: Clause) -> str:
        return clause.rest if clause.is_copular else verb_form(clause.verb, "VB")

    taken = {gist(clause) for relation in known for clause in relation.links}
    kinds: dict[Role, tuple[Kind, ...]] = {"subject": ("organization", "person"), "object": ("organization",)}
    parsed = map(_clauses_of, _data("grammar")["foreign"])
    return [
        Relation(None, clauses, kinds, {"subject": [], "object": []}, [], [])
        for clauses in parsed
        if gist(clauses[0]) not in taken
    ]


def relation_text(type_: RelationType) -> str:
    """What the reasoner knows a type by: "acquired, bought, took over"."""
    phrases = (re.sub(r"\{\w+\}|\.$", "", text) for text in type_.templates[:_TEMPLATES_PER_TEXT])
    return ", ".join(" ".join(phrase.split()) for phrase in phrases)


def frame_words() -> str:
    """The words of the rules for graph questions, which say nothing about any one type."""
    grammar = _data("grammar")
    lines = (line for name, rule in grammar["rules"].items() if name not in grammar["open"] for line in rule)
    return re.sub(r"<\w+>|\{\w+\}", " ", " ".join(lines))


def type_words(type_: RelationType) -> str:
    extra = (line for lines in _extra_wordings(type_).values() for line in lines)
    return " ".join([type_.description, *type_.templates, *type_.triggers, *type_.claims, *extra])
