"""The benchmark and tuning, from their inputs to their exhibits."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

import clustrum
from clustrum.report.methods import methods
from clustrum_plugins.benchmark import suites

SMALL = {"dataset.n": 60, "dataset.groups": 3, "dataset.degree": 8}


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    """The manual's tutorial saves the figures."""
    monkeypatch.setattr("clustrum.store.figures.save_figure", lambda *_: None)


def study(folder, data=None, *, params=(), **settings):
    return clustrum.sweep(data, experiment="benchmark", out=folder, report=False, params=dict(params), **settings)


def test_a_folder_pairs_data_with_their_labels(data):
    found = {
        each["dataset.alias"]: each.get("dataset.labels")
        for each in suites.each_file([data / "graphs"], None, every_reference=False)
    }
    assert found["cora"].endswith("cora_labels.txt")
    assert found["email-Eu-core"].endswith("department-labels.txt")
    assert (found["football"], len(found)) == (None, 7)
    job = clustrum.Job.from_params({"dataset.files": [str(data / "graphs/football.gml")]})
    assert suites.labels_inside(job) == "value"


def test_a_suite_mixes_forms_pools_draws_and_gives_latex_that_compiles(tmp_path, program):
    (tmp_path / "p.csv").write_text("x,y,class\n" + "".join(f"{i % 2 * 9 + i / 50},0.5,c{i % 2}\n" for i in range(30)))
    (tmp_path / "suite.yaml").write_text(
        "'[a] 5% & \\x_é 語': p.csv\n"
        "g: {dataset: planted, n: 60, groups: 3, mixing: [0.1, 0.5], seed: [0, 1]}\n"
        "terms: {dataset: demo, documents: 150}\n",
        encoding="utf-8",
    )
    sweep = study(tmp_path / "out", suite=tmp_path / "suite.yaml", clusterer=["louvain", "walktrap"], rank_by="ari")
    results = sweep.tables["results"]
    assert results["dataset"].unique(maintain_order=True).to_list()[1:] == ["g mixing=0.1", "g mixing=0.5", "terms"]
    runs = [
        run for run in sweep.results if (run.params.get("dataset.mixing"), run.params["clusterer"]) == (0.5, "walktrap")
    ]
    values = [run.metrics["ari"] for run in runs]
    row = results.filter(dataset="g mixing=0.5", method="walktrap").row(0, named=True)
    assert (row["runs"], row["mean"], row["sd"]) == (
        2,
        pytest.approx(np.mean(values)),
        pytest.approx(np.std(values, ddof=1)),
    )
    assert {"critical_difference", "curve_mixing"} <= set(sweep.record.figures)

    tables = tmp_path / "out/tables"
    assert (tables / "results.tex").read_text().count(r"\textbf") == results["best"].sum()
    (tables / "paper.tex").write_text(r"\documentclass{article}\begin{document}\input{results}The end\end{document}")
    for name in ("results", "paper"):
        done = subprocess.run([program("pdflatex"), "-halt-on-error", name], cwd=tables, capture_output=True, input=b"")
        assert done.returncode == 0, done.stdout[-1000:]
    text = subprocess.check_output([program("pdftotext"), "paper.pdf", "-"], cwd=tables, text=True)
    assert "[a] 5% & \\x" in text
    assert "The end" in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: {dataset: lfr, mixng: 1}", "dataset 'a'.*mixing"),
        ("a: nowhere.csv", "No such file"),
        ("[", "not YAML"),
        ("a: iris\nb: wine\n'a': wine", "line 3: 'a' is repeated from line 1"),
        ("a: {dataset: lfr, n: 250, n: 500}", "'n' is repeated"),
        ("a: {dataset: lfr, n: 250, dataset.n: 500}", "parameter is repeated"),
    ],
)
def test_a_faulty_suite_is_refused(text, message, call, tmp_path):
    (tmp_path / "suite.yaml").write_text(text)
    with pytest.raises(clustrum.UserError, match=message):
        study(tmp_path / "out", suite=tmp_path / "suite.yaml")
    assert "suite.yaml" in call("suite=suite.yaml", fails=True)


def test_a_suite_may_override_what_it_merges(tmp_path):
    (tmp_path / "suite.yaml").write_text("a: &a {dataset: planted, n: 60}\nb: {<<: *a, n: 90}")
    assert [each["dataset.n"] for each in suites.read_suite(tmp_path / "suite.yaml")] == [60, 90]


def test_the_methods_give_the_real_mixing_of_lfr_and_the_aim(tmp_path):
    params = {"dataset.n": 250, "dataset.mixing": 0.1, "match_k": 7}
    sweep = study(tmp_path, dataset="lfr", params=params, clusterer=["walktrap"])
    data = clustrum.create("dataset", "lfr", n=250, mixing=0.1).load()
    labels = data.labels["label"].to_numpy()
    real = np.mean(labels[data.edges.row] != labels[data.edges.col])
    text = methods(sweep.results[0], sweep).paragraph
    assert f"between communities, was {real:.3f}" in text
    assert f"was {real:.2f} for a nominal 0.1." in text
    assert "were aimed at 7 clusters" in text


def test_a_job_past_the_time_limit_is_stopped_and_ranked_last(tmp_path):
    @dataclass(frozen=True)
    class Stuck(clustrum.Clusterer):
        name = "stuck"
        megabytes: int = 0

        def cluster(self, graph, rng):
            np.ones(self.megabytes * 125_000) if self.megabytes else sum(range(10**14))  # which holds the GIL
            return clustrum.Clustering(np.zeros(len(graph)))

    sweep = study(tmp_path, dataset="planted", params=SMALL, clusterer=[Stuck(), Stuck(80)], time_limit=4)
    assert sweep.record.status == "finished"
    assert [run.record.timed_out for run in sweep.results] == [True, False]
    assert sweep.tables["results"]["status"].to_list() == ["time limit", "finished"]
    assert sweep.tables["mean_ranks"]["method"].to_list() == ["stuck megabytes=80", "stuck megabytes=0"]
    if sys.platform == "linux":
        assert sweep.tables["jobs"]["peak_mb"][1] == pytest.approx(80, abs=8)


def test_tuning_gives_equal_distinct_trials_that_see_only_training_labels(tmp_path):
    params = SMALL | {"study.trials": 7, "study.seeds": 1, "dataset.mixing": 0.3}
    sweep = study(tmp_path, study="tune", dataset="planted", params=params, clusterer=["louvain", "walktrap"])
    trials = sweep.tables["trials"]
    assert trials.group_by("method").agg(pl.len(), pl.n_unique("setting")).drop("method").rows() == [(7, 7)] * 2
    for run in (run for run in sweep.results if run.folder.name in trials["run"]):
        assert set(run.metrics) == {"training_ami"}
    for row in sweep.tables["results"].iter_rows(named=True):
        own = trials.filter(method=row["method"])
        [final] = (
            run for run in sweep.results if run.folder.name in sweep.tables["jobs"].filter(method=row["method"])["run"]
        )
        assert final.metrics["training_ami"] == own["merit"].max() == own.filter("chosen")["merit"].item()
        assert row["mean"] == final.metrics["held_out_ami"]
        assert row["default_mean"] is not None


@pytest.mark.parametrize("select", ["other_datasets", "modularity"])
def test_a_datasets_own_labels_do_not_change_what_is_chosen_for_it(select, tmp_path):
    edges = clustrum.create("dataset", "planted", n=60, groups=3, degree=8).load().edges
    chosen = []
    for groups in (3, 12):
        (folder := tmp_path / str(groups)).mkdir()
        for name, count in (("own", groups), ("other", 3)):
            pl.DataFrame({"source": edges.row, "target": edges.col}).write_csv(folder / f"{name}.csv")
            (folder / f"{name}_labels.csv").write_text("".join(f"{i},g{i * count // 60}\n" for i in range(60)))
        params = {"study.select": select, "study.trials": 6, "study.seeds": 1}
        trials = study(tmp_path / f"out{groups}", folder, study="tune", clusterer="walktrap", params=params).tables[
            "trials"
        ]
        chosen.append(trials.filter(dataset="own").select("setting", "chosen").rows())
    assert chosen[0] == chosen[1]


def test_tuning_refuses_to_select_on_the_reported_labels(tmp_path):
    with pytest.raises(clustrum.UserError, match="would see the labels"):
        study(tmp_path, study="tune", dataset="planted", clusterer="mcl", params=SMALL | {"study.select": "ari"})


def test_the_genetic_search_takes_the_declared_ranges(tmp_path):
    params = SMALL | {"study.population": 4, "study.generations": 1}
    sweep = clustrum.sweep(
        study="genetic", dataset="planted", clusterer="walktrap", params=params, out=tmp_path, report=False
    )
    assert {"clusterer.k", "clusterer.steps"} <= set(sweep.tables["fittest"].columns)
