"""The hooks through which a plugin registers components. They do nothing else.

A plugin is a module named under the entry point group `clustrum`, with functions such as:

    @clustrum.hookimpl
    def clustrum_clusterers():
        return [MyClusterer]
"""

from collections.abc import Iterable

import pluggy

hookspec = pluggy.HookspecMarker("clustrum")
hookimpl = pluggy.HookimplMarker("clustrum")


@hookspec
def clustrum_datasets() -> Iterable[type]:
    """Return the DatasetLoader classes that `dataset=NAME` can choose."""
    return ()


@hookspec
def clustrum_graph_builders() -> Iterable[type]:
    """Return the GraphBuilder classes that `graph=NAME` can choose."""
    return ()


@hookspec
def clustrum_clusterers() -> Iterable[type]:
    """Return the Clusterer classes that `clusterer=NAME` can choose."""
    return ()


@hookspec
def clustrum_metrics() -> Iterable[type]:
    """Return the Metric classes that `metrics=[NAME]` can choose."""
    return ()


@hookspec
def clustrum_analyses() -> Iterable[type]:
    """Return the Analysis classes that `analyses=[NAME]` can choose, and Comparison classes for sweeps."""
    return ()


@hookspec
def clustrum_studies() -> Iterable[type]:
    """Return the Study classes that `study=NAME` can choose."""
    return ()


@hookspec
def clustrum_commands() -> Iterable[type]:
    """Return the Command classes that `clustrum NAME` can run."""
    return ()


# The classes of which each hook takes subclasses.
ACCEPTED = {
    "clustrum_datasets": ("DatasetLoader",),
    "clustrum_graph_builders": ("GraphBuilder",),
    "clustrum_clusterers": ("Clusterer",),
    "clustrum_metrics": ("Metric",),
    "clustrum_analyses": ("Analysis", "Comparison"),
    "clustrum_studies": ("Study",),
    "clustrum_commands": ("Command",),
}
