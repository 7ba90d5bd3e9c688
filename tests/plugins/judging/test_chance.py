from itertools import permutations

import numpy as np
import pytest

import clustrum
from clustrum_plugins.judging import chance

INTERNAL = ["modularity", "conductance", "w_ratio", "expected_entropy", "within_jaccard", "within_matching"]


@pytest.mark.parametrize("name", INTERNAL)
def test_the_baseline_is_the_mean_over_all_partitions_of_the_same_sizes(toy, name):
    metric = clustrum.create("metric", name, **({"resolution": 1.5} if name == "modularity" else {}))
    result = clustrum.run(toy, metrics=[metric], analyses=[chance.Chance(shuffles=600)])
    shuffles = set(permutations(result.clustering.labels.tolist()))
    mean = np.mean([metric.score(result.graph, clustrum.Clustering(labels)) for labels in shuffles])
    is_exact = name in ("modularity", "w_ratio")
    assert result.metrics[f"{name}_random"] == pytest.approx(mean, rel=1e-9 if is_exact else 0.03)


def test_by_default_each_internal_score_has_one_and_no_other_score_does():
    metrics = clustrum.run().metrics
    assert {name.removesuffix("_random") for name in metrics if name.endswith("_random")} == set(INTERNAL)


def test_a_giant_clusters_high_w_ratio_is_shown_to_be_chance():
    result = clustrum.run(clusterer="cpcl", match_k=7, analyses=["chance"])
    assert result.metrics["w_ratio"] > result.metrics["w_ratio_random"] > 0.9


def test_a_large_graph_keeps_the_exact_baselines_alone(monkeypatch):
    monkeypatch.setattr(chance, "LIMIT", 100)
    assert {name for name in clustrum.run().metrics if "random" in name} == {"modularity_random", "w_ratio_random"}
