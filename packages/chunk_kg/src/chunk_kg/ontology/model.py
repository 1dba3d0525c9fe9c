"""What an ontology holds, and the rules that make it usable as a graph's schema."""

import hashlib
import re
from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from chunk_kg.records.extraction import STATEMENT
from evigraph_common.errors import preview
from evigraph_common.schemas import Schema

Kind = Literal["organization", "person", "place", "other", "topic"]
"""`other` is any other name, such as a product's. A `topic` is one of the ontology's."""

GAP = "..."
MOST_TYPES = 1_000
MOST_TOPICS = 10_000

_MOST_GAPS = 2
_MOST_PHRASE_CHARACTERS = 1_000
_CAUSAL_TYPES = ("CAUSED", "EFFECTED_BY", "CONTRIBUTED_TO", "PREVENTED")
_SCHEMA_EDGES = ("HAS_CHUNK", "ABOUT", "MENTIONED_IN", "CAUSES", STATEMENT)


def _check_edge_name(name: str) -> str:
    # Cypher cannot take an edge's type as a parameter, so it must be safe to write into a query.
    if not re.fullmatch(r"[A-Z][A-Z0-9_]{0,99}", name):
        raise ValueError(f"{name!r} must be capital letters, digits and underscores, such as GOT_SUED")
    if name in _SCHEMA_EDGES:
        raise ValueError(f"{name} is part of every graph's schema; choose another name")
    return name


def _check_phrase(phrase: str) -> str:
    words = phrase.split()
    if not words or GAP in (words[0], words[-1]) or words.count(GAP) > _MOST_GAPS:
        raise ValueError(f"{phrase!r} must begin and end with a word, with at most {_MOST_GAPS} gaps")
    choices = [choice.removesuffix("*") for word in words for choice in word.split("|")]
    if not all(choices) or any("*" in choice for choice in choices):
        raise ValueError(f"{phrase!r} must have a word on both sides of each |, and * only at a word's end")
    return phrase


def _check_template(template: str) -> str:
    if "{subject}" not in template or re.search(r"[{}]", re.sub(r"\{(subject|object)\}", "", template)):
        raise ValueError(f"{template!r} must hold {{subject}}, may hold {{object}}, and has no other braces")
    return template


EdgeName = Annotated[str, AfterValidator(_check_edge_name)]
Phrase = Annotated[str, Field(max_length=_MOST_PHRASE_CHARACTERS), AfterValidator(_check_phrase)]
"""Words in any case. `a|b` is either word, `acquir*` has any ending, and `...` skips a few words."""
Template = Annotated[str, AfterValidator(_check_template)]


class Topic(Schema):
    """A subject that a chunk can be about. `fibo_id` is its IRI in the finance ontology FIBO, if any."""

    name: str = Field(min_length=1)
    description: str = ""
    fibo_id: str | None = None
    keywords: tuple[Phrase, ...] = ()
    """Phrases that show the topic in a heading or a text. Without any, the name does."""


class RelationType(Schema):
    """A type of fact: its edges, the words that signal it, and what may fill its roles."""

    name: EdgeName
    passive: EdgeName | None = None
    """The edge from chunk to object. Only the causal types, which join facts, have none."""
    description: str = Field(min_length=1)
    family: Literal["event", "standing", "signal", "category", "causal"] = "event"
    """An event or a standing relation joins names. A signal or a category joins a reporter to a topic."""
    templates: tuple[Template, ...] = Field(min_length=1)
    """Ways to state the fact, the plainest first. One without `{object}` allows facts without an object."""
    triggers: tuple[Phrase, ...] = ()
    """Phrases that make a sentence a candidate for this type."""
    exceptions: tuple[Phrase, ...] = ()
    """Phrases within which a trigger means something else."""
    subject_kinds: tuple[Kind, ...] = Field(("organization", "person"), min_length=1)
    object_kinds: tuple[Kind, ...] = ("organization", "person", "place", "other")
    object_topics: tuple[str, ...] = ()
    """The topics that can be the object. A signal's or category's object is the first."""
    symmetric: bool = False
    """Whether subject and object can be swapped, as partners can."""
    announced: bool = False
    """Whether a firm plan ("will close") already counts."""
    claims: tuple[str, ...] = ()
    """For a signal: statements, one of which the sentence must entail."""
    headings: tuple[Phrase, ...] = ()
    """For a category: the section headings under which it is reported."""
    supersedes: tuple[EdgeName, ...] = ()
    """The types whose earlier facts about the same two parties it undoes. Its own name means succession."""

    @property
    def joins_names(self) -> bool:
        """Whether it is an event or a standing relation."""
        return self.family in ("event", "standing")

    @model_validator(mode="after")
    def _fits_its_family(self) -> Self:
        if (self.family == "causal") != (self.name in _CAUSAL_TYPES):
            raise ValueError(f"{self.name}: the causal family is exactly {', '.join(_CAUSAL_TYPES)}")
        if self.family != "causal" and self.passive is None:
            raise ValueError(f"{self.name} needs `passive`, the name of its edge from chunk to object")
        if self.family in ("signal", "category") and not (self.object_topics and self.triggers):
            raise ValueError(f"{self.name} needs `object_topics` and `triggers`")
        if self.family == "signal" and not self.claims:
            raise ValueError(f"{self.name} needs `claims`")
        return self


class Ontology(Schema):
    """The types of fact and the topics that extraction looks for. `load_ontology` reads one from a file."""

    types: tuple[RelationType, ...] = Field(max_length=MOST_TYPES)
    topics: tuple[Topic, ...] = Field((), max_length=MOST_TOPICS)
    reporters: dict[str, tuple[Phrase, ...]] = Field(default_factory=dict)
    """The subjects of signals and categories, each with the headings of its sections."""
    implied_subjects: dict[str, tuple[Phrase, ...]] = Field(default_factory=dict)
    """Who acts, where a sentence has one of these phrases and says only "the Committee" or "we"."""

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        edges = [name for type_ in self.types for name in (type_.name, type_.passive) if name]
        topics = [topic.name for topic in self.topics]
        for names in (edges, topics):
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"{preview(repeated)} must be used only once")
        for type_ in self.types:
            if unknown := [name for name in type_.object_topics if name not in topics]:
                raise ValueError(f"{type_.name} has {preview(unknown)} in `object_topics`, but no such topic")
            if unknown := [name for name in type_.supersedes if name not in edges]:
                raise ValueError(f"{type_.name} has {preview(unknown)} in `supersedes`, but no such type")
        return self

    @property
    def fact_types(self) -> tuple[RelationType, ...]:
        """The types that go through a chunk: all but the causal ones."""
        return tuple(type_ for type_ in self.types if type_.family != "causal")

    @property
    def fingerprint(self) -> str:
        """A digest that changes with any type, topic or phrase."""
        # Without defaults, so that a field added in a later release leaves a stored ontology's as it was.
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]
