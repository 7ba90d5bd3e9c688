from dataclasses import replace

import pytest

import clustrum
from clustrum.runs.record import Record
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


def planned(params):
    """Return the study's jobs and findings, without running any."""
    job = replace(clustrum.Job.from_params(params), typed=frozenset(params))
    batches, jobs = Compare().conduct([job], None), []
    try:
        batch = next(batches)
        while True:
            jobs += batch
            batch = batches.send([clustrum.Result(Record())] * len(batch))
    except StopIteration as end:
        return jobs, end.value


def test_the_bare_command_compares_every_method_on_the_demo(call, tmp_path):
    printed = call("out=demo", "tracking=none", "study.seeds=2")
    sweep = clustrum.load_sweep(tmp_path / "demo")
    board = sweep.tables["leaderboard"]
    methods = {each.name for each in clustrum.components("clusterer") if not each.shortcut}
    assert set(board["name"]) == methods - {"labels"}
    assert sweep.record.notes[0].startswith(f"Use {board['name'][0]}.")
    assert f"Use {board['name'][0]}." in printed
    assert sweep.record.best == board["run"][0]
    assert board["ami"][0] > board["ami"].max() - 0.05  # the held-out score finds the planted topics without labels
    assert any("Could not reach it: mst_knn" in note for note in sweep.record.notes)


def test_a_strangers_method_joins_and_labels_rank_points(call, tmp_path):
    (tmp_path / "thirds.py").write_text(PLUGIN)
    call("--plugin", "thirds.py", "dataset=iris", "experiment=compare", "study.seeds=1", "out=iris", "tracking=none")
    sweep = clustrum.load_sweep(tmp_path / "iris")
    assert sweep.record.notes[0].startswith("Use thirds. Its 3 clusters agree best with the reference labels, by AMI.")
    assert "entropy" not in sweep.tables["leaderboard"]["name"]


def test_the_pilot_finds_the_planted_number(planted, tmp_path):
    planted((150,) * 6).write_parquet(tmp_path / "topics.parquet")
    jobs, _ = planned({"dataset.files": [str(tmp_path / "topics.parquet")]})
    assert {job.match_k for job in jobs} == {6, None}
    assert {(job.params["holdout"], job.seed) for job in jobs} == {(0.2, seed) for seed in range(5)}


def test_points_without_labels_get_their_number_from_the_silhouette(tmp_path, rng):
    points = rng.normal(size=(300, 2)) + 15 * rng.integers(3, size=(300, 1))
    (tmp_path / "points.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in points))
    jobs, findings = planned({"dataset": "points", "dataset.files": [str(tmp_path / "points.csv")]})
    assert jobs[0].match_k == 3
    assert "silhouette" in findings.captions["choice_of_k"]
    assert [job.seed for job in jobs if job.clusterer.name == "mcl"] == [0]  # nothing in it is random


@pytest.mark.parametrize(
    ("params", "key", "values"),
    [
        ({"clusterer": "mcl", "match_k": 5}, "clusterer", {"mcl"}),
        ({"match_k": 5}, "match_k", {5, None}),
        ({"match_k": None}, "match_k", {None}),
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
