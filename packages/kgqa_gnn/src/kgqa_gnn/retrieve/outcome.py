"""What either model makes of a question."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kgqa_gnn.data.arrays import Floats, Ints
from kgqa_gnn.retrieve.routes import Route


@dataclass(frozen=True)
class Outcome:
    """The predicted nodes, best first, and the routes that reach them. No nodes means no answer."""

    p_no_answer: float
    nodes: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    p: Floats = field(default_factory=lambda: np.zeros(0))
    routes: Sequence[Route] = ()
    complete: bool = True  # False where a budget cut the search for paths.


@dataclass(frozen=True)
class Distribution:
    """Probabilities over entities, by global id, and the relation that carried most of each step."""

    entities: Ints
    p: Floats
    relations: Sequence[int | None] = ()
