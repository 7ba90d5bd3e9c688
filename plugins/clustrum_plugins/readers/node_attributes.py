"""A graph's two sides and its nodes' features, from the nodes' attributes."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from clustrum import UserError
from clustrum.helpers import Floats, Integers
from clustrum_plugins.tables import named_heading

BY_COLUMNS = "columns"
SIDE = "bipartite"  # NetworkX's attribute; igraph's is `type`


def sides_of(
    attributes: Mapping[str, pl.Series], one: Integers, other: Integers, named: str | None
) -> np.ndarray | None:
    """Return whether each node is on the second side. An attribute with a usual name counts if it fits the edges."""
    if named == BY_COLUMNS and SIDE not in attributes:
        raise UserError(
            "dataset.sides=columns is for a table or a matrix. Name the node attribute that parts this graph."
        )
    if named and named != BY_COLUMNS:
        candidates = [named_heading(list(attributes), named, "attribute for dataset.sides:")]
    else:
        candidates = [name for name in (SIDE, "type") if name in attributes]
    for values in (attributes[name] for name in candidates):
        if values.n_unique() == 2 and not values.has_nulls():
            sides = (values == values.max()).to_numpy()
            if (sides[one] != sides[other]).all():
                return sides
    if named:
        raise UserError(f"dataset.sides={named} must give each node one of two values, and each edge must join both.")
    return None


def features_of(attributes: Mapping[str, pl.Series], names: pl.Series, wanted: Sequence[str]) -> Floats | None:
    """Return these attributes side by side. Each holds a number, or the same count of numbers, for every node."""
    columns = []
    for name in (named_heading(list(attributes), each, "attribute for dataset.features:") for each in wanted):
        rows = [_numbers(text) for text in attributes[name].cast(pl.String)]
        for node, row in zip(names, rows, strict=True):
            if not row or len(row) != len(rows[0]) or not np.isfinite(row).all():
                raise UserError(
                    f"The feature '{name}' of the node {node!r} must be a number, or as many as the others'."
                )
        columns.append(np.array(rows))
    return np.hstack(columns) if columns else None


def _numbers(text: str | None) -> list[float]:
    try:
        return [float(word) for word in re.findall(r"[^\s,;()\[\]]+", text or "")]
    except ValueError:
        return []
