import numpy as np
import pytest
from sklearn.metrics import silhouette_score

import clustrum
from clustrum import Clustering, Dataset, Undefined
from clustrum_plugins.graphs.neighbours import Neighbours
from clustrum_plugins.scores.silhouette import Silhouette


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "correlation"])
def test_it_equals_scikit_learns_with_singletons_and_copies(metric, rng):
    labels = np.concatenate([rng.integers(4, size=1200), [4, 5, 6, 6]])
    points = rng.normal(size=(len(labels), 4)) + 2 * rng.normal(size=(7, 4))[labels]
    points[-1] = points[-2]
    score = Silhouette().score(Neighbours(metric).build(Dataset(vectors=points)), Clustering(labels))
    assert score == pytest.approx(silhouette_score(points, labels, metric=metric), abs=1e-7)


def test_it_scores_terms_by_their_distances(toy):
    result = clustrum.run(toy, clusterer="mst_knn", metrics=["silhouette"], analyses=[])
    expected = silhouette_score(result.graph.distances.dense(), result.clustering.labels, metric="precomputed")
    assert result.metrics["silhouette"] == pytest.approx(expected)


def test_a_sample_is_near_the_whole_even_with_many_small_clusters_and_says_so(rng):
    points = rng.random((2000, 2))
    params = {"clusterer.max_k": 1, "metric.silhouette.sample": 300}
    result = clustrum.run(points, clusterer="mst_knn", metrics=["silhouette"], analyses=[], params=params)
    whole = silhouette_score(points, result.clustering.labels)
    assert 1e-6 < abs(result.metrics["silhouette"] - whole) < 0.04
    assert any("sample of 300 of the 2,000" in note for note in result.record.notes)
    assert Silhouette().note(result.graph) is None


@pytest.mark.parametrize(("labels", "reason"), [([0, 0, 0], "only one cluster"), ([0, 1, 2], "alone")])
def test_it_is_undefined_for_one_cluster_or_all_singletons(labels, reason):
    with pytest.raises(Undefined, match=reason):
        Silhouette().score(Neighbours().build(Dataset(vectors=np.eye(3))), Clustering(labels))
