"""FRiS-Tax: worked values, a plain implementation, and awkward inputs."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import clustrum
from clustrum_plugins.papers.fris_tax import pillars
from clustrum_plugins.papers.fris_tax.classes import merge_into_classes
from clustrum_plugins.papers.fris_tax.clusterer import FrisTax
from clustrum_plugins.papers.fris_tax.metrics import RivalSimilarity, Rmsd
from clustrum_plugins.papers.fris_tax.rivals import rival_similarity

LINE = np.array([0, 1, 2, 10, 11, 13, 30, 31])


def matrix_of(points):
    points = np.asarray(points, float).reshape(len(points), -1)
    return cdist(points, points, "cityblock").astype(np.float32)


def graph_of(points, **views):
    names = [str(node) for node in range(len(points))]
    return clustrum.Graph(names, None, distances=clustrum.MatrixDistances(matrix_of(points)), **views)


def cluster(graph, **values):
    return FrisTax(**values).cluster(graph, np.random.default_rng(0))


def test_rival_similarity_is_one_at_the_pillar_and_minus_one_at_the_rival():
    own, rival = [0, 2, 4, 0, 0.2], [4, 2, 0, 0, 0.6]
    assert rival_similarity(own, rival) == pytest.approx([1, 0, -1, 0, 1 / 2])


def test_the_worked_steps_on_a_line():
    steps = list(pillars.search(matrix_of(LINE), 5.0, 6))
    assert [LINE[step.pillars].tolist() for step in steps] == [[11, 1, 30, 13, 0, 2][:k] for k in range(1, 7)]
    table = np.array([(step.virtual_similarity, step.mean_of_all, step.mean_of_members) for step in steps]).T
    assert table[0] == pytest.approx([-0.010268, 0.405655, 0.761905, 0.833333, 0.875, 0.916667], abs=1e-6)
    assert table[1, 1:] == pytest.approx([0.694494, 0.881548, 0.878509, 0.841009, 0.924342], abs=1e-6)
    assert table[2, 1:] == pytest.approx([0.592659, 0.810476, 0.757018, 0.576023, 0.697368], abs=1e-6)


def test_the_pillars_own_scores_would_inflate_k():
    clustering = cluster(graph_of(LINE), rival=5, max_k=6)
    assert clustering.labels.tolist() == [0, 0, 0, 1, 1, 1, 2, 2]
    assert LINE[clustering.representatives].tolist() == [1, 11, 30]
    assert list(clustering.curves["rival_similarity_by_k"]) == [2, 3, 4, 5, 6]
    inflated = cluster(graph_of(LINE), rival=5, max_k=6, criterion="all")
    assert inflated.n_clusters == 6
    assert "max_k" in inflated.warnings[0]


def test_reselection_moves_a_pillar():
    first, second = pillars.search(matrix_of(range(14)), 14.0, 2)
    assert (first.pillars.tolist(), second.pillars.tolist()) == ([6], [5, 11])
    assert second.mean_of_all == pytest.approx(0.571684, abs=1e-6)


def test_the_worked_scores():
    graph = graph_of(LINE, reference=list("AABBBBCC"))
    clustering = cluster(graph, rival=5, k=3)
    assert clustrum.create("metric", "purity").score(graph, clustering) == 0.875
    assert Rmsd().score(graph, clustering) == 1
    assert RivalSimilarity().score(graph, clustering) == pytest.approx(0.810476, abs=1e-6)


def test_medoids_serve_where_a_method_names_no_pillars():
    graph, clustering = graph_of(LINE), clustrum.Clustering([0, 0, 0, 1, 1, 1, 2, 2])
    assert Rmsd().score(graph, clustering) == 1
    assert RivalSimilarity().score(graph, clustering) == pytest.approx(0.810476, abs=1e-6)
    with pytest.raises(clustrum.Undefined):
        RivalSimilarity().score(graph, clustrum.Clustering([0] * 8))


def test_clusters_that_touch_merge():
    halves = matrix_of(range(14)), np.array([3, 10], np.int32)
    assert merge_into_classes(*halves, 0.2, 7).tolist() == [0, 0]
    assert merge_into_classes(*halves, 1 / 7, 7).tolist() == [0, 1]  # 6 and 7 score 1/7, and the border is strict
    assert cluster(graph_of(LINE), rival=5, k=3, merge=True).n_clusters == 3


def test_a_class_keeps_its_pillars():
    clustering = cluster(graph_of([*range(40), *range(200, 210)]), k=4, merge=True)
    assert clustering.labels.tolist() == [0] * 40 + [1] * 10
    assert len(clustering.representatives) == 4
    assert [level.max() + 1 for level in clustering.levels] == [4, 2]


def plain_search(d, rival, limit):
    """The definition, in exact arithmetic."""

    def f(own, other):
        return Fraction(other - own, other + own) if own + other else 0

    nodes, chosen = range(len(d)), []
    while len(chosen) < limit and (candidates := [c for c in nodes if all(d[c][p] for p in chosen)]):
        chosen.append(max(candidates, key=lambda c: sum(f(min(d[z][p] for p in [*chosen, c]), rival) for z in nodes)))
        owner = [min(range(len(chosen)), key=lambda j: d[z][chosen[j]]) for z in nodes]
        for j in range(len(chosen) if len(chosen) > 1 else 0):
            rivals = {z: min(d[z][p] for p in chosen[:j] + chosen[j + 1 :]) for z in nodes if owner[z] == j}
            support = {c: sum(f(d[z][c], far) for z, far in rivals.items()) for c in rivals}
            chosen[j] = max([chosen[j], *rivals], key=support.get)
        yield list(chosen)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, max_size=24), st.integers(1, 20))
def test_it_follows_the_definition_through_ties_and_duplicates(points, rival):
    matrix = matrix_of(points)
    found = [step.pillars.tolist() for step in pillars.search(matrix, float(rival), 7)]
    assert found == list(plain_search(matrix.astype(int).tolist(), rival, 7))


def test_threads_change_nothing(monkeypatch, rng):
    graph = graph_of(rng.integers(30, size=(900, 2)))
    outcomes = []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        clustering = cluster(graph)
        outcomes.append((clustering.labels.tolist(), clustering.curves))
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("scale", [1e-12, 1, 1e20])
def test_it_finds_the_number_of_blobs_at_any_scale(scale):
    points, blobs = make_blobs(300, centers=[(0, 0), (20, 0), (0, 20), (20, 20), (40, 40)], random_state=0)
    assert adjusted_rand_score(blobs, cluster(graph_of(points * scale)).labels) == 1


@pytest.mark.parametrize("points", [[3], [3, 4], [5, 5, 5, 5]])
def test_too_few_distinct_nodes_make_one_cluster(points):
    assert cluster(graph_of(points)).n_clusters == 1
    assert "was cut to 1" in cluster(graph_of(points), k=3).warnings[0]


def test_a_node_with_no_edge_stays_alone_unless_k_is_set():
    triangle = np.ones((3, 3))
    graph = clustrum.Graph(list("abcdefgh"), sparse.block_diag([[[0]], triangle, triangle, [[0]]]))
    assert cluster(graph).labels.tolist() == [2, 0, 0, 0, 1, 1, 1, 3]
    forced = cluster(graph, k=2)
    assert forced.n_clusters == 2
    assert "25% of the nodes are as near to a rival" in forced.warnings[0]
    assert cluster(clustrum.Graph(list("abc"), sparse.csr_array((3, 3)))).n_clusters == 3


def test_what_cannot_be_held_is_refused():
    huge = clustrum.Graph(list("abc"), None, distances=clustrum.VectorDistances(np.array([[0], [1], [1e60]])))
    with pytest.raises(clustrum.UserError, match="Rescale"):
        cluster(huge)
    many = clustrum.VectorDistances(np.zeros((2_000_000, 1)))
    with pytest.raises(clustrum.UserError, match="GB"):
        cluster(clustrum.Graph(["a"], None, distances=many))
