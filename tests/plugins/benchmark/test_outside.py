"""Baselines from outside, fair tables, and replaying a study."""

import contextlib
import json
import re
import shlex
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from sklearn.cluster import DBSCAN, KMeans, MeanShift
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clustrum
from clustrum.runs.record import Record
from clustrum_plugins.benchmark import program_files
from clustrum_plugins.benchmark.grid import Cell
from clustrum_plugins.benchmark.latex import escaped

pytestmark = pytest.mark.slow

SCRIPT = """\
import sys, time
open(sys.argv[0] + ".ran", "a").close()
ballast = b"x" * 60_000_000
time.sleep(0.15)
print(*(int(float(line.split()[0]) > 4) % int(sys.argv[2]) for line in open(sys.argv[1])), sep="\\n")
"""


@pytest.fixture
def sets(tmp_path):
    """Two files of points, as the clustering-benchmarks suite has them. The first has two references, and noise."""
    (folder := tmp_path / "sets").mkdir()
    for seed, name in enumerate("ab"):
        points, labels = make_blobs(60, centers=[[0, 0], [0, 9], [30, 4]], random_state=seed)
        np.savetxt(folder / f"{name}.data", points)
        np.savetxt(folder / f"{name}.labels0", np.r_[[0] * 5, labels[5:] + 1] if name == "a" else labels + 1, "%d")
    np.savetxt(folder / "a.labels1", 1 + (np.loadtxt(folder / "a.data")[:, 0] > 4), "%d")
    return folder


def study(sets, params=(), **settings):
    params = {"dataset": "points", "study.seeds": 1} | dict(params)
    settings = {"experiment": "benchmark", "out": sets.parent / "paper", "report": False} | settings
    return clustrum.sweep(sets, params=params, **settings)


def test_the_mcl_program_gives_the_clusters_of_our_mcl(program):
    command = f"{program('mcl')} {{edges}} --abc -I {{inflation=2}} -o {{out}}"
    shared = {"dataset": "sbm", "analyses": []}
    theirs = clustrum.run(
        clusterer="program", params={"clusterer.command": command, "clusterer.inflation": 1.6}, **shared
    )
    ours = clustrum.run(clusterer="mcl", params={"clusterer.inflation": 1.6}, **shared)
    assert adjusted_rand_score(ours.labels, theirs.labels) == 1 < ours.clustering.n_clusters
    assert re.match(r"mcl \d+-\d+", theirs.record.versions["program mcl"])


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0 1\n2\t3\n", [0, 0, 1, 1]),
        ("0 1 3\n", [0, 0, -1, 0]),
        ("# node label\n3,7\n0,7\n1,5\n2,5\n", [0, 1, 1, 0]),
        ("1.0e+00\n1.0e+00\n-1.0e+00\n-1.0e+00\n", [0, 0, -1, -1]),
        ("b\nb\n-1\na\n", [0, 0, -1, 1]),
    ],
)
def test_a_programs_result_is_read_in_each_form(text, labels):
    graph = clustrum.Graph(list("abcd"), np.ones((4, 4)))
    assert program_files.read(text, "auto", graph, "it").with_noise().tolist() == labels
    with pytest.raises(clustrum.UserError, match="nodes 0 to 3"):
        program_files.read("1 2\n3 4\n", "auto", graph, "it")


def test_a_script_is_aimed_measured_and_never_run_from_its_record(call, sets, tmp_path):
    (script := tmp_path / "halves.py").write_text(SCRIPT)
    given = f"clusterer.command={sys.executable} {script} {{points}} {{k}}"
    words = ["sets", "dataset=points", "experiment=benchmark", "clusterer=program,kmeans,infomap,entropy", given]
    call(*(words := [*words, "study.true_k=true", "study.seeds=1", "tracking=none", "out=paper"]))
    paper = clustrum.load_sweep(tmp_path / "paper")
    assert shlex.split(paper.record.command) == ["clustrum", *words]
    assert {"scikit-learn", "igraph"} <= paper.record.imported.keys()
    assert 60 < paper.tables["mean_ranks"].filter(method="program.halves")["peak_mb"].item() < 100
    assert "classes: program.halves and kmeans. Not aimed: infomap." in paper.record.captions["results"]
    page = (tmp_path / "paper" / "report.html").read_text().partition("<main")[2].partition("</section>")[0]
    places = [
        page.index(part) for part in ("best mean rank", "tables/results.tex", "exhibit-critical", "entropy needs")
    ]
    assert places == sorted(places)

    (ran := tmp_path / "halves.py.ran").unlink()
    job = next(run for run in paper.results if run.params["clusterer"] == "program")
    call("report", job.folder)
    with pytest.raises(clustrum.UserError, match="never run"):
        clustrum.recluster(job.job, job.graph)
    assert "2 jobs: A stored command is never run" in call("replay", "paper", fails=True)
    assert not ran.exists()

    sets.rename(tmp_path / "moved")
    assert "Replayed 6 of 6 jobs.\nData:     the same" in call("replay", "paper", "moved", given)
    script.write_text(SCRIPT.replace("> 4", "> 0"))
    printed = call("replay", "paper", "moved", given, fails=True)
    assert "Versions: DIFFERENT: program halves" in printed
    assert re.search(
        r"Scores:   DIFFERENT: in 2 jobs\s+Tables: .*\s+What differs\s+0000 program.halves on a.* ami [.\d]+ -> ",
        printed,
    )


def test_estimator_objects_are_aimed_and_tuned_and_the_caption_says_which(sets):
    scaled = make_pipeline(StandardScaler(), KMeans(7, n_init=3))
    aimed = study(sets, {"study.true_k": True, "dataset.noise_label": 0}, clusterer=[scaled, MeanShift()])
    assert aimed.tables["results"].filter(method="StandardScaler+KMeans")["mean"].to_list() == [1, 1]
    assert "classes: StandardScaler+KMeans. Not aimed: MeanShift." in aimed.record.captions["results"]
    ranges = {"study.ranges": ["clusterer.eps:1/3"], "study.trials": 3, "study.names": {"DBSCAN": "density"}}
    tuned = study(sets, ranges, study="tune", clusterer=[DBSCAN(eps=0.01), "infomap"])
    row = tuned.tables["results"].row(
        by_predicate=(pl.col("method") == "density") & (pl.col("dataset") == "b"), named=True
    )
    assert row["default_mean"] < 0.1 < 0.9 < row["mean"]
    assert (
        "Tuned: density (eps). Not tuned, for want of a parameter to search: infomap."
        in tuned.record.captions["results"]
    )


def test_a_folder_of_labels_is_a_method_and_the_best_reference_counts(sets, tmp_path):
    (theirs := tmp_path / "theirs").mkdir()
    np.savetxt(theirs / "a.labels.txt", halves := np.loadtxt(sets / "a.labels1"), "%d")
    first = np.loadtxt(sets / "a.labels0")
    settings = {"clusterer.file": str(theirs), "dataset.noise_label": 0}
    for references, expected in (
        ("first", [adjusted_mutual_info_score(first[first > 0], halves[first > 0])]),
        ("each", [adjusted_mutual_info_score(first[first > 0], halves[first > 0]), 1]),
        ("best", [1]),
    ):
        found = study(sets, settings | {"study.references": references}, clusterer=["labels", "louvain"])
        assert found.tables["results"].filter(method="theirs")["mean"].to_list() == pytest.approx(expected)
        assert found.record.warnings == ["theirs did not run on b: no file in it has that name."]


def test_latex_takes_dashes_and_greek_and_spans_two_columns(sets, tmp_path, program):
    name = "\N{GREEK SMALL LETTER ALPHA}\N{EN DASH}cut \N{GREEK CAPITAL LETTER OMEGA}"
    assert escaped(name) == r"$\alpha$--cut $\Omega$"
    study(sets, {"study.names": {"louvain": name}}, clusterer=["louvain", "walktrap", "kmeans", "infomap", "spectral"])
    (tmp_path / "two.tex").write_text(
        r"\documentclass[twocolumn]{article}\begin{document}x\input{paper/tables/results}\end{document}"
    )
    done = subprocess.run([program("pdflatex"), "-halt-on-error", "two"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Overfull" in done.stdout) == (0, False)


def test_editing_a_plugin_reruns_only_its_own_jobs(cli, tmp_path):
    source = (
        "import clustrum\nclass Idle(clustrum.Analysis):\n    name = 'idle'\n"
        "    def analyse(self, result, rng): return clustrum.Findings()\n"
        "class One(clustrum.Clusterer):\n    name = 'one'\n"
        "    def cluster(self, graph, rng): return clustrum.Clustering([0] * len(graph))\n"
        "@clustrum.hookimpl\ndef clustrum_clusterers(): return [One]\n"
        "@clustrum.hookimpl\ndef clustrum_analyses(): return [Idle]\n"
    )
    for edit in ("", "# edited"):
        (tmp_path / "mine.py").write_text(source + edit)
        cli("--plugin=mine.py", "-m", "dataset=sbm", "clusterer=one,louvain", "tracking=none", "report=false", "out=o")
    assert json.loads((tmp_path / "o" / "sweep.json").read_text())["counts"]["reused"] == 1


def test_a_command_that_is_given_again_runs_the_users_own_script(call, tmp_path):
    for folder, groups in ((tmp_path / "theirs", "0 1"), (tmp_path, "0 1 2")):
        folder.mkdir(exist_ok=True)
        (folder / "mine.sh").write_text(f"echo {groups}")
    command = "sh mine.sh {edges}"
    with contextlib.chdir(tmp_path / "theirs"):
        clustrum.run(dataset="sbm", clusterer="program", params={"clusterer.command": command}, out="run", report=False)
    assert "Clusters: DIFFERENT" in call("replay", "theirs/run", f"clusterer.command={command}", fails=True)


@pytest.mark.parametrize(("values", "sd"), [([0.1] * 3, 0), ([0.3, 0.1 + 0.2], 0), ([0, 1e-6, 2e-6], 1e-6)])
def test_rounding_is_no_standard_deviation(values, sd):
    runs = [clustrum.Result(Record(metrics={"ari": value})) for value in values]
    assert Cell(runs, "ari").sd == pytest.approx(sd, abs=0, rel=1e-9)
