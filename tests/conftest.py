"""Fixtures that all tests share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect

import clustrum
from clustrum.base.machine import cores
from clustrum.cli.main import main
from clustrum.plugin.registry import registry
from clustrum.store.mlflow.store import OFFLINE

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"

os.environ.update(OFFLINE)  # before any test imports MLflow
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # its idle threads would spin on the other workers' cores
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
for variable in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME"):  # tests must not write to a developer's store
    os.environ.pop(variable, None)

settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
expect.set_options(timeout=60_000)  # milliseconds; the default of 5 s is too short on a busy machine


@pytest.fixture(scope="session")
def data():
    """The folder of real exports, graphs and point sets."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the real data are not in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def program():
    """Find an outside program. A missing one fails in CI, and skips the test elsewhere."""

    def find(name):
        if path := shutil.which(name):
            return path
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")

    return find


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """Keep runs that are taken from MLflow out of the developer's cache."""
    monkeypatch.setattr("clustrum.store.opening._downloads", lambda: tmp_path / "downloads")
    return tmp_path / "downloads"


@pytest.fixture
def cli(tmp_path):
    """Run the command in an empty folder, and require success unless `fails` is set."""

    def run(*arguments, fails=False, env=None, timeout=300):
        done = subprocess.run(
            [str(Path(sys.executable).with_name("clustrum")), *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert (done.returncode != 0) == fails, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def call(tmp_path, monkeypatch, capfd):
    """Like `cli`, but in this process and so much quicker. It returns all that was printed."""

    def run(*arguments, fails=False):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["clustrum", *map(str, arguments)])
        monkeypatch.setattr("clustrum.cli.main.start_quickly", lambda: None)  # this process is no short command
        with pytest.raises(SystemExit) as stop:
            main()
        printed = "".join(capfd.readouterr())
        assert (stop.value.code != 0) == fails, printed
        return printed

    yield run
    registry.cache_clear()  # forget any --plugin


@pytest.fixture
def toy():
    """Eight documents over the six keywords a to f."""
    documents = ["ab", "ab", "abc", "cd", "de", "def", "ef", "a"]
    return clustrum.Dataset(documents=pl.DataFrame({"keywords": [list(terms) for terms in documents]}))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def as_written(monkeypatch):
    """Leave keywords as the files have them, since other programs and published figures count those."""
    monkeypatch.setattr("clustrum_plugins.readers.records.fields.tidy_terms", lambda lists, mend_decimals: lists)
    monkeypatch.setattr("clustrum_plugins.readers.records.fields.with_one_separator", lambda cells: cells)
    clustrum.forget_inputs()
    yield
    clustrum.forget_inputs()


def pytest_xdist_auto_num_workers():
    """Many tests wait for another process, so more workers than cores end sooner."""
    return cores() + 2


def pytest_collection_modifyitems(items):
    """Start the longest tests at once, lest they end long after all others."""
    items.sort(key=lambda item: item.path.name not in ("test_slurm.py", "test_app.py"))
