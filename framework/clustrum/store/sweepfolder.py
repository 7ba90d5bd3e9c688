"""A sweep's folder: a run folder a job, summary.csv and sweep.json."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustrum.base.files import EARLIER_JOBS, RUN_FILE, SWEEP_FILE
from clustrum.runs.chapter import Chapter
from clustrum.runs.job import STAGES, files_of, varying
from clustrum.runs.record import Record
from clustrum.runs.result import Result
from clustrum.store.runfolder import StoredResult, StoredTables

if TYPE_CHECKING:
    import polars as pl


class Sweep:
    """A sweep read from its folder.

    record: the study's parameters, notes and the names of its tables and figures. `record.best` names a run's folder.
    results: its runs in job order, failed ones too.
    """

    def __init__(self, folder: Path, record: Record | None = None, results: Sequence[Result] | None = None) -> None:
        self.folder = folder.absolute()
        self.record = record or Record.read(folder / SWEEP_FILE)
        if results is None:  # a sweep that was killed lists no runs; one that ended leaves out another command's
            found = {run.name: run for run in run_folders(folder)}  # a job that was run again has a later number
            results = [StoredResult(found[name]) for name in dict.fromkeys(self.record.runs or found) if name in found]
        self.results = list(results)
        self.tables = StoredTables(self.folder, self.record.tables)

    def __repr__(self) -> str:
        return f"Sweep({self.folder.name}, {len(self.results)} runs)"

    @property
    def best(self) -> Result | None:
        """The run that the study or the comparison chose, if any."""
        return next((each for each in self.results if each.folder and each.folder.name == self.record.best), None)

    @property
    def chapters(self) -> list[Chapter]:
        """The parts in which the study hands over its findings, if it does."""
        runs: dict[str, Any] = {result.record.id: result for result in self.results}
        return [Chapter(**each | {"run": runs[each["run"]]}) for each in self.record.chapters if each["run"] in runs]

    def run_warnings(self) -> list[str]:
        """Return each warning of the runs once, the commonest first, with a run's name unless it is about all."""
        runs: dict[str, list[str]] = {}
        for name, result in zip(run_names(self.results), self.results, strict=True):
            for warning in dict.fromkeys(result.record.warnings):
                runs.setdefault(warning, []).append(name)
        lines = []
        for warning, names in sorted(runs.items(), key=lambda item: -len(item[1])):
            about = names[0] + (f" and {len(names) - 1:,} more" if names[1:] else "")
            lines.append(warning if len(names) == len(self.results) else f"{about}: {warning}")
        return lines

    def summary(self) -> pl.DataFrame:
        """Return a row a job: its folder, name and status, the parameters that vary, its flags and its scores."""
        import polars as pl

        keys = varying([result.params for result in self.results])
        rows = [
            {
                "run": result.folder and result.folder.name,
                "name": name,
                "status": result.record.status,
                **{key: cell(result.params.get(key)) for key in dict.fromkeys(["clusterer", *keys])},
                "flags": ", ".join(result.record.flags),
                **result.metrics,
                "seconds": round(sum((result.record.seconds | {"warm_up": 0}).values()), 4),
                "error": result.record.error,
            }
            for name, result in zip(run_names(self.results), self.results, strict=True)
        ]
        named = (key for row in rows for key in row if key not in ("seconds", "error"))
        columns = dict.fromkeys(["run", "name", "status", *named])
        return pl.DataFrame(
            {key: [row.get(key) for row in rows] for key in (*columns, "seconds", "error")}, strict=False
        )


def run_folders(folder: Path) -> list[Path]:
    """Return the folders of a sweep's recorded jobs, in job order."""
    runs = (run for run in folder.iterdir() if folder_number(run) >= 0 and (run / RUN_FILE).is_file())
    return sorted(runs, key=folder_number)


def every_run_folder(folder: Path) -> list[Path]:
    """Return those, and then the folders of the jobs that earlier commands ran there."""
    return [run for place in (folder, folder / EARLIER_JOBS) if place.is_dir() for run in run_folders(place)]


def folder_name(number: int, name: str) -> str:
    """Return the name of a job's folder."""
    return f"{number:04d}_{re.sub(r'[^A-Za-z0-9.]+', '_', name)[:60].strip('_.')}"


def folder_number(run: Path) -> int:
    """Return the job number that starts a folder's name, or -1."""
    return int(number[0]) if (number := re.match(r"[0-9]+", run.name)) else -1


def run_names(results: Sequence[Result]) -> list[str]:
    """Return a short name for each run: its study's title for it, or the parameters in which it differs."""
    keys = varying([result.params for result in results])
    names = [result.record.title or describe(result.params, keys) for result in results]
    if len(set(names)) == len(names):
        return names
    return [result.record.title or describe(result.params, keys, whole_paths=True) for result in results]


def describe(params: Mapping[str, Any], keys: Sequence[str], *, whole_paths: bool = False) -> str:
    """Name a job by these parameters, as in "mcl inflation=1.5", or by its clusterer if it has none of them."""
    shown = {key: params[key] for key in keys if params.get(key) is not None}
    if "dataset.alias" in shown:  # it stands for all that its config sets
        shown = {key: shown[key] for key in shown if key not in ("dataset", "dataset.files", "dataset.labels")}
    if shown.pop("dataset.files", None):
        shown["dataset.files"] = [Path(file).name for file in files_of(params)[:3]]
    for key, value in shown.items():  # names end up in figures and folders' names, which are passed on
        if not whole_paths and isinstance(value, str) and (Path(value).is_absolute() or value.startswith(("~", ".."))):
            shown[key] = Path(value).name
    unnamed = (*STAGES, "dataset.files", "dataset.alias")
    words = (
        str(cell(value)) if key in unnamed else f"{key.split('.')[-1]}={cell(value)}" for key, value in shown.items()
    )
    return " ".join(words) or str(params.get("clusterer"))


def cell(value: Any) -> Any:
    """Return a parameter's value as one cell of a table."""
    if isinstance(value, list):
        return ",".join(str(cell(item)) for item in value)
    return str(value) if isinstance(value, dict) else value
