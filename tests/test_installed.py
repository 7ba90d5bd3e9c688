"""Clustrum as a stranger gets it: a wheel or a git URL in a new environment, with plugins of their own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import clustrum
from clustrum.report.pack import write_pack
from clustrum.testing.scaffold import USAGE
from tests.conftest import SHARED
from tests.support import store
from tests.test_docs import TUTORIAL, blocks, run_examples

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


@pytest.mark.release
def test_a_wheel_takes_a_plugin_of_each_kind_and_a_git_url_installs(program, tmp_path):
    uv, home = program("uv"), tmp_path / "environment"
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    environment |= {"VIRTUAL_ENV": str(home), "PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"}

    def run(*command):
        done = subprocess.run(list(map(str, command)), cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    run(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    run(uv, "venv", "--python", sys.executable, home)
    run(uv, "pip", "install", f"{next(tmp_path.glob('*.whl'))}[mpi]", "pytest")
    assert next(home.rglob("clustrum/py.typed"))

    program("mcl")
    run_examples(TUTORIAL, tmp_path)  # in this environment
    means = clustrum.load_sweep(tmp_path / "paper").tables["results"].filter(dataset="cycle")
    assert {name: mean > 0.9 for name, mean in means.select("method", "mean").rows()} == {
        "flows": True, "infomap": False, "louvain": False, "MCL": False
    }  # fmt: skip
    replayed = run("bash", "-c", blocks(TUTORIAL, "console")[0])
    assert all(line in replayed for line in ("Replayed 40 of 40 jobs", "Clusters: the same", "Scores:   the same"))

    if (records := SHARED / "data/bci").is_dir():  # packed here, and replayed there
        quick = {"consensus": 2, "analysis.themes.resamples": 1, "study.networks": ["countries"]}
        review = clustrum.sweep(records, experiment="review", params=quick, out=tmp_path / "review", report=False)
        write_pack(review, tmp_path / "pack.zip")
        replayed = run("clustrum", "replay", "pack.zip", records)
        assert all(f"{part} the same" in replayed for part in ("Data:    ", "Clusters:", "Tables:  "))

    names = {kind: "mine" if kind == "clusterer" else f"my_{kind}" for kind in USAGE}
    for kind, name in names.items():
        run("clustrum", "new-plugin", name, "--kind", kind)
    run(uv, "pip", "install", *(f"./{name}" for name in names.values()))
    assert "skipped" not in run("pytest", "-q", *names.values())
    assert "clustrum_mine 0.1.0" in run("clustrum", "list")

    run("clustrum", "-m", "clusterer=mine,leiden", "ranks=2", "out=both")
    assert all(name in (tmp_path / "both" / "report.html").read_text() for name in ("mine", "leiden"))
    own = ("study=my_study", "graph=my_graph", "analyses=[my_analysis]", "metrics=[my_metric,modularity]")
    run("clustrum", *own, "out=own")
    assert "bridges" in (tmp_path / "own" / "report.html").read_text().lower()
    assert set(clustrum.load_sweep(tmp_path / "own").best.metrics) == {"my_metric", "modularity", "bridge_share"}

    run(uv, "pip", "install", "--reinstall-package", "clustrum", f"clustrum @ git+{ROOT.as_uri()}")
    run("clustrum", "dataset=my_dataset", "experiment=mst_knn", "report=false")
    chosen = {run.data.params[key] for run in store(tmp_path)[2] for key in ("dataset", "graph", "clusterer")}
    assert {"mine", "leiden", "my_graph", "my_dataset", "mst_knn"} <= chosen

    run(uv, "pip", "install", "hydra-optuna-sweeper>=1.2,<2")  # it pins Optuna 2, so it stays out of our environment
    search = ("-m", "dataset=planted", "hydra/sweeper=optuna", "hydra.sweeper.n_trials=6", "rank_by=modularity")
    search += ("clusterer=leiden,walktrap", "clusterer.resolution=interval(0.1,20)", "report=false", "out=tuned")
    assert "The best of 6 trials by optuna" in run("clustrum", *search, "tracking.experiment=tuned", "ranks=2")
    tuned = clustrum.load_sweep(tmp_path / "tuned")
    scores = [result.metrics["modularity"] for result in tuned.results]
    assert tuned.best.metrics["modularity"] == max(scores) > min(scores)
    _, [parent], trials = store(tmp_path, "tuned")
    assert (parent.data.metrics["modularity"], len(trials)) == (max(scores), len(scores))
    run("clustrum", *search, "tracking=none")
    assert clustrum.load_sweep(tmp_path / "tuned").record.counts["reused"] == len(scores)


@pytest.mark.parametrize(
    ("name", "message"), [("My Plugin", "lower-case"), ("../up", "lower-case"), ("mcl", "already")]
)
def test_a_bad_plugin_name_is_refused(call, tmp_path, name, message):
    assert message in call("new-plugin", name, fails=True)
    assert not list(tmp_path.iterdir())
