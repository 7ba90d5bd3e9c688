"""A real MLflow server with accounts."""

import os
import signal
import sys
import time
from contextlib import contextmanager

import pytest

from tests.stand_ins import write_stand_ins
from tests.support import CLUSTRUM, SWEEP, answers, calls, family, free_port, run_named_in, started, store, wait_for

pytestmark = pytest.mark.slow

PASSWORD = "hunter22/and-more"
ACCOUNTS = "[mlflow]\ndefault_permission = READ\ndatabase_uri = sqlite:///accounts.db\nadmin_username = admin\n"


@contextmanager
def server_with_accounts(folder, port):
    from urllib3 import make_headers, request

    folder.mkdir()
    (folder / "accounts.ini").write_text(f"{ACCOUNTS}auth_cache_ttl_seconds = 600\n")
    settings = {"MLFLOW_AUTH_CONFIG_PATH": "accounts.ini", "MLFLOW_AUTH_ADMIN_PASSWORD": PASSWORD}
    settings |= {"MLFLOW_FLASK_SERVER_SECRET_KEY": "made-up", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    options = (
        "--backend-store-uri",
        "sqlite:///mlflow.db",
        "--workers",
        "1",
        "--app-name",
        "basic-auth",
        "--port",
        port,
    )
    with started(folder, sys.executable, "-m", "mlflow", "server", *options, env=os.environ | settings) as server:
        wait_for(lambda: answers(port), pause=0.3)
        for user in ("first", "second"):
            address = f"http://127.0.0.1:{port}/api/2.0/mlflow/users/create"
            account, admin = {"username": user, "password": PASSWORD}, make_headers(basic_auth=f"admin:{PASSWORD}")
            assert request("POST", address, json=account, headers=admin, timeout=60).status == 200
        yield server


def test_two_users_share_a_server_and_one_reproduces_the_others_run(cli, call, tmp_path, monkeypatch, downloads):
    port, impatient = free_port(), {"MLFLOW_HTTP_REQUEST_TIMEOUT": "5"}
    first = f"tracking.uri=http://first:{PASSWORD}@127.0.0.1:{port}"
    secret = ("dataset.token=${oc.env:TOKEN}", "report=true", "out=early")
    done = cli(*SWEEP, "seed=0,1", first, *secret, env=impatient | {"TOKEN": "s3cret-token"}, fails=True)
    assert done.returncode == 3
    assert done.stderr.index("MLflow does not answer") < done.stderr.index("clustrum sync")
    printed = done.stdout + done.stderr

    with server_with_accounts(tmp_path / "server", port) as server:
        assert "2 of 2 runs were added" in (synced := call("sync", "early", first))
        write_stand_ins(tmp_path)
        theirs = call("savedrecs.txt", "clusterer=louvain", "seed=7", "report=false", "out=theirs", first)
        (tmp_path / "savedrecs.txt").rename(tmp_path / "copy.txt")

        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
        assert "MLFLOW_TRACKING_USERNAME" in call(*SWEEP, fails=True)
        monkeypatch.setenv("MLFLOW_TRACKING_USERNAME", "second")
        monkeypatch.setenv("MLFLOW_TRACKING_PASSWORD", PASSWORD)
        assert "may not write to the experiment clustrum" in call(*SWEEP, "tracking.experiment=clustrum", fails=True)
        assert len(calls(tmp_path, "work")) == 2, "both were refused before their first job"
        replayed = call("replay", run_named_in(theirs), "copy.txt")
        assert (replayed.count("the same"), "Scores:" in replayed) == (3, False), replayed

        # The server freezes while it has requests, and answers them after they were given up.
        with started(tmp_path, CLUSTRUM, *SWEEP, "seed=range(30)", "out=own", env=os.environ | impatient) as sweep:
            wait_for(lambda: list(tmp_path.glob("server/mlartifacts/*/*/artifacts/jobs/*.zip")))
            freeze(server, signal.SIGSTOP)
            time.sleep(5.5)
            freeze(server, signal.SIGCONT)
            sweep.wait(120)
        assert "yours is clustrum-second" in (tmp_path / "printed").read_text()
        call(*SWEEP, "seed=range(30)", "out=own")

    _, parents, jobs = store(tmp_path / "server", "clustrum-second")
    assert [(run.info.status, run.info.user_id) for run in parents + jobs] == [("FINISHED", "second")] * 31
    assert {run.data.params.get("dataset.token") for run in store(tmp_path / "server")[2]} == {"${oc.env:TOKEN}", None}
    written = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    for hidden in (b"hunter22", b"s3cret"):
        assert hidden not in (printed + synced + theirs).encode() + written


def freeze(server, number):
    for process in family(server):
        process.send_signal(number)
