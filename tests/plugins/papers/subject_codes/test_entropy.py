import itertools

import numpy as np
import pytest

import clustrum
from clustrum_plugins.papers.subject_codes import entropy_search
from clustrum_plugins.papers.subject_codes.entropy import Entropy
from clustrum_plugins.papers.subject_codes.metrics import ExpectedEntropy, WithinMatching


def search(graph, seed=0, **parameters):
    return Entropy(**parameters).cluster(graph, np.random.default_rng(seed))


def objective_of(graph, labels, objective="entropy"):
    clustering = clustrum.Clustering(labels)
    if objective == "entropy":
        return ExpectedEntropy().score(graph, clustering)
    return WithinMatching().score(graph, clustering) * np.count_nonzero(np.diff(graph.incidence.indptr))


@pytest.mark.parametrize("proposal", ["best", "random"])
def test_the_toys_optimum(toy, terms_graph, proposal):
    graph = terms_graph(toy)
    before, after = objective_of(graph, [0, 0, 1, 1, 1, 1]), objective_of(graph, [0, 0, 0, 1, 1, 1])
    assert (before, after - before) == pytest.approx((2.367124, -0.139324), abs=1e-6)
    splits = [(0, *rest) for rest in itertools.product((0, 1), repeat=5) if any(rest)]
    assert len(splits) == 31
    assert min(splits, key=lambda labels: objective_of(graph, labels)) == (0, 0, 0, 1, 1, 1)
    found = search(graph, k=2, n_init=5, proposal=proposal)
    assert found.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert list(found.curves["entropy"].values())[-1] == pytest.approx(2.227800, abs=1e-6)


@pytest.mark.parametrize("objective", ["entropy", "hamming"])
@pytest.mark.parametrize("proposal", ["best", "random"])
@pytest.mark.parametrize(("seed", "k"), [(0, 2), (1, 5), (2, 9)])
def test_no_single_move_improves_the_result(terms_graph, random_documents, seed, k, proposal, objective):
    graph = terms_graph(random_documents(seed))
    found = search(graph, seed, k=k, proposal=proposal, objective=objective)
    reached, curve = objective_of(graph, found.labels, objective), list(found.curves[objective].values())
    assert (found.n_clusters, found.metrics["converged"]) == (k, True)
    assert curve[-1] == pytest.approx(reached, rel=1e-12)
    assert curve == sorted(curve, reverse=True)
    assert curve[0] > curve[-1]
    for term, cluster in itertools.product(range(len(graph)), range(k)):
        moved = found.labels.copy()
        moved[term] = cluster
        assert objective_of(graph, moved, objective) >= reached - 1e-10


@pytest.mark.parametrize("proposal", ["best", "random"])
def test_kept_and_recounted_tallies_give_the_same_search(terms_graph, random_documents, monkeypatch, proposal):
    graph, found = terms_graph(random_documents(3, 600, 80)), []
    for rare in (1, 8, 10**9):
        monkeypatch.setattr(entropy_search, "RARE", rare)
        found.append(search(graph, k=7, proposal=proposal).curves)
    assert found[0] == found[1] == found[2]


def test_order_of_documents_and_threads_change_nothing(terms_graph, random_documents, monkeypatch):
    documents, found = random_documents(4, 400, 60), []
    for threads, ordered in (("1", documents), ("3", documents[::-1])):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(search(terms_graph(ordered), k=6, n_init=4))
    assert found[0].labels.tolist() == found[1].labels.tolist()
    assert found[0].curves == found[1].curves


def test_restarts_keep_the_best(terms_graph, random_documents):
    graph = terms_graph(random_documents(5, 400, 90))
    ends = [objective_of(graph, search(graph, k=12, n_init=n_init).labels) for n_init in (1, 3, 12)]
    assert ends == sorted(ends, reverse=True)
    assert ends[0] > ends[-1]


def test_a_search_that_is_cut_short_says_so(terms_graph, random_documents):
    found = search(terms_graph(random_documents(0)), k=5, max_sweeps=1)
    assert found.metrics == {"sweeps": 1, "converged": False}
    assert "max_sweeps" in found.warnings[0]


@pytest.mark.parametrize("proposal", ["best", "random"])
@pytest.mark.parametrize("documents", [[["a"]], [["a"], ["b"], ["c"], ["d"]], [list("abcdefgh")] * 9])
def test_one_term_no_pair_and_all_ties(terms_graph, documents, proposal):
    graph = terms_graph(documents)
    for k in range(1, len(graph) + 1):
        found = search(graph, k=k, proposal=proposal)
        assert (found.n_clusters, found.metrics["converged"]) == (k, True)


def test_more_clusters_than_terms_are_refused(toy, terms_graph):
    with pytest.raises(clustrum.UserError, match="6 nodes cannot make 7"):
        search(terms_graph(toy), k=7)
