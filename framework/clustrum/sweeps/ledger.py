"""Which jobs a sweep has run, in which folders, and which it still has to run."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from clustrum.base.feedback import announce, log, progress
from clustrum.base.files import EARLIER_JOBS, RUN_FILE
from clustrum.runs.job import Job, varying
from clustrum.runs.provenance import has_same_code, job_key
from clustrum.runs.record import Record
from clustrum.runs.result import Result
from clustrum.store.graphs import set_graphs_aside
from clustrum.store.mlflow.tracker import Tracker
from clustrum.store.ownership import move_own
from clustrum.store.runfolder import StoredResult
from clustrum.store.sweepfolder import describe, every_run_folder, folder_name, folder_number
from clustrum.sweeps import suspects
from clustrum.sweeps.tasks import CRASHED, Executor, Task, crashed
from clustrum.sweeps.trials import Trials


class Ledger:
    """Runs each distinct job once, counting the finished runs that the folder holds from before.

    If the folder's last command `has_died`, a job may have killed it, so now each runs in a process of its own.
    In case that is not enough, those that were running then come last.
    """

    def __init__(
        self,
        folder: Path,
        execute: Executor,
        tracker: Tracker,
        time_limit: float | None,
        *,
        logs_at_once: bool,
        has_died: bool,
    ) -> None:
        self._time_limit = time_limit
        self._folder, self._execute, self._tracker = folder.absolute(), execute, tracker
        self._earlier: dict[str, list[StoredResult]] = {}
        self._is_guarded = has_died
        for result in map(StoredResult, every_run_folder(self._folder)):
            self._earlier.setdefault(result.record.key, []).append(result)
            self._is_guarded |= CRASHED in result.record.flags
        self._numbers = set(map(folder_number, [*self._folder.iterdir(), *(self._folder / EARLIER_JOBS).glob("*")]))
        self._next_number = 0
        self._jobs: dict[str, StoredResult | None] = {}  # in the order asked for; None until it ends
        self._reused, self._trials = 0, Trials(self._folder, is_guarded=self._is_guarded)
        self._logs_at_once, self._unlogged = logs_at_once, list[tuple[Path, str, bool]]()
        self._asked: set[str] = set()
        if not has_died:
            self.clear_marks()
        self._suspects = suspects.find(self._folder)

    def results(self) -> list[Result]:
        """Return the results so far, in job order."""
        return [result for result in self._jobs.values() if result]

    def counts(self) -> dict[str, int]:
        """Return the numbers of jobs asked for, taken from before, and failed."""
        failed = sum(not result.finished for result in self.results())
        return {"jobs": len(self._jobs), "reused": self._reused, "failed": failed}

    def run(self, batch: Sequence[Job]) -> list[Result]:
        """Return a result for each job. One whose components cannot work together fails without a folder."""
        trials = iter(self._trials.run([job for job in batch if job.is_trial]))
        runs = iter(self._run([job for job in batch if not job.is_trial]))
        return [next(trials if job.is_trial else runs) for job in batch]

    def _run(self, batch: Sequence[Job]) -> list[Result]:
        if not batch:
            return []
        keys = [job_key(job) for job in batch]
        self._asked.update(keys)
        named_by = varying([job.params for job in batch])
        tasks, names, reused_before = [], {}, self._reused
        for key, job in zip(keys, batch, strict=True):
            name = job.title or describe(job.params, named_by)
            if reason := job.mismatch():
                log.warning(f"Skipped {name}: {reason}")
            elif key not in self._jobs and (task := self._enter(key, job, name)):
                tasks.append(task)
                names[key] = name
        if self._reused > reused_before:
            announce(f"{self._reused - reused_before:,} of {len(batch):,} jobs are done already.")
        progress(f"Running {len(tasks):,} jobs")
        for done, (task, record) in enumerate(self._suspects_last(tasks), 1):
            self._close(task, names[task.key], record)
            progress(f"{done:,} of {len(tasks):,} jobs done")
        return [
            self._jobs.get(key) or Result(Record(status="failed", error=job.mismatch(), params=job.params))
            for key, job in zip(keys, batch, strict=True)
        ]

    def set_others_aside(self) -> None:
        """Move the jobs of other commands to where nobody takes them for this one's. They can still be reused."""
        for key, runs in self._earlier.items():
            current = self._jobs.get(key)
            for run in runs:
                if run.folder.parent == self._folder and not (current and current.folder == run.folder):
                    move_own(run.folder, self._folder / EARLIER_JOBS / run.folder.name)
        if self._earlier:
            set_graphs_aside(self._folder, [result.record for result in self.results()])

    def log_waiting(self) -> None:
        """Hand the tracker the runs that were held back while their folders could still change."""
        while self._unlogged:
            folder, name, is_new = self._unlogged.pop(0)
            self._tracker.log_run(folder, name, is_new=is_new, among=len(self._asked))

    def clear_marks(self) -> None:
        """Forget which jobs are running: a command that ends tidily was killed by none."""
        for key in suspects.find(self._folder):
            suspects.clear(self._folder, key)

    def _suspects_last(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Record]]:
        """After one death a job runs last, and after two alone. If it dies even so, it fails and the sweep can end."""
        groups: list[list[Task]] = [[], []]
        for task in tasks:
            if len(hosts := self._suspects.get(task.key, [])) > 2:
                cause = f"Three commands died while it ran, the last on {hosts[-1]}"
                yield task, crashed(task, cause, host=hosts[-1], rank="")
                continue
            if hosts:
                log.warning(f"A command died while {Path(str(task.folder)).name} ran on {hosts[-1]}. It comes last.")
            if len(hosts) == 2:
                groups.append([task])
            else:
                groups[len(hosts)].append(task)
        for group in filter(None, groups):
            for position, record in self._execute(group):
                yield group[position], record

    def _log(self, folder: Path, name: str, *, is_new: bool) -> None:
        self._unlogged.append((folder, name, is_new))
        if self._logs_at_once:
            self.log_waiting()

    def _enter(self, key: str, job: Job, name: str) -> Task | None:
        """Return the task for a new job, or None if an earlier run stands for it."""
        tried = self._earlier.get(key, [])
        in_time = (run for run in tried if run.record.seconds.get("clusterer", 0) <= (self._time_limit or math.inf))
        whole = (run for run in in_time if run.finished and all(run.tables.file(name).exists() for name in run.tables))
        if earlier := next((run for run in whole if has_same_code(run.record, job)), None):
            if earlier.folder.parent != self._folder:
                move_own(earlier.folder, home := self._folder / earlier.folder.name)
                earlier = StoredResult(home)
            self._jobs[key], earlier.job = earlier, job
            self._reused += 1
            self._log(earlier.folder, name, is_new=False)
            return None
        self._jobs[key] = None
        if failed := next((run for run in tried if not run.finished and run.folder.parent == self._folder), None):
            folder = failed.folder
        else:
            while self._next_number in self._numbers:
                self._next_number += 1
            self._numbers.add(self._next_number)
            folder = self._folder / folder_name(self._next_number, name)
        retries = failed.record.id if failed else None
        guards = {"time_limit": self._time_limit, "is_guarded": self._is_guarded}
        return Task.of(job, key, folder, retries=retries, may_lag=not self._logs_at_once, **guards)

    def _close(self, task: Task, name: str, record: Record) -> None:
        folder = Path(str(task.folder))
        self._jobs[task.key] = result = StoredResult(folder, record)
        if task.job:
            result.job = task.job
        if record.status == "failed":
            log.warning(f"Job {folder.name}{':' if record.timed_out else ' failed.'} {record.error}")
        if (folder / RUN_FILE).exists():
            self._log(folder, name, is_new=not task.retries)
