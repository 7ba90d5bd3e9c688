"""Numbers, nouns and parameters as readers see them."""

import math
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

from clustrum.job import files_of
from clustrum.result import Result
from clustrum.sweepfolder import cell

_FIELDS_THAT_ARE_NOUNS = ("keywords", "codes", "authors", "references")


def number(value: float) -> str:
    """Return a whole or large number in full, and any other to three decimals or three digits."""
    if not math.isfinite(value):
        return str(value)
    if abs(value) < 1e15 and (value == int(value) or abs(value) >= 1000):
        return f"{value:z,.0f}"
    return f"{value:.3f}" if 0.01 <= abs(value) < 10 else f"{value:.{4 if abs(value) >= 10 else 3}g}"


def counted(count: int, plural: str) -> str:
    """Return "1 cluster" or "1,200 clusters"."""
    return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"


def listing(names: Iterable[str], most: int | None = 3) -> str:
    """Join names as in a sentence, "a, b and c". If two or more follow the first `most`, they are only counted."""
    shown = list(names)
    if most is not None and len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def node_noun(params: Mapping[str, Any]) -> str:
    """Return what a run's nodes are, in the plural."""
    if params.get("graph") == "cooccurrence":
        field = cell(params.get("graph.field"))
        return field if field in _FIELDS_THAT_ARE_NOUNS else "terms"
    return {"coupling": "papers", "attributes": "papers", "neighbours": "objects"}.get(params.get("graph", ""), "nodes")


def headline(result: Result) -> str:
    """Return a run's result in a few words, as in "8 clusters of 526 keywords"."""
    nodes = counted(len(result.clustering), node_noun(result.params))
    return f"{counted(result.clustering.n_clusters, 'clusters')} of {nodes}"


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
