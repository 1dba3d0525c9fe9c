"""The chunks that a question needs together, in the order in which their names link them."""

from collections.abc import Sequence
from itertools import pairwise, permutations

from chunk_kg.resolution.keys import name_key
from chunk_kg.search.found import Candidate, Found

# How sure the hop network must be of the first chunk, of the second, and so on.
_LEAST_P = (0.0, 0.05, 0.4, 0.4)


def find_chain(found: Found) -> list[tuple[Candidate, str | None]]:
    """Each chunk with the name that leads to it. Empty unless a name links two, or the question names two."""
    needed = [each for each, least in zip(found.candidates, _LEAST_P, strict=False) if each.p >= least]
    chain = max(permutations(needed), key=lambda order: _flow(found, order))
    links = [found.link(first, second) for first, second in pairwise(chain)]
    named = {candidate.chunk.header_path for candidate in chain if candidate.is_named}
    if not any(links) and len(named) < 2:
        return []
    return list(zip(chain, [None, *links], strict=True))


def is_about(candidate: Candidate, name: str) -> bool:
    """A qualifier in brackets, as in "Velmar (carrier)", may be left out."""
    keys = {name_key(name), name_key(name.partition("(")[0])}
    return any(name_key(subject) in keys for subject in candidate.subjects)


def _flow(found: Found, chain: Sequence[Candidate]) -> float:
    """How well an order runs: from a chunk that the question names, to those about what it mentions."""
    flow = 0.5 * any(candidate.is_named for candidate in chain[:1])
    for first, second in pairwise(chain):
        names = [name for name in first.mentions if not is_about(first, name)]
        flow += found.link(first, second) is not None
        flow += any(is_about(second, name) for name in names)
    return flow
