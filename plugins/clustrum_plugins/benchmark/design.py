"""Which row and which column of the results a job belongs to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clustrum import Job
from clustrum.helpers import varying
from clustrum_plugins.benchmark.adapters import Adapter

REPLICATES = ("seed", "dataset.seed")


@dataclass(frozen=True)
class Name:
    """A dataset or a method: its family, such as lfr or mcl, and the settings that tell it from the family's others."""

    family: str
    settings: tuple[tuple[str, Any], ...] = ()

    def __str__(self) -> str:
        return " ".join([self.family, *(f"{key.rpartition('.')[2]}={value}" for key, value in self.settings)])

    def without(self, key: str) -> Name:
        """Return the name of the series along one setting."""
        return Name(self.family, tuple(setting for setting in self.settings if setting[0] != key))


@dataclass(frozen=True)
class Entry:
    """A job, and its place in the results. Entries with equal names are replicates."""

    dataset: Name
    method: Name
    job: Job


def entries_of(jobs: Sequence[Job]) -> list[Entry]:
    """Name each job's dataset by what varies within its family, and its method by what varies on one dataset."""
    datasets = _names(jobs, [(_dataset_family(job), None) for job in jobs], of_data=True)
    methods = _names(
        jobs, [(_method_family(job), name) for job, name in zip(jobs, datasets, strict=True)], of_data=False
    )
    return list(map(Entry, datasets, methods, jobs))


def _names(jobs: Sequence[Job], places: Sequence[tuple[str, Name | None]], *, of_data: bool) -> list[Name]:
    groups = defaultdict(list)
    for place, job in zip(places, jobs, strict=True):
        groups[place].append({key: value for key, value in job.params.items() if key.startswith("dataset") == of_data})
    keys: dict[str, dict[str, None]] = defaultdict(dict)
    for (family, _), params in groups.items():
        keys[family] |= dict.fromkeys(key for key in varying(params) if key not in REPLICATES)
    return [
        Name(family, tuple((key, _plain(job.params[key])) for key in keys[family] if job.params.get(key) is not None))
        for (family, _), job in zip(places, jobs, strict=True)
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return str(value) if isinstance(value, list | dict) else value


def _dataset_family(job: Job) -> str:
    files = getattr(job.dataset, "files", ())
    return job.dataset.alias or "+".join(Path(file).name for file in files[:3]) or job.dataset.name


def _method_family(job: Job) -> str:
    method = job.clusterer
    return f"{method.name}.{method.method}" if isinstance(method, Adapter) else method.name


def distinct(names: Iterable[Name]) -> list[Name]:
    """Return each name once, in the order of its first use."""
    return list(dict.fromkeys(names))
