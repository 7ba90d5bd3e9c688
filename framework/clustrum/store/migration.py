"""Reading what earlier versions stored. Every step that brings an old folder up to date is here."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from clustrum.base.errors import UserError
from clustrum.base.files import RUN_FILE, SWEEP_FILE
from clustrum.plugin.component import Component
from clustrum.plugin.parameters import ALWAYS
from clustrum.plugin.registry import registry
from clustrum.runs.job import LISTS, STAGES, shortcuts
from clustrum.runs.record import Record
from clustrum.store.format1_facts import facts_of

_FIXED_NAMES = (
    *("traceback.txt", "clusters.parquet", "clusters.csv", "levels.parquet", "representatives.parquet"),
    *("summary.csv", "report.html", "report-without-data.html"),
    *("exports/graph.graphml", "exports/vosviewer.json", "exports/pajek.net", "exports/pajek.clu"),
)
_LAST_YEARS = [f"analysis.{name}.last_year" for name in ("description", "trends", "bursts", "periods")]
# The switches of format 1 that are gone, by component, with the values of the runs from before there was a switch.
_SWITCHES: dict[tuple[str, Any], dict[str, Any]] = {
    ("dataset", "demo"): {"detailed": False},
    ("dataset", "records"): {"tidy": False},
    ("graph", "cooccurrence"): {"match_works": False, "phrases": False},
    ("graph", "coupling"): {"match_works": False, "phrases": False},
    ("clusterer", "leiden"): {"engine": "igraph"},
}
_SAME_MOMENT = 0.1  # seconds; summary.csv was written just after the record, and all else before it


def with_earlier_values(record: Record) -> Record:
    """Give a run each parameter that has been added since, with the value that it ran with and not today's default.

    One of format 1 gets the facts that its sentences state.
    """
    params = record.params
    if record.format == 1:
        record.facts = facts_of(record)
    named = [(stage, params.get(stage)) for stage in STAGES]
    named += [(kind, name) for key, kind in LISTS.items() for name in params.get(key) or ()]
    named += [("analysis", name) for name, each in shortcuts().items() if name in params and each.kind == "analysis"]
    for stage in STAGES if record.format == 1 else ():
        for key, value in _SWITCHES.get((stage, params.get(stage)), {}).items():
            params.setdefault(f"{stage}.{key}", value)
    for kind, name in named:
        _fill(params, kind if kind in STAGES else f"{kind}.{name}", kind, name)
    return record


def _fill(params: dict[str, Any], prefix: str, kind: str, name: Any) -> None:
    with suppress(UserError):  # its plugin is not installed, and the run opens all the same
        for declared in registry().find(kind, str(name)).parameters().values():
            key = f"{prefix}.{declared.name}"
            if declared.before is not ALWAYS:
                params.setdefault(key, declared.before)
            if declared.wraps:
                _fill(params, key, declared.wraps, params.get(key))


def as_today(params: Mapping[str, Any]) -> dict[str, Any]:
    """Return a stored run's parameters as a job takes them today."""
    today = {key: value for key, value in params.items() if not _is_retired(key, params)}
    if last_years := [params[key] for key in _LAST_YEARS if params.get(key)]:
        today["dataset.last_year"] = min(last_years)
    return today


def _is_retired(key: str, params: Mapping[str, Any]) -> bool:
    owner, _, name = key.rpartition(".")  # the owner may be wrapped, as `clusterer.inner` is
    return key in _LAST_YEARS or name in _SWITCHES.get((key.partition(".")[0], str(params.get(owner))), ())


def retired_values(component: Component, params: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values of a component that count in a stored run's digests, and that it no longer has."""
    earlier, prefix = _SWITCHES.get((component.kind, component.name), {}), component.key_prefix()
    own = {key.rpartition(".")[2]: params[key] for key in params if key.rpartition(".")[0] == prefix}
    retired = (name for name in own if _is_retired(f"{prefix}.{name}", params))
    return {name: own[name] for name in retired if name not in earlier or own[name] != earlier[name]}


def files_without_manifest(folder: Path) -> dict[str, bool]:
    """Return the files that a folder's record accounts for, and for each whether it is untouched since."""
    file = next((folder / name for name in (RUN_FILE, SWEEP_FILE) if (folder / name).is_file()), None)
    if file is None:
        return {}
    record = Record.read(file)
    names = [file.name, *_FIXED_NAMES]
    names += [f"tables/{name}.{suffix}" for name in record.tables for suffix in ("parquet", "csv")]
    figures = (*record.figures, "map", "main_map", "best_map")
    names += [f"figures/{name}.{suffix}" for name in figures for suffix in ("svg", "png")]
    written = file.stat().st_mtime + _SAME_MOMENT
    present = (name for name in names if (folder / name).is_file())
    # Copying a folder can reorder its times, and nobody edits Parquet by hand.
    return {name: name.endswith(".parquet") or (folder / name).stat().st_mtime <= written for name in present}
