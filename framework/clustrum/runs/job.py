"""A Job: everything that decides one run's result, as components and as flat parameters."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from clustrum.base.errors import UserError, unknown
from clustrum.base.files import expand_paths
from clustrum.base.secrets import resolve_environment
from clustrum.plugin.component import Component, as_component
from clustrum.plugin.estimator import Estimator
from clustrum.plugin.kinds import Clusterer, DatasetLoader, FileLoader, GraphBuilder, Metric
from clustrum.plugin.parameters import Parameter
from clustrum.plugin.registry import components, registry
from clustrum.values.dataset import Dataset

STAGES = ("dataset", "graph", "clusterer")
LISTS = {"metrics": "metric", "analyses": "analysis"}
SETTINGS = {
    "seed": Parameter("seed", int, 0, minimum=0),
    "match_k": Parameter("match_k", int | None, None, minimum=1),
}
FIGURE_SETTINGS = {
    "figure_width": Parameter("figure_width", float | None, None, minimum=75, maximum=600),  # millimetres
    "figure_font": Parameter("figure_font", str | None, None),
    "figure_format": Parameter("figure_format", Literal["pdf", "eps", "tiff", "jpg", "png", "svg"] | None, None),
    "figure_dpi": Parameter("figure_dpi", int | None, None, minimum=50, maximum=1200),
}
_LACKING = {
    "documents": "records, and dataset={dataset} holds none",
    "incidence": "to know which documents hold each node, and graph={graph} does not say. Use graph={providers}",
}


@dataclass(frozen=True)
class Job:
    """One pass through the pipeline.

    metrics, analyses: None stands for those that apply by default. extras: analyses turned on by their shortcuts.
    wrappers: clusterers turned on by theirs, which `wrapped` puts around the job's own.
    figure_settings: the keys and values of those FIGURE_SETTINGS that are set.
    title: a name that a study gives the job, for its folder and in tables.
    is_trial: a study wants only its record. It has no folder, and no place among the sweep's runs.
    typed: the keys that the user set on the command line, which a study should leave as they are.
    unresolved: parameters that name environment variables, which records show instead of the values.
    """

    dataset: DatasetLoader
    graph: GraphBuilder
    clusterer: Clusterer
    metrics: tuple[Metric, ...] | None = None
    analyses: tuple[Any, ...] | None = None
    extras: tuple[Any, ...] = ()
    seed: int = 0
    match_k: int | None = None
    wrappers: tuple[Clusterer, ...] = field(default=(), kw_only=True)
    figure_settings: tuple[tuple[str, Any], ...] = field(default=(), kw_only=True)
    is_trial: bool = field(default=False, kw_only=True, repr=False)
    title: str = field(default="", compare=False)
    typed: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    unresolved: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Job:
        """Make a job from flat parameters such as {"clusterer": "mcl", "clusterer.inflation": 1.5}.

        A component is given by name or as an object. What is left out gets its default.
        """
        dataset = as_component("dataset", params.get("dataset") or _loader_for(params.get("dataset.files")))
        graph = as_component("graph", params.get("graph") or dataset.default_graph)
        clusterer = as_component("clusterer", _adapted(params.get("clusterer")) or _default(components("clusterer")))
        return cls(dataset, graph, clusterer).with_params({k: v for k, v in params.items() if k not in STAGES})

    def with_params(self, params: Mapping[str, Any]) -> Job:
        """Return the job with these parameters changed. A component that is named anew starts from its defaults."""
        values = {key: _adapted(resolve_environment(value)) for key, value in params.items()}
        unresolved = {
            key: text for key, text in self.unresolved.items() if not {key, key.split(".")[0]} & params.keys()
        }
        unresolved |= {key: params[key] for key in params if "${oc.env:" in str(params[key])}
        job = replace(self, unresolved=unresolved)
        for key in [key for key in values if "." not in key]:
            job = job._with_choice(key, values.pop(key))
        by_owner: dict[str, dict[str, Any]] = {}
        for key, value in values.items():
            *owner, name = split_key(key)
            by_owner.setdefault(".".join(owner), {})[name] = value
        for prefix, own in by_owner.items():
            job = job._with_values(prefix, own)
        return job

    def _with_choice(self, key: str, value: Any) -> Job:
        if key in STAGES:
            return replace(self, **{key: as_component(key, value)})
        if key in SETTINGS:
            return replace(self, **{key: SETTINGS[key].check(value, key)})
        if key in FIGURE_SETTINGS:
            settings = dict(self.figure_settings) | {key: FIGURE_SETTINGS[key].check(value, key)}
            return replace(self, figure_settings=tuple(sorted(each for each in settings.items() if each[1])))
        if key in LISTS:
            listed = value if isinstance(value, list | tuple) else [value]
            chosen: Any = None if value is None else tuple(as_component(LISTS[key], item) for item in listed)
            return replace(self, **{key: chosen})
        if key not in shortcuts():
            raise unknown("setting", key, [*STAGES, *SETTINGS, *FIGURE_SETTINGS, *LISTS, *shortcuts()])
        component = shortcuts()[key]
        held_in = "wrappers" if component.kind == "clusterer" else "extras"
        turned_on = [each for each in getattr(self, held_in) if each.name != key]
        if value:
            checked = component.parameters()[component.shortcut].check(value, key)
            turned_on.append(component(**{component.shortcut: checked}))
        chosen = tuple(sorted(turned_on, key=lambda each: each.name))
        return replace(self, **{held_in: chosen})

    def _with_values(self, prefix: str, values: dict[str, Any]) -> Job:
        if prefix in STAGES:
            try:
                return replace(self, **{prefix: getattr(self, prefix).with_values(**values)})
            except UserError:
                for name in sorted(values.keys() - getattr(self, prefix).values().keys()):
                    if owners := [f"{prefix}={each.name}" for each in components(prefix) if name in each.parameters()]:
                        lacking = f"{prefix}={self.params[prefix]} has no parameter '{name}'"
                        raise UserError(f"{lacking}. It belongs to {' and '.join(owners)}.") from None
                raise
        for key in ("extras", *LISTS):
            listed = getattr(self, key) or ()
            if any(item.key_prefix() == prefix for item in listed):
                changed: Any = tuple(
                    item.with_values(**values) if item.key_prefix() == prefix else item for item in listed
                )
                return replace(self, **{key: changed})
        kind, _, name = prefix.partition(".")
        key = f"{prefix}.{next(iter(values))}"
        for plural in (plural for plural in LISTS if LISTS[plural] == kind and name):
            registry().find(kind, name)
            raise UserError(f"{key} is set, but {name} is not among the {plural}. Add {plural}=[{name}].")
        raise unknown("setting", key, self.params)

    def components(self) -> list[Component]:
        """Return the components that the job names."""
        listed = (*(self.metrics or ()), *(self.analyses or ()))
        return [self.dataset, self.graph, self.clusterer, *self.wrappers, *listed, *self.extras]

    def wrapped(self, clusterer: Clusterer) -> Clusterer:
        """Return a clusterer inside the job's wrappers."""
        for wrapper in self.wrappers:
            clusterer = wrapper.around(clusterer)
        return clusterer

    def parts(self) -> list[Component]:
        """Return its components, and all that they wrap."""
        return [part for component in self.components() for part in component.parts()]

    @cached_property
    def params(self) -> dict[str, Any]:
        """The flat parameters, as run.json and MLflow show them. `from_params` makes the job again from them."""
        params: dict[str, Any] = {}
        component: Any
        for component in self.components():
            values = component.flat_values()
            if any(component is wrapper for wrapper in self.wrappers):
                params[component.name] = values[component.shortcut]
                continue
            if component.kind in STAGES:
                params[component.kind] = component.name
            elif component in self.extras:
                params[component.name] = values.pop(str(component.shortcut))
            params |= {f"{component.key_prefix()}.{name}": value for name, value in values.items()}
        for key in LISTS:
            listed = getattr(self, key)
            params[key] = None if listed is None else [component.name for component in listed]
        params |= {key: getattr(self, key) for key in SETTINGS} | dict(self.figure_settings)
        return json.loads(json.dumps(params | dict(self.unresolved), default=repr))

    @property
    def is_named(self) -> bool:
        """Whether `params` says all about it: it holds no data and no component that only Python has."""
        return self.dataset._held is None and all(map(registry().origin, self.parts()))

    def disarmed(self) -> Job:
        """Return the job with a clusterer that will start no program."""
        return replace(self, clusterer=self.clusterer.disarmed())

    def holding(self, held: Any) -> Job:
        """Return the job on data that were given in Python."""
        return replace(self, dataset=replace(self.dataset, _held=held))

    def mismatch(self) -> str | None:
        """Say why these components cannot work together, before any data are read; None if they can."""
        if self.dataset.holds not in self.graph.reads:
            return (
                f"graph={self.graph.name} takes {' or '.join(self.graph.reads)}, but dataset={self.dataset.name} "
                f"holds {self.dataset.holds}. Use graph={self.dataset.default_graph}."
            )
        if self.match_k is not None and self.clusterer.granularity is None:
            return f"clusterer={self.clusterer.name} has no parameter that sets the number of clusters for match_k."
        for need in self.clusterer.needs:
            if need in _LACKING and need not in (self.dataset.holds, *self.graph.provides):
                providers = " or ".join(each.name for each in components("graph") if need in each.provides)
                lack = _LACKING[need].format(dataset=self.dataset.name, graph=self.graph.name, providers=providers)
                return f"clusterer={self.clusterer.name} needs {lack}."
        return None


def split_key(key: str) -> list[str]:
    """Part a flat key into its component and its parameter: ["clusterer", "inner.k"], ["analysis", "chance", "n"]."""
    return key.split(".", 2 if key.partition(".")[0] in LISTS.values() else 1)


def shortcuts() -> dict[str, Any]:
    """Return the analyses and the wrapping clusterers that a top-level key turns on, by that key."""
    return {each.name: each for kind in ("analysis", "clusterer") for each in components(kind) if each.shortcut}


def varying(params: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return the keys whose values differ among jobs, the clusterer's first.

    A component's parameter counts only if it differs among the jobs that use that component.
    """
    values: dict[tuple[str, Any], set[str]] = {}
    unset = dict.fromkeys(key for each in params for key in each if "." not in key)  # a shortcut may be off
    for each in params:
        for key, value in (unset | dict(each)).items():
            owner = each.get(key.rpartition(".")[0]) if "." in key else None
            values.setdefault((key, str(owner)), set()).add(repr(value))
    differing = dict.fromkeys(key for (key, _), distinct in values.items() if len(distinct) > 1)
    order = [*reversed(STAGES), *SETTINGS]
    return sorted(
        differing, key=lambda key: (order.index(head) if (head := key.split(".")[0]) in order else 9, "." in key)
    )


def files_of(params: Mapping[str, Any]) -> list[str]:
    """Return the files in a job's flat parameters, where one drawn from the environment is recorded as plain text."""
    files = params.get("dataset.files") or []
    return files if isinstance(files, list) else [files]


def commands_of(params: Mapping[str, Any]) -> dict[str, str]:
    """Return the commands of outside programs, by key. A wrapped clusterer's is `clusterer.inner.command`."""
    return {
        key: value
        for key, value in params.items()
        if key.startswith("clusterer.") and key.endswith(".command") and value
    }


def recognise(data: Iterable[Path | Any]) -> str:
    """Return the name of the loader for these files, or for one object given in Python."""
    data = list(data)
    entries = sorted(registry().entries("dataset"), key=lambda entry: entry.package != "clustrum")
    loaders = [entry.component for entry in entries if issubclass(entry.component, FileLoader)]
    if isinstance(data[0], Dataset):  # it is loaded already, so the first loader of its form serves
        return next(loader.name for loader in loaders if loader.holds == data[0].holds)
    claims = [loader.name for loader in loaders if all(loader.recognises(item) for item in data)]
    if len(claims) > 1:
        raise UserError(f"These data could be {' or '.join(claims)}. Say which, as in dataset={claims[0]}.")
    return claims[0] if claims else _default(loaders).name


def _loader_for(files: Any) -> Any:
    if files := resolve_environment(files):
        return recognise(expand_paths(files if isinstance(files, list | tuple) else [str(files)]))
    return _default([loader for loader in components("dataset") if not issubclass(loader, FileLoader)])


def _default(candidates: Sequence[type[Any]]) -> type[Any]:
    claims = [each for each in candidates if vars(each).get("is_default")]  # a subclass does not inherit the claim
    if len(claims) != 1:
        kind, which = candidates[0].kind, " and ".join(each.name for each in claims) or "none"
        raise UserError(f"Name the {kind}, as in {kind}={candidates[0].name}: the default is claimed by {which}.")
    return claims[0]


def _adapted(given: Any) -> Any:
    return Estimator(given() if isinstance(given, type) else given) if hasattr(given, "fit_predict") else given
