"""Running a stored job again, and finding what differs."""

import math
import re
import shlex
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clustrum.base.errors import UserError
from clustrum.base.files import digest_of, expand_paths
from clustrum.runs.imports import installed_versions
from clustrum.runs.job import Job, commands_of, files_of
from clustrum.runs.pipeline import run_job
from clustrum.runs.record import PRIVATE_TABLE
from clustrum.runs.result import Result
from clustrum.store.migration import as_today
from clustrum.store.runfolder import StoredResult
from clustrum.sweeps.table_changes import differing
from clustrum.values.clustering import number_by_size

COMMAND = "clusterer.command"


@dataclass(frozen=True)
class Differences:
    """Each is empty or false if nothing differs."""

    data: bool
    versions: list[str]
    clusters: str
    scores: list[str]
    tables: list[str] | None  # None if they cannot be compared

    @property
    def is_fault(self) -> bool:
        """Whether the run is not reproduced. Other data or versions are reason enough for other numbers."""
        return bool(self.clusters or ((self.scores or self.tables) and not self.versions and not self.data))


class Replayer:
    """`files` are the data, if they have moved. `commands` are those of outside programs that the user gives again."""

    def __init__(self, runs: Sequence[Result], files: Sequence[str], commands: Sequence[str]) -> None:
        self._files, self._commands = [str(Path(file).absolute()) for file in files], commands
        self._has_one_dataset = len({tuple(files_of(run.params)) for run in runs} - {()}) == 1
        self._has_one_command = len({command for run in runs for command in commands_of(run.params).values()}) == 1
        self._by_name: dict[str, list[Path]] = {}
        for file in expand_paths(self._files):
            self._by_name.setdefault(file.name, []).append(file)

    def replay(self, stored: StoredResult, *, in_sweep: bool) -> Differences:
        """Run the job again."""
        if stored.record.in_memory:
            raise UserError("The run was made from data given in Python. Repeat it there.")
        clusters, params = stored.clusters, as_today(stored.params) | {"figure_font": None}  # it saves no figure
        params |= {key: self._given_again(command) for key, command in commands_of(params).items()}
        job = Job.from_params(params)
        with stored.where_it_ran():
            job = self._with_moved_files(job)
        # A command names the user's scripts, not those of a folder that the record chooses.
        with nullcontext() if commands_of(params) else stored.where_it_ran():
            again = run_job(job, in_sweep=in_sweep)
            dataset = stored.fingerprint(again.job.dataset)  # as the version that made the run took them
            inputs = {
                "dataset": dataset,
                "graph": digest_of([dataset, stored.fingerprint(again.job.graph)]),
                "files": digest_of([stored.fingerprint(component) for component in again.job.components()]),
            }
        then, now = stored.record, again.record
        same_data = all(then.digests.get(name) in (None, now.digests[name], each) for name, each in inputs.items())
        before, after = then.imported | then.versions, installed_versions() | now.versions
        versions = [
            f"{name} {old} -> {after.get(name, 'absent')}" for name, old in before.items() if old != after.get(name)
        ]
        versions += [] if then.digests.get("code") in (None, now.digests["code"]) else ["the source of a plugin"]
        # Earlier releases stored noise as clusters of one node.
        old_labels, new_labels = (number_by_size(run.clustering.labels) for run in (stored, again))
        is_same = clusters["node"].equals(again.clusters["node"]) and np.array_equal(old_labels, new_labels)
        scores = [
            f"{name} {old:.6g} -> {format(now.metrics[name], '.6g') if name in now.metrics else 'none'}"
            for name, old in then.metrics.items()
            if not math.isclose(old, now.metrics.get(name, math.nan), rel_tol=1e-6, abs_tol=1e-9)
        ]
        sizes = "" if is_same else f"{_size(stored)} then, {_size(again)} now"
        return Differences(not same_data, versions, sizes, scores, _differing_tables(stored, again))

    def _given_again(self, stored: str) -> str:
        if stored in self._commands:
            return stored
        if self._has_one_command and len(self._commands) == 1:  # the program may lie elsewhere here
            return self._commands[0]
        mend = shlex.quote(f"{COMMAND}={stored}")
        raise UserError(f"A stored command is never run. If you trust this one, add it: {mend}")

    def _with_moved_files(self, job: Job) -> Job:
        """One dataset takes all the files. Any other file that a job names is found among them by its name."""
        moved: dict[str, Any] = {}
        for component in job.components():
            for name, value in component.file_values().items():
                found = [self._moved(each) for each in value] if isinstance(value, tuple) else self._moved(value)
                moved[f"{component.key_prefix()}.{name}"] = found
        if self._files and self._has_one_dataset and "dataset.files" in moved:
            others = {file for key, file in moved.items() if key != "dataset.files" and isinstance(file, str)}
            if not set(moved["dataset.files"]) <= {str(file) for files in self._by_name.values() for file in files}:
                moved["dataset.files"] = [file for file in self._files if file not in others] or files_of(job.params)
        return job.with_params({key: value for key, value in moved.items() if key not in job.unresolved or self._files})

    def _moved(self, file: str) -> str:
        """Of several files of that name, take the one whose folders are named most alike."""

        def likeness(other: Path) -> list[bool]:
            return [ours == theirs for ours, theirs in zip(other.parts[::-1], Path(file).parts[::-1], strict=False)]

        if numbered := re.fullmatch(r"(.+) \((\d+)\)", file):  # a pack numbers its files of one name, in order
            for namesake in sorted(self._by_name.get(numbered[1], []), key=str)[int(numbered[2]) - 1 :]:
                return str(namesake)
        here = Path(file).absolute() if Path(file).exists() or "*" in file else file  # else it names a column
        return str(max(self._by_name.get(Path(file).name, []), key=likeness, default=here))


def _differing_tables(stored: StoredResult, again: Result) -> list[str] | None:
    """Return a line for each, the shortest tables first, since a paper quotes those."""
    if stored.record.format == 1:  # its release made other tables under the same version
        return None
    names = [name for name in stored.tables if name != PRIVATE_TABLE and stored.tables.file(name).exists()]
    files = [Path(file).name for run in (stored, again) for file in files_of(run.params) if Path(file).suffix]
    lines = [f"{name}: not made now" for name in names if name not in again.tables]
    for name in sorted(set(names) & set(again.tables), key=lambda name: (len(again.tables[name]), name)):
        if text := differing(stored.tables[name], again.tables[name], files):
            lines.append(f"{name}: {text}")
    return lines


def _size(result: Result) -> str:
    return f"{result.clustering.n_found:,} of {len(result.clustering):,} nodes"
