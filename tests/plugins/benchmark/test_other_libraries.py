"""Adapters, overlapping scores and statistics, against the libraries that define them."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import pdist, squareform
from sklearn import cluster, datasets, mixture
from sklearn.metrics import adjusted_rand_score

import clustrum
from clustrum_plugins.benchmark import covers, extra
from clustrum_plugins.benchmark.figures import cliques
from clustrum_plugins.evaluation import significance
from clustrum_plugins.evaluation.significance import friedman

POINTS = datasets.make_blobs(120, centers=4, cluster_std=1.5, random_state=3)[0]
KARATE = nx.Graph(nx.karate_club_graph().edges)


def run(data, method, match_k=None, **values):
    params = {f"clusterer.{name}": value for name, value in values.items()}
    adapter = "sklearn" if method[0].isupper() else "cdlib"
    chosen = {"clusterer": adapter, "params": params | {"clusterer.method": method}}
    return clustrum.run(data, match_k=match_k, metrics=[], analyses=[], **chosen)


def same(result, labels):
    return np.array_equal(result.clustering.labels, clustrum.Clustering(labels).labels)


def communities(result):
    held, names = result.clustering.memberships, result.graph.nodes.cast(int).to_numpy()
    members = result.clustering.members() if held is None else map(np.flatnonzero, held.T.toarray())
    return {frozenset(names[each].tolist()) for each in members if len(each) > 1}


@pytest.mark.parametrize(
    ("estimator", "values"),
    [
        (cluster.DBSCAN, {"eps": 0.9}),
        (cluster.AgglomerativeClustering, {"n_clusters": 5, "linkage": "complete"}),
        (mixture.GaussianMixture, {"n_components": 4, "random_state": 1}),
    ],
)
def test_sklearn_gives_its_own_clusters(estimator, values):
    result = run(POINTS, estimator.__name__, **values)
    assert same(result, estimator(**values).fit_predict(POINTS))
    assert clustrum.Job.from_params(result.params) == result.job


def test_the_named_methods_give_sklearns_clusters():
    assert same(clustrum.run(POINTS, clusterer="hdbscan"), cluster.HDBSCAN(copy=True).fit_predict(POINTS))
    far = datasets.make_blobs(90, centers=3, cluster_std=0.5, random_state=1)[0]
    assert same(clustrum.run(far, clusterer="kmeans", match_k=3), cluster.KMeans(3, random_state=0).fit_predict(far))
    assert clustrum.run(dataset="rings", clusterer="spectral", match_k=2).metrics["ami"] > 0.95


def test_cdlib_gives_its_own_communities():
    from cdlib import algorithms

    for method, values in [("kclique", {"k": 3}), ("greedy_modularity", {})]:
        expected = getattr(algorithms, method)(KARATE, **values).communities
        assert communities(run(KARATE, method, **values)) == set(map(frozenset, expected))
    assert communities(run(KARATE, "slpa")) == communities(run(KARATE, "slpa"))


def test_match_k_steers_them():
    assert run(POINTS, "Birch", match_k=6).clustering.n_clusters == 6
    assert run(POINTS, "DBSCAN", match_k=3, steer="eps:5..0.5").clustering.n_found == 3
    assert run(KARATE, "async_fluid", match_k=3).clustering.n_clusters == 3
    assert run(KARATE, "louvain", match_k=12).clustering.n_clusters in (11, 12, 13)


@pytest.mark.parametrize(
    ("method", "values", "message"),
    [
        ("os.system", {}, "Unknown method"),
        ("convert_graph_formats", {}, "Unknown method"),
        ("FeatureAgglomeration", {}, "Unknown method"),
        ("OPTICS", {"memory": "cache"}, "Unknown parameter"),
        ("DBSCAN", {"epss": 1}, "Did you mean 'eps'"),
        ("DBSCAN", {"eps": -1}, "refused"),
        ("kclique", {}, "Add clusterer.k=VALUE"),
    ],
)
def test_an_adapter_names_only_its_librarys_clusterers(method, values, message):
    with pytest.raises(clustrum.UserError, match=message):
        run(KARATE, method, **values)


def test_a_missing_extra_is_named():
    with pytest.raises(clustrum.UserError, match=r'dataset=lfr needs absent.*pip install ".\[benchmark\]"'):
        extra.version_of("absent", "dataset=lfr")


def test_lfr_has_the_mixing_and_degree_asked_for_and_follows_its_seed():
    one, again, other = (clustrum.create("dataset", "lfr", mixing=0.4, seed=seed).load() for seed in (0, 0, 1))
    labels = one.labels["label"].to_numpy()
    assert np.mean(labels[one.edges.row] != labels[one.edges.col]) == pytest.approx(0.4, abs=0.04)
    assert one.edges.nnz / 500 == pytest.approx(20, rel=0.1)
    assert (one.edges != again.edges).nnz == 0 < (one.edges != other.edges).nnz


def test_an_unweighted_graph_has_jaccard_distances(data):
    graph = clustrum.run(KARATE).graph
    near = (graph.weights.toarray() > 0) | np.eye(34, dtype=bool)
    assert graph.distances.dense() == pytest.approx(squareform(pdist(near, "jaccard")))
    football = {"data": data / "graphs/football.gml", "labels": "value", "clusterer": "hdbscan"}
    assert clustrum.run(**football).metrics["ami"] > 0.8
    assert clustrum.run(**football, params={"graph.distance": "weight"}).metrics["ami"] < 0.01


@pytest.mark.parametrize("seed", range(5))
def test_overlapping_scores_are_cdlibs(seed, monkeypatch):
    from cdlib import NodeClustering, evaluation

    monkeypatch.setattr(covers, "BLOCK_CELLS", 8)
    rng = np.random.default_rng(seed)
    first = rng.integers(4, size=40)
    second = np.where(rng.random(40) < 0.8, first, rng.integers(6, size=40))
    held = [np.eye(own.max() + 1, dtype=bool)[own] for own in (first, second)]
    crisp = [sparse.csr_array(each, dtype=np.int64) for each in held]
    assert covers.omega(*crisp) == pytest.approx(adjusted_rand_score(first, second))
    held = [each | (rng.random(each.shape) < 0.1) for each in held]
    theirs = [NodeClustering([np.flatnonzero(own).tolist() for own in each.T], None, overlap=True) for each in held]
    ours = [sparse.csr_array(each, dtype=np.int64) for each in held]
    assert covers.omega(*ours) == pytest.approx(evaluation.omega(*theirs).score)
    assert covers.onmi(*ours) == pytest.approx(evaluation.overlapping_normalized_mutual_information_MGH(*theirs).score)


@pytest.mark.parametrize("labels", ["a,x\nb,x\nc,x\nc,y\nd,y\ne,y\nf,y\n", "a\tb\tc\nc\td\te\tf\n"])
def test_overlapping_labels_are_read_and_scored(labels, tmp_path):
    (tmp_path / "labels.txt").write_text(labels)
    result = run(nx.Graph(["ab", "bc", "ac", "cd", "ce", "de", "df", "ef"]), "kclique", k=3)
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\na,c\nc,d\nc,e\nd,e\nd,f\ne,f\n")
    result = clustrum.run(tmp_path / "edges.csv", labels=tmp_path / "labels.txt", clusterer=result.job.clusterer)
    assert (result.metrics["onmi"], result.metrics["omega"]) == pytest.approx((1, 1))
    assert result.graph.reference.null_count() == 1
    assert "'c' two labels" in result.record.warnings[0]
    with pytest.raises(clustrum.UserError, match="'c' two labels"):
        clustrum.run(tmp_path / "edges.csv", clusterer="labels", params={"clusterer.file": tmp_path / "labels.txt"})


def test_mcl_keeps_a_node_in_both_clusters_that_it_flows_to():
    assert communities(clustrum.run(nx.path_graph(7), clusterer="mcl")) == {frozenset(range(4)), frozenset(range(3, 7))}


@pytest.mark.parametrize("seed", range(3))
def test_statistics_are_those_of_scipy_and_scikit_posthocs(seed):
    import scikit_posthocs as posthocs

    merits = np.random.default_rng(seed).normal(size=(15, 4)) + 0.7 * np.arange(4)
    ranks = stats.rankdata(-merits, axis=1)
    assert friedman(ranks)[0] == pytest.approx(stats.friedmanchisquare(*merits.T).statistic)
    theirs = posthocs.posthoc_wilcoxon(merits.T.tolist(), p_adjust="holm").to_numpy()
    for other, (p, adjusted) in significance.wilcoxon_holm(merits, 2, all_pairs=True).items():
        assert p == pytest.approx(stats.wilcoxon(merits[:, 2], merits[:, other]).pvalue)
        assert adjusted == pytest.approx(theirs[2, other])
    raw, adjusted = zip(*significance.wilcoxon_holm(merits, 2, all_pairs=False).values(), strict=True)
    assert min(adjusted) == pytest.approx(3 * min(raw))
    order = np.argsort(ranks.mean(axis=0))
    joined = np.eye(4, dtype=bool)
    for first, last in cliques(ranks.mean(axis=0)[order].tolist(), significance.critical_difference(4, 15)):
        joined[first : last + 1, first : last + 1] = True
    assert np.array_equal(joined, posthocs.posthoc_nemenyi_friedman(merits[:, order]).to_numpy() >= 0.05)
