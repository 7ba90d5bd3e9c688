"""The search of `compare` runs on the ranks, and resumes."""

import subprocess

import clustrum
from tests.support import CLUSTRUM

LOGGED = """
import os, time
from dataclasses import dataclass
import numpy as np
import clustrum

@dataclass(frozen=True)
class Slices(clustrum.Clusterer):
    '''Cut the nodes into slices.'''
    name = "slices"
    granularity = clustrum.Granularity("count", coarsest=2, finest=30)
    count: int = 3
    def cluster(self, graph, rng):
        with open("log", "a") as log:
            log.write(f"{os.getpid()}\\n")
        time.sleep(0.02)
        return clustrum.Clustering(self.count * np.arange(len(graph)) // len(graph))

@clustrum.hookimpl
def clustrum_clusterers():
    return [Slices]
"""
COMMAND = ("--plugin", "slices.py", "dataset=iris", "experiment=compare", "rank_by=separation", "study.seeds=1")
COMMAND += ("clusterer=slices,leiden,louvain", "tracking=none", "report=false")


def test_trials_leave_no_runs_resume_and_are_the_same_on_ranks(call, tmp_path):
    (tmp_path / "slices.py").write_text(LOGGED)
    call(*COMMAND, "out=one")
    sweep, log = clustrum.load_sweep(tmp_path / "one"), tmp_path / "log"
    tried = sweep.tables["choice_of_k"]
    assert len(sweep.results) == len(list(sweep.folder.glob("0*"))) == 3 < len(tried.filter(method="slices"))

    log.write_text("")
    with (sweep.folder / "trials.jsonl").open("a") as file:
        file.write('\n{"killed while writ')
    call(*COMMAND, "out=one")
    assert log.read_text() == ""
    assert clustrum.load_sweep(tmp_path / "one").tables["choice_of_k"].equals(tried)

    subprocess.run([CLUSTRUM, *COMMAND, "ranks=2", "out=two"], cwd=tmp_path, check=True, capture_output=True)
    assert clustrum.load_sweep(tmp_path / "two").tables["choice_of_k"].equals(tried)
    assert len(set(log.read_text().split())) == 2
