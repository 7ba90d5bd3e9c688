"""Which row and which column of the results a job belongs to."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clustrum import Job, UserError
from clustrum.helpers import Adapter, Estimator, unknown, varying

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


def entries_of(jobs: Sequence[Job], names: Mapping[str, str], *, pools_references: bool) -> list[Entry]:
    """Name each job's dataset by what varies within its family, and its method by what varies on one dataset.

    `names` replace the names of methods, or of their families.
    """
    pooled = (*REPLICATES, "dataset.labels") if pools_references else REPLICATES
    datasets = _names(jobs, [(_dataset_family(job), None) for job in jobs], pooled, of_data=True)
    places = [(_method_family(job), name) for job, name in zip(jobs, datasets, strict=True)]
    methods = _names(jobs, places, REPLICATES, of_data=False)
    for name in names.keys() - (known := {text for each in methods for text in (str(each), each.family)}):
        raise unknown("method in study.names:", name, known)
    renamed = (
        Name(names[str(each)]) if str(each) in names else Name(names.get(each.family, each.family), each.settings)
        for each in methods
    )
    entries = list(map(Entry, datasets, renamed, jobs))
    cells = Counter((each.dataset, each.method, *map(each.job.params.get, pooled)) for each in entries)
    for _, method, *_ in (place for place, count in cells.items() if count > 1):
        raise UserError(f"Two methods would both be called {method}. Give each a class or a name of its own.")
    return entries


def _names(
    jobs: Sequence[Job], places: Sequence[tuple[str, Name | None]], pooled: Collection[str], *, of_data: bool
) -> list[Name]:
    groups = defaultdict(list)
    for place, job in zip(places, jobs, strict=True):
        groups[place].append({key: value for key, value in job.params.items() if key.startswith("dataset") == of_data})
    keys: dict[str, dict[str, None]] = defaultdict(dict)
    for (family, _), params in groups.items():
        differing = [key for key in varying(params) if key not in pooled]
        plain = [key for key in differing if key != "clusterer.estimator"]  # its text repeats its parameters
        keys[family] |= dict.fromkeys(plain or differing)
    shown = {(family, key): _short([job.params.get(key) for job in jobs]) for family in keys for key in keys[family]}
    return [
        Name(
            family,
            tuple(
                (key, shown[family, key](job.params[key])) for key in keys[family] if job.params.get(key) is not None
            ),
        )
        for (family, _), job in zip(places, jobs, strict=True)
    ]


def _short(values: Sequence[Any]) -> Callable[[Any], Any]:
    """Files go by their names, unless two have the same."""
    files = {value for value in values if isinstance(value, str) and "/" in value and " " not in value}
    if files and len({Path(file).name for file in files}) == len(files):
        return lambda value: Path(value).name if value in files else _plain(value)
    return _plain


def _plain(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return str(value) if isinstance(value, list | dict) else value


def _dataset_family(job: Job) -> str:
    files = getattr(job.dataset, "files", ())
    return job.dataset.alias or "+".join(Path(file).name for file in files[:3]) or job.dataset.name


def _method_family(job: Job) -> str:
    method = job.clusterer
    if isinstance(method, Adapter):
        if not method.title:
            raise UserError(f"clusterer={method.name} needs clusterer.{method.chosen_by}.")
        return method.title if isinstance(method, Estimator) else f"{method.name}.{method.title}"
    return getattr(method, "alias", None) or method.name


def distinct(names: Iterable[Name]) -> list[Name]:
    """Return each name once, in the order of its first use."""
    return list(dict.fromkeys(names))
