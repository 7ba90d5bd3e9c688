"""What the tests of sweeps share."""

import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

import clustrum

CLUSTRUM = str(Path(sys.executable).with_name("clustrum"))
PLUGIN = Path(__file__).with_name("trouble.py")
JOB = (
    "--plugin",
    str(PLUGIN),
    "dataset=line",
    "clusterer=trouble",
    "metrics=[n_clusters]",
    "analyses=[]",
    "report=false",
)
SWEEP = ("-m", *JOB)


def calls(folder, event):
    """Return the process and the thread count of each time that the plugin noted this event."""
    lines = (folder / "calls").read_text().splitlines() if (folder / "calls").exists() else []
    return [tuple(map(int, line.split()[1:])) for line in lines if line.split()[0] == event]


def clusters(folder):
    return [(run.folder.name, run.clusters.rows()) for run in clustrum.load_sweep(folder).results]


def statuses(folder):
    return [run.record.status for run in clustrum.load_sweep(folder).results]


def wait_for(condition, seconds=90, pause=0.05):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def family(process):
    return [process, *process.children(recursive=True)]


def kill_all(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@contextmanager
def started(folder, *command, **options):
    """Start a command, and leave none of its processes behind."""
    with (folder / "printed").open("w") as printed:
        process = psutil.Popen(list(map(str, command)), cwd=folder, stdout=printed, stderr=subprocess.STDOUT, **options)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            kill_all(family(process))
        process.wait()


def listening(processes):
    sockets = [each for process in processes for each in process.net_connections()]
    return {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def answers(port):
    from urllib.request import ProxyHandler, build_opener

    with suppress(OSError):
        return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health", timeout=5).status == 200
    return False


def store(place, experiment="clustrum"):
    """Return a client for a folder's store or a server, and the experiment's parent and other runs."""
    from mlflow import MlflowClient

    from clustrum.store.mlflow.store import sqlite_uri

    client = MlflowClient(place if isinstance(place, str) else sqlite_uri(place / "mlflow.db"))
    runs = client.search_runs([client.get_experiment_by_name(experiment).experiment_id])
    return (
        client,
        [run for run in runs if "study" in run.data.params],
        [run for run in runs if "study" not in run.data.params],
    )


def run_named_in(printed):
    return re.search("runs:/[0-9a-f]{32}", printed)[0]
