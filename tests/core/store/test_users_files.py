"""Clustrum uploads, moves and replaces only what it wrote and nobody has changed, and never leaves half a file."""

import errno
import json
import os
import shutil

import polars as pl
import pytest

import clustrum
from tests.support import JOB, PLUGIN, SWEEP, calls, statuses, store

pytestmark = pytest.mark.slow

LOCAL = (*SWEEP, "tracking=none", "out=sweep")
RECORDS = "id,keywords\n1,a;b\n2,a;b;x\n3,c;d\n4,c;d\n5,a;x\n"


def visible(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("[!.]*") if path.is_file())


def test_a_users_file_in_out_is_neither_uploaded_nor_moved(call, tmp_path):
    call(*LOCAL, "seed=0,1")
    mine = [tmp_path / "sweep" / name for name in ("figures/mine.png", "report.html", "0001_seed_1/tables/mine.csv")]
    for file in mine:
        file.parent.mkdir(exist_ok=True)
        file.write_text("confidential")
    call(*SWEEP, "out=sweep", "seed=0,1")
    call(*SWEEP, "out=sweep", "seed=1,2")
    assert [file.read_text() for file in mine] == ["confidential"] * 3
    assert len([file for file in tmp_path.rglob("*.*") if file.is_file() and b"confid" in file.read_bytes()]) == 3
    assert len(store(tmp_path)[1]) == 2


def test_edits_outlive_a_repeat_and_another_sweep(call, tmp_path):
    call(*LOCAL, "seed=0,1")
    summary = tmp_path / "sweep" / "summary.csv"
    written = summary.read_text()
    summary.write_text(edited := "".join(written.splitlines(keepends=True)[:-1]))
    for _ in range(2):
        assert "The new one is summary-2.csv" in call(*LOCAL, "seed=0,1")
    assert (summary.read_text(), summary.with_name("summary-2.csv").read_text()) == (edited, written)
    call(*LOCAL, "seed=2,3")
    assert summary.read_text() == edited
    assert sorted(file.name for file in summary.parent.glob("summary*")) == ["summary-2.csv", "summary.csv"]


def test_retrying_a_failed_job_keeps_the_notes_in_its_folder(call, tmp_path):
    call(*LOCAL, "clusterer.act=raise,work", fails=True)
    assert "1 of 2 jobs failed. 1 with: ZeroDivisionError" in clustrum.load_sweep(tmp_path / "sweep").record.error
    (folder := tmp_path / "sweep" / "0000_act_raise").joinpath("notes.txt").write_text("why?")
    (tmp_path / "mended").touch()
    call(*LOCAL, "clusterer.act=raise,work")
    assert visible(folder) == ["clusters.csv", "clusters.parquet", "notes.txt", "run.json"]


def test_a_report_replaces_only_its_own_page(call, tmp_path):
    call(*JOB, "tracking=none", "out=run")
    (page := tmp_path / "run" / "report.html").write_text("mine")
    for _ in range(2):
        assert "Report:  " + str(page.with_name("report-2.html")) in call("report", "run")
    assert page.read_text() == "mine"


def test_a_file_called_lock_is_no_licence_to_overwrite(call, tmp_path):
    (tmp_path / "run").mkdir()
    for name in (".lock", ".clustrum.lock", "clusters.csv"):
        (tmp_path / "run" / name).write_text("mine")
    assert "already holds clusters.csv" in call(*JOB, "tracking=none", "out=run", fails=True)
    (tmp_path / "run" / "clusters.csv").unlink()
    call(*JOB, "tracking=none", "out=run")
    assert (tmp_path / "run" / ".lock").read_text() == "mine"


def test_a_manifest_cannot_name_a_file_outside_its_folder(call, tmp_path):
    call(*LOCAL, "seed=0,1")
    shutil.copy(tmp_path / "sweep" / "summary.csv", outside := tmp_path / "outside.csv")
    (tmp_path / "sweep" / "link.csv").symlink_to(outside)
    manifest = json.loads((file := tmp_path / "sweep" / ".clustrum.json").read_text())
    names = ("../outside.csv", str(outside), "link.csv")
    file.write_text(json.dumps(manifest | dict.fromkeys(names, manifest["summary.csv"])))
    call(*LOCAL, "seed=2,3")
    assert outside.exists()
    assert [file.name for file in tmp_path.glob("sweep/earlier/*/*.csv")] == ["summary.csv"]


@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_repeating_a_run_mends_its_report(call, tmp_path, damage):
    command = ("dataset=planted", "analyses=[]", "tracking=none", "out=run")
    call(*command)
    whole = (page := tmp_path / "run" / "report.html").read_text()
    page.unlink() if damage == "missing" else page.write_text(whole[: len(whole) * 2 // 3].rstrip())
    assert "holds this run already" in call(*command)
    assert page.read_text() == whole


@pytest.fixture
def full_disk(monkeypatch):
    """While its list is not empty, a CSV of clusters is cut short, and no record can be written."""
    is_full, write_csv, write_record = [True], pl.DataFrame.write_csv, clustrum.runs.record.Record.write

    def fail(file):
        file.write_text("node,clu")
        raise OSError(errno.ENOSPC, "No space left on device")

    def csv(table, file, **options):
        return fail(file) if is_full and file.stem == "clusters" else write_csv(table, file, **options)

    def record(self, file):
        return fail(file) if is_full and file.stem == "run" else write_record(self, file)

    monkeypatch.setattr(pl.DataFrame, "write_csv", csv)
    monkeypatch.setattr(clustrum.runs.record.Record, "write", record)
    return is_full


def test_a_run_on_a_full_disk_leaves_nothing_in_its_way(call, tmp_path, full_disk):
    (tmp_path / "run").mkdir()
    assert "No space left" in call(*JOB, "tracking=none", "out=run", fails=True)
    assert list((tmp_path / "run").iterdir()) == []
    full_disk.clear()
    call(*JOB, "tracking=none", "out=run")


def test_a_sweep_on_a_full_disk_leaves_no_stub_and_keeps_its_numbers(call, tmp_path, full_disk):
    call(*LOCAL, "seed=0,1", fails=True)
    assert [path for path in (tmp_path / "sweep").iterdir() if path.is_dir()] == []
    full_disk.clear()
    call(*LOCAL, "seed=0,1")
    assert sorted(path.name for path in tmp_path.glob("sweep/0*")) == ["0000_seed_0", "0001_seed_1"]
    assert statuses(tmp_path / "sweep") == ["finished"] * 2


def test_an_edited_thesaurus_is_noticed(call, tmp_path):
    (tmp_path / "records.csv").write_text(RECORDS)
    (thesaurus := tmp_path / "terms.csv").write_text("label,replace by\nx,a\n")
    call("records.csv", "graph.thesaurus=terms.csv", "graph.min_frequency=1", "tracking=none", "out=run")
    thesaurus.write_text("label,replace by\nx,b\n")  # the same nodes, with other edges
    assert "has changed" not in call("report", "run")  # it has its own graph
    shutil.rmtree(tmp_path / "run" / "graphs")
    assert "terms.csv has changed" in call("report", "run")
    with pytest.raises(clustrum.UserError, match=r"terms\.csv has changed"):
        _ = clustrum.load(tmp_path / "run").graph
    assert "terms.csv has changed" in call("explain", "run", "a", "b", fails=True)
    assert "Data:     DIFFERENT" in call("replay", "run")


def test_an_edit_to_an_installed_plugin_is_run_again(cli, tmp_path):
    """As `pip install -e` leaves it: on the path, with a version that stays."""
    (site := tmp_path / "site").joinpath("mine").mkdir(parents=True)
    shutil.copy(PLUGIN, site / "mine" / "__init__.py")
    (site / "mine-1.dist-info").mkdir()
    (site / "mine-1.dist-info" / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (site / "mine-1.dist-info" / "entry_points.txt").write_text("[clustrum]\nmine = mine\n")
    path = {"PYTHONPATH": os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))}
    for step in (1, 1, 2):
        (site / "mine" / "helper.py").write_text(f"STEP = {step}\n")
        cli("-m", *LOCAL[3:], env=path)
    assert len(calls(tmp_path, "work")) == 2


def test_an_edit_to_what_a_plugin_file_imports_is_run_again(cli, tmp_path):
    (tmp_path / "trouble.py").write_text(PLUGIN.read_text() + "\ndef later():\n    from helper import STEP\n")
    for step in (1, 2):
        (tmp_path / "helper.py").write_text(f"STEP = {step}\n")
        cli("-m", "--plugin", "trouble.py", *LOCAL[3:])
    assert len(calls(tmp_path, "work")) == 2
