"""A Task: one job of a sweep, as plain data that any rank can run into its folder."""

import signal
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clustrum.base.errors import UserError
from clustrum.plugin.registry import registry
from clustrum.runs.job import Job
from clustrum.runs.pipeline import run_job
from clustrum.runs.record import Record
from clustrum.store.runfolder import save_failure, save_run
from clustrum.sweeps.mpi import ranks
from clustrum.sweeps.subprocess_worker import Killed, call_in_subprocess


@dataclass(frozen=True)
class Task:
    """A job's parameters, the plugin files that it may need, and where its results go.

    `job` is there only if it holds Python objects, which parameters cannot name. A trial has no `folder`.
    """

    params: dict[str, Any]
    title: str
    key: str
    folder: str | None
    plugin_files: Sequence[str] = ()
    job: Job | None = None
    time_limit: float | None = None

    @classmethod
    def of(cls, job: Job, key: str, folder: Path | None, time_limit: float | None) -> "Task":
        """Return the task of a job."""
        objects = None if job.is_named else job
        place = str(folder) if folder else None
        return cls(job.params, job.title, key, place, tuple(registry().files), objects, time_limit)

    @property
    def inputs(self) -> tuple[str, ...]:
        """Equal for tasks that share a dataset (the first item) and a graph (both items)."""
        return tuple(
            repr([item for item in self.params.items() if item[0].startswith(stage)]) for stage in ("dataset", "graph")
        )


# Runs tasks in any order, and yields each one's position and record as it ends.
Executor = Callable[[Sequence[Task]], Iterator[tuple[int, Record]]]


def run_task(task: Task) -> Record:
    """Run a task and return its record. Whatever goes wrong makes a failed run, so that the sweep goes on."""
    if task.time_limit is None:
        return _run_here(task)
    failure = Record(key=task.key, title=task.title, params=task.params)
    try:
        return call_in_subprocess(_run_here, task)
    except Killed as killed:
        cause = f"The job failed: {killed}."
        if killed.status == -signal.SIGALRM:
            cause = failure.flags["time_limit"] = f"Stopped at the time limit of {task.time_limit:g} s."
            failure.seconds["clusterer"] = task.time_limit
        return save_failure(failure, UserError(cause), task.folder)


def _run_here(task: Task) -> Record:
    failure = Record(key=task.key, title=task.title, params=task.params)
    try:
        for file in task.plugin_files:
            registry().add_file(file)
        job = task.job or replace(Job.from_params(task.params), title=task.title, is_trial=not task.folder)
        result = run_job(job, in_sweep=True, time_limit=task.time_limit)
        if task.folder:
            save_run(result, Path(task.folder))
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit, and panics in compiled libraries, too
        return save_failure(failure, error, task.folder)
    return result.record


def run_tasks(tasks: Sequence[Task]) -> Iterator[tuple[int, Record]]:
    """Run tasks on the MPI ranks if there are any, and else here. Those that share a graph run one after another."""
    if ranks.launched():
        yield from ranks.pool().map(run_task, tasks, [task.inputs for task in tasks])
    else:
        for position in sorted(range(len(tasks)), key=lambda position: tasks[position].inputs):
            yield position, run_task(tasks[position])
