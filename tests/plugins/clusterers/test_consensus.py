import itertools
import json

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import clustrum
from clustrum_plugins.clusterers.voting import agreed

GRAPH = nx.planted_partition_graph(6, 25, 0.25, 0.06, seed=1)


@pytest.mark.parametrize("seed", range(5))
def test_noisy_copies_give_back_the_partition_and_firmness_is_the_share_together(seed):
    rng, truth = np.random.default_rng(seed), np.arange(60) % 4
    runs = [
        clustrum.number_by_size(np.where(rng.random(60) < 0.15, rng.integers(5, size=60), truth)) for _ in range(15)
    ]
    runs += [clustrum.number_by_size(truth // 2)] * 3
    labels, firmness = agreed(runs)
    assert adjusted_rand_score(labels, truth) == 1
    together = np.mean([run[:, None] == run for run in runs], axis=0)
    mates = (labels[:, None] == labels) & ~np.eye(60, dtype=bool)
    np.testing.assert_allclose(firmness, (together * mates).sum(axis=1) / mates.sum(axis=1))


def test_seeds_agree_more_than_plain_runs_do():
    def agreement(**settings):
        runs = [clustrum.run(GRAPH, seed=seed, metrics=[], **settings).clustering.labels for seed in range(4)]
        return np.mean([adjusted_rand_score(*pair) for pair in itertools.combinations(runs, 2)])

    assert agreement(consensus=30) > agreement() + 0.05


def test_the_shortcut_is_the_wrapper_and_is_recorded_as_typed():
    short = clustrum.run(GRAPH, clusterer="louvain", consensus=5, match_k=6)
    params = {"clusterer.inner": "louvain", "clusterer.runs": 5}
    whole = clustrum.run(GRAPH, clusterer="consensus", params=params, match_k=6)
    assert short.clusters.equals(whole.clusters)
    assert (short.params["clusterer"], short.params["consensus"], short.metrics["n_clusters"]) == ("louvain", 5, 6)
    assert clustrum.Job.from_params(short.params).params == short.params


def test_it_is_swept_and_described(call, tmp_path):
    printed = call("-m", "dataset=iris", "consensus=0,4", "tracking=none", "out=both", "metrics=[ari]", "analyses=[]")
    assert "consensus=4" in printed
    last = sorted((tmp_path / "both").glob("*/run.json"))[1]
    assert json.loads(last.read_text())["params"]["consensus"] == 4
    call("report", last.parent)
    assert "consensus of 4 runs" in (last.parent / "report.html").read_text()


def test_min_share_joins_small_clusters_for_any_clusterer():
    plain, joined = (clustrum.run(GRAPH, clusterer="mcl", min_share=share).clustering for share in (0, 0.06))
    assert plain.sizes.min() < 9 <= joined.sizes.min()
    assert all(len(set(joined.labels[members])) == 1 for members in plain.members())


def test_min_share_leaves_a_number_of_clusters_that_was_set():
    assert clustrum.run(GRAPH, clusterer="walktrap", match_k=40, min_share=0.06).clustering.n_clusters == 40
