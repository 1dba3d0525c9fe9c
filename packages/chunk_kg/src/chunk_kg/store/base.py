"""The narrow interface that every store implements. All else is written once, above it."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import Literal, TypeVar

from chunk_kg.records.documents import digest
from chunk_kg.records.period import ALWAYS, Period
from chunk_kg.store.schema import Edge, Label, Node, Route

T = TypeVar("T")
End = Literal["source", "target"]


def batches(items: Collection[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


class Store(ABC):
    """A property graph, bound to one group: no call reads or writes another's nodes.

    Every other method is called inside `read` or `write`. Those two nest, and threads take turns.
    """

    def __init__(self, location: str, group: str) -> None:
        self.location = location
        self.group = group
        self._turn = threading.RLock()

    def uuid(self, *parts: object, within: str | None = None) -> str:
        """The id, in this group, of what `parts` describe, or of that part of the node `within`.

        A part's id begins as its whole's does. A document then fills a few neighbouring pages of each
        index, and not a page for each of its nodes, so that writing it is no slower in a large graph.
        """
        digits = digest(within or self.group, *parts)
        return f"{(within or digits)[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"

    @property
    def group_uuid(self) -> str:
        return self.uuid("group")

    @abstractmethod
    def read(self, work: Callable[[], T]) -> T:
        """Run `work` on one state of the group. It may be run more than once."""

    @abstractmethod
    def write(self, work: Callable[[], T]) -> T:
        """Run `work` with the group locked, and keep all of it or none. It may be run more than once."""

    @abstractmethod
    def put_nodes(self, label: Label, nodes: Sequence[Node]) -> None:
        """Create nodes, or set these properties on the ones that exist. All have the same keys."""

    @abstractmethod
    def delete_nodes(self, label: Label, uuids: Collection[str]) -> None:
        """Delete nodes with their edges."""

    @abstractmethod
    def put_edges(self, route: Route, edges: Sequence[Edge]) -> None:
        """Create edges that do not exist, between nodes that do."""

    @abstractmethod
    def delete_edges(self, route: Route, edges: Sequence[Edge]) -> None: ...

    @abstractmethod
    def nodes(
        self,
        label: Label,
        values: Collection[str] | None = None,
        *,
        by: str = "uuid",
        fields: Sequence[str] | None = None,
        period: Period = ALWAYS,
    ) -> list[Node]:
        """The nodes whose indexed property `by` is among `values`, or all of them, in any order."""

    @abstractmethod
    def edges(self, route: Route, uuids: Collection[str] | None = None, *, at: End = "source") -> list[Edge]:
        """The edges whose end `at` is among `uuids`, or all of them, in any order."""

    @abstractmethod
    def count(self, kind: Label | Route) -> int: ...

    @abstractmethod
    def count_arriving(self, route: Route, targets: Collection[str]) -> dict[str, int]:
        """The number of edges that end at each of `targets`, which are this group's. It leaves out zeros."""

    @abstractmethod
    def match_words(self, phrases: Sequence[str], limit: int, period: Period) -> list[tuple[str, float]]:
        """`(uuid, BM25 score)` of the best chunks whose `terms` hold any of `phrases`, letter for letter."""

    @abstractmethod
    def word_index_fault(self) -> str | None:
        """How the index that `match_words` asks departs from the chunks' `terms`, if it does."""

    @abstractmethod
    def rebuild_word_index(self) -> None:
        """Make that index follow the chunks' `terms`, after a writer that did not keep it."""

    def chunks_in_vector_index(self) -> set[str]:
        """The uuids of the group's chunks that `match_vector` can find: none, without such an index."""
        return set()

    def match_vector(self, vector: Sequence[float], limit: int) -> list[tuple[str | None, float]]:
        """`(uuid, cosine)` of about the nearest chunks, best first. Those of other groups have no uuid."""
        return []

    @abstractmethod
    def count_stray_edges(self) -> int:
        """The edges between the group's nodes that follow no route, which only another program can add."""

    @abstractmethod
    def holds_v1(self) -> bool:
        """Whether the group has a graph of the fact-centred schema, for `migrate-v1` to convert."""

    @abstractmethod
    def close(self) -> None: ...
