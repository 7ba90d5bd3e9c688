import numpy as np
import pytest

import clustrum
from clustrum.drawing import painting


@pytest.fixture
def scenes(monkeypatch):
    """The scenes that get painted."""
    painted, paint = [], painting.paint
    monkeypatch.setattr(
        painting, "paint", lambda scene, *rest, **more: painted.append(scene) or paint(scene, *rest, **more)
    )
    return painted


@pytest.mark.parametrize("dimensions", [2, 5])
def test_every_edge_is_drawn_even_between_copies(dimensions, rng, scenes):
    points = np.tile(rng.random((40, dimensions)), (2, 1))
    result = clustrum.run(points, clusterer="mst_knn", metrics=[], analyses=["forest"])
    assert (len(scenes[0].ends), len(scenes[0].nodes)) == (80 - result.clustering.n_clusters, 80)


def test_a_large_forest_shows_one_connected_piece_of_each_large_tree_and_says_so(rng, scenes):
    params = {"clusterer.max_k": 2}
    result = clustrum.run(rng.random((1500, 3)), clusterer="mst_knn", metrics=[], analyses=["forest"], params=params)
    edges, dots = len(scenes[0].ends), len(scenes[0].nodes)
    assert dots - edges == 30 < result.clustering.n_clusters
    assert f"{dots} nodes, connected, of the 30 largest" in result.record.captions["forest"]


def test_another_clusterer_has_no_forest(rng):
    result = clustrum.run(rng.random((20, 2)), clusterer="cpcl", metrics=[], analyses=["forest"])
    assert "mst_knn" in result.record.missing["forest"]
