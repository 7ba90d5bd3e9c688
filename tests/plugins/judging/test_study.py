from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

import clustrum
from clustrum.runs.pipeline import run_job
from clustrum.runs.record import Record
from clustrum_plugins.judging.search import Effort, Trial, search
from clustrum_plugins.judging.study import Compare

PLUGIN = """
from dataclasses import dataclass
import numpy as np
import clustrum

@dataclass(frozen=True)
class Thirds(clustrum.Clusterer):
    '''Cut the nodes into thirds.'''
    name = "thirds"
    def cluster(self, graph, rng):
        return clustrum.Clustering(3 * np.arange(len(graph)) // len(graph))

@clustrum.hookimpl
def clustrum_clusterers():
    return [Thirds]
"""


def planned(params, trials=None):
    """Return the study's jobs and findings. Only its trials are run."""
    job = replace(clustrum.Job.from_params(params), typed=frozenset(params))
    batches, jobs = Compare().conduct([job], None), []
    try:
        batch = next(batches)
        while True:
            if batch[0].is_trial:
                ([] if trials is None else trials).extend(batch)
                batch = batches.send([run_job(job) for job in batch])
            else:
                jobs += batch
                batch = batches.send([clustrum.Result(Record())] * len(batch))
    except StopIteration as end:
        return jobs, end.value


@pytest.mark.slow
def test_the_bare_command_compares_every_method_on_the_demo(call, tmp_path):
    printed = call("out=demo", "tracking=none", "study.seeds=2")
    sweep = clustrum.load_sweep(tmp_path / "demo")
    board = sweep.tables["leaderboard"]
    methods = {each.name for each in clustrum.components("clusterer") if not (each.shortcut or each.by_name_only)}
    assert set(board["name"]) == methods - {"labels"}
    assert sweep.record.notes[0].startswith(f"Use {board['name'][0]}.")
    assert f"Use {board['name'][0]}." in printed
    assert sweep.record.best == board["run"][0]
    assert board["ami"][0] > board["ami"].max() - 0.05  # the held-out score finds the planted topics without labels
    assert board.filter(name="mcl")["largest_share"][0] < 0.5  # no other method's number is forced on it


def test_a_strangers_method_joins_and_labels_rank_points(call, tmp_path):
    (tmp_path / "thirds.py").write_text(PLUGIN)
    call("--plugin", "thirds.py", "dataset=iris", "experiment=compare", "study.seeds=1", "out=iris", "tracking=none")
    sweep = clustrum.load_sweep(tmp_path / "iris")
    assert sweep.record.notes[0].startswith("Use thirds. Its 3 clusters agree best with the reference labels, by AMI.")
    assert "entropy" not in sweep.tables["leaderboard"]["name"]


def test_the_search_finds_the_planted_number_on_splits_that_do_not_rank(planted, tmp_path):
    planted((150,) * 9).write_parquet(tmp_path / "topics.parquet")
    trials = []
    params = {"dataset.files": [str(tmp_path / "topics.parquet")], "clusterer": "average_linkage"}
    jobs, findings = planned(params, trials)
    assert {(job.params["holdout"], job.seed) for job in jobs} == {(0.2, seed) for seed in range(5)}
    assert findings.tables["choice_of_k"].filter("chosen")["clusters"].to_list() == [jobs[0].clusterer.k] == [9]
    assert min(job.seed for job in trials) > 1000


@pytest.mark.parametrize("peak", [2, 7, 31, 140])
def test_the_search_climbs_to_any_peak_in_few_trials(peak):
    def attempt(k):
        yield from ()
        return Trial(k or 20, -abs(np.log((k or 20) / peak)))

    with pytest.raises(StopIteration) as end:
        next(search(clustrum.create("clusterer", "walktrap"), 1000, attempt, Effort(16, 3, 8)))
    best, trials = end.value.value
    assert best == peak
    assert len(trials) < 25


def advice(data, folder, **settings):
    methods = ["leiden", "average_linkage"]
    return clustrum.sweep(data, study="compare", clusterer=methods, out=folder, report=False, **settings)


def test_rings_are_advised_as_rings_and_the_silhouette_dissents(tmp_path):
    points, rings = make_circles(300, noise=0.04, factor=0.5, random_state=0)
    sweep = advice(points, tmp_path, dataset="points")
    assert adjusted_rand_score(rings, sweep.best.clustering.labels) == 1
    assert f"Use leiden resolution={sweep.best.params['clusterer.resolution']}." in sweep.record.notes[0]
    assert any(note.startswith("The scores disagree: silhouette") for note in sweep.record.notes)
    assert sum(run.params["clusterer"] == "average_linkage" for run in sweep.results) == 1  # nothing in it is random


def test_a_giant_cluster_is_advised_if_a_gap_bears_it_out(tmp_path, rng):
    points = rng.normal(size=(200, 2)) + 12 * (np.arange(200) >= 170)[:, None]
    assert advice(points, tmp_path, dataset="points").best.clustering.sizes.tolist() == [170, 30]


def test_no_advice_is_given_on_data_without_clusters(tmp_path, rng):
    random_graph = clustrum.Dataset(edges=sparse.coo_array(np.triu(rng.random((200, 200)) < 0.04, 1) * 1.0))
    for sweep in advice(rng.random((300, 2)), tmp_path / "a", dataset="points"), advice(random_graph, tmp_path / "b"):
        assert sweep.best is None
        assert sweep.record.notes[0].startswith("No run")


def test_each_draw_of_the_data_is_compared_and_they_make_one_row(tmp_path):
    sweep = advice(None, tmp_path, dataset="blobs", params={"dataset.seed": [0, 1], "study.seeds": 1})
    assert (len(sweep.results), len(sweep.tables["leaderboard"])) == (4, 2)


@pytest.mark.parametrize(
    ("params", "key", "values"),
    [
        ({"clusterer": "mcl", "match_k": 5}, "clusterer", {"mcl"}),
        ({"match_k": 5}, "match_k", {5, None}),
        ({"match_k": None}, "match_k", {None}),
        ({"match_k": None}, "clusterer.resolution", {1, None}),
        ({"clusterer": "mcl", "clusterer.inflation": 9.0}, "clusterer.inflation", {9}),
        ({"match_k": 5, "holdout": 0.4}, "holdout", {0.4}),
        ({"holdout": None}, "holdout", {None}),
        ({"match_k": 5, "seed": 10}, "seed", {10, 11, 12, 13, 14}),
        ({"clusterer": "mcl", "clusterer.inflation": 3.0}, "match_k", {None}),
        ({"match_k": 5, "clusterer.iterations": 7}, "clusterer.iterations", {7, None}),
    ],
)
def test_what_was_typed_stands(params, key, values):
    assert {job.params.get(key) for job in planned(params)[0]} == values


def test_a_method_that_would_take_too_long_is_left_out_and_named(monkeypatch):
    monkeypatch.setattr("clustrum.plugin.kinds.MOST_NODES_FOR_ALL_PAIRS", 100)
    jobs, findings = planned({"dataset": "iris"})
    assert not {"fris_tax", "average_linkage"} & {job.clusterer.name for job in jobs}
    assert "average_linkage, fris_tax" in findings.warnings[0]
    assert planned({"dataset": "iris", "clusterer": "fris_tax"})[0]
