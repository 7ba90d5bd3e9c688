import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

import clustrum
from clustrum import Dataset, Graph, MatrixDistances, SparseDistances, VectorDistances
from clustrum_plugins.numerics.neighbours import nearest as neighbours
from clustrum_plugins.papers.mst_knn.clusterer import MstKnn
from experiments.benchmarks.plain_mst_knn import plain_mst_knn

SHAPES = {
    "cloud": lambda rng, n, d: rng.normal(size=(n, d)),
    "blobs": lambda rng, n, d: rng.normal(size=(n, d)) + 8 * rng.normal(size=(6, d))[rng.integers(6, size=n)],
    "grid": lambda rng, n, d: rng.integers(12, size=(n, d)).astype(float),
    "decimals": lambda rng, n, d: rng.integers(30, size=(n, d)) / 10,
    "copies": lambda rng, n, d: rng.normal(size=(n // 8 + 1, d))[rng.integers(n // 8 + 1, size=n)],
    "one_point": lambda rng, n, d: np.ones((n, d)),
}
seeds, limits = st.integers(0, 2**32), st.sampled_from([None, None, 1, 2, 3])


def answer(distances, max_k=None):
    graph = Graph([str(node) for node in range(len(distances))], None, distances=distances)
    clustering = MstKnn(max_k).cluster(graph, np.random.default_rng(0))
    edges = clustering.tables["forest"].select(pl.col("source", "target").cast(int)).rows()
    return {frozenset(members.tolist()) for members in clustering.members()}, set(edges)


def answer_by_tree(distances, max_k=None):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "FEW_POINTS", 1)
        return answer(distances, max_k)


def groups(table, node="node"):
    return {frozenset(nodes) for nodes in table.group_by("cluster").agg(node)[node].to_list()}


def run(dataset, **params):
    return clustrum.run(dataset, clusterer="mst_knn", metrics=[], analyses=[], params=params)


def test_the_languages_give_the_published_clusters_and_their_picture(data, cli, tmp_path):
    cli(data / "mstknn/dslanguages.csv", "experiment=mst_knn", "out=run", "tracking=none", "report=false")
    result = clustrum.load(tmp_path / "run")
    assert groups(result.clusters) == groups(pl.read_csv(data / "mstknn/dslanguages_published_clusters.csv"), "id")
    assert (result.metrics["n_clusters"], result.metrics["first_k"], len(result.tables["forest"])) == (17, 4, 67)
    assert result.metrics["forest_length"] == pytest.approx(0.091858135)
    assert (tmp_path / "run/figures/forest.png").stat().st_size > 10_000


def test_the_first_600_yeast_genes_give_the_partition_of_the_r_package(data):
    genes = pl.read_csv(data / "mstknn/dsyeastexpression.csv.gz", infer_schema_length=None)
    expected = pl.read_csv(data / "mstknn/dsyeastexpression_first600_clusters.csv")
    assert groups(run(genes.head(600)).clusters) == groups(expected, "id")


def test_an_outlier_joins_its_nearest_cluster_and_the_tables_say_so():
    result = run(Dataset(vectors=np.array([[0, 1, 3, 10, 11.5, 14, 30]]).T, names=list("tuvabcd")))
    assert result.tables["sizes"].rows() == [(0, 4), (1, 3)]
    assert result.tables["partition"].rows() == list(zip([0, 0, 0, 0, 1, 1, 1], "abcdtuv", strict=True))
    assert result.tables["forest"].rows() == [
        (0, "a", "b", 1.5),
        (0, "b", "c", 2.5),
        (0, "c", "d", 16),
        (1, "t", "u", 1),
        (1, "u", "v", 2),
    ]
    assert (result.metrics["first_k"], result.metrics["passes"]) == (1, 1)


@pytest.mark.parametrize("n", [1, 2, 3])
def test_up_to_three_points_are_one_cluster(n, rng):
    assert run(Dataset(vectors=rng.random((n, 2)))).clustering.sizes.tolist() == [n]


@given(seeds, st.sampled_from(list(SHAPES)), st.sampled_from(["euclidean", "manhattan"]), limits)
def test_vectors_and_matrices_match_the_plain_algorithm(seed, shape, metric, max_k):
    rng = np.random.default_rng(seed)
    points = VectorDistances(SHAPES[shape](rng, rng.integers(2, 200), rng.integers(1, 5)), metric)
    expected = plain_mst_knn(points.dense(), max_k)
    assert answer(MatrixDistances(points.dense()), max_k) == expected
    assert answer(points, max_k) == expected
    assert answer_by_tree(points, max_k) == expected


@settings(max_examples=30)
@given(seeds, st.sampled_from(list(SHAPES)), st.sampled_from([1, 2, 2, 3, 20]), st.sampled_from(["1", "3"]))
def test_the_tree_search_matches_the_matrix_on_many_points_and_any_threads(seed, shape, dimensions, threads):
    rng = np.random.default_rng(seed)
    points = VectorDistances(SHAPES[shape](rng, rng.integers(500, 1300), dimensions))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", threads)
        assert answer_by_tree(points) == answer(MatrixDistances(points.dense()))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "correlation"])
def test_the_spanning_tree_is_as_short_as_scipys(metric, rng):
    from clustrum_plugins.numerics.neighbours.tree import KdTree
    from clustrum_plugins.papers.mst_knn.in_tree import TreeSpace

    points = SHAPES["blobs"](rng, 500, 5)
    matrix = np.triu(cdist(points, points, metric.replace("manhattan", "cityblock")), 1)
    lengths = TreeSpace(KdTree(VectorDistances(points, metric))).tree.distance
    np.testing.assert_allclose(np.sort(lengths), np.sort(minimum_spanning_tree(matrix).data), atol=1e-12)


class Capped(MatrixDistances):
    unrelated = 1.0


@given(seeds, st.sampled_from([0.01, 0.04, 0.3]), st.booleans(), limits)
def test_sparse_distances_match_the_plain_algorithm_on_related_pairs(seed, density, uneven, max_k):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 120)
    upper = np.triu(rng.integers(1, 9, (n, n)) / 8 * (rng.random((n, n)) < density), 1)
    closeness = upper + upper.T
    distances = SparseDistances(0.5 + uneven * rng.integers(4, size=n), sparse.csr_array(closeness))
    expected = plain_mst_knn(np.where(closeness > 0, distances.dense(), np.inf), max_k)
    assert answer(distances, max_k) == expected
    if not uneven:
        assert answer(Capped(distances.dense()), max_k) == expected


@pytest.mark.parametrize(
    "params",
    [{"graph.distance": "jaccard", "graph.min_frequency": 1}, {"graph.distance": "matching", "graph.min_frequency": 1}],
)
def test_terms_that_never_occur_together_are_not_chained(params):
    documents = pl.DataFrame({"keywords": [["a", "b"], ["a", "b"], ["a"], ["c", "d"], ["e"], ["f"]]})
    assert groups(run(Dataset(documents=documents), **params).clusters) == set(map(frozenset, ["ab", "cd", "e", "f"]))


def test_documents_with_nothing_in_common_are_not_chained():
    documents = pl.DataFrame({"id": list("pqrs"), "keywords": [["a", "b"], ["a"], ["c"], ["d"]]})
    assert groups(run(Dataset(documents=documents), graph="attributes").clusters) == set(
        map(frozenset, ["pq", "r", "s"])
    )


def test_the_order_of_named_points_changes_nothing_even_with_ties(rng):
    points, names, shuffle = SHAPES["grid"](rng, 90, 2), pl.Series([f"p{i}" for i in range(90)]), rng.permutation(90)
    first, second = Dataset(vectors=points, names=names), Dataset(vectors=points[shuffle], names=names[shuffle])
    assert run(first).clusters.sort("node").equals(run(second).clusters.sort("node"))


def test_max_k_gives_more_clusters_and_leaves_the_shared_graph_as_it_was(rng):
    dataset = Dataset(vectors=rng.random((400, 2)))
    counts = [run(dataset, **{"clusterer.max_k": k}).clustering.n_clusters for k in (None, 1, 2, None)]
    assert counts[1] > counts[2] > counts[0] == counts[3]


def test_an_unweighted_graph_is_warned_of(rng):
    weights = sparse.csr_array(VectorDistances(rng.random((12, 2))).dense())
    assert not any("equally long" in warning for warning in run(weights).record.warnings)
    assert any("equally long" in warning for warning in run(weights.sign()).record.warnings)
