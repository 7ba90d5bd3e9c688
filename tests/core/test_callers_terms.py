"""Results in the caller's order and keys, noise as noise, and the methods as scikit-learn's estimators."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.cluster import HDBSCAN
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import clustrum

X, Y = make_blobs(120, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)


@pytest.mark.parametrize("key", [int, lambda node: (node % 7, node), "n{}".format], ids=["numbers", "tuples", "text"])
@pytest.mark.parametrize("clusterer", ["leiden", "mcl", "fris_tax"])
def test_labels_follow_the_callers_nodes_and_the_order_changes_no_cluster(rng, tmp_path, key, clusterer):
    cliques, found = nx.relabel_nodes(nx.ring_of_cliques(5, 6), key), []
    truth = {key(node): node // 6 for node in range(30)}
    for turn in range(2):
        graph = nx.Graph()
        graph.add_nodes_from(key(int(node)) for node in rng.permutation(30))
        graph.add_edges_from(cliques.edges)
        run = clustrum.run(
            graph, clusterer=clusterer, labels=truth, analyses=[], out=tmp_path / str(turn), report=False
        )
        assert run.keys == list(graph) == list(run.to_networkx())
        assert run.metrics["ari"] == pytest.approx(adjusted_rand_score([truth[node] for node in graph], run.labels))
        assert nx.utils.edges_equal(run.to_networkx().edges, graph.edges)
        stored = clustrum.load(tmp_path / str(turn)).clustering
        assert stored.labels.tolist() == run.clustering.labels.tolist() == run.labels.tolist()
        assert np.array_equal(stored.representatives, run.clustering.representatives)
        found.append(dict(zip(graph, run.labels, strict=True)))
    assert found[0] == found[1]


def test_labels_follow_a_frames_index(rng):
    frame = pd.DataFrame(X, columns=["x", "y"], index=rng.permutation(120) + 5)
    run = clustrum.run(frame, dataset="points", clusterer="kmeans", match_k=3, analyses=[])
    assert (run.keys, adjusted_rand_score(Y, run.labels)) == (list(frame.index), 1)
    assert np.array_equal(run.graph.coordinates, X)


def test_noise_stays_noise(call, tmp_path, rng):
    points = np.vstack([X, rng.uniform(-15, 25, (30, 2))])
    theirs = HDBSCAN(copy=True).fit_predict(points)
    np.savetxt(tmp_path / "points.txt", points)
    printed = call("points.txt", "dataset=points", "clusterer=hdbscan", "out=run", "tracking=none")
    assert f"{theirs.max() + 1} clusters of 150 objects, with {np.sum(theirs < 0)} as noise" in printed
    run = clustrum.load(tmp_path / "run")
    assert run.metrics["n_clusters"] == run.clustering.n_found == theirs.max() + 1
    assert np.array_equal(run.labels < 0, theirs < 0) and adjusted_rand_score(theirs, run.labels) == 1
    assert "noise" in call("explain", "run", str(theirs.argmin()))
    assert "Clusters: the same" in call("replay", "run")
    assert f"This gave {theirs.max() + 1} clusters" in (run.folder / "report.html").read_text()
    call("points.txt", "dataset=points", "clusterer=hdbscan", "clusterer.noise=nearest", "out=all", "tracking=none")
    assert f"{np.sum(theirs < 0)} moved. Clusters: {theirs.max() + 1} kept, 0 split" in call("diff", "run", "all")
    again = clustrum.run(
        points, dataset="points", clusterer="labels", params={"clusterer.file": run.folder / "clusters.csv"}
    )
    assert np.array_equal(again.labels, run.labels)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["mcl", "leiden", "mst_knn", "hdbscan"])
def test_an_estimator_passes_scikit_learns_checks(name):
    assert [
        each for each in check_estimator(clustrum.as_estimator(name), on_fail=None) if each["status"] == "failed"
    ] == []


@pytest.mark.filterwarnings("ignore:X was taken")
def test_an_estimator_is_the_method_whatever_form_its_input_has():
    ours = clustrum.as_estimator("mcl", inflation=1.3)
    expected = clustrum.run(X, dataset="points", clusterer="mcl", params={"clusterer.inflation": 1.3}, analyses=[])
    assert np.array_equal(pickle.loads(pickle.dumps(clone(ours).fit(X))).labels_, expected.labels)
    graph = kneighbors_graph(X, 15)
    for given, settings in (
        (graph, {}),
        (kneighbors_graph(X, 15, mode="distance"), {}),
        ((graph + graph.T).toarray(), {"affinity": "precomputed"}),
        (pairwise_distances(X), {"metric": "precomputed"}),
    ):
        assert adjusted_rand_score(Y, clone(ours).set_params(**settings).fit_predict(given)) == 1
    pipeline = make_pipeline(StandardScaler(), KNeighborsTransformer(n_neighbors=15), ours)
    assert adjusted_rand_score(Y, pipeline.fit_predict(X)) == 1
    with pytest.warns(UserWarning, match="ignores the direction"):
        clone(ours).set_params(affinity="precomputed").fit(kneighbors_graph(X, 15, mode="distance"))
    with pytest.raises(ValueError, match="inflatoin"):
        clustrum.as_estimator("mcl", inflatoin=2)


@pytest.mark.parametrize("y", [Y, None], ids=["labels", "no labels"])
@pytest.mark.parametrize("form", ["points", "weights", "distances"])
def test_a_grid_search_finds_the_resolution(form, y):
    settings = {"weights": {"affinity": "precomputed"}, "distances": {"metric": "precomputed"}}.get(form, {})
    given = {"points": X, "weights": kneighbors_graph(X, 20), "distances": pairwise_distances(X)}[form]
    grid = {"resolution": [20, 0.5]}
    search = GridSearchCV(clustrum.as_estimator("leiden", **settings), grid, cv=2, error_score="raise").fit(given, y)
    assert search.best_params_ == {"resolution": 0.5}
