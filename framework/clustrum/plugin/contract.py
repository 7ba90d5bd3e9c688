"""Checking at run time what components return, and naming the plugin when one goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from clustrum.base.errors import PluginError, Undefined, UserError
from clustrum.plugin.component import Component
from clustrum.plugin.registry import registry
from clustrum.values.graph import Graph

T = TypeVar("T")


@contextmanager
def calling(component: Component, graph: Graph | None = None) -> Iterator[None]:
    """Name the component in any error of its own, and see that it leaves the shared graph as it was."""
    try:
        yield
    except (UserError, Undefined):
        raise
    except (Exception, SystemExit) as error:
        error.add_note(f"Raised in the {_identify(component)}.")
        raise
    if graph is not None and not graph.is_intact():
        raise plugin_error(component, "changed the graph, which other jobs share. Work on a copy")


def expect(component: Component, returned: Any, expected: type[T]) -> T:
    """Return what a component returned, if it has the right type."""
    if not isinstance(returned, expected):
        raise plugin_error(component, f"returned a {type(returned).__name__}, not a clustrum.{expected.__name__}")
    return returned


def plugin_error(component: Component, fault: str) -> PluginError:
    """Return the error for a component that broke its contract."""
    return PluginError(f"The {_identify(component)} {fault}.")


def _identify(component: Component) -> str:
    origin = registry().origin(component)
    return f"{component.kind} '{component.name}' of {origin.package if origin else type(component).__module__}"
