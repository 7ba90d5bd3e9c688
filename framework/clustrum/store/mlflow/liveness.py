"""Closing the runs that a writer left running when it died, and never those of one that is alive."""

import time
from contextlib import suppress

from mlflow.entities import RunTag
from mlflow.exceptions import MlflowException

from clustrum.base.processes import has_ended, this_process
from clustrum.store.mlflow.access import Access, search, user
from clustrum.store.mlflow.entities import SWEEPS

WRITER = "clustrum.writer"  # a tag: the process that writes a run, and when it was last alive
HEARTBEAT, SILENT_TOO_LONG = 30, 600  # seconds
_RUNNING = "attributes.status = 'RUNNING'"


def sign_of_life() -> str:
    """Return the value of the tag as of now."""
    return f"{this_process()} {time.time():.0f}"


def is_abandoned(sign: str) -> bool:
    """Say whether a run's writer is known to have ended, or has long been silent on another host."""
    process, _, when = sign.partition(" ")
    return when.isdigit() and (has_ended(process) or time.time() - int(when) > SILENT_TOO_LONG)


def close_abandoned(access: Access) -> None:
    """Mark such runs as killed. On a server, which may hold thousands of experiments, look only at this user's."""
    experiments = [access.experiment]
    if access.file:
        experiments = [experiment.experiment_id for experiment in access.client.search_experiments()]
    for run in list(search(access.client, experiments, _RUNNING)):
        if (access.file or run.info.user_id == user()) and is_abandoned(run.data.tags.get(WRITER, "")):
            with suppress(MlflowException):  # it was deleted meanwhile
                access.client.set_terminated(run.info.run_id, "KILLED")


def delete_strays(access: Access) -> None:
    """Delete this writer's runs that are still running: a slow server made them after the request was given up."""
    for run in list(search(access.client, [access.experiment], _RUNNING)):
        if run.data.tags.get(WRITER, "").startswith(f"{this_process()} "):
            access.client.log_batch(run.info.run_id, tags=[RunTag(SWEEPS, ""), RunTag("mlflow.runName", "stray copy")])
            access.client.set_terminated(run.info.run_id, "KILLED")
            with suppress(MlflowException):  # the right to edit is not the right to delete
                access.client.delete_run(run.info.run_id)
