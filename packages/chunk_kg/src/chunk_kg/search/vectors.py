"""The chunks' vectors as search holds them. Those that a server indexes are fetched only when needed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import check_encoder
from chunk_kg.search.arrays import Floats, Ints, dot_products
from chunk_kg.store.schema import CHUNK

NEAREST_CHUNKS = 1000
"""How many chunks a vector index is asked for."""

# An index may score with rounded vectors.
_SCORE_ERROR = 0.02


class SearchVectors:
    """One revision's vectors. A row of `matrix` is zero until it `is_loaded`."""

    def __init__(self, graph: Graph) -> None:
        self._store = store = graph.store
        self.revision = graph.revision
        if not (indexed := store.chunks_in_vector_index()):
            whole = graph.chunk_vectors()
            self.uuids, self.rows = whole.uuids, whole.rows
            self.dates, self.matrix = whole.dates, whole.matrix
            self.is_loaded = np.ones(len(self.uuids), dtype=bool)
            return
        check_encoder(store, None)
        nodes = sorted(store.nodes(CHUNK, fields=["uuid", "valid_at"]), key=lambda node: node["uuid"])
        self.uuids = [node["uuid"] for node in nodes]
        self.rows = {uuid: row for row, uuid in enumerate(self.uuids)}
        self.dates = np.array([node["valid_at"] or "" for node in nodes], dtype="U10")
        (sample,) = self._fetch(self.uuids[:1]).values()
        self.matrix = np.zeros((len(nodes), len(sample)), dtype=np.float32)
        self.is_loaded = np.zeros(len(nodes), dtype=bool)
        self.load(np.flatnonzero([uuid not in indexed for uuid in self.uuids]))

    def load(self, rows: Ints) -> None:
        missing = rows[~self.is_loaded[rows]]
        for uuid, vector in self._fetch([self.uuids[row] for row in missing]).items():
            self.matrix[self.rows[uuid]] = vector
        self.is_loaded[missing] = True

    def cosines(self, vector: NDArray[np.float32]) -> Floats:
        """With each chunk: exact where its row is loaded, and elsewhere the most that it can be."""
        exact = dot_products(self.matrix, vector)
        if self.is_loaded.all():
            return exact
        nearest = self._store.match_vector(vector.tolist(), NEAREST_CHUNKS)
        beyond = nearest[-1][1] if len(nearest) == NEAREST_CHUNKS else 1.0
        most = np.full(len(self.uuids), beyond, dtype=np.float32)
        for uuid, cosine in nearest:
            if uuid is not None and uuid in self.rows:
                most[self.rows[uuid]] = cosine
        return np.where(self.is_loaded, exact, most + _SCORE_ERROR)

    def _fetch(self, uuids: Sequence[str]) -> dict[str, NDArray[np.float32]]:
        nodes = self._store.nodes(CHUNK, uuids, fields=["uuid", "search_vector"])
        return {node["uuid"]: np.frombuffer(node["search_vector"], "<f4") for node in nodes}
