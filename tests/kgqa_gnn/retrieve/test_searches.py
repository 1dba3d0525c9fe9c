import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgqa_gnn.data.graph import Graph, Returns
from kgqa_gnn.data.queries import Query
from kgqa_gnn.retrieve.labels import label_paths, learn_returns
from kgqa_gnn.retrieve.pagerank import RESTART, pagerank_rows
from kgqa_gnn.retrieve.routes import shortest_routes, trace
from kgqa_gnn.retrieve.walks import NO_STEP, follow, list_paths

nodes = st.integers(0, 5)
graphs = st.lists(st.tuples(nodes, st.integers(0, 2), nodes), min_size=1, max_size=12).map(
    lambda triples: Graph(np.array(triples), 6)
)


def every_walk(graph, hops, returns):
    """(steps, rows, end) of each walk from node 0, one edge at a time."""
    walks, frontier = [], [((), (), 0)]
    for _ in range(hops):
        frontier = [
            ((*steps, 2 * relation + backward), (*rows, row), target)
            for steps, rows, node in frontier
            if node != 0 or not steps or returns.midway
            for row, (head, relation, tail) in enumerate(graph.triples.tolist())
            for backward, (source, target) in enumerate([(head, tail), (tail, head)])
            if source == node
        ]
        walks += [walk for walk in frontier if walk[2] != 0 or returns.at_end]
    return walks


@given(graphs, st.builds(Returns, st.booleans(), st.booleans()))
def test_listing_and_following_agree_with_plain_enumeration(graph, returns):
    walks = every_walk(graph, 3, returns)
    listing = list_paths(graph, 0, 3, returns, with_ends=True)
    paths = [tuple(path[path != NO_STEP].tolist()) for path in listing.steps]
    assert sorted(paths) == sorted({steps for steps, _, _ in walks})
    for at, path in enumerate(paths[:20]):
        walk, own = follow(graph, 0, listing.steps[at], returns), [w for w in walks if w[0] == path]
        assert walk.ends.tolist() == listing.ends_of(at).tolist() == sorted({end for _, _, end in own})
        assert sorted(tuple(rows) for end in walk.ends for rows in trace(walk.route, end)) == sorted(
            rows for _, rows, _ in own
        )


def test_a_hub_with_a_million_edges_does_not_crowd_out_a_narrow_path():
    spokes = np.arange(3, 1_000_003)
    hub = np.stack([np.zeros_like(spokes), np.zeros_like(spokes), spokes], axis=1)
    graph = Graph(np.concatenate([hub, [[0, 1, 1], [1, 2, 2]]]), spokes[-1] + 1)
    listing = list_paths(graph, 0, 2, Returns(), with_ends=True)
    assert not listing.complete
    assert listing.ends_of(listing.steps.tolist().index([2, 4])).tolist() == [2]
    assert len(follow(graph, 0, np.array([0]), Returns()).ends) == len(spokes)
    assert len(next(pagerank_rows(graph, [[0]], 2, 100))) <= 100


def test_labels_are_the_paths_with_the_best_f1_and_topics_intersect():
    graph = Graph(np.array([[0, 0, 1], [0, 0, 2], [0, 1, 1], [3, 2, 2], [3, 2, 4]]), 5)
    labels = label_paths(Query("", graph, (0,), answers=np.array([1])), 1, Returns())
    assert (labels.steps[0][labels.best[0]].tolist(), labels.f1) == ([[2]], 1)
    labels = label_paths(Query("", graph, (0, 3), answers=np.array([2])), 1, Returns())
    assert ([s[b].tolist() for s, b in zip(labels.steps, labels.best, strict=True)], labels.f1) == (
        [[[0]], [[4]]],
        1,
    )


@pytest.mark.parametrize(
    ("answers", "expected"),
    [([4], Returns(False, False)), ([3, 4], Returns(True, False)), ([0, 2], Returns(True, True))],
)
def test_the_answers_decide_whether_paths_return_to_the_topic(answers, expected):
    films_with_one_director = Graph(np.array([[0, 0, 1], [2, 0, 1], [0, 1, 3], [2, 1, 4]]), 5)
    assert learn_returns([Query("", films_with_one_director, (0,), answers=np.array(answers))], 3) == expected


def test_pagerank_keeps_the_top_of_the_exact_solution_within_the_hops():
    triples = np.random.default_rng(1).integers([40, 3, 40], size=(120, 3))
    links = np.zeros((40, 40))
    np.add.at(links, (triples[:, ::2], triples[:, ::-2]), 1)
    exact = np.linalg.solve(
        np.eye(40) - (1 - RESTART) * links / np.maximum(links.sum(axis=0), 1), np.eye(40)[7]
    )
    top, near, none = (
        next(pagerank_rows(Graph(triples, 40), [topics], hops, most))
        for topics, hops, most in [([7], 4, 12), ([7], 1, 40), ([], 2, 9)]
    )
    assert (
        top.tolist() == np.flatnonzero(np.isin(triples[:, ::2], np.argsort(-exact)[:12]).all(axis=1)).tolist()
    )
    assert set(triples[near, ::2].ravel()) == {7, *np.flatnonzero(links[7])}
    assert len(none) == 0


def test_shortest_routes_keep_parallel_relations_and_go_against_edges():
    graph = Graph(np.array([[0, 0, 1], [0, 1, 1], [2, 0, 1], [1, 0, 3], [3, 0, 2]]), 5)
    routes = shortest_routes(graph, 0)
    assert [rows for route in routes for rows in trace(route, 2)] == [[0, 2], [1, 2]]
    assert [rows for route in routes for rows in trace(route, 4)] == []
