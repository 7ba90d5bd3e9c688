"""The methods of scikit-learn and CDlib, by name. A name is only ever looked up among a library's own clusterers."""

import inspect
import io
import random
import re
import sys
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from clustrum import Clustering, Graph, UserError
from clustrum.helpers import is_plain

_NAMES_A_FILE = re.compile(r"^memory$|(^|_)(file|filename|dir|path)$")  # the library would write or unpickle there


@cache
def sklearn_methods() -> dict[str, Any]:
    """Return the estimators of sklearn.cluster and sklearn.mixture that label rows."""
    from sklearn import cluster, mixture

    found = {name: getattr(module, name) for module in (cluster, mixture) for name in module.__all__}
    classes = {name: each for name, each in found.items() if inspect.isclass(each)}
    return {name: each for name, each in classes.items() if inspect.isfunction(getattr(each, "fit_predict", None))}


@cache
def cdlib_methods() -> dict[str, Any]:
    """Return CDlib's functions for crisp and for overlapping communities of nodes."""
    with redirect_stdout(io.StringIO()):  # it lists the optional packages that it lacks
        from cdlib.algorithms import crisp_partition, overlapping_partition

    found = {
        name: getattr(module, name) for module in (crisp_partition, overlapping_partition) for name in module.__all__
    }
    return {name: each for name, each in found.items() if inspect.isfunction(each)}


@cache
def plain_parameters(method: Callable[..., Any]) -> dict[str, Any]:
    """Return the defaults of the parameters that a number or a word can set. One that has no default has None."""
    declared = list(inspect.signature(method).parameters.values())[inspect.isfunction(method) :]  # not the graph
    named = (each for each in declared if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL))
    defaults = {each.name: None if each.default is each.empty else each.default for each in named}
    return {
        name: value
        for name, value in defaults.items()
        if is_plain(value) and not _NAMES_A_FILE.search(name) and name not in ("method", "steer", "name")
    }


def run_cdlib(method: Callable[..., Any], options: dict[str, Any], graph: Graph, seed: int) -> Clustering:
    """Run a function of CDlib on the graph, with its weights as the attribute `weight`."""
    import networkx

    declared = inspect.signature(method).parameters
    for name in (name for name, each in list(declared.items())[1:] if each.default is each.empty):
        if name not in options and declared[name].kind is declared[name].POSITIONAL_OR_KEYWORD:
            raise UserError(f"CDlib's {method.__name__} has no default for {name}. Add clusterer.{name}=VALUE.")
    unset = {name for name, value in plain_parameters(method).items() if value is None}
    implied = dict.fromkeys(unset & {"weight", "weights"}, "weight") | dict.fromkeys(unset & {"seed"}, seed)
    network = networkx.empty_graph(len(graph))
    network.add_weighted_edges_from(zip(*(part.tolist() for part in graph.edges()), strict=True))

    # Most of its methods draw from the global generators, some print, and some leave files where they run.
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(sys.stderr):
            found = method(network, **implied | options)
    except ImportError as error:
        raise UserError(f"CDlib's {method.__name__} needs a package that is not installed. {error}") from None
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
    return from_communities([sorted({int(node) for node in each}) for each in found.communities if len(each)], graph)


def from_communities(communities: list[list[int]], graph: Graph) -> Clustering:
    """Label a node by the one of its communities to which it has most weight. One in none is noise."""
    from scipy import sparse

    if not communities:
        return Clustering(np.full(len(graph), -1))
    communities = sorted(communities, key=lambda each: (-len(each), each))
    nodes, columns = np.concatenate(communities), np.repeat(np.arange(len(communities)), list(map(len, communities)))
    held = sparse.csr_array((np.ones(len(nodes)), (nodes, columns)), (len(graph), len(communities)))
    counts = np.diff(held.indptr)
    labels = np.where(counts, (held + held * (graph.weights @ held)).argmax(axis=1), -1)
    return Clustering(labels, memberships=held if counts.max() > 1 else None)
