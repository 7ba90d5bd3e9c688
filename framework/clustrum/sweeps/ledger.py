"""Which jobs a sweep has run, in which folders, and which it still has to run."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from clustrum.base.feedback import announce, log, progress
from clustrum.base.files import EARLIER_JOBS, RUN_FILE
from clustrum.runs.job import Job, varying
from clustrum.runs.provenance import has_same_code, job_key
from clustrum.runs.record import Record
from clustrum.runs.result import Result
from clustrum.store.graphs import set_graphs_aside
from clustrum.store.mlflow.tracker import Tracker
from clustrum.store.ownership import move_own, remove_own
from clustrum.store.runfolder import StoredResult
from clustrum.store.sweepfolder import describe, every_run_folder, folder_number
from clustrum.sweeps.tasks import Executor, Task
from clustrum.sweeps.trials import Trials


class Ledger:
    """Runs each distinct job once, counting the finished runs that the folder holds from before."""

    def __init__(
        self, folder: Path, execute: Executor, tracker: Tracker, time_limit: float | None, *, logs_at_once: bool
    ) -> None:
        self._time_limit = time_limit
        self._folder, self._execute, self._tracker = folder.absolute(), execute, tracker
        self._earlier: dict[str, list[StoredResult]] = {}
        places = [each for each in (self._folder, self._folder / EARLIER_JOBS) if each.is_dir()]
        for result in map(StoredResult, every_run_folder(self._folder)):
            self._earlier.setdefault(result.record.key, []).append(result)
        self._numbers = {folder_number(path) for place in places for path in place.iterdir()}
        self._next_number = 0
        self._jobs: dict[str, StoredResult | None] = {}  # in the order asked for; None until it ends
        self._reused, self._trials = 0, Trials(self._folder)
        self._logs_at_once, self._unlogged = logs_at_once, list[tuple[Path, str, bool]]()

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
        named_by = varying([job.params for job in batch])
        tasks, names, reused_before = [], [], self._reused
        for key, job in zip(keys, batch, strict=True):
            name = job.title or describe(job.params, named_by)
            if reason := job.mismatch():
                log.warning(f"Skipped {name}: {reason}")
            elif key not in self._jobs and (task := self._enter(key, job, name)):
                tasks.append(task)
                names.append(name)
        if self._reused > reused_before:
            announce(f"{self._reused - reused_before:,} of {len(batch):,} jobs are done already.")
        progress(f"Running {len(tasks):,} jobs")
        for done, (position, record) in enumerate(self._execute(tasks), 1):
            self._close(tasks[position], names[position], record)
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
            self._tracker.log_run(folder, name, is_new=is_new)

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
            remove_own(folder := failed.folder)
        else:
            while self._next_number in self._numbers:
                self._next_number += 1
            self._numbers.add(self._next_number)
            slug = re.sub(r"[^A-Za-z0-9.]+", "_", name)[:60].strip("_.")
            folder = self._folder / f"{self._next_number:04d}_{slug}"
        return Task.of(job, key, folder, self._time_limit)

    def _close(self, task: Task, name: str, record: Record) -> None:
        folder = Path(str(task.folder))
        self._jobs[task.key] = result = StoredResult(folder, record)
        if task.job:
            result.job = task.job
        if record.status == "failed":
            log.warning(f"Job {folder.name}{':' if record.timed_out else ' failed.'} {record.error}")
        if (folder / RUN_FILE).exists():
            self._log(folder, name, is_new=True)
