"""A plugin whose jobs go wrong on request, and that notes its work in the file `calls`."""

import multiprocessing
import os
import signal
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import clustrum


def note(event):
    with Path("calls").open("a") as calls:
        calls.write(f"{event} {os.getpid()} {clustrum.threads()}\n")


@dataclass(frozen=True)
class Line(clustrum.DatasetLoader):
    """Points on a line."""

    name = "line"
    holds = "vectors"
    default_graph = "chain"
    size: int = 30
    token: str = ""

    def load(self):
        note("load")
        return clustrum.Dataset(vectors=np.arange(self.size)[:, None], notes=(f"Fetched with {self.token}",))


@dataclass(frozen=True)
class Chain(clustrum.GraphBuilder):
    """Link each point to one further on."""

    name = "chain"
    reads = ("vectors",)
    step: int = 1

    def build(self, dataset):
        from scipy import sparse

        note("build")
        ahead = sparse.eye_array(len(dataset), k=self.step)
        return clustrum.Graph(dataset.names, ahead + ahead.T)


@dataclass(frozen=True)
class Trouble(clustrum.Clusterer):
    """Deal the nodes at random, unless told to fail. The file `mended` ends all trouble."""

    name = "trouble"
    seeded = True
    act: str = "work"

    def cluster(self, graph, rng):
        note(self.act)
        act = "work" if Path("mended").exists() else self.act
        if act == "raise":
            raise ZeroDivisionError("no good")
        if act == "exit":
            sys.exit(0)
        if act == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if act == "massacre":  # as when Slurm ends a whole step for one job's memory
            os.kill(int(Path("command").read_text()), signal.SIGKILL)
            time.sleep(600)
        if act == "fork":
            with multiprocessing.Pool(2) as pool:  # which it ends by SIGTERM
                pool.apply_async(time.sleep, [600])
                pool.map(abs, [1])
        while act == "hang" and not Path("mended").exists():
            time.sleep(0.2)
        if act == "fill":
            with Path("disk/filler").open("wb", buffering=0) as filler:
                filler.write(bytes(10**7))
        return clustrum.Clustering(rng.integers(3, size=len(graph)), curves={"falling": {0: 2.0, 1: 1.0}})


@clustrum.hookimpl
def clustrum_datasets():
    return [Line]


@clustrum.hookimpl
def clustrum_graph_builders():
    return [Chain]


@clustrum.hookimpl
def clustrum_clusterers():
    return [Trouble]
