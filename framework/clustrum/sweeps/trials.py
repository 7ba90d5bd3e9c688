"""The trials of a study's searches. They run as jobs do, but leave only their scores, so that a sweep can resume."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from clustrum.base.feedback import progress
from clustrum.base.files import digest_of
from clustrum.runs.job import Job
from clustrum.runs.provenance import digest_code, job_key
from clustrum.runs.record import Record
from clustrum.runs.result import Result
from clustrum.sweeps.tasks import Task, run_tasks

TRIALS_FILE = "trials.jsonl"
_KEPT = ("metrics", "flags", "facts", "missing")


class Trials:
    """Runs each distinct trial once. One that failed is tried again by the next command."""

    def __init__(self, folder: Path, *, is_guarded: bool) -> None:
        self._file, self._is_guarded = folder / TRIALS_FILE, is_guarded
        self._done: dict[str, dict[str, Any]] = {}
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            with suppress(ValueError):  # a sweep that was killed may have written half a line
                self._done |= json.loads(line)

    def run(self, jobs: Sequence[Job]) -> list[Result]:
        """Return a result for each trial, which has only a record."""
        keys = [digest_of([job_key(job), digest_code(job)]) for job in jobs]
        new = {key: job for key, job in zip(keys, jobs, strict=True) if key not in self._done}
        tasks = [Task.of(job, key, folder=None, is_guarded=self._is_guarded) for key, job in new.items()]
        for position, record in run_tasks(tasks) if tasks else ():  # too brief to queue at a launcher
            key = tasks[position].key
            if record.status == "finished":
                self._done[key] = {name: getattr(record, name) for name in _KEPT}
                with self._file.open("a", encoding="utf-8") as file:
                    file.write("\n" + json.dumps({key: self._done[key]}))
            else:
                self._done[key] = {"status": record.status, "error": record.error}
            progress(f"{len(self._done):,} settings tried")
        return [Result(Record(params=job.params, **self._done[key])) for key, job in zip(keys, jobs, strict=True)]
