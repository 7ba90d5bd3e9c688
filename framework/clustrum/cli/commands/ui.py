"""Open the MLflow UI on this folder's store. It listens on loopback only."""

import argparse
import os
import signal
import socket
import subprocess
import sys

from clustrum.base.errors import UserError
from clustrum.cli.console import complain, say
from clustrum.cli.tracking import read_tracking
from clustrum.store.mlflow.store import OFFLINE, experiment_number, follow_move, is_blank, runs_page

HOST = "127.0.0.1"
USUAL_PORTS = range(5000, 5020)
# MLflow lists only the latest hundred runs, which may all be jobs of one sweep. Its search box takes a query without
# a comparison for a pattern of names, hence the second half.
NOT_JOBS = "tags.`mlflow.parentRunId` IS NULL AND attributes.created > 0"


def main(arguments: list[str]) -> int:
    """Become the MLflow server."""
    parser = argparse.ArgumentParser("clustrum ui", description=__doc__)
    parser.add_argument("settings", nargs="*", metavar="tracking.uri=URI", help="another store")
    parser.add_argument("--port", type=int, help=f"by default the first free one from {USUAL_PORTS[0]}")
    options = parser.parse_intermixed_args(arguments)
    tracking = read_tracking(options.settings)
    if tracking.uri.startswith(("http://", "https://")):
        say(f"This store has its own server. Open {tracking.uri}")
        return 0
    if tracking.refusal:
        raise UserError(tracking.refusal)
    if tracking.file is not None:
        if is_blank(tracking.file):
            raise UserError(
                f"There is no store at {tracking.file}. Run clustrum here first, or `clustrum sync FOLDER`."
            )
        follow_move(tracking.file)
    port = _free_port(USUAL_PORTS if options.port is None else range(options.port, options.port + 1))
    number = experiment_number(tracking.file, tracking.experiment) if tracking.file else None
    page = "#/experiments?workflowType=machine_learning" if number is None else runs_page(number, NOT_JOBS)
    say(f"http://{HOST}:{port}/{page}", "bold")
    say("MLflow will be at that address in a few seconds. Ctrl-C stops it.")
    # The URI goes through the environment, where `ps` shows no password. One worker and no job runner save 3 GB.
    settings = {"MLFLOW_BACKEND_STORE_URI": tracking.uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    settings |= {"MLFLOW_ENABLE_AI_GATEWAY": "false", "MLFLOW_LOGGING_LEVEL": "WARNING", "PYTHONWARNINGS": "ignore"}
    server = ["server", "--host", HOST, "--port", str(port), "--workers", "1", "--uvicorn-opts", "--log-level critical"]
    command, environment = [sys.executable, "-P", "-m", "mlflow", *server], os.environ | OFFLINE | settings
    if tracking.file is not None:
        os.execve(sys.executable, command, environment)
    # Another store's URI may hold a password, which MLflow's errors would show.
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as ui:
        signal.signal(signal.SIGTERM, lambda *_: ui.terminate())
        for line in ui.stdout or ():
            complain(line.rstrip(), style="")
    return ui.returncode


def _free_port(ports: range) -> int:
    for port in ports:
        try:
            socket.create_server((HOST, port)).close()
        except (OSError, OverflowError):
            continue
        return port
    raise UserError(f"Port {ports[0]} is not free. Choose another with --port.")
