"""`runs:/ID` in place of a folder."""

import json
import shutil

import pytest

import clustrum
from tests.stand_ins import write_stand_ins
from tests.support import clusters, run_named_in, store

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seeds", [1, 15], ids=["few jobs", "archived jobs"])
def test_a_sweep_and_its_jobs_open_from_the_store_alone(call, tmp_path, downloads, seeds):
    write_stand_ins(tmp_path)
    sweep = ("-m", "savedrecs.txt", "clusterer=louvain,leiden", f"seed=range({seeds})", "report=false", "out=sweep")
    named = run_named_in(call(*sweep, "tracking.uri=team", "tracking.tags={project:lemurs}"))
    expected, best = clusters(tmp_path / "sweep"), clustrum.load(tmp_path / "sweep" / "best")
    node = best.clusters["node"][0]
    explained = call("explain", "sweep", node)
    shutil.rmtree(tmp_path / "sweep")
    (tmp_path / "savedrecs.txt").rename(tmp_path / "moved.txt")

    client, [parent], jobs = store(tmp_path / "team")
    assert named == f"runs:/{parent.info.run_id}"
    assert parent.data.metrics["best/modularity"] == best.metrics["modularity"]
    assert [each.dataset.name for each in parent.inputs.dataset_inputs] == ["savedrecs.txt"]
    assert parent.data.tags["mlflow.note.content"].startswith("[The jobs of this sweep](")
    assert {run.data.tags["project"] for run in (parent, *jobs)} == {"lemurs"}
    if seeds > 1:
        assert len(list((tmp_path / "team").rglob("*"))) < len(jobs), "under one inode a job"

    there = "tracking.uri=team"
    assert clusters(clustrum.load_sweep(named, tracking="team").folder) == expected
    job = next(f"runs:/{run.info.run_id}" for run in jobs if run.data.tags["clustrum.id"] == best.record.id)
    assert call("explain", job, node, there) == explained
    if seeds == 1:
        assert "clustered alike" in call("diff", job, named, there)
        assert "Clusters: the same" in call("replay", job, "moved.txt", there)
        assert "Without its data" not in (printed := call("report", named, there))
        assert f"Report:  {downloads}" in printed
        downloaded = client.download_artifacts(parent.info.run_id, "", str(tmp_path / "by hand"))
        assert "runs:/ID" in call("report", downloaded)
        assert "Use leiden" in (tmp_path / "by hand" / "report.html").read_text()


@pytest.mark.release
def test_a_review_opens_from_the_store_without_its_private_table(call, tmp_path, downloads):
    write_stand_ins(tmp_path)
    quick = ("consensus=2", "analysis.themes.resamples=2", "study.resamples=2", "study.networks=[keywords]")
    named = run_named_in(call("savedrecs.txt", "experiment=review", *quick, "out=review"))
    page = (tmp_path / "review" / "report.html").read_text()
    themes = clustrum.load_sweep(tmp_path / "review").results[0]
    table = themes.tables["themes"]
    shutil.rmtree(tmp_path / "review")
    (tmp_path / "savedrecs.txt").unlink()

    again = clustrum.load_sweep(named).folder / "report.html"
    again.unlink()
    call("report", named)
    assert again.read_text().count("<h2") == page.count("<h2")
    job = next(run for run in store(tmp_path)[2] if run.data.tags["clustrum.id"] == themes.record.id)
    assert clustrum.load(f"runs:/{job.info.run_id}").tables["themes"].equals(table)
    assert not list(downloads.rglob("corpus.*"))


@pytest.mark.parametrize(
    ("given", "cause"), [("runs:/latest", "32 characters"), (f"runs:/{'0' * 32}", "no such store")]
)
def test_an_id_that_leads_nowhere_is_explained(call, tmp_path, downloads, given, cause):
    assert cause in call("report", given, fails=True)
    assert not (tmp_path / "mlflow.db").exists()


@pytest.mark.parametrize("change", [{"tables": ["../../mine"]}, {"params": {"study": "/home/me/thesis"}}])
def test_a_record_cannot_name_files_outside_its_folder(tmp_path, change):
    (tmp_path / "sweep.json").write_text(json.dumps({"format": 2} | change))
    with pytest.raises(clustrum.UserError, match="outside its folder"):
        clustrum.load_sweep(tmp_path)
