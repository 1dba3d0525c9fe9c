"""A knowledge base in memory."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from evigraph_common.errors import InputError
from evigraph_common.ids import MISSING, IdRegistry
from kgqa_gnn.data.arrays import Ints
from kgqa_gnn.data.graph import Graph
from kgqa_gnn.data.names import SpellingIndex
from kgqa_gnn.data.records import Triple
from kgqa_gnn.data.wording import Wording, default_wording, is_iri

TRIPLE_COLUMNS = ("head", "relation", "tail")

_RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_CLASS_RELATIONS = (
    "type",
    "rdf:type",
    "rdf type",
    "has type",
    "entity type",
    "a",
    "is a",
    "isa",
    "instance of",
)


@dataclass(eq=False)
class KbVocabulary:
    """The entities and relations behind global ids, with the words that stand for them.

    `names` gives an entity a name other than its id. `given_wordings` gives a relation two texts, one read
    from head to tail and one from tail to head; other relations are read by their own names.
    """

    entities: IdRegistry
    relations: IdRegistry
    names: Mapping[str, str]
    given_wordings: Mapping[str, tuple[str, str]]

    @cached_property
    def relation_ids(self) -> list[str]:
        return self.relations.names.to_list()

    @cached_property
    def wordings(self) -> list[Wording]:
        given = self.given_wordings
        return [
            Wording(*given[name]) if name in given else default_wording(name) for name in self.relation_ids
        ]

    @cached_property
    def class_relations(self) -> list[int]:
        """The relations whose tails are classes."""
        return [at for at, wording in enumerate(self.wordings) if wording.forward in _CLASS_RELATIONS]

    @cached_property
    def has_rdf_classes(self) -> bool:
        return _RDF_TYPE in self.relation_ids

    @cached_property
    def entity_names(self) -> pl.Series:
        ids = self.entities.names
        return ids.replace(dict(self.names)) if self.names else ids

    @cached_property
    def relation_labels(self) -> list[str]:
        """A relation's own name, unless that is an IRI."""
        named = zip(self.relation_ids, self.wordings, strict=True)
        return [wording.forward if is_iri(name) else name for name, wording in named]

    @cached_property
    def name_index(self) -> SpellingIndex:
        return SpellingIndex(self.entity_names)

    @cached_property
    def entities_digest(self) -> str:
        return hashlib.sha256(self.entities.names.str.join("\n").item().encode()).hexdigest()

    def entities_called(self, names: Sequence[str]) -> list[list[int]]:
        """For each name the entity with that id, or else those with that name."""
        found = zip(names, self.entities.find(names).tolist(), strict=True)
        return [self.name_index.named(name) if entity == MISSING else [entity] for name, entity in found]

    def name_of(self, entity: str) -> str:
        return self.names.get(entity, entity)

    def spell(self, triples: Ints) -> list[Triple]:
        """Triples of global ids as triples of external ids."""
        heads, tails = (self.entities.to_external(triples[:, end]) for end in (0, 2))
        return list(zip(heads, self.relations.to_external(triples[:, 1]), tails, strict=True))

    def spell_by_name(self, triples: Ints, names: pl.Series | None = None) -> list[Triple]:
        """Triples of global ids by label, for people to read. `names` stand in for the entities' own."""
        heads, tails = (
            (self.entity_names if names is None else names).gather(triples[:, end]) for end in (0, 2)
        )
        relations = [self.relation_labels[relation] for relation in triples[:, 1].tolist()]
        return list(zip(heads, relations, tails, strict=True))


class KnowledgeBase:
    """Triples in their given order: a path's row numbers are positions among them.

    Make one with `from_triples` or `read_kb`.

    Args:
        vocabulary: The entities and relations behind the ids.
        triples: `[rows, 3]` global ids of head, relation and tail.
    """

    def __init__(self, vocabulary: KbVocabulary, triples: Ints) -> None:
        self.vocabulary = vocabulary
        self.graph = Graph(triples, len(vocabulary.entities))

    @classmethod
    def from_triples(
        cls,
        triples: Iterable[Sequence[str]] | pl.DataFrame,
        *,
        names: Mapping[str, str] | None = None,
        wordings: Mapping[str, tuple[str, str]] | None = None,
    ) -> Self:
        """Make a KB in memory.

        Args:
            triples: `(head, relation, tail)` strings, or a frame of three such columns.
            names: The names by which questions call entities, where those are not their ids.
            wordings: A relation's text from head to tail and from tail to head, such as `("acquired", "was
                acquired by")`. Other relations are read by their own names.

        Returns:
            The KB, with the triples in the order given.

        Raises:
            InputError: A triple lacks a part, or has more than three.
        """
        frame = triples if isinstance(triples, pl.DataFrame) else _frame_of(triples)
        if frame.width != len(TRIPLE_COLUMNS) or frame.null_count().sum_horizontal().item():
            raise InputError("every triple needs a head, a relation and a tail")
        heads, relations, tails = frame.cast(pl.String).iter_columns()
        entity_ids = IdRegistry.from_mentions(pl.concat([heads, tails]))
        relation_ids = IdRegistry.from_mentions(relations)
        columns = [entity_ids.find(heads), relation_ids.find(relations), entity_ids.find(tails)]
        return cls(
            KbVocabulary(entity_ids, relation_ids, names or {}, wordings or {}), np.stack(columns, axis=1)
        )

    @cached_property
    def classes(self) -> frozenset[int]:
        """The global ids of the classes, such as the tails of `rdf:type`."""
        triples = self.graph.triples
        return frozenset(triples[np.isin(triples[:, 1], self.vocabulary.class_relations), 2].tolist())

    def __len__(self) -> int:
        return len(self.graph.triples)

    def triples(self, rows: Sequence[int] | None = None) -> list[Triple]:
        """Spell out triples.

        Args:
            rows: Their positions, as in `Answer.rows`. By default all.

        Returns:
            `(head, relation, tail)` in external ids.
        """
        return self.vocabulary.spell(self.graph.triples if rows is None else self.graph.triples[list(rows)])


def _frame_of(triples: Iterable[Sequence[str]]) -> pl.DataFrame:
    rows = list(triples)
    for row, triple in enumerate(rows):
        if isinstance(triple, str) or len(triple) != len(TRIPLE_COLUMNS):
            raise InputError(f"triple {row} is not a head, a relation and a tail: {triple!r:.80}")
    return pl.DataFrame(rows, schema=dict.fromkeys(TRIPLE_COLUMNS, pl.String), orient="row")
