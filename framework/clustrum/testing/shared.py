"""Checks for every kind of component, and helpers for the others."""

import json
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from clustrum.plugin.component import Component
from clustrum.plugin.kinds import Command
from clustrum.values.dataset import Dataset
from clustrum.values.graph import Graph

F = TypeVar("F", bound=Callable[..., None])


def only_if(applies: Callable[[Any], object]) -> Callable[[F], F]:
    """Limit a check to the components whose declarations make it apply."""

    def mark(check: F) -> F:
        check.applies = applies  # type: ignore[attr-defined]
        return check

    return mark


def fitting(component: Component, graphs: list[Graph]) -> list[Graph]:
    """Return the graphs that have what a component needs."""
    return [graph for graph in graphs if all(graph.has(need) for need in component.needs if need != "documents")]


def content(value: Graph | Dataset) -> list[Any]:
    """Return a copy of all that a graph or dataset holds, as plain lists."""
    if isinstance(value, Graph):
        incidence = value.incidence.toarray().tolist() if value.has("incidence") else None
        return [value.nodes.to_list(), value.weights.toarray().tolist(), value.distances.dense().tolist(), incidence]
    held = getattr(value, value.holds)
    rows = held.rows() if value.holds == "documents" else (held.toarray() if value.holds == "edges" else held).tolist()
    return [value.names.to_list(), rows]


@contextmanager
def unchanged(value: Graph | Dataset) -> Iterator[None]:
    """Require that the work inside leaves a value as it was."""
    before = content(value)
    try:
        yield
    except ValueError as error:
        assert "read-only" not in str(error), "it tried to write to its input, which other jobs share; work on a copy"
        raise
    assert content(value) == before, "it changed its input, which other jobs share; work on a copy"


def rng(seed: int = 0) -> np.random.Generator:
    """Return a fresh generator."""
    return np.random.default_rng(seed)


def has_help(component: Component) -> None:
    """Its docstring is what `clustrum list` shows."""
    text = component.help()
    assert text and not text.startswith(f"{type(component).__name__}("), "it has no docstring"


def is_made_again_from_its_parameters(component: Component) -> None:
    """Ranks, records and `replay` know a component only by its name and its parameters, as JSON."""
    assert "__dataclass_fields__" in vars(type(component)) or not vars(type(component)).get("__annotations__"), (
        "its class needs @dataclass(frozen=True)"
    )
    assert type(component)().with_values(**json.loads(json.dumps(component.flat_values()))) == component


def names_what_it_depends_on(component: Component) -> None:
    """`depends_on` gives names and texts, and the same ones while nothing changes, or no result would be reused."""
    named = dict(component.depends_on())
    assert all(isinstance(text, str) for pair in named.items() for text in pair), "depends_on must map text to text"
    assert named == dict(component.depends_on()), "depends_on changes from one call to the next"


def shows_its_arguments(command: Command) -> None:
    """`clustrum NAME --help` works."""
    command.add_arguments(parser := ArgumentParser(command.name))
    parser.format_help()


CHECKS = (has_help, is_made_again_from_its_parameters, names_what_it_depends_on)
