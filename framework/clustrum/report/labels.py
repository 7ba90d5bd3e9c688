"""A run's nouns and parameters as readers see them."""

import re
import shlex
import zlib
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from clustrum.base.errors import PluginError, UserError
from clustrum.base.words import counted
from clustrum.plugin.registry import components, create, registry
from clustrum.runs.job import LISTS, STAGES, Job, files_of
from clustrum.runs.result import Result
from clustrum.store.migration import as_today
from clustrum.store.sweepfolder import cell


def node_noun(params: Mapping[str, Any]) -> str:
    """Return what a run's nodes are, in the plural."""
    builder = as_recorded("graph", params.get("graph", ""), params)
    return builder.node_noun() if builder else "nodes"


def recorded_values(kind: str, name: str, params: Mapping[str, Any]) -> dict[str, Any]:
    """Return one component's share of a run's flat parameters."""
    prefix = f"{kind}.{name}" if kind in LISTS.values() else kind
    today = as_today(params)
    return {key.removeprefix(f"{prefix}."): value for key, value in today.items() if key.startswith(f"{prefix}.")}


def as_recorded(kind: str, name: str, params: Mapping[str, Any]) -> Any:
    """Return a component as a run had it, or None if no installed one takes the recorded values."""
    try:
        component = create(kind, name, **recorded_values(kind, name, params))
        shortcut = getattr(component, "shortcut", None)
        return component.with_values(**{shortcut: params[name]}) if shortcut and params.get(name) else component
    except (UserError, PluginError):
        return None


def views_used(result: Result) -> set[str]:
    """Return the views of the graph that a run's clusters or scores rest on. The others had no effect."""
    clusterer = as_recorded("clusterer", result.params["clusterer"], result.params)
    views = {clusterer.uses} if clusterer else {"weights", "distances"}
    views |= {metric.uses for metric in components("metric") if metric.uses and metric.name in result.metrics}
    return views | ({"weights"} if "edges" in result.record.counts else set())


def headline(result: Result) -> str:
    """Return a run's result in a few words, as in "8 clusters of 526 keywords"."""
    nodes = counted(len(result.clustering), node_noun(result.params))
    builder = as_recorded("graph", result.params.get("graph", ""), result.params)
    remark = builder.title_remark(result) if builder else ""
    text = f"{counted(result.clustering.n_found, 'clusters')} of {nodes} {remark}".rstrip()
    return f"{text}, with {noise:,} as noise" if (noise := result.record.counts.get("noise")) else text


def source(params: Mapping[str, Any]) -> str:
    """Name a run's data, without the folders of the user's machine."""
    files = files_of(params)
    if not files:
        in_memory = "dataset.files" in params
        return "data given in Python" if in_memory else f"the {params.get('dataset')} dataset"
    first, *others = files
    return PurePath(first).name + (f" and {counted(len(others), 'other files')}" if others else "")


def setting(key: str, value: Any) -> str:
    """Return a parameter as it is typed."""
    text = (
        f"[{cell(value)}]" if isinstance(value, list) else str(value).lower() if isinstance(value, bool) else str(value)
    )
    return f"{key}={'null' if value is None else text}"


def exhibit_heading(name: str) -> str:
    """Return a figure's or a table's name in words. A curve's name ends in its parameter, which may be any word."""
    if curve := re.fullmatch(r"(curve|seconds)_(.+)", name):
        return f"{'score' if curve[1] == 'curve' else 'time'} against the parameter “{curve[2]}”"
    return name.replace("_", " ")


def finding_key(note: str) -> str:
    """Return a short name for a note, by which a page's address refers to it."""
    return f"{zlib.crc32(note.encode()):08x}"


def command_of(result: Result) -> str | None:
    """Return a command that makes this run by itself, or None if it needs objects from Python."""
    params = {key: value for key, value in as_today(result.params).items() if key not in LISTS}
    params = {key: value for key, value in params.items() if key.partition(".")[0] not in LISTS.values()}
    try:
        files = {"dataset.files": files_of(params)} if files_of(params) else {"dataset": params["dataset"]}
        implied = Job.from_params(files).params
        usual = Job.from_params({stage: params[stage] for stage in STAGES}).params
    except UserError:
        return None
    usual |= {stage: implied[stage] if files_of(params) or stage == "graph" else None for stage in STAGES[:2]}
    own = {key: value for key, value in params.items() if value != usual.get(key) or key == "clusterer"}
    settings = (setting(key, value) for key, value in own.items() if key != "dataset.files")
    if result.record.in_memory:
        return None
    return shlex.join(["clustrum", *registry().as_arguments(), *files_of(params), *settings])
