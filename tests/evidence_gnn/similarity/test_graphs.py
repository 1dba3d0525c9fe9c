import json
import shutil

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import evidence_gnn
from evidence_bench.plain_builder import plain_graph, plain_graphs
from evidence_gnn import Config, FoldGraphs, GraphBuilder, GraphConstructionConfig
from evidence_gnn.similarity.graphs import similarity_graphs
from evidence_gnn.similarity.statistics import graph_statistics
from evigraph_common import InputError

VECTORS = np.random.default_rng(0).normal(0.7, size=(30, 6)).astype(np.float32)
VECTORS[0] = 0


@pytest.fixture(scope="module")
def embedding_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embeddings")
    np.save(folder / "dense.npy", VECTORS)
    (folder / "uid_to_idx.json").write_text(json.dumps({f"u{row}": row for row in range(len(VECTORS))}))
    return folder / "dense.npy"


def build(embedding_path, scores, sids, **settings):
    builder = GraphBuilder(GraphConstructionConfig(embedding_path=embedding_path, **settings))
    return builder.build_graph([f"u{sid}" for sid in sids], scores, sids, "q")


def assert_same_graph(ours, plain, tolerance=1e-5):
    torch.testing.assert_close(ours.x, plain.x, atol=tolerance, rtol=tolerance)
    assert ours.edge_index.tolist() == plain.edge_index.tolist()
    torch.testing.assert_close(ours.edge_attr, plain.edge_attr)


@given(
    st.dictionaries(st.integers(0, 29), st.integers(-8, 8), min_size=1),
    st.integers(0, 7),
    st.sampled_from([0.1, 0.5, 0.8]),
)
def test_one_graph_equals_the_plain_builders(embedding_path, scored, knn_k, threshold):
    sids, scores = list(scored), [score / 4 for score in scored.values()]
    ours = build(embedding_path, scores, sids, knn_k=knn_k, knn_threshold=threshold)
    plain = plain_graph(VECTORS[sids], scores, sids, knn_k=knn_k, threshold=threshold)
    assert_same_graph(ours, plain)
    assert ours.candidate_uids == [f"u{sids[index]}" for index in plain.order]


def test_score_features_by_hand(embedding_path):
    x = build(embedding_path, [0.5, 0.9, 0.7], [1, 2, 3], features=["relative"]).x
    z = 1.5**0.5
    expected = [[1, 0, 0, 0.2, z, 1, 1, 0], [0.5, 0.5, 0.2, 0.2, 0, 0.5, 0, 0], [0, 1, 0.2, 0, -z, 0, 0, 1]]
    np.testing.assert_allclose(x, expected, atol=1e-6)
    equal = build(embedding_path, [0.1] * 3, [1, 2, 3], features=["relative"]).x
    assert equal[0].tolist() == [0.5, 0, 0, 0, 0, 0.5, 0, 0]


def test_full_and_empty_graphs(embedding_path):
    assert build(embedding_path, [3, 2, 1, 0], [1, 5, 9, 20], edge_types=["full"]).num_edges == 12
    empty = build(embedding_path, [], [])
    assert (empty.x.shape, empty.edge_index.shape, empty.n_candidates) == ((0, 14), (2, 0), 0)


@pytest.mark.parametrize(
    ("scores", "sids", "cause"),
    [
        ([1, np.nan], [1, 2], "not finite"),
        ([1], [1, 2], "differ in length"),
        ([1], [77], "unknown sentence uid 'u77'"),
    ],
)
def test_bad_candidates_are_refused(embedding_path, scores, sids, cause):
    with pytest.raises(InputError, match=cause):
        build(embedding_path, scores, sids)


def test_the_cache_holds_the_plain_builders_graphs(planted, tmp_path):
    metadata = evidence_gnn.build(planted, tmp_path)
    dataset = evidence_gnn.load_dataset(planted)
    expected = dict(
        zip(dataset.keys(), zip(plain_graphs(dataset), dataset.gold_sids(), strict=True), strict=True)
    )
    for fold in range(5):
        graphs = FoldGraphs(tmp_path / f"fold_{fold}.pt")
        assert len(graphs) == metadata.fold_stats[str(fold)]["n_queries"]
        stored = torch.load(tmp_path / f"fold_{fold}.pt", weights_only=True)
        assert len(stored["tensors"]["embeddings"]) == len(set(graphs.post_ids)) * 8
        for graph in graphs:
            plain, gold = expected.pop((graph.post_id, graph.criterion_id))
            assert_same_graph(graph, plain, tolerance=1e-3)
            assert graph.node_labels.tolist() == [sid in gold for sid in plain.order]
            assert (graph.y.tolist(), graph.fold_id) == ([bool(gold)], fold)
            assert graph.candidate_uids == [f"{graph.post_id}_{sid}" for sid in plain.order]
    assert not expected
    assert (metadata.total_queries, metadata.total_candidates, metadata.embedding_dim) == (240, 1920, 32)
    assert sorted(json.loads((tmp_path / "uid_to_idx.json").read_text()).values()) == list(range(640))


def test_graphs_of_unequal_size_and_their_statistics(planted, tmp_path):
    shutil.copytree(planted, tmp_path, dirs_exist_ok=True)
    rows = pl.read_parquet(planted / "candidates.parquet").head(8 * 24)
    rows = rows.filter(pl.col("sid") <= pl.col("post_id").str.slice(1).cast(int))
    rows.write_parquet(tmp_path / "candidates.parquet")
    dataset = evidence_gnn.load_dataset(tmp_path)
    graphs = similarity_graphs(dataset, Config()).graphs
    for query, (plain, found) in enumerate(zip(plain_graphs(dataset), graph_statistics(graphs), strict=True)):
        n = plain.num_nodes
        np.testing.assert_allclose(graphs.features[query, :n], plain.x[:, -8:], atol=1e-5)
        assert np.argwhere(graphs.adjacency[query].any(axis=0)).T.tolist() == plain.edge_index.tolist()

        degrees = np.bincount(plain.edge_index[0], minlength=n)
        density = plain.num_edges / max(n * (n - 1), 1)
        correlation = np.corrcoef(degrees, graphs.logit[query, :n])[0, 1] if degrees.std() else 0
        top = torch.nn.functional.normalize(plain.x[:5, :-8])
        similarity = (top @ top.T).numpy()[np.triu_indices(len(top), 1)].mean() if n > 1 else 0
        np.testing.assert_allclose(
            found, [density, degrees.mean(), degrees.max(), density, correlation, similarity], atol=1e-5
        )
