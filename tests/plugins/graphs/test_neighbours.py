import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

import clustrum
from clustrum import Dataset, MatrixDistances, UserError, VectorDistances
from clustrum_plugins.graphs.neighbours import Neighbours
from clustrum_plugins.numerics.neighbours import nearest as neighbours

METRICS = ["euclidean", "manhattan", "cosine", "correlation"]


@pytest.fixture(params=["blocks", "tree"])
def either_search(request, monkeypatch):
    if request.param == "tree":
        monkeypatch.setattr(neighbours, "FEW_POINTS", 1)


@pytest.mark.parametrize("metric", METRICS)
def test_neighbours_are_those_of_scikit_learn(metric, either_search, rng):
    points = rng.normal(size=(700, 6)) + 1
    apart, found = NearestNeighbors(n_neighbors=40, metric=metric, algorithm="brute").fit(points).kneighbors()
    ours = neighbours.nearest(VectorDistances(points, metric), 40)
    np.testing.assert_array_equal(ours[0], found)
    np.testing.assert_allclose(ours[1], apart, atol=1e-9)


@pytest.mark.parametrize("metric", METRICS[:2])
@pytest.mark.parametrize("n", [2, 32, 33, 65, 900])
def test_ties_go_to_the_lower_index(metric, n, either_search, rng):
    points = VectorDistances(rng.integers(6, size=(n, 3)) / 10, metric)
    matrix, k = points.dense() + np.diag(np.full(n, np.inf)), min(n - 1, 12)
    np.testing.assert_array_equal(neighbours.nearest(points, k)[0], np.argsort(matrix, kind="stable")[:, :k])


def test_many_points_have_the_neighbours_of_scipys_tree(rng):
    points = rng.normal(size=(140_000, 2))
    apart, found = KDTree(points).query(points, 4)
    ours = neighbours.nearest(VectorDistances(points), 3)
    np.testing.assert_array_equal(ours[0], found[:, 1:])
    np.testing.assert_allclose(ours[1], apart[:, 1:])


def test_weights_of_a_worked_example():
    graph = Neighbours(k=2).build(Dataset(vectors=np.array([[0.0, 1, 3, 7]]).T))
    assert not graph.is_ready("weights")
    expected = {(0, 1): 1, (0, 2): (1 / 3 + 2 / 3) / 2, (1, 2): (1 / 2 + 1) / 2, (1, 3): 4 / 6 / 2, (2, 3): 1 / 2}
    assert {(a, b): weight for a, b, weight in zip(*graph.edges(), strict=True)} == pytest.approx(expected)


def test_a_matrix_gives_the_graph_of_its_points_in_any_order_and_unit(rng):
    points, names, shuffle = rng.random((60, 3)), np.array([f"p{i}" for i in range(60)]), rng.permutation(60)
    first = Neighbours().build(Dataset(vectors=points, names=names))
    second = Neighbours().build(
        Dataset(distances=VectorDistances(points[shuffle] * 1024).dense(), names=names[shuffle])
    )
    assert isinstance(second.distances, MatrixDistances)
    assert first.nodes.to_list() == second.nodes.to_list() == names.tolist()
    assert (first.weights != second.weights).nnz == 0


@pytest.mark.parametrize("clusterer", ["mcl", "cpcl", "leiden", "mst_knn"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_identical_points_stay_together(clusterer, metric, rng):
    site = rng.permutation(np.repeat(np.arange(105), [150, 40, 12, 6, 2] + [1] * 100))
    points = rng.normal(size=(105, 3))[site]
    result = clustrum.run(points, graph=Neighbours(metric), clusterer=clusterer, metrics=[], analyses=[])
    assert len(set(zip(site, result.clustering.labels, strict=True))) == 105


@pytest.mark.parametrize("metric", METRICS)
def test_copies_have_the_full_weight_and_keep_their_other_neighbours(metric, either_search, rng):
    site = np.repeat(np.arange(20), 8)
    lower, higher, weight = Neighbours(metric, k=12).build(Dataset(vectors=rng.random((20, 7))[site])).edges()
    assert weight[site[lower] == site[higher]].tolist() == [1] * (20 * 28)
    assert weight.min() > 0.1


@pytest.mark.parametrize("clusterer", ["mcl", "cpcl", "leiden"])
def test_the_defaults_find_the_seven_groups_of_hepta(clusterer, data):
    files = data / "points/fcps_hepta.data.gz", data / "points/fcps_hepta.labels0.gz"
    assert clustrum.run(files[0], labels=files[1], clusterer=clusterer, analyses=[]).metrics["ari"] > 0.8


@pytest.mark.parametrize(
    ("metric", "row", "words"),
    [
        ("cosine", [0, 0, 0], "only zeros"),
        ("correlation", [0.1, 0.1, 0.1], "one value throughout"),
        ("euclidean", [1, np.nan, 0], "missing"),
        ("euclidean", [1, -1e200, 0], "beyond"),
    ],
)
def test_a_point_with_no_distance_is_refused_by_name(metric, row, words):
    with pytest.raises(UserError, match=f"'odd' has .*{words}"):
        Neighbours(metric).build(Dataset(vectors=np.array([[1, 2, 3], row, [3, 1, 1]]), names=["a", "odd", "c"]))


def test_small_inputs_do_not_load_the_kernels_for_large_ones():
    script = """
import sys, numpy, clustrum
points = numpy.random.default_rng(0).random((200, 2))
clustrum.build_graph(clustrum.create("graph", "neighbours"), clustrum.Dataset(vectors=points)).weights
assert "numba" not in sys.modules
clustrum.run(points, clusterer="mst_knn", analyses=[])
assert "clustrum_plugins.numerics.neighbours.search" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
