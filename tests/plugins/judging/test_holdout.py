from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import optimize, sparse

import clustrum
from clustrum_plugins.corpus.model import Corpus
from clustrum_plugins.evaluation import resampling
from clustrum_plugins.evaluation.resampling import Original, match_terms
from clustrum_plugins.judging.gain import held_out_gain
from clustrum_plugins.judging.holdout import NOT_BLIND


@dataclass(frozen=True)
class ByName(clustrum.Clusterer):
    name = "by_name"
    rule: str = clustrum.parameter("true", help="How a planted keyword's name gives its cluster.")

    def cluster(self, graph, rng):
        topic, word = np.array([name[1:].split("_") for name in graph.nodes], int).T
        rules = {"true": topic, "merged": topic // 2, "halved": 2 * topic + word % 2, "random": word % 4}
        rules |= {"giant": 0 * topic, "nearly giant": (topic + word == 0) * 1, "shattered": np.arange(len(graph))}
        return clustrum.Clustering(rules[self.rule])


def gain_of(data, **settings):
    return clustrum.run(data, holdout=0.2, **settings).metrics["held_out_gain"]


def original(result):
    return Original(result.job, result.dataset, result.graph, result.clustering)


@pytest.mark.parametrize(("labels", "gain"), [("000111", 0.283031), ("001122", 0.217000), ("000000", 0), ("012345", 0)])
def test_worked_values(toy, labels, gain):
    incidence = Corpus(toy).field_terms("keywords", clean=False).incidence
    assert held_out_gain(incidence, np.array(list(labels), int)) == pytest.approx(gain, abs=1e-6)


@given(st.lists(st.sets(st.integers(0, 6)), min_size=1), st.lists(st.integers(0, 3), min_size=7, max_size=7))
def test_the_gain_follows_its_definition(documents, labels):
    assume(any(len(terms) > 1 for terms in documents))
    held, labels = np.array([[term in terms for term in range(7)] for terms in documents], int), np.array(labels)
    pairs = sum((np.outer(row, row) - np.diag(row)) / (row.sum() * (row.sum() - 1)) for row in held if row.sum() > 1)
    pairs /= pairs.sum()
    first, second = pairs.nonzero()
    lift = (labels[first] == labels[second]) / np.bincount(labels, pairs.sum(axis=1))[labels[first]]
    best = optimize.minimize_scalar(
        lambda t: -pairs[first, second] @ np.log(1 - t + t * lift), bounds=(0, 1), options={"xatol": 1e-9}
    )
    assert held_out_gain(sparse.csr_array(held), labels) == pytest.approx(-best.fun, abs=1e-6)


def test_the_true_partition_beats_random_giant_and_shattered_ones(planted):
    rules = ("true", "merged", "halved", "random", "giant", "nearly giant", "shattered")
    gain = {rule: gain_of(planted(), clusterer=ByName(rule)) for rule in rules}
    assert gain["true"] > gain["merged"] > gain["halved"] > 0.1
    assert gain["giant"] == gain["shattered"] == 0
    assert max(gain["random"], gain["nearly giant"]) < 0.01


def test_the_seed_alone_decides_the_split(planted):
    documents, same = planted(), ByName()
    gain = gain_of(documents, clusterer=same)
    assert gain == gain_of(documents.reverse(), clusterer=same)
    assert gain == gain_of(documents, clusterer=same, params={"graph.weight": "count", "graph.min_count": 3})
    assert gain != gain_of(documents, clusterer=same, seed=1)


def test_a_method_cannot_learn_the_held_out_documents(rng):
    noise = pl.DataFrame({"keywords": [[f"k{term}" for term in rng.choice(300, 2, replace=False)] for _ in range(500)]})
    result = clustrum.run(noise, holdout=0.2, params={"graph.min_frequency": 1})
    assert held_out_gain(result.graph.incidence, result.clustering.labels) > 1
    assert result.metrics["held_out_gain"] < 0.05


def test_dropping_terms_from_the_graph_does_not_drop_them_from_the_score(planted):
    documents = planted((300, 300, 40, 40))
    few = gain_of(documents, clusterer=ByName(), params={"graph.min_frequency": 50})
    assert few < gain_of(documents, clusterer=ByName()) - 0.1


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({"min_frequency": 10, "min_count": 4}, {"min_frequency": 5, "min_count": 2}),
        ({}, {"min_frequency": 1, "min_count": 1}),
        ({"weight": "count", "threshold": 3}, {"threshold": 1}),
        ({"weight": "document", "threshold": 0.5}, {"threshold": 0.25}),
        ({"weight": "association", "threshold": 0.001}, {"threshold": 0.002}),
        ({"weight": "cosine", "threshold": 0.1}, {"threshold": 0.1}),
    ],
)
def test_thresholds_keep_their_meaning_on_half_the_documents(planted, typed, expected):
    result = clustrum.run(planted(), graph=clustrum.create("graph", "cooccurrence", **typed))
    assert original(result).builder_for(0.5).values().items() >= expected.items()


def test_a_sample_gets_the_matched_setting_and_a_cluster_for_each_new_part(planted):
    documents = planted()
    matched = clustrum.run(documents, match_k=9)
    assert original(matched).repeat_on(np.arange(600), 0)[1].labels.tolist() == matched.clustering.labels.tolist()

    loose = pl.DataFrame({"id": list("uvwxyz"), "keywords": [["p"], ["q"], ["r"], *([k, "t0_00"] for k in "pqr")]})
    whole = clustrum.run(
        pl.concat([documents, loose]), clusterer="walktrap", match_k=4, params={"graph.min_frequency": 1}
    )
    assert original(whole).repeat_on(np.arange(603), 0)[1].sizes.tolist() == [12, 12, 12, 12, 1, 1, 1]


def test_a_term_with_another_name_in_the_sample_is_found_by_its_documents():
    held = sparse.csr_array(np.array([[1, 1, 0], [0, 1, 1], [1, 0, 0]]))
    sample = clustrum.Graph(["C", "other", "new"], None, incidence=sparse.csr_array([[0, 1, 1], [1, 0, 1], [0, 1, 1]]))
    assert match_terms(sample, pl.Series(["a", "b", "c"]), held).tolist() == [2, 0, -1]


def test_runs_share_the_training_graph_within_a_bound(monkeypatch):
    result = clustrum.run()
    first, again = (original(result).repeat_on(np.arange(900), seed)[0] for seed in (0, 1))
    assert first is again
    monkeypatch.setattr(resampling, "KEPT_CELLS", 0)
    original(result).repeat_on(np.arange(800), 0)
    assert original(result).repeat_on(np.arange(900), 0)[0] is not first


def test_given_clusters_are_scored_with_a_warning():
    result = clustrum.run(clusterer="labels", holdout=0.2)
    assert result.metrics["held_out_gain"] > 0.3
    assert NOT_BLIND in result.record.warnings


@pytest.mark.parametrize(
    ("lists", "reason"), [([["a", "b"]] * 2, "too few"), ([["a"], ["b"]] * 10, "no held-out document has two")]
)
def test_an_undefined_gain_is_missing_with_its_reason(lists, reason):
    result = clustrum.run(pl.DataFrame({"keywords": lists}), holdout=0.2)
    assert "held_out_gain" not in result.metrics
    assert reason in result.record.missing["holdout"]
