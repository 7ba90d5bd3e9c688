"""Real MLflow stores, a real server and its UI."""

import json
import os
import re
import shutil
import socket
import time
from pathlib import Path

import pytest

import clustrum
from clustrum.store.mlflow.store import OFFLINE, Tracking
from tests.support import (
    CLUSTRUM,
    JOB,
    SWEEP,
    answers,
    calls,
    family,
    free_port,
    kill_all,
    listening,
    started,
    store,
    wait_for,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("starts_empty", [False, True])
@pytest.mark.release
def test_two_commands_at_once_make_two_folders_and_one_sound_store(tmp_path, starts_empty):
    (folder := tmp_path / "50% of? #it").mkdir()
    if starts_empty:
        (folder / "mlflow.db").touch()
    with started(folder, CLUSTRUM, *SWEEP, "seed=0,1") as one, started(folder, CLUSTRUM, *JOB) as other:
        assert (one.wait(120), other.wait(120)) == (0, 0)
    assert len(list((folder / "outputs").iterdir())) == 2
    client, [parent], runs = store(folder)
    children = {run.info.run_name: run for run in runs if run.data.tags.get("mlflow.parentRunId") == parent.info.run_id}
    assert (sorted(children), len(runs)) == (["seed=0", "seed=1"], 3)

    child, stored = children["seed=1"], clustrum.load(next(folder.glob("outputs/*/0001_*")))
    assert (child.data.params["clusterer"], child.data.params["seed"]) == ("trouble", "1")
    assert child.data.metrics["n_clusters"] == stored.metrics["n_clusters"]
    assert [(each.step, each.value) for each in client.get_metric_history(child.info.run_id, "falling")] == [
        (0, 2),
        (1, 1),
    ]
    assert child.inputs.dataset_inputs[0].dataset.digest == stored.record.digests["dataset"]
    assert {file.path for file in client.list_artifacts(child.info.run_id)} == {
        path.name for path in stored.folder.glob("[!.]*")
    }
    assert "summary.csv" in {file.path for file in client.list_artifacts(parent.info.run_id)}


def test_the_next_command_closes_abandoned_runs_and_avoids_a_deleted_experiment(call, tmp_path, monkeypatch):
    with started(tmp_path, CLUSTRUM, *SWEEP, "clusterer.act=work,hang") as process:
        wait_for(lambda: calls(tmp_path, "hang") and list(tmp_path.glob("mlruns/*/*/artifacts/run.json")))
        (tmp_path / "elsewhere").mkdir()
        with monkeypatch.context() as other:
            other.setenv("TMPDIR", str(tmp_path / "elsewhere"))
            call(*JOB)
        assert [run.info.status for run in store(tmp_path)[1]] == ["RUNNING"], "a live sweep must be left alone"
        kill_all(family(process)[::-1])
    call(*JOB, "tracking.experiment=other")
    client, [parent], _ = store(tmp_path)
    assert parent.info.status == "KILLED"
    client.delete_experiment(parent.info.experiment_id)
    assert clustrum.run(analyses=[], report=False, tracking=True).finished
    assert len(store(tmp_path, "clustrum (2)")[2]) == 1


@pytest.mark.parametrize("uri", ["sqlite:///stores/a.db", "stores/a.db", "file:stores/a.db"])
def test_a_relative_store_is_resolved_once(uri, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    tracking = Tracking.resolve()
    monkeypatch.chdir("/")
    assert tracking.file == tmp_path / "stores" / "a.db"


@pytest.mark.release
def test_runs_are_compared_in_the_ui_after_their_folder_has_moved(call, program, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    (tmp_path / "first").mkdir()
    call("-m", "clusterer=louvain,leiden", "analyses=[]", "report=false", "tracking.uri=first", "out=older")
    client, [parent], _ = store(tmp_path / "first")
    client.create_run(parent.info.experiment_id, run_name="the single run")
    large = client.create_run(parent.info.experiment_id, run_name="a large sweep").info.run_id
    for number in range(120):  # more than the UI lists at once
        client.create_run(parent.info.experiment_id, tags={"mlflow.parentRunId": large}, run_name=f"job {number}")
    moved = Path(shutil.move(tmp_path / "first", tmp_path / "moved"))
    port = free_port()
    # MLflow turns its telemetry off by itself under CI, so only without that does the command's own setting show.
    environment = {key: value for key, value in os.environ.items() if key not in ("CI", *OFFLINE)}
    with started(moved, CLUSTRUM, "ui", "--port", port, env=environment) as server, sync_playwright() as playwright:
        wait_for(lambda: answers(port))
        assert listening(family(server)) == {"127.0.0.1"}
        assert {process.environ().get("MLFLOW_DISABLE_TELEMETRY") for process in family(server)} == {"true"}
        children = [run for run in store(moved)[2] if run.data.params]
        ids, experiment = [run.info.run_id for run in children], children[0].info.experiment_id
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        site, outside = f"http://127.0.0.1:{port}/", []
        page.route(
            lambda url: not url.startswith(site), lambda route: (outside.append(route.request.url), route.abort())
        )
        page.goto(f'{site}#/compare-runs?runs=["{ids[0]}","{ids[1]}"]&experiments=["{experiment}"]')
        for text in ("Comparing 2 Runs", "louvain", "leiden", "modularity", "clusters.csv"):
            expect(page.get_by_text(text).first).to_be_attached()

        page.goto((moved / "printed").read_text().split()[0])
        expect(page.get_by_role("link", name="the single run")).to_be_visible()
        expect(page.get_by_role("link", name="job 119")).to_have_count(0)
        page.get_by_role("link", name="grid older").click()
        with page.expect_popup() as jobs:
            page.get_by_role("link", name="The jobs of this sweep").click()
        expect(jobs.value.get_by_role("link", name="louvain", exact=True)).to_be_visible()
        assert outside == []


def test_a_file_whose_name_is_not_utf_8_is_tracked(tmp_path):
    (file := tmp_path / os.fsdecode(b"caf\xe9.csv")).write_text("id,keywords\n1,a;b\n")
    clustrum.run(file, out=tmp_path / "run", report=False, tracking=str(tmp_path))
    assert [run.info.run_name for run in store(tmp_path)[2]] == ["leiden caf?.csv"]


def test_a_silent_server_is_given_up(cli):
    with socket.create_server(("127.0.0.1", 0)) as server:
        uri = f"tracking.uri=http://127.0.0.1:{server.getsockname()[1]}"
        done = cli(*JOB, uri, fails=True, env={"MLFLOW_HTTP_REQUEST_TIMEOUT": "1"})
    assert done.returncode == 3
    assert "gave no answer in 1 s" in done.stderr
    assert "clustrum sync" in done.stderr


def test_a_store_of_plain_files_is_never_swapped_for_another(call, tmp_path, monkeypatch):
    uri = f"tracking.uri={(tmp_path / 'old').as_uri()}"
    assert "MLFLOW_ALLOW_FILE_STORE" in call(*JOB, uri, fails=True)
    call(*JOB, "tracking=none")
    assert "MLFLOW_ALLOW_FILE_STORE" in call("ui", uri, fails=True)
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    call("sync", "outputs", uri)
    assert len(store((tmp_path / "old").as_uri())[2]) == 1
    assert Tracking.resolve("old").uri == (tmp_path / "old").as_uri()
    assert list(tmp_path.rglob("*.db")) == []


@pytest.mark.release
def test_deleted_runs_stay_deleted_until_their_sweep_is_run_again(call, tmp_path):
    call(*SWEEP, "seed=0,1", "out=outputs/sweep")
    client, [parent], [deleted, kept] = store(tmp_path)
    for run in (parent, deleted):
        client.delete_run(run.info.run_id)
    assert "0 of 2 runs were added" in call("sync", "outputs")
    assert store(tmp_path)[1] == []
    call(*SWEEP, "seed=0,1", "out=outputs/sweep")
    _, parents, children = store(tmp_path)
    assert [run.info.run_id for run in parents + children] == [parent.info.run_id, kept.info.run_id]


def test_sync_gives_each_sweep_of_a_folder_its_own_page_and_jobs(call, tmp_path):
    call(*SWEEP, "seed=0,1", "out=sweep", "tracking=none")
    call(*SWEEP, "seed=1,2", "out=sweep", "tracking=none")
    assert "3 of 3 runs were added" in call("sync", "sweep")
    client, parents, _ = store(tmp_path)
    seeds = {}
    for parent in parents:
        search = f"tags.`clustrum.sweeps` LIKE '%{parent.data.tags['clustrum.id']}%'"
        jobs = client.search_runs([parent.info.experiment_id], search)
        seeds[parent.data.params["seed"]] = sorted(job.data.params["seed"] for job in jobs)
        kept = json.loads(Path(client.download_artifacts(parent.info.run_id, "sweep.json")).read_text())
        assert kept["params"]["seed"] == parent.data.params["seed"]
    assert seeds == {"0,1": ["0", "1"], "1,2": ["1", "2"]}


@pytest.mark.parametrize("seeds", [1, 11], ids=["few jobs", "archived jobs"])
@pytest.mark.release
def test_a_retried_job_takes_the_place_of_its_failure(call, tmp_path, downloads, seeds):
    command = (*SWEEP, "clusterer.act=work,raise", f"seed=range({seeds})", "out=sweep")
    call(*command, fails=True)
    client, [parent], before = store(tmp_path)
    assert "no good" in parent.data.tags["mlflow.note.content"]
    failed = next(run.info.run_id for run in before if run.info.status == "FAILED")
    client.delete_run(failed)
    (tmp_path / "mended").touch()
    call(*command)
    _, parents, after = store(tmp_path)
    assert {run.info.run_id for run in after} == {run.info.run_id for run in before}
    assert {run.info.status for run in parents + after} == {"FINISHED"}
    assert not any("no good" in str(run.data.tags) for run in parents + after)
    retried = clustrum.load(f"runs:/{failed}")
    assert retried.finished
    assert not (retried.folder / "traceback.txt").exists()


def test_a_single_runs_retry_is_one_run_and_keeps_its_tags_for_sync(call, tmp_path):
    command = (*JOB, "clusterer.act=raise", "out=run", "tracking.tags.version=1.10", "tracking.tags.by=Zoë, R&D")
    call(*command, fails=True)
    (tmp_path / "mended").touch()
    call(*command, "tracking=none")
    call("sync", "run", "tracking.tags.late=yes")
    [run] = store(tmp_path)[2]
    assert run.info.status == "FINISHED"
    assert {"version": "1.10", "by": "Zoë, R&D", "late": "yes"}.items() <= run.data.tags.items()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("tracking.tags.mlflow.user=me", "set by MLflow"),
        ("tracking.tags={a/b:1}", "no tag called 'a/b'"),
        ("tracking.tags=lemurs", "a name for each value"),
        ("tracking.uri=/dev/null/store.db", "cannot be written"),
        ("tracking.uri=mysql+pymysql://127.0.0.1:9/store", "pip install pymysql"),
    ],
)
def test_what_mlflow_would_refuse_is_refused_before_the_first_job(call, tmp_path, setting, cause):
    assert cause in call(*SWEEP, setting, fails=True)
    assert not (tmp_path / "outputs").exists()


def test_a_writer_on_another_host_is_alive_until_it_has_long_been_silent():
    from clustrum.store.mlflow.liveness import SILENT_TOO_LONG, is_abandoned, sign_of_life

    now = int(time.time())
    assert not is_abandoned(sign_of_life())
    assert not is_abandoned(f"another-boot/1/4000000 {now - 60}")
    assert is_abandoned(f"another-boot/1/{os.getpid()} {now - SILENT_TOO_LONG - 1}")
    assert not is_abandoned("")


def test_jobs_written_in_bulk_are_what_mlflows_client_writes(call, tmp_path, monkeypatch):
    from mlflow import MlflowClient

    from clustrum.store.mlflow import bulk
    from clustrum.store.mlflow.access import Access
    from clustrum.store.mlflow.experiment import Experiment
    from clustrum.store.mlflow.tracker import RunOrder
    from clustrum.store.mlflow.watch import Watch

    call(*SWEEP, "clusterer.act=work,raise", "seed=0,1", "tracking=none", "out=sweep", fails=True)
    created, create_run, found = [], MlflowClient.create_run, []
    monkeypatch.setattr(MlflowClient, "create_run", lambda *given: (created.append(1), create_run(*given))[1])
    for place in ("50% bulk", "client"):
        experiment = Experiment(Access(Tracking.resolve(str(tmp_path / place)), Watch()), {"own": "tag"})
        experiment.log_runs(
            [RunOrder(str(job), job.name, True, str(job.parent), 4) for job in tmp_path.glob("sweep/0*")]
        )
        experiment.let_go()
        monkeypatch.setattr(bulk, "SCHEMA", "another")
        client, [parent], children = store(tmp_path / place)
        runs = {}
        for run in children:
            own, shown = run.info.run_id, str(run.to_dictionary() | {"data": None}).replace("50%25%20bulk", "client")
            shown = re.sub("clustrum-[0-9a-f]{8}", "", shown.replace(own, ""))
            tags = {key: value.replace(parent.info.run_id, "") for key, value in run.data.tags.items()}
            tags.pop("clustrum.writer", None)  # a run that is written whole is never left running
            curve = [(each.step, each.value, each.timestamp) for each in client.get_metric_history(own, "falling")]
            files = [(file.path, file.file_size) for file in client.list_artifacts(own)]
            runs[run.info.run_name] = (shown, run.data.params, run.data.metrics, tags, curve, files)
        found.append(runs)
    assert len(created) == 1 + 5, "MLflow has a new schema: check bulk.py against it"
    assert found[0] == found[1]
    assert len(found[0]) == 4
