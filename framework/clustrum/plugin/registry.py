"""Finding the installed plugins, and their components by name."""

import importlib.util
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from clustrum.base.errors import PluginError, UserError, unknown
from clustrum.base.files import digest_files, expand_paths
from clustrum.plugin import hooks

KINDS = ("dataset", "graph", "clusterer", "metric", "analysis", "comparison", "study", "command")


@dataclass(frozen=True)
class Entry:
    """A registered component class and where it comes from."""

    component: type[Any]
    package: str
    version: str


class Registry:
    """The components of all plugins. One that fails to load is noted in `broken`, and the rest work."""

    def __init__(self) -> None:
        self.broken: dict[str, str] = {}
        self.files: list[str] = []
        self._entries: dict[tuple[str, str], list[Entry]] = defaultdict(list)

    def add(self, name: str, load: Callable[[], Any], package: str, version: str) -> None:
        """Register the plugin that `load` returns."""
        try:
            components = _components_of(load())
        except (Exception, SystemExit) as error:
            self.broken[f"{name} ({package})"] = f"{type(error).__name__}: {error}"
            return
        for component in components:
            entries = self._entries[component.kind, component.name]
            if all(entry.component is not component for entry in entries):
                entries.append(Entry(component, package, version))

    def add_file(self, file: str | Path) -> None:
        """Register a single Python file as a plugin. Its version is the digest of its text."""
        path = expand_paths([file])[0].resolve()
        if str(path) in self.files:
            return
        self.add(path.stem, lambda: _import_file(path), path.name, digest_files([path])[:12])
        if problem := self.broken.get(f"{path.stem} ({path.name})"):
            raise PluginError(f"The plugin {file} failed to load. {problem}")
        self.files.append(str(path))

    def as_arguments(self) -> list[str]:
        """Return what a command needs to load the same plugin files."""
        return [f"--plugin={file}" for file in self.files]

    def entries(self, kind: str) -> list[Entry]:
        """Return the entries of one kind, sorted by name."""
        return [entry for key in sorted(self._entries) if key[0] == kind for entry in self._entries[key]]

    def as_registered(self, kind: str) -> list[type[Any]]:
        """Return the classes of one kind in their plugins' own order, which keeps related scores together."""
        return [entry.component for key, entries in self._entries.items() if key[0] == kind for entry in entries]

    def names(self, kind: str) -> list[str]:
        """Return the names of one kind, sorted."""
        return sorted(name for of_kind, name in self._entries if of_kind == kind)

    def find(self, kind: str, name: str) -> type[Any]:
        """Return the one class of this kind and name."""
        entries = self._entries.get((kind, name))
        if not entries:
            broken = "".join(f"\nThe plugin {plugin} failed to load. {why}" for plugin, why in self.broken.items())
            hint = " If it is from a plugin, install that or add --plugin FILE."
            raise UserError(f"{unknown(kind, name, self.names(kind))}{broken or hint}")
        if len(entries) > 1:
            both = " and ".join(f"{entry.package} ({entry.component.__module__})" for entry in entries)
            raise PluginError(f"The {kind} '{name}' is defined by both {both}. Rename or uninstall one.")
        return entries[0].component

    def origin(self, component: Any) -> Entry | None:
        """Return where a component comes from; None for an object that no plugin registered."""
        entries = self._entries.get((component.kind, component.name), [])
        return next((entry for entry in entries if entry.component is type(component)), None)


def _components_of(plugin: Any) -> list[type[Any]]:
    manager = pluggy.PluginManager("clustrum")
    manager.add_hookspecs(hooks)
    manager.register(plugin)
    manager.check_pending()  # refuses a misspelt hook
    components: list[Any] = []
    for hook, accepted in hooks.ACCEPTED.items():
        for returned in getattr(manager.hook, hook)():
            for component in returned if isinstance(returned, Iterable) else [returned]:
                if not any(base.__name__ in accepted for base in getattr(component, "__mro__", ())):
                    raise TypeError(f"{hook} must return subclasses of {accepted[0]}, not {component!r}")
                component.check_declaration()
                components.append(component)
    if not components:
        raise TypeError("it registers nothing. Return its classes from a hook marked @clustrum.hookimpl")
    return components


def _import_file(path: Path) -> ModuleType:
    name = f"clustrum_file_plugin_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("it is not a .py file")
    sys.path.append(str(path.parent))  # for its helper modules; last, so that it hides no library
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cache
def registry() -> Registry:
    """Return the registry of this process, loading the installed plugins on first use."""
    found = Registry()
    distributions: dict[int, tuple[str, str]] = {}
    for point in sorted(metadata.entry_points(group="clustrum"), key=lambda point: point.name):
        if id(point.dist) not in distributions and point.dist:
            distributions[id(point.dist)] = point.dist.name, point.dist.version
        found.add(point.name, point.load, *distributions[id(point.dist)])
    return found


def components(kind: str) -> list[type[Any]]:
    """Return the classes of a kind: dataset, graph, clusterer, metric, analysis, comparison, study or command."""
    return [entry.component for entry in registry().entries(kind)]


def create(kind: str, name: str, /, **values: Any) -> Any:
    """Return a registered component with these parameters, as in `create("clusterer", "mcl", inflation=1.5)`."""
    return registry().find(kind, name)().with_values(**values)
