"""The search of `compare` runs on the ranks, and resumes."""

import subprocess

import pytest

import clustrum
from tests.support import CLUSTRUM

pytestmark = pytest.mark.slow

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
    seeded = True
    count: int = 3
    def cluster(self, graph, rng):
        with open("log", "a") as log:
            log.write(f"{os.getpid()}\\n")
        for _ in range(100 if os.path.exists("wait") else 0):  # for the other rank to take a trial too
            if len(set(open("log").read().split())) > 1:
                break
            time.sleep(0.1)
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

    (tmp_path / "wait").touch()
    subprocess.run([CLUSTRUM, *COMMAND, "ranks=2", "out=two"], cwd=tmp_path, check=True, capture_output=True)
    assert clustrum.load_sweep(tmp_path / "two").tables["choice_of_k"].equals(tried)
    assert len(set(log.read_text().split())) == 2


def test_a_time_limit_leaves_the_search_as_it_is(call, tmp_path):
    command = ("experiment=compare", "clusterer=leiden,louvain", "study.seeds=1", "tracking=none", "report=false")
    call(*command, "out=free")
    call(*command, "time_limit=0.5", "out=limited")
    free, limited = (clustrum.load_sweep(tmp_path / out).tables["choice_of_k"] for out in ("free", "limited"))
    assert limited.equals(free)
