"""The Plan: the jobs, the study and the settings that a command or a call asks for, all checked."""

import itertools
import math
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from clustrum.base.errors import UserError
from clustrum.base.files import from_home
from clustrum.base.secrets import resolve_environment
from clustrum.plugin.component import as_component
from clustrum.plugin.parameters import Parameter
from clustrum.plugin.registry import components
from clustrum.runs.analysis import Study
from clustrum.runs.job import LISTS, SETTINGS, STAGES, Job
from clustrum.store.mlflow.store import Tracking, read_tags
from clustrum.sweeps.grid import Grid

MAX_JOBS = 100_000
COMMAND_SETTINGS = {
    "out": Parameter("out", str | None, None),
    "ranks": Parameter("ranks", int, 1, minimum=1, maximum=1024),
    "report": Parameter("report", bool, True),
    "rank_by": Parameter("rank_by", str | None, None),
    "time_limit": Parameter("time_limit", float | None, None, above=0, maximum=1e8),
    "tracking.uri": Parameter("tracking.uri", str | None, None),
    "tracking.experiment": Parameter("tracking.experiment", str | None, None),
}
WHOLE_COMMAND = ("out", "ranks", "report", "rank_by", "time_limit", "tracking", "study", "hydra")
CHOOSER_OF = {singular: plural for plural, singular in LISTS.items()}

Point = dict[str, Any]  # one value for each key, flat as users type them


@dataclass(frozen=True)
class Plan:
    """What to do. `study` is None for a single run; `skipped` explains each pairing that cannot work."""

    jobs: tuple[Job, ...]
    skipped: tuple[str, ...]
    study: Study | None
    out: str | None
    ranks: int
    report: bool
    rank_by: str | None
    tracking: Tracking | None
    time_limit: float | None
    tags: dict[str, str]
    command: str | None = None  # as it was typed


def head(key: str) -> str:
    """Return a key's first part."""
    return key.replace("/", ".").partition(".")[0]


def combinations(axes: Mapping[str, Sequence[Any]]) -> Iterator[Point]:
    """Yield every combination of the keys' values, the last key changing fastest."""
    for key, values in axes.items():
        if not values:
            raise UserError(f"The sweep over {key} has no values.")
        if len(values) > 1 and head(key) in WHOLE_COMMAND:
            raise UserError(f"{key} holds for the whole command, so it takes one value. Write a list as [a,b].")
    steps = {key: [{key: value} for value in values] for key, values in axes.items()}
    if pairs := _files_with_their_labels(axes.get("dataset.files", ()), axes.get("dataset.labels", ())):
        steps["dataset.files"], steps["dataset.labels"] = pairs, [{}]
    if math.prod(map(len, steps.values())) > MAX_JOBS:
        raise UserError(f"This sweep has over {MAX_JOBS:,} jobs. Sweep fewer values, or let a study search them.")
    for parts in itertools.product(*steps.values()):
        yield {key: value for part in parts for key, value in part.items()}


def _files_with_their_labels(files: Sequence[Any], labels: Sequence[Any]) -> list[Point]:
    """A file of labels belongs to one dataset, whereas the name of a column may hold for all."""
    if len(files) < 2 or len(labels) < 2 or not any(from_home(str(each)).is_file() for each in labels):
        return []
    if len(files) != len(labels):
        raise UserError(f"{len(files)} datasets have {len(labels)} files of labels. Give one each, in the same order.")
    return [{"dataset.files": file, "dataset.labels": own} for file, own in zip(files, labels, strict=True)]


def make_plan(points: Sequence[Point], typed: Collection[str], *, is_sweep: bool) -> Plan:
    """Return the plan for these points, or refuse it. `typed` are the keys that the user gave, and no recipe."""
    first = points[0]
    if any(point.get("study") != first.get("study") for point in points):
        raise UserError("These experiments are different studies. Run each with a command of its own.")
    if study := _study(first, typed, is_sweep):
        points = [each for point in points for each in study.spread(point, typed)]
        if len(points) > MAX_JOBS:
            raise UserError(f"This study has over {MAX_JOBS:,} jobs. Give it fewer datasets, methods or values.")
    jobs = make_jobs(points, typed)
    mismatches = [job.mismatch() for job in jobs]
    skipped = tuple(dict.fromkeys(filter(None, mismatches)))
    if not (runnable := tuple(job for job, reason in zip(jobs, mismatches, strict=True) if not reason)):
        raise UserError(skipped[0])
    out, ranks, report, rank_by, time_limit, uri, experiment = (
        setting.check(resolve_environment(first.get(key, setting.default)), key)
        for key, setting in COMMAND_SETTINGS.items()
    )
    tracking = Tracking.resolve(uri, experiment) if first.get("tracking") == "mlflow" else None
    if time_limit and (study is None or sys.platform == "win32"):
        raise UserError("time_limit stops the jobs of a sweep or a study, on Linux or macOS. Add -m, or leave it out.")
    return Plan(runnable, skipped, study, out or None, ranks, report, rank_by, tracking, time_limit, read_tags(first))


def full_keys(*kinds: str) -> dict[str, str]:
    """Return the key that each top-level key of a study or a loader stands for, as {"suite": "study.suite"}."""
    return {each.shortcut: f"{kind}.{each.shortcut}" for kind in kinds for each in components(kind) if each.shortcut}


def _study(point: Point, typed: Collection[str], is_sweep: bool) -> Study | None:
    values = {key.removeprefix("study."): value for key, value in point.items() if key.startswith("study.")}
    implied = (each.name for each in components("study") if vars(each).get("shortcut") in values)
    if not (chosen := point.get("study") or next(implied, None)):
        if values:
            raise UserError(f"study.{next(iter(values))} is set, but no study is chosen. Add study=NAME.")
        return Grid() if is_sweep else None
    study = as_component("study", chosen)
    if "study" in typed:  # the recipe's values were meant for another study
        values = {name: each for name, each in values.items() if name in study.parameters() or f"study.{name}" in typed}
    return study.with_values(**values)


def make_jobs(points: Sequence[Point], typed: Collection[str], *, strict: bool = True) -> list[Job]:
    """Make the distinct jobs. A parameter applies to the components that declare it, and is refused if none does."""
    jobs: dict[Any, Job] = {}
    bases: dict[Any, Job] = {}
    unused: dict[str, list[tuple[Job, Any]]] = {}
    used: set[str] = set()
    for point in points:
        params = {key: value for key, value in point.items() if head(key) not in WHOLE_COMMAND}
        chosen = {key: value for key, value in params.items() if "." not in key and key not in SETTINGS}
        if not chosen.get("dataset") and params.get("dataset.files"):
            chosen["dataset.files"] = params["dataset.files"]  # they decide the dataset
        if (choice := repr(chosen)) not in bases:
            bases[choice] = replace(Job.from_params(chosen), typed=frozenset(typed))
        job, rest = bases[choice], {key: value for key, value in params.items() if key not in chosen}
        # A component that is chosen as a parameter brings parameters of its own.
        while own := {key: rest.pop(key) for key in _shallowest(rest.keys() & job.params.keys())}:
            job = job.with_params(own)
        used |= params.keys() - rest.keys()
        for key, value in rest.items():
            chooser = CHOOSER_OF.get(head(key), head(key))
            if key in typed or (params.get(chooser) and chooser not in typed):  # else a recipe's, for another component
                unused.setdefault(key, []).append((job, value))
        jobs.setdefault((repr(job.params), *map(type, job.parts())), job)
    for key in sorted(unused.keys() - used) if strict else ():
        job, value = max(unused[key], key=lambda met: bool(get_close_matches(key, met[0].params, cutoff=0.9)))
        if key == "dataset.files":
            raise UserError(f"dataset={job.dataset.name} makes its own data and takes no files.")
        job.with_params({key: value})  # raises, with the nearest name
    return list(jobs.values())


def _shallowest(keys: set[str]) -> list[str]:
    return sorted(key for key in keys if key.rpartition(".")[0] not in keys - {*STAGES})
