"""`clustrum.sweep`."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

import clustrum
from tests.support import clusters

pytestmark = pytest.mark.slow

SCRIPT = """
import sys
from dataclasses import dataclass
import numpy as np
import clustrum

def deal(n):
    return np.arange(n) % {groups}

@dataclass(frozen=True)
class Dealt(clustrum.Clusterer):
    name = "dealt"
    def cluster(self, graph, rng):
        return clustrum.Clustering(deal(len(graph)))

points = np.random.default_rng(0).random((30, 2))
done = clustrum.sweep(points, clusterer=Dealt(), seed=range({seeds}), analyses=[], report=False, out="sweep")
print(done.record.counts["reused"], {{run.clustering.n_clusters for run in done.results}})
"""


@dataclass(frozen=True)
class Halves(clustrum.Clusterer):
    """Cut the nodes in two."""

    name = "halves"
    share: float = 0.5

    def cluster(self, graph, rng):
        return clustrum.Clustering(np.arange(len(graph)) < self.share * len(graph))


def test_it_does_what_the_command_does(call, tmp_path):
    call("-m", "clusterer=mcl,leiden", "clusterer.inflation=1.5,2", "report=false", "tracking=none", "out=typed")
    arguments = {"clusterer": ["mcl", "leiden"], "params": {"clusterer.inflation": [1.5, 2]}, "report": False}
    swept = clustrum.sweep(**arguments, out="called")
    assert clusters(tmp_path / "called") == clusters(tmp_path / "typed")
    assert swept.tables["leaderboard"].equals(clustrum.load_sweep("typed").tables["leaderboard"])
    assert clustrum.sweep(**arguments, out="typed").record.counts["reused"] == 3


def test_objects_on_data_in_memory_get_a_verdict_and_a_page_and_resume(tmp_path):
    points, blobs = make_blobs(90, centers=3, cluster_std=0.3, random_state=1)
    methods = [KMeans(3, n_init=3), KMeans(5, n_init=3), Halves(), "mst_knn"]
    arguments = {"clusterer": methods, "labels": blobs, "params": {"clusterer.share": [0.3, 0.6]}, "out": tmp_path}
    swept = clustrum.sweep(points, **arguments)
    assert [run.params.get("clusterer.share") for run in swept.results] == [None, None, 0.3, 0.6, None]
    assert swept.best.metrics["ami"] == 1
    assert len(swept.best.graph) == 90
    assert (tmp_path / "figures" / "best_map.svg").exists()
    assert clustrum.sweep(points, **arguments, report=False).record.counts["reused"] == 5
    assert clustrum.sweep(points[::-1], **arguments, report=False).record.counts["reused"] == 0


def test_a_study_and_a_recipe(toy, tmp_path):
    options = {"params": {"study.seeds": 2, "graph.min_frequency": 1}, "report": False}
    compared = clustrum.sweep(toy, study="compare", clusterer=["leiden", "cpcl"], out=tmp_path, **options)
    assert {run.params["clusterer"] for run in compared.results} == {"leiden", "cpcl"}
    assert compared.record.params["study.seeds"] == 2
    result = clustrum.run(toy, experiment="coword", clusterer=Halves(0.3), analyses=[])
    assert (result.params["graph.weight"], result.params["clusterer.share"]) == ("equivalence", 0.3)
    with pytest.raises(clustrum.UserError, match=r"clustrum\.sweep"):
        clustrum.run(experiment="compare")


def test_a_scripts_own_method_resumes_until_its_code_changes_and_runs_on_ranks(tmp_path):
    def run(*launcher, **values):
        (tmp_path / "script.py").write_text(SCRIPT.format(**values))
        done = subprocess.run([*launcher, sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    assert run(groups=2, seeds=1) == "0 {2}"
    assert run(Path(sys.executable).with_name("mpiexec"), "-n", "3", groups=2, seeds=4) == "1 {2}"
    assert run(groups=3, seeds=4) == "0 {3}"
