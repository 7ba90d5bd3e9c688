"""A run needs its data no more, and holds each thing once."""

import shutil
from collections import Counter

import polars as pl
import pytest

import clustrum
from clustrum_plugins.evaluation import Clusters
from tests import texts
from tests.stand_ins import write_stand_ins

pytestmark = pytest.mark.slow

QUICK = ("consensus=2", "analysis.themes.resamples=2", "figure_dpi=72")


@pytest.mark.parametrize(
    "command", [("savedrecs.txt",), ("savedrecs.txt", "graph=text"), ("football.gml",), ("points.csv",)], ids=" ".join
)
def test_after_the_data_are_gone_a_moved_run_gives_all_that_it_gave(call, tmp_path, rng, command):
    write_stand_ins(tmp_path)
    pl.DataFrame(rng.normal(size=(60, 3)), ["x", "y", "z"]).write_csv(tmp_path / "points.csv")
    for seed in (0, 1):
        call(*command, f"seed={seed}", "tracking=none", f"out=run{seed}")
    node, weights = (run := clustrum.load(tmp_path / "run0")).clusters["node"][0], run.graph.weights

    def outputs(folder):
        files = [folder / "report.html", *sorted((folder / "exports").iterdir())]
        return call("explain", folder, node), call("diff", folder, "run1"), [file.read_bytes() for file in files]

    call("report", "run0", "--export")
    before = outputs(folder := tmp_path / "run0")
    (tmp_path / command[0]).unlink()
    clustrum.forget_inputs()
    shutil.rmtree(folder / "exports")
    (folder / "report.html").unlink()
    call("report", folder, "--export")
    assert outputs(folder) == before
    assert (clustrum.load(folder.rename(tmp_path / "moved")).graph.weights != weights).nnz == 0


def test_a_review_holds_each_table_once_and_writes_its_page_without_the_data(call, tmp_path):
    texts.papers().write_parquet(tmp_path / "papers.parquet")
    command = ("papers.parquet", "experiment=review", *QUICK, "study.resamples=2", "tracking=none", "out=review")
    call(*command)
    sweep = clustrum.load_sweep(tmp_path / "review")
    copies = Counter(file.read_bytes() for file in sweep.folder.rglob("tables/*.parquet"))
    assert len(copies) > 15
    assert max(copies.values()) == 1
    assert sweep.results[0].tables["themes"].equals(sweep.tables["themes"])

    call(*command, "match_k=6")
    again = clustrum.load_sweep(sweep.folder)
    assert sorted(sweep.folder.glob("0*")) == sorted(result.folder for result in again.results)
    [earlier] = sweep.folder.glob("earlier/jobs/*")
    assert len(clustrum.load(earlier).tables["themes"]) == 3 < len(again.tables["themes"])

    page = (sweep.folder / "report.html").read_bytes()
    (tmp_path / "papers.parquet").unlink()
    (sweep.folder / "report.html").unlink()
    clustrum.forget_inputs()
    call("report", "review")
    assert (sweep.folder / "report.html").read_bytes() == page
    assert Clusters.of(clustrum.load_sweep(sweep.folder).results[0]).sizes.sum() == len(texts.papers())


def test_an_earlier_commands_papers_are_set_aside_with_its_jobs_and_never_uploaded(call, tmp_path):
    def titles(folder):
        return {pl.read_parquet(file)["title"][0] for file in folder.rglob("*.papers.parquet")}

    sweep = ("-m", "clusterer=leiden,louvain", "graph=text", "dataset.labels=subject", "out=sweep")
    for name, tracking in (("secret", ["tracking=none"]), ("public", [])):
        texts.papers().with_columns(title=pl.lit(name), year=None).write_parquet(tmp_path / f"{name}.parquet")
        call(*sweep, f"{name}.parquet", "dataset.merge=identifiers", *tracking)
    assert titles(tmp_path / "sweep" / "graphs") == titles(tmp_path / "mlruns") == {"public"}
    (tmp_path / "secret.parquet").unlink()
    earlier = [*(tmp_path / "sweep").glob("earlier/jobs/0*"), *(tmp_path / "sweep").glob("earlier/*/best")]
    assert [clustrum.load(each).papers["title"][0] for each in earlier] == ["secret"] * 3
    assert "earlier command" in call("report", earlier[-1].parent, fails=True)


def test_a_stored_run_keeps_its_papers_when_its_files_are_read_otherwise(tmp_path, monkeypatch):
    clustrum.run(dataset="demo", params={"dataset.documents": 200}, out=tmp_path / "out", report=False)
    clustrum.forget_inputs()
    loader = type(clustrum.create("dataset", "demo"))
    monkeypatch.setattr(loader, "load", lambda self: clustrum.Dataset(documents=texts.papers()))
    shutil.move(tmp_path / "out", tmp_path / "moved")
    stored = clustrum.load(tmp_path / "moved")
    assert len(clustrum.load_dataset(stored.job.dataset)) == 90
    assert len(stored.papers) == 200
    clustrum.forget_inputs()
