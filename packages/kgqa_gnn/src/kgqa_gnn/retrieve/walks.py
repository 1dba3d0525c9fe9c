"""Relation paths from a topic: listing them all within a budget, and following one exactly."""

from dataclasses import dataclass

import numpy as np

from kgqa_gnn.data.arrays import Ints, distinct, offsets_of, ranges, run_starts, stable_order
from kgqa_gnn.data.graph import Adjacency, Graph, Returns
from kgqa_gnn.retrieve.routes import Hop, Route

NO_STEP = -1
EDGES_PER_HOP = 200_000
PATHS_PER_HOP = 5_000

_EDGES_TO_ENDS = 40_000  # Listed ends only label paths, and a part of a wide path's ends does for that.
_NODE_BITS = 32
_NODE_MASK = 2**_NODE_BITS - 1


@dataclass(frozen=True)
class PathListing:
    """The paths that leave a topic. `complete` is False where the budget cut the search."""

    steps: Ints  # [paths, hops], padded with NO_STEP
    complete: bool
    end_paths: Ints  # With `end_nodes`, each path's distinct ends in order; empty unless asked for.
    end_nodes: Ints

    def ends_of(self, path: int) -> Ints:
        start, end = np.searchsorted(self.end_paths, [path, path + 1])
        return self.end_nodes[start:end]


def list_paths(
    graph: Graph, topic: int, hops: int, returns: Returns, *, with_ends: bool = False
) -> PathListing:
    """Every relation path of up to `hops` steps, one vectorised pass a hop over (path, node) pairs.

    Past the budget, the widest paths go on from a part of their ends, so a hub costs bounded time.
    """
    index = graph.adjacency
    nothing = np.zeros(0, dtype=np.int64)
    prefixes: Ints = np.full((1, hops), NO_STEP)
    owners: Ints = np.array([0])
    nodes: Ints = np.array([topic])
    listed: list[Ints] = []
    end_paths, end_nodes, complete = [nothing], [nothing], True
    for hop in range(hops):
        groups, sources = index.groups_of(nodes)
        keys = (owners[sources] << _NODE_BITS) | index.group_steps[groups]
        branches = distinct(keys)
        children: Ints = np.searchsorted(branches, keys)
        starts, stops = index.group_edges[groups], index.group_edges[groups + 1]
        prefixes = prefixes[branches >> _NODE_BITS]
        prefixes[:, hop] = branches & _NODE_MASK

        leaves_topic = (index.targets[starts] != topic) | (index.targets[stops - 1] != topic)
        offered = np.bincount(children[leaves_topic | returns.at_end], minlength=len(branches)) > 0
        if len(branches) > PATHS_PER_HOP:
            narrowest = np.argsort(np.bincount(children, stops - starts), kind="stable")
            offered[narrowest[PATHS_PER_HOP:]] = False
            stops = np.where(np.isin(children, narrowest[:PATHS_PER_HOP]), stops, starts)
            complete = False
        numbers = np.cumsum(offered) - 1 + sum(len(paths) for paths in listed)
        listed.append(prefixes[offered])
        if hop == hops - 1 and not with_ends:
            break

        counts = _within_budget(children, stops - starts, EDGES_PER_HOP if hop < hops - 1 else _EDGES_TO_ENDS)
        complete &= hop == hops - 1 or bool((counts == stops - starts).all())
        pairs = distinct(np.repeat(children << _NODE_BITS, counts) | index.targets[ranges(starts, counts)])
        owners, nodes = pairs >> _NODE_BITS, pairs & _NODE_MASK
        elsewhere = nodes != topic
        if with_ends:
            ends = elsewhere | returns.at_end
            end_paths.append(numbers[owners[ends]])
            end_nodes.append(nodes[ends])
        if not returns.midway and hop < hops - 1:
            owners, nodes = owners[elsewhere], nodes[elsewhere]
    return PathListing(np.concatenate(listed), complete, np.concatenate(end_paths), np.concatenate(end_nodes))


def _within_budget(paths: Ints, counts: Ints, budget: int) -> Ints:
    """Cut the groups' edge counts so that narrow paths stay whole and wide ones share what is left."""
    if counts.sum() <= budget:
        return counts
    widths = np.sort(np.bincount(paths, counts))
    shares = (budget - np.cumsum(widths) + widths) / np.arange(len(widths), 0, -1)
    share = int(shares[np.argmax(widths > shares)])
    order = stable_order(paths)
    before = offsets_of(counts[order])[:-1]
    before -= np.maximum.accumulate(np.where(run_starts(paths[order]), before, 0))
    cut = np.empty_like(counts)
    cut[order] = np.clip(share - before, 0, counts[order])
    return cut


@dataclass(frozen=True)
class Walk:
    """One relation path as followed from a topic: its edges, and the nodes where it ends."""

    steps: tuple[int, ...]
    route: Route
    ends: Ints  # Sorted.


def follow(graph: Graph, topic: int, path: Ints, returns: Returns) -> Walk:
    """Take every edge of one relation path, with no budget."""
    steps = tuple(step for step in path.tolist() if step != NO_STEP)
    nodes: Ints = np.array([topic])
    hops = []
    for taken, step in enumerate(steps, 1):
        may_return = returns.at_end if taken == len(steps) else returns.midway
        hops.append(_take(graph.adjacency, nodes, step, None if may_return else topic))
        nodes = distinct(hops[-1].targets)
    return Walk(steps, hops, nodes)


def _take(index: Adjacency, nodes: Ints, step: int, avoid: int | None) -> Hop:
    groups, owners = index.groups_of(nodes)
    wanted = index.group_steps[groups] == step
    starts = index.group_edges[groups[wanted]]
    counts = index.group_edges[groups[wanted] + 1] - starts
    edges, sources = ranges(starts, counts), np.repeat(nodes[owners[wanted]], counts)
    if avoid is not None:
        kept = index.targets[edges] != avoid
        edges, sources = edges[kept], sources[kept]
    return Hop(sources, index.targets[edges], index.rows[edges])
