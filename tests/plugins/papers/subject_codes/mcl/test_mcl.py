"""Markov clustering on worked values and awkward graphs."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import clustrum
from clustrum_plugins.papers.subject_codes.mcl import Mcl
from clustrum_plugins.papers.subject_codes.mcl.process import Process
from experiments.benchmarks.mcl_peer import planted_groups


def process_of(weights, method):
    return Process(
        weights, **{name: value for name, value in method.values().items() if name not in ("overlap", "max_rounds")}
    )


def graph_of(weights):
    return clustrum.Graph([f"{node:06}" for node in range(weights.shape[0])], weights)


def linked(one, other, weights=1.0, n=None):
    n = n or max(np.max(one), np.max(other)) + 1
    matrix = sparse.csr_array((np.broadcast_to(weights, len(one)).astype(float), (one, other)), (n, n))
    return graph_of(matrix.maximum(matrix.T))


def path(n):
    return linked(np.arange(n - 1), np.arange(1, n))


def cluster(graph, **parameters):
    return Mcl(**parameters).cluster(graph, np.random.default_rng(0))


def groups(clustering):
    return sorted(members.tolist() for members in clustering.members())


def dense(process):
    columns, lengths, rows, values = process.flow.piece(np.arange(process.n))
    return sparse.coo_array((values, (rows, np.repeat(columns, lengths))), (process.n, process.n)).toarray()


@pytest.fixture
def counts(toy, terms_graph):
    return terms_graph(toy, weight="count")


def test_the_first_round_has_the_worked_values(counts):
    process = process_of(counts.weights, Mcl(inflation=1.5, loops="one"))
    assert dense(process)[:, 0] == pytest.approx([0.2, 0.6, 0.2, 0, 0, 0])
    process.run_round()
    inflated = dense(process)[:, 0]
    assert inflated == pytest.approx([0.533853, 0.276185, 0.170189, 0.019772, 0, 0], abs=1e-6)
    squared = inflated ** (1 / 1.5)
    assert squared / squared.sum() == pytest.approx([0.45, 0.29, 0.21, 0.05, 0, 0], abs=1e-6)


def test_the_toy_corpus_has_the_worked_result(counts):
    found = cluster(counts, inflation=1.5, loops="one")
    assert groups(found) == [[0, 1, 2], [3, 4, 5]]
    assert counts.nodes.gather(found.representatives).to_list() == ["a", "b", "e"]
    assert found.metrics["rounds"] == len(found.curves["chaos"]) == 12
    assert found.curves["chaos"][12] < 1e-4 <= found.curves["chaos"][11]
    assert not found.warnings


def test_a_node_between_two_clusters_joins_the_first_and_is_counted():
    found = cluster(path(5))
    assert groups(found) == [[0, 1, 2], [3, 4]]
    assert found.metrics["overlapping_nodes"] == 1
    assert found.tables["overlap"].rows() == [("000002", 0), ("000002", 1)]
    assert groups(cluster(path(5), overlap="split")) == [[0, 1], [2], [3, 4]]


@pytest.mark.parametrize(("loops", "n_clusters"), [("max", 1), ("one", 2), (1, 2), (100, 1)])
def test_weak_loops_part_two_strongly_joined_nodes(loops, n_clusters):
    assert cluster(linked([0], [1], 100), loops=loops).n_clusters == n_clusters


def test_weights_decide_the_clusters():
    ring = [0, 1, 2, 3], [1, 2, 3, 0]
    assert groups(cluster(linked(*ring, [9, 1, 9, 1]))) == [[0, 1], [2, 3]]
    assert groups(cluster(linked(*ring, [1, 9, 1, 9]))) == [[0, 3], [1, 2]]


@pytest.mark.parametrize("unit", [1e-300, 1e307])
def test_the_unit_of_the_weights_does_not_matter(counts, unit):
    assert groups(cluster(graph_of(counts.weights * unit))) == groups(cluster(counts))


@pytest.mark.parametrize("n", [1, 2, 40])
def test_nodes_without_edges_are_singletons(n):
    assert cluster(graph_of(sparse.csr_array((n, n)))).n_clusters == n
    assert cluster(linked([0], [1], n=n + 2)).sizes.tolist() == [2] + [1] * n


def plain_round(matrix, settings):
    """One round as the program's manual defines it, on a dense matrix."""
    squared = matrix @ matrix
    for column in squared.T:
        ranked = np.r_[np.sort(column)[::-1], np.zeros(settings.recover)]
        kept = column >= 0.99999 / settings.prune

        def starved(kept, column=column):
            return column[kept].sum() < settings.recover_below and kept.sum() < settings.recover

        if starved(kept):
            kept = column >= ranked[settings.recover - 1]
        elif kept.sum() > settings.select:
            selected = column >= ranked[settings.select - 1]
            kept = kept & (column >= ranked[settings.recover - 1]) if starved(selected) else selected
        column *= kept
    return squared**settings.inflation / (squared**settings.inflation).sum(axis=0), 1 - squared.sum(axis=0).mean()


@given(
    seed=st.integers(0, 999),
    density=st.sampled_from([0.01, 0.04, 0.5]),
    inflation=st.sampled_from([1.5, 2, 2.7]),
    prune=st.sampled_from([20, 100, 10_000]),
    select=st.integers(2, 30),
    recover=st.integers(2, 40),
)
def test_a_round_equals_plain_arithmetic(seed, density, **parameters):
    half = sparse.triu(sparse.random_array((150, 150), density=density, rng=seed))
    process = process_of(graph_of(half + half.T).weights, settings := Mcl(loops=0.7, **parameters))
    expected, expected_loss = plain_round(dense(process).astype(float), settings)
    _, lost = process.run_round()
    assert np.abs(dense(process) - expected).max() < 1e-5
    assert lost == pytest.approx(expected_loss, abs=1e-5)


def test_flows_are_exactly_the_same_for_any_threads_and_numbering(monkeypatch, rng):
    weights = graph_of(planted_groups(1, 600, 40, 0.3) > 0).weights
    order = rng.permutation(600)

    def after_four_rounds(weights, threads):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        process = process_of(graph_of(weights).weights, Mcl(prune=300, select=60, recover=90))
        return [process.run_round() for _ in range(4)], dense(process)

    curve, flows = after_four_rounds(weights, "1")
    other_curve, other_flows = after_four_rounds(weights[order][:, order], "3")
    assert curve == other_curve
    assert np.array_equal(flows[order][:, order], other_flows)


@pytest.mark.parametrize("inflation", [1.1, 2])
@pytest.mark.parametrize("tied", [True, False])
def test_a_hub_joined_to_half_the_nodes_cannot_fill_the_matrix(rng, tied, inflation):
    leaves = np.arange(1, 1001)
    star = linked(0 * leaves, leaves, 1 if tied else rng.uniform(1, 2, 1000), n=2000)
    settings = {"prune": 200, "select": 20, "recover": 30, "inflation": inflation}
    process = process_of(star.weights, Mcl(**settings))
    process.run_round()
    assert process.flow.lengths.max() <= 30
    found = cluster(star, **settings)
    assert found.sizes[:2].tolist() == [1001, 1]
    assert found.metrics["max_pruned_mass"] == pytest.approx(0.24, abs=0.01)  # half the columns lose nearly half


def test_a_clique_larger_than_a_column_stays_whole():
    assert cluster(graph_of(np.ones((100, 100))), select=10, recover=12).n_clusters == 1


def test_columns_that_cannot_change_are_left_out_of_later_rounds():
    process = process_of(graph_of(sparse.block_diag([np.ones((5, 5)), path(7).weights])).weights, Mcl())
    process.run_round()
    assert sorted(process.active) == list(range(5, 12))
    assert dense(process)[:5, :5] == pytest.approx(0.2)


def test_stopping_early_gives_a_partition_and_a_warning():
    found = cluster(path(30), max_rounds=2)
    assert len(found) == 30
    assert "not converged after 2 rounds" in found.warnings[0]


def test_match_k_steers_the_inflation():
    weights = planted_groups(0, 240, 40, 0.3)
    result = clustrum.run(weights, dataset="edges", clusterer=Mcl(inflation=6), match_k=6, metrics=[], analyses=[])
    assert result.clustering.n_clusters == 6
    assert result.clustering.metrics["matched_inflation"] < 6


@pytest.mark.parametrize("wrong", [{"inflation": 0.5}, {"inflation": 1}, {"loops": 0}, {"loops": "two"}])
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(clustrum.UserError, match=f"clusterer.{next(iter(wrong))} must be"):
        Mcl(**wrong)


def test_a_hub_whose_first_round_would_take_hours_is_refused(rng):
    n = 1_100_000
    star = sparse.coo_array((np.ones(n - 1), (np.zeros(n - 1, int), np.arange(1, n))), (n, n))
    graph = clustrum.Graph(pl.int_range(n, eager=True), star + star.T)
    with pytest.raises(clustrum.UserError, match=r"up to 1,099,999 neighbours each\. Use clusterer=leiden"):
        Mcl().cluster(graph, rng)
