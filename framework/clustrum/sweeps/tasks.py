"""A Task: one job of a sweep, as plain data that any rank can run into its folder."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clustrum.base.background import Background
from clustrum.base.errors import UserError, interruption_unmasked
from clustrum.base.files import RUN_FILE
from clustrum.base.processes import this_place
from clustrum.plugin.registry import registry
from clustrum.runs.job import Job
from clustrum.runs.pipeline import run_job
from clustrum.runs.record import Record
from clustrum.store.figures import USUAL_FORMATS
from clustrum.store.ownership import remove_own
from clustrum.store.runfolder import save_failure, saving_run
from clustrum.sweeps.mpi import ranks
from clustrum.sweeps.mpi.pool import Lost
from clustrum.sweeps.subprocess_worker import Killed, call_in_subprocess
from clustrum.sweeps.suspects import marked

CRASHED = "crashed"  # the flag of a job whose process died


@dataclass(frozen=True)
class Task:
    """A job's parameters, the plugin files that it may need, and where its results go.

    `job` is there only if it holds Python objects, which parameters cannot name. A trial has no `folder`.
    `retries` is the id of the job's earlier failure, which the new run takes over. `is_guarded` asks for a process
    of its own, so that a crash fails this job alone. One that `may_lag` can be recorded after later ones have run.
    """

    params: dict[str, Any]
    title: str
    key: str
    folder: str | None
    plugin_files: Sequence[str] = ()
    job: Job | None = None
    time_limit: float | None = None
    retries: str | None = None
    is_guarded: bool = False
    may_lag: bool = False

    @classmethod
    def of(cls, job: Job, key: str, folder: Path | None, **settings: Any) -> "Task":
        """Return the task of a job."""
        objects = None if job.is_named else job
        place = str(folder) if folder else None
        return cls(job.params, job.title, key, place, tuple(registry().files), objects, **settings)

    @property
    def inputs(self) -> tuple[str, ...]:
        """Equal for tasks that share a dataset (the first item) and a graph (both items)."""
        return tuple(
            repr([item for item in self.params.items() if item[0].startswith(stage)]) for stage in ("dataset", "graph")
        )

    @property
    def needs_own_process(self) -> bool:
        return self.time_limit is not None or (self.is_guarded and self.can_be_guarded)

    @property
    def can_be_guarded(self) -> bool:
        """A class that a script defines may depend on anything in that script's process."""
        return sys.platform != "win32" and (self.job is None or all(map(registry().origin, self.job.parts())))


# Runs tasks in any order, and yields each one's position and record as it ends.
Executor = Callable[[Sequence[Task]], Iterator[tuple[int, Record]]]


def run_tasks(tasks: Sequence[Task]) -> Iterator[tuple[int, Record]]:
    """Run tasks on the MPI ranks if there are any, and else here. Those that share a graph run one after another."""
    if not ranks.launched():
        yield from _run_in_turn(tasks)
        return
    inputs, beats = [task.inputs for task in tasks], all(task.can_be_guarded for task in tasks)
    for position, result in ranks.pool().map(_run_on_rank, tasks, inputs, beats=beats):
        yield position, _lost(tasks[position], result) if isinstance(result, Lost) else result


def _run_in_turn(tasks: Sequence[Task]) -> Iterator[tuple[int, Record]]:
    """The figures of a task that may lag are drawn on other cores, while the next tasks run."""
    drawing: dict[int, _Attempt] = {}
    with ExitStack() as unfinished:
        for position in sorted(range(len(tasks)), key=lambda position: _turn(tasks[position], position)):
            if not (task := tasks[position]).may_lag or task.needs_own_process:
                yield position, run_task(task)
                continue
            with _marked(task):
                drawing[position] = _Attempt(task)
            unfinished.callback(drawing[position].finish)  # so that an interruption loses no job that has run
            for each in [each for each, attempt in drawing.items() if attempt.background.is_done()]:
                yield each, drawing.pop(each).finish()
        for position, attempt in drawing.items():
            yield position, attempt.finish()


def _turn(task: Task, position: int) -> tuple:
    """A study whose tasks may lag has put first those that have most to draw."""
    return ((), position) if task.may_lag else (task.inputs, position)


def run_task(task: Task, meanwhile: Callable[[], None] = lambda: None) -> Record:
    """Run a task and return its record. Whatever goes wrong makes a failed run, so that the sweep goes on."""
    with _marked(task):
        return _run_anywhere(task, meanwhile)


def _marked(task: Task) -> AbstractContextManager:
    return marked(Path(task.folder).parent, task.key) if task.folder else nullcontext()


def crashed(task: Task, what: str, **place: str) -> Record:
    """Record that a task's process died."""
    file, failure = Path(task.folder or "", RUN_FILE), _blank(task)
    if task.folder and file.exists() and (saved := Record.read(file)).status == "finished":  # just in time
        return saved
    failure.place |= place
    failure.flags[CRASHED] = cause = f"{what}: a crash, a lack of memory or a kill."
    return _fail(task, failure, UserError(cause))


def _run_anywhere(task: Task, meanwhile: Callable[[], None]) -> Record:
    if not task.needs_own_process:
        return _run_here(task)
    try:
        return call_in_subprocess(_run_here, task, meanwhile)
    except Killed as killed:
        failure = _blank(task)
        if task.time_limit and killed.status == -signal.SIGALRM:
            cause = failure.flags["time_limit"] = f"Stopped at the time limit of {task.time_limit:g} s."
            failure.seconds["clusterer"] = task.time_limit
            return _fail(task, failure, UserError(cause))
        return crashed(task, f"Its process on {failure.place['host']} {killed}")


def _run_on_rank(task: Task) -> Record:
    for file in task.plugin_files if task.job else ():
        registry().add_file(file)
    return run_task(replace(task, is_guarded=True), ranks.pool().beat)


def _run_here(task: Task) -> Record:
    return _Attempt(task).finish()


class _Attempt:
    """A task that has run in this process. Its folder is written by `finish`."""

    def __init__(self, task: Task) -> None:
        self._task, self._failure = task, _blank(task)
        self._saving, self.background = ExitStack(), Background()
        with self._failing():
            for file in task.plugin_files:
                registry().add_file(file)
            job = task.job or replace(Job.from_params(task.params), title=task.title, is_trial=not task.folder)
            result = run_job(job, in_sweep=True, time_limit=task.time_limit)
            self._record = result.record
            self._record.id, self._record.place = self._failure.id, self._failure.place
            if task.folder:
                _make_room(task)
                self.background = self._saving.enter_context(saving_run(result, Path(task.folder), USUAL_FORMATS))

    def finish(self) -> Record:
        """Wait for its figures, and return its record."""
        with self._failing():
            self._saving.close()
        return self._record

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            with interruption_unmasked():
                yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # sys.exit, and panics in compiled libraries, too
            self._record = _fail(self._task, self._failure, error)


def _lost(task: Task, lost: Lost) -> Record:
    return crashed(task, f"Its rank, number {lost.rank} on {lost.host}, died", host=lost.host, rank=str(lost.rank))


def _blank(task: Task) -> Record:
    record = Record(key=task.key, title=task.title, params=task.params, place=this_place(ranks.rank()))
    record.id = task.retries or record.id
    return record


def _fail(task: Task, failure: Record, error: BaseException) -> Record:
    _make_room(task)
    return save_failure(failure, error, task.folder)


def _make_room(task: Task) -> None:
    """A failure stays until its retry has ended, so that an interruption loses nothing."""
    if task.retries and task.folder:
        remove_own(Path(task.folder))
