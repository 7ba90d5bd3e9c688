"""A stage's time leaves out what a process pays only once."""

import json

PLUGIN = '''
import sys
import time
from dataclasses import dataclass
from importlib import import_module

import clustrum

sys.path.append(".")
# A clock that only the plugin moves, so that the test measures no real time.
now = time.pretended = [0.0]
time.perf_counter = lambda: now[0]


@dataclass(frozen=True)
class Stranger(clustrum.Clusterer):
    """Import and compile, and then work for a second."""

    name = "stranger"
    seeded = True

    def cluster(self, graph, rng):
        import_module("slow_library").kernel(1)
        now[0] += 1
        return clustrum.Clustering(rng.integers(2, size=len(graph)))


@clustrum.hookimpl
def clustrum_clusterers():
    return [Stranger]
'''
LIBRARY = """
import time

import numba
from numba.core import caching, event

time.pretended[0] += 100


class Compiling(event.Listener):
    def on_start(self, _):
        time.pretended[0] += 20

    def on_end(self, _):
        pass


def load(*arguments, load=caching.Cache.load_overload):
    time.pretended[0] += 3
    return load(*arguments)


event.register("numba:compile", Compiling())
caching.Cache.load_overload = load


@numba.njit(cache=True)
def kernel(x):
    return 2 * x
"""


def test_a_strangers_imports_compiling_and_cache_are_not_its_clustering_time(cli, tmp_path):
    (tmp_path / "stranger.py").write_text(PLUGIN)
    (tmp_path / "slow_library.py").write_text(LIBRARY)
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\n")
    job = ("--plugin", "stranger.py", "-m", "edges.csv", "clusterer=stranger", "seed=0,1", "metrics=[]", "analyses=[]")
    for out, warm_up in (("compiled", 123), ("cached", 103)):
        cli(*job, "tracking=none", "report=false", f"out={out}")
        seconds = [json.loads(run.read_text())["seconds"] for run in sorted(tmp_path.glob(f"{out}/0*/run.json"))]
        assert [(each["clusterer"], each["warm_up"]) for each in seconds] == [(1, warm_up), (1, 0)]
