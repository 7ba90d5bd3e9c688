import numpy as np
import pytest

import clustrum


def load(name, **values):
    return clustrum.create("dataset", name, **values).load()


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [("iris", (150, 4), 3), ("wine", (178, 13), 3), ("breast_cancer", (569, 30), 2), ("digits", (1797, 64), 10)],
)
def test_bundled_sets(name, shape, classes):
    dataset = load(name)
    assert (dataset.vectors.shape, dataset.labels["label"].n_unique()) == (shape, classes)


def test_blobs_have_their_spread_and_follow_their_seed():
    dataset = load("blobs", n=3000, groups=3, dimensions=4, spread=0.5)
    assert dataset.vectors[dataset.labels["label"] == "1"].std(axis=0) == pytest.approx([0.5] * 4, rel=0.1)
    assert np.array_equal(load("blobs").vectors, load("blobs").vectors)
    assert not np.array_equal(load("blobs").vectors, load("blobs", seed=1).vectors)


@pytest.mark.parametrize("mixing", [0, 0.3, 1])
def test_a_planted_graph_has_its_degree_and_mixing(mixing):
    dataset = load("planted", n=5000, groups=7, degree=10, mixing=mixing)
    groups = dataset.labels["label"].to_numpy()
    assert dataset.edges.nnz == pytest.approx(25_000, rel=0.02)
    assert np.mean(groups[dataset.edges.row] != groups[dataset.edges.col]) == pytest.approx(mixing, abs=0.015)
