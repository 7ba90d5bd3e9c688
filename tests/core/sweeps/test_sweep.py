"""Sweeps in one process: reuse, failures and resuming."""

import os
import shutil
import subprocess

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clustrum
from clustrum.sweeps.mpi.queue import WorkQueue
from tests.support import CLUSTRUM, PLUGIN, SWEEP, calls, clusters, started, statuses

pytestmark = pytest.mark.slow

LOCAL = (*SWEEP, "tracking=none", "out=sweep")


def test_each_dataset_and_graph_is_made_once_in_any_order(call, tmp_path):
    call(*LOCAL, "seed=0,1", "graph.step=range(1,7)", "dataset.size=10,11,12")
    assert [len(calls(tmp_path, event)) for event in ("load", "build", "work")] == [3, 18, 36]
    summary = pl.read_csv(tmp_path / "sweep" / "summary.csv")
    assert summary["dataset.size"].to_list() == [10, 11, 12] * 12
    assert [name[:4] for name in summary["run"]] == [f"{number:04d}" for number in range(36)]


def test_failures_are_shown_the_rest_finish_and_a_repeat_retries_only_them(call, tmp_path):
    printed = call(*LOCAL, "clusterer.act=raise,work,exit", fails=True)
    assert "ZeroDivisionError: no good (Raised in the clusterer 'trouble' of trouble.py)" in printed
    assert "2 of 3 jobs failed" in printed
    assert "Traceback" not in printed
    assert statuses(tmp_path / "sweep") == ["failed", "finished", "failed"]
    (tmp_path / "mended").touch()
    call(*LOCAL, "clusterer.act=raise,work,exit")
    assert statuses(tmp_path / "sweep") == ["finished"] * 3
    assert [len(calls(tmp_path, act)) for act in ("raise", "work", "exit")] == [2, 1, 2]


def test_another_sweep_in_the_same_folder_reuses_runs_and_overwrites_nothing(call, tmp_path):
    call(*LOCAL, "seed=0,1")
    before = {path: path.read_bytes() for path in (tmp_path / "sweep").glob("0*/*")}
    summary = (tmp_path / "sweep" / "summary.csv").read_text()
    call(*LOCAL, "seed=1,2")
    assert len(calls(tmp_path, "work")) == 3
    assert [name for name, _ in clusters(tmp_path / "sweep")] == ["0001_seed_1", "0002_seed_2"]
    assert not (tmp_path / "sweep" / "0000_seed_0").exists(), "it would look like a job of this command"
    assert [path.read_text() for path in (tmp_path / "sweep").glob("earlier/*/summary.csv")] == [summary]
    call(*LOCAL, "seed=0,1")
    assert len(calls(tmp_path, "work")) == 3
    assert all(path.read_bytes() == content for path, content in before.items())


def test_changed_data_are_run_again(call, tmp_path):
    for terms in ("a;b", "a;b", "a;c"):
        (tmp_path / "records.csv").write_text(f"id,keywords\n1,{terms}\n")
        call("-m", "records.csv", "tracking=none", "report=false", "out=sweep")
    runs = [*(tmp_path / "sweep").glob("earlier/jobs/0*"), *(tmp_path / "sweep").glob("0*")]
    assert [clustrum.load(run).graph.nodes.to_list() for run in runs] == [["a", "b"], ["a", "c"]]


def test_a_changed_plugin_is_run_again(cli, tmp_path):
    shutil.copy(PLUGIN, tmp_path)
    command = ["trouble.py" if word == str(PLUGIN) else word for word in LOCAL]
    cli(*command)
    (tmp_path / "trouble.py").write_text(PLUGIN.read_text() + "# changed\n")
    cli(*command)
    assert len(calls(tmp_path, "work")) == 2


@pytest.mark.release
def test_another_hydra_launcher_gives_the_same_runs(cli, call, tmp_path):
    sweep = (*SWEEP, "seed=range(70)", "tracking=none")
    call(*sweep, "out=here")
    assert "each with up to" in cli(*sweep, "out=jöblib", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2").stderr
    assert clusters(tmp_path / "jöblib") == clusters(tmp_path / "here")
    assert not (tmp_path / "multirun").exists()


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="mounting a small disk needs root")
def test_a_full_disk_keeps_what_had_finished(cli, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk], check=True)
    try:
        command = (*SWEEP, "clusterer.act=work,fill,other", "tracking=none", "out=disk/sweep", "ranks=2")
        cli(*SWEEP, "clusterer.act=work", "tracking=none", "out=disk/sweep")
        printed = cli(*command, fails=True).stderr
        assert "No space left on device" in printed
        assert "Traceback" not in printed
        (disk / "filler").unlink()
        (tmp_path / "mended").touch()
        cli(*command)
        assert statuses(disk / "sweep") == ["finished"] * 3
        assert len(calls(tmp_path, "work")) == 1
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("xyz"))), st.integers(1, 4), st.randoms())
def test_every_job_is_handed_out_once_and_few_graphs_are_built_twice(inputs, ranks, random):
    queue, last, taken, built = WorkQueue(inputs), {}, [], 0
    while (position := queue.take(last.get(rank := random.randrange(ranks)))) is not None:
        taken.append(position)
        built += last.get(rank) != inputs[position]
        last[rank] = inputs[position]
    assert sorted(taken) == list(range(len(inputs)))
    assert built <= len(set(inputs)) + ranks * (ranks - 1) // 2


def test_a_verdict_needs_no_report(call, tmp_path):
    assert "Use leiden" in call(
        "-m", "clusterer=leiden,cpcl", "holdout=0.2", "report=false", "tracking=none", "out=sweep"
    )
    assert clustrum.load(tmp_path / "sweep" / "best").params["clusterer"] == "leiden"
    assert not (tmp_path / "sweep" / "report.html").exists()


def test_a_job_that_kills_its_command_stops_no_resume(cli, tmp_path):
    command = (*LOCAL, "clusterer.act=die,work")
    assert cli(*command, fails=True).returncode == -9
    for _ in range(2):
        assert "0000_act_die failed. Its process on" in cli(*command, fails=True).stderr
        assert statuses(tmp_path / "sweep") == ["failed", "finished"]


def test_a_job_that_kills_even_a_guarded_command_comes_last_and_then_fails(tmp_path):
    command = ("sh", "-c", 'echo $$ > command; exec "$@"', "sh", CLUSTRUM, *LOCAL, "clusterer.act=massacre,work")
    for status, done in ((-9, []), (-9, ["finished"]), (-9, ["finished"]), (1, ["failed", "finished"])):
        with started(tmp_path, *command) as process:
            assert process.wait(90) == status
        assert statuses(tmp_path / "sweep") == done
    assert (
        "0000_act_massacre failed. Three commands died while it ran, the last on" in (tmp_path / "printed").read_text()
    )
    assert not list((tmp_path / "sweep").glob(".clustrum.running*"))
