"""A KB with all that programs need to know of it. Nothing here depends on a question."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from kgqa_gnn.data.arrays import Flags, Ints, contains, distinct, ranges, run_starts, stable_order
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.names import SpellingIndex
from kgqa_gnn.data.wording import is_iri
from kgqa_gnn.programs.bits import as_bits, holds, is_subset, positions_of
from kgqa_gnn.programs.schema.kinds import find_kinds
from kgqa_gnn.programs.schema.values import Sort, read_values

_ONTOLOGY = re.compile(r"w3\.org/(2000/01/rdf-schema|2002/07/owl)#")
_NAMING = re.compile(r"(has |full |pref |rdfs:)?(name|label)")
_ALIASING = re.compile(r"(has )?(alias|alt label|alternate name|nickname|also known as|abbreviation|title)")
# "Competes with" holds both ways. "Replaced with" does not, unless the verb itself says that two are joined.
_MUTUAL = re.compile(
    r"\b(married|spouse|sibling|border|adjacent|neighbo|rival|twin)|friend|partner$"
    r"|(?<!ed)(?<!built)(?<!made)(?<!written) with$"
    r"|\b(affiliated|allied|associated|collaborated|competed|connected|linked|merged|partnered|worked) with$"
)
_NEARLY_ALL = 0.8


class Edges(NamedTuple):
    """The distinct edges of one step, sorted by source, with the triple behind each."""

    sources: Ints
    targets: Ints
    rows: Ints

    def leaving(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The edges that leave `nodes`, and for each its source's position in `nodes`."""
        starts = self.sources.searchsorted(nodes)
        counts = self.sources.searchsorted(nodes, "right") - starts
        return ranges(starts, counts), np.repeat(np.arange(len(nodes)), counts)


class TypedKb:
    """A step is a relation with a direction: `2 * relation` runs from head to tail, and the next one back.

    Attributes:
        names: Each node's name, from its label or from a relation such as `name`.
        sorts: What the tails of each relation are.
        mutual: For each relation, whether it holds both ways.
    """

    def __init__(self, kb: KnowledgeBase) -> None:
        self.vocabulary = kb.vocabulary
        self.triples = kb.graph.triples.astype(np.int64)
        self.relation_names = [wording.forward for wording in kb.vocabulary.wordings]
        order = stable_order(self.triples[:, 1])
        bounds = self.triples[order, 1].searchsorted(np.arange(len(self.relation_names) + 1))
        self._rows = [order[start:end] for start, end in pairwise(bounds)]
        self.degrees = np.bincount(self.triples[:, ::2].ravel(), minlength=kb.graph.size)
        self._is_head = np.bincount(self.triples[:, 0], minlength=kb.graph.size) > 0
        self._given_names = kb.vocabulary.entity_names
        self.names, self._aliases = self._read_names()
        self.values = read_values(self.names, self.triples)
        self.sorts = [self._sort_of(relation) for relation in range(len(self._rows))]
        self.kinds = find_kinds(kb)
        self.mutual = [self._is_mutual(relation) for relation in range(len(self._rows))]
        self._edges: dict[int, Edges] = {}
        self._flags: dict[int, Flags] = {}
        self._steps: dict[int, dict[int, int]] = {}
        self._links = self._count_links()

    def edges(self, step: int) -> Edges:
        if step not in self._edges:
            rows = self._rows[step // 2]
            heads, _, tails = self.triples[rows].T
            sources, targets = (tails, heads) if step % 2 else (heads, tails)
            if self.mutual[step // 2]:
                sources, targets = np.append(sources, targets), np.append(targets, sources)
                rows = np.tile(rows, 2)
            pairs = sources * len(self.names) + targets
            order = pairs.argsort(kind="stable")
            order = order[run_starts(pairs[order])]
            self._edges[step] = Edges(sources[order], targets[order], rows[order])
        return self._edges[step]

    def sort_after(self, step: int) -> Sort:
        return "thing" if step % 2 else self.sorts[step // 2]

    def back(self, step: int) -> int:
        return step if self.mutual[step // 2] else step ^ 1

    def steps_from(self, kinds: int) -> dict[int, int]:
        """The steps that some entity of these kinds has, each with the kinds that it leads to."""
        if kinds not in self._steps:
            steps: dict[int, int] = defaultdict(int)
            for kind in positions_of(kinds):
                for step, target in self._links[kind]:
                    steps[step] |= 1 << target
            self._steps[kinds] = dict(steps)
        return self._steps[kinds]

    def edge_count(self, kinds: int, step: int, targets: int) -> int:
        links = (link for kind in positions_of(kinds) for link in self._links[kind].items())
        return sum(count for (taken, target), count in links if taken == step and holds(targets, target))

    @property
    def all_kinds(self) -> int:
        return (1 << self.kinds.total) - 1

    def kinds_of(self, nodes: Ints) -> int:
        return as_bits(np.flatnonzero(np.bincount(self.kinds.of_node[nodes])).tolist())

    def within(self, nodes: Ints, kinds: int) -> Flags:
        if kinds not in self._flags:
            self._flags[kinds] = np.isin(np.arange(self.kinds.total), list(positions_of(kinds)))
        return self._flags[kinds][self.kinds.of_node[nodes]]

    def members(self, kinds: int) -> Ints:
        return distinct(np.concatenate([self.by_kind[kind] for kind in positions_of(kinds)]))

    def member_count(self, kinds: int) -> int:
        return sum(len(self.by_kind[kind]) for kind in positions_of(kinds))

    def is_induced(self, kinds: int) -> bool:
        """Whether any of these kinds belongs to no class."""
        return bool(kinds >> self.kinds.first_induced)

    @cached_property
    def by_kind(self) -> list[Ints]:
        order = stable_order(self.kinds.of_node)
        return np.split(order, self.kinds.of_node[order].searchsorted(np.arange(1, self.kinds.total)))

    def class_name(self, kinds: int) -> str | None:
        """The narrowest class that holds all of these kinds, or else the classes that they make up."""
        classes = sorted(self.kinds.classes.items(), key=lambda item: item[1].bit_count())
        whole = [node for node, held in classes if is_subset(kinds, held)][:1]
        parts = [node for node, held in classes if held and is_subset(held, kinds)]
        return " or ".join(self.names[node] for node in whole or parts) or None

    @cached_property
    def spellings(self) -> tuple[SpellingIndex, Ints]:
        """The names that a question may use, and the entity behind each. Classes and values have none."""
        named = np.ones(len(self.names), dtype=np.bool_)
        for relation, sort in enumerate(self.sorts):
            if sort != "thing" or _NAMING.fullmatch(self.relation_names[relation]):
                named[self.triples[self._rows[relation], 2]] = False
        named |= self._is_head
        named[list(self.kinds.classes)] = False
        properties = self.vocabulary.entities.find([r for r in self.vocabulary.relation_ids if is_iri(r)])
        named[properties[properties >= 0]] = False
        nodes, aliases = np.flatnonzero(named), self.triples[self._aliases]
        names = pl.concat([self._given_names.gather(nodes), self._given_names.gather(aliases[:, 2])])
        return SpellingIndex(names), np.concatenate([nodes, aliases[:, 0]])

    def _read_names(self) -> tuple[pl.Series, Ints]:
        """A relation such as `name` names its heads. Gives the names, and the rows of all such triples."""
        names = self._given_names.clone()
        aliases: list[Ints] = [np.zeros(0, dtype=np.int64)]
        for name, rows in zip(self.relation_names, self._rows, strict=True):
            if not len(rows) or not (_NAMING.fullmatch(name) or _ALIASING.fullmatch(name)):
                continue
            heads, _, tails = self.triples[rows].T
            if len(distinct(tails)) < _NEARLY_ALL * len(rows) or self._is_head[tails].mean() > 0.5:
                continue
            # A title names a book that is known by a code, and not a person who has a name already.
            are_codes = names.gather(heads).str.contains(r"\d").to_numpy().mean() >= _NEARLY_ALL
            if name != "title" or are_codes:
                aliases.append(rows)
            if _NAMING.fullmatch(name) or (name == "title" and are_codes):
                names.scatter(heads, self._given_names.gather(tails))
        return names, np.concatenate(aliases)

    def _sort_of(self, relation: int) -> Sort:
        tails = self.triples[self._rows[relation], 2]
        if not len(tails) or self._is_head[tails].mean() > 0.5:  # Then numbers are the entities' ids.
            return "thing"
        return self.values.sort_of(tails, self.relation_names[relation])

    def _is_mutual(self, relation: int) -> bool:
        """Whether a relation holds both ways, by its triples or, where it is stored once, by its name."""
        heads, _, tails = self.triples[self._rows[relation]].T
        if not len(heads) or not self.kinds_of(heads) & self.kinds_of(tails):
            return False
        size = len(self.names)
        returned = contains(distinct(heads * size + tails), tails * size + heads).mean()
        return bool(returned >= _NEARLY_ALL or _MUTUAL.search(self.relation_names[relation]))

    def _count_links(self) -> dict[int, dict[tuple[int, int], int]]:
        """For each kind, how many edges it has of each step to each kind."""
        heads, relations, tails = self.triples.T
        shape = (self.kinds.total, self.kinds.total, len(self._rows))
        cells = np.ravel_multi_index((self.kinds.of_node[heads], self.kinds.of_node[tails], relations), shape)
        cells, counts = np.unique(cells, return_counts=True)
        links: dict[int, dict[tuple[int, int], int]] = defaultdict(lambda: defaultdict(int))
        counted = np.column_stack([*np.unravel_index(cells, shape), counts])
        for head, tail, relation, count in counted.tolist():
            if not _ONTOLOGY.search(self.vocabulary.relation_ids[relation]):
                links[head][2 * relation, tail] += count
                links[tail][self.back(2 * relation), head] += count
        return links
