"""Genes: the parameters that a search may change, and the values that each may take."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args, get_origin

import numpy as np

from clustrum import Clusterer, Component, Graph, Job, Parameter, Span, UserError, build_graph, load_dataset
from clustrum.helpers import Tuning, unknown


@dataclass(frozen=True)
class Gene:
    """A parameter's key, such as clusterer.inflation, and its values."""

    key: str
    values: tuple[Any, ...]


def key_of(text: str) -> str:
    """Return the parameter that a gene's text names."""
    return text.partition(":")[0].strip()


def read_gene(text: str, job: Job, steps: int) -> Gene:
    """Read KEY, KEY:LOW..HIGH or KEY:A/B/C. A range has at most `steps` values, and the job's own if it is inside."""
    key, given = key_of(text), text.partition(":")[2].strip()
    component, declared = _find(key, job)
    if given and ".." not in given:
        values = [_value(word.strip(), declared, key) for word in given.split("/")]
        return Gene(key, tuple(dict.fromkeys(values)))
    if given:
        return _gene(key, Span(*_given_range(given, declared, key)), job, steps)
    return _gene(
        key, declared.tune or declared.choices or Span(*_declared_range(component, declared, key, job)), job, steps
    )


def declared_genes(job: Job, graph: Graph, steps: int) -> list[Gene]:
    """Return the genes of the ranges that the job's clusterer declares for this graph."""
    return [_gene(f"clusterer.{name}", tune, job, steps) for name, tune in job.clusterer.tuning_ranges(graph).items()]


def _gene(key: str, tune: Tuning, job: Job, steps: int) -> Gene:
    if not isinstance(tune, Span):
        return Gene(key, tune)
    declared, own = _find(key, job)[1], job.params[key]
    # A library's parameter has no declared type, so the span and the default show whether it is whole.
    is_whole = all(type(each) is not float for each in (tune.low, tune.high, own))
    whole = is_whole if declared.type is Any else float not in _kinds(declared)
    inside = [own] if isinstance(own, int | float) and tune.low <= own <= tune.high else []
    return Gene(
        key, tuple(sorted({declared.check(each, key) for each in (*_grid(tune.low, tune.high, whole, steps), *inside)}))
    )


def _find(key: str, job: Job) -> tuple[Component, Parameter]:
    known = {
        f"{component.key_prefix()}.{name}": (component, component.declared(name))
        for component in job.components()
        for name in component.flat_values()
    }
    if key not in known:
        stage = key.partition(".")[0]
        nearby = [each for each in known if each.startswith(f"{stage}.")] or known
        mend = f"With clusterer={job.clusterer.name} and graph={job.graph.name}, mend study.genes or set study.fixed."
        raise UserError(f"{unknown('gene', key, nearby)}\n{mend}")
    return known[key]


def _value(word: str, declared: Parameter, key: str) -> Any:
    if "+" in word and any(get_origin(kind) is tuple for kind in _kinds(declared)):  # as in title+abstract
        return declared.check(word.split("+"), key)
    value: Any = {"true": True, "false": False, "null": None}.get(word.lower(), word)
    if declared.type is Any:
        with suppress(ValueError):
            value = int(word) if word.lstrip("-").isdecimal() else float(word)
    return declared.check(value, key)


def _kinds(declared: Parameter) -> set[Any]:
    return {declared.type, *get_args(declared.type)}


def _given_range(given: str, declared: Parameter, key: str) -> tuple[float, float]:
    ends = [_value(end.strip(), declared, key) for end in given.split("..", 1)]
    if not all(type(end) in (int, float) for end in ends):
        raise UserError(f"The gene {key} takes no range of numbers. List its values, as in {key}:A/B/C.")
    return min(ends), max(ends)


def _declared_range(component: Component, declared: Parameter, key: str, job: Job) -> tuple[float, float]:
    if not {int, float} & _kinds(declared):
        raise UserError(f"The gene {key} declares no values. List them, as in study.genes=[{key}:A/B/C].")
    low, high = declared.minimum, declared.maximum
    if isinstance(component, Clusterer) and (steers := component.granularity) and steers.parameter == declared.name:
        if steers.coarsest is not None and steers.finest is not None:
            return min(steers.coarsest, steers.finest), max(steers.coarsest, steers.finest)
        low = 2  # it is the number of clusters
        if f"max_{declared.name}" not in component.parameters():
            span: Any = component.tuning_ranges(build_graph(job.graph, load_dataset(job.dataset)))[declared.name]
            return span.low, span.high
    # A limit that the user sets bounds the search: max_k is the highest value of the gene max_k, and of the gene k.
    limit = component.values().get(declared.name if declared.name.startswith("max_") else f"max_{declared.name}")
    high = limit if high is None else high
    start, stop = declared.above if low is None else low, declared.below if high is None else high
    if start is None or stop is None:
        raise UserError(f"The gene {key} declares no finite range. Give one, as in study.genes=[{key}:LOW..HIGH].")
    margin = (stop - start) / 100 if float in _kinds(declared) else 1  # keeps off an end that is not allowed
    return start + (margin if low is None else 0), stop - (margin if high is None else 0)


def _grid(low: float, high: float, whole: bool, steps: int) -> list[float]:
    """Spread values over a range: by equal ratios where it is positive, since such parameters are mostly scales."""
    if whole and high - low < steps:
        return list(range(int(low), int(high) + 1))
    inner = (np.geomspace if low > 0 else np.linspace)(low, high, steps)[1:-1]
    rounded = [round(value) if whole else float(f"{value:.4g}") for value in inner]
    return [low, *(value for value in rounded if low < value < high), high]
