"""A sweep of 60 jobs beside a plain script, the cost and memory of 1,000 small jobs, and 300 sent to a server."""

import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

import clustrum
from clustrum.store.mlflow.store import OFFLINE, TIMEOUT
from experiments.benchmarks.harness import CLUSTRUM, DATA, Row, measured

GRID = {"weight": "count,equivalence,association", "resolution": "0.5,0.75,1,1.5,2"}
MIN_FREQUENCY = 3


def run(seed: int) -> Iterator[Row]:
    """Yield the rows."""
    yield from _beside_a_plain_script(f"{seed},{seed + 1}")
    yield from _many_small_jobs(seed)
    yield _to_a_server(seed)


def _beside_a_plain_script(seeds: str) -> Iterator[Row]:
    ours = [CLUSTRUM, "-m", str(DATA / "wos_ble"), "clusterer=leiden,louvain", f"graph.min_frequency={MIN_FREQUENCY}"]
    ours += [f"graph.weight={GRID['weight']}", f"clusterer.resolution={GRID['resolution']}", f"seed={seeds}", "ranks=2"]
    ours += ["graph.clean=false"]  # the plain script merges no variants
    settings = {"data": DATA / "wos_ble", "clusterer": "leiden,louvain", **GRID, "seed": seeds}
    settings |= {"min_frequency": MIN_FREQUENCY, "iterations": clustrum.create("clusterer", "leiden").iterations}
    plain = [sys.executable, str(Path(__file__).with_name("plain_sweep.py")), "-m", "hydra/launcher=joblib"]
    plain += ["hydra.launcher.n_jobs=2", *(f"+{key}={value}" for key, value in settings.items())]
    with tempfile.TemporaryDirectory() as theirs:
        peer = measured(*plain, env=OFFLINE, folder=Path(theirs))
        expected = _modularities(Path(theirs))
    variants = {"the same work": ["metrics=[n_clusters,modularity]", "analyses=[]", "report=false"], "all defaults": []}
    for variant, extra in variants.items():
        with tempfile.TemporaryDirectory() as folder:
            usage = measured(*ours, *extra, folder=Path(folder))
            gap = np.abs(_modularities(Path(folder)) - expected).max()
        yield Row(
            f"60 jobs on 4,071 records, 2 ranks, tracked: {variant}",
            usage.seconds,
            "Hydra + joblib + MLflow script",
            peer.seconds,
            3 if extra else 5,
            agreement=f"sorted modularities within {gap:.3f}",
            agrees=gap < 0.03,
        )


def _modularities(folder: Path) -> np.ndarray:
    with closing(sqlite3.connect(folder / "mlflow.db")) as store:
        return np.sort(
            [value for (value,) in store.execute("SELECT value FROM latest_metrics WHERE key = 'modularity'")]
        )


def _many_small_jobs(seed: int) -> Iterator[Row]:
    for jobs in (100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            sweep = ["-m", str(DATA / "graphs" / "football.gml"), f"seed=range({seed},{seed + jobs})", "out=sweep"]
            usage = measured(CLUSTRUM, *sweep, "tracking=none", "report=false", folder=Path(folder))
            ends = np.diff([result.record.ended or 0 for result in clustrum.load_sweep(Path(folder) / "sweep").results])
        first, last = (1000 * np.median(part) for part in (ends[: jobs // 5], ends[-jobs // 5 :]))
        steady = f"{first:.1f} ms a job in the first fifth, {last:.1f} ms in the last"
        yield Row(f"{jobs:,} small jobs, 1 rank, untracked", usage.seconds, megabytes=usage.megabytes, agreement=steady)
    tracked, work = measured(CLUSTRUM, *sweep), "1,000 small jobs, 1 rank, tracked, with a report"
    yield Row(work, tracked.seconds, "1.5 times the untracked", 1.5 * usage.seconds, 1, tracked.megabytes)


def _to_a_server(seed: int) -> Row:
    sweep = [CLUSTRUM, "-m", str(DATA / "graphs" / "football.gml"), f"seed=range({seed},{seed + 300})"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = [sys.executable, "-m", "mlflow", "server", "--workers", "1", "--port", str(port)]
    settings = os.environ | OFFLINE | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with tempfile.TemporaryDirectory() as folder:
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(server, cwd=folder, env=settings, stdout=quiet, stderr=quiet)
        try:
            tracked = [*sweep, f"tracking.uri=http://127.0.0.1:{port}"]
            measured(*tracked[:3], tracked[-1], env={TIMEOUT: "60"})  # it waits for the server to start
            ours, untracked = measured(*tracked), measured(*sweep, "tracking=none")
        finally:
            process.terminate()
            process.wait()
    work, limit = "300 small jobs, logged to a server on this machine", 2.5 * untracked.seconds
    return Row(work, ours.seconds, "2.5 times the untracked", limit, 1, ours.megabytes)
