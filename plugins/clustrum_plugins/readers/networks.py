"""Graphs whose nodes have attributes: from a network's file, and from igraph or NetworkX."""

from __future__ import annotations

import io
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from clustrum import UserError
from clustrum.helpers import counted
from clustrum_plugins.numerics import row_names
from clustrum_plugins.readers import edge_table, graph_formats, matrix
from clustrum_plugins.readers.choices import Choices
from clustrum_plugins.readers.edge_table import EdgeTable
from clustrum_plugins.readers.grid import Grid
from clustrum_plugins.readers.matrix import require_unique
from clustrum_plugins.tables import as_text, find_heading, inert, refusing_damage

_READERS = {
    "GML": graph_formats.read_gml,
    "GraphML": graph_formats.read_graphml,
    "GEXF": graph_formats.read_gexf,
    "Pajek": graph_formats.read_pajek,
    "VOSviewer JSON": graph_formats.read_vosviewer,
}
MAX_ATTRIBUTES = 1000


def from_file(path: Path, content: bytes, kind: str, choices: Choices) -> EdgeTable:
    """Read a file in one of the formats that `graph_format` names."""
    if kind == "Matrix Market":
        from scipy.io import mmread

        with refusing_damage(path, kind):
            data = mmread(io.BytesIO(content + b"\n"), spmatrix=False)
        if isinstance(data, np.ndarray) and choices.sides is None:
            return edge_table.from_matrix(matrix.from_array(data, str(path)), choices)
        return edge_table.from_sparse(data, str(path), choices)
    network = _READERS[kind](content.decode(), str(path))
    edges = _columns(network.edges, ("source", "target"), str(path))
    lines = pl.Series(network.lines or range(1, len(edges) + 1))
    grid = Grid(edges, str(path), lines=lines, unit="line" if network.lines else "edge")
    nodes = _columns(network.nodes, ("id",), str(path))
    table = _table(nodes, grid, _naming(nodes, choices.labels), kind, choices)
    return table if choices.directed is False else edge_table.with_arcs(table, np.array(network.is_arc, bool))


def from_vosviewer_files(items: Grid, others: list[Grid], choices: Choices) -> EdgeTable:
    """Take VOSviewer's map file, which lists the items, with its network file, which links their ids."""
    if len(others) != 1 or others[0].cells.width not in (2, 3):
        raise UserError(
            f"{items.source} is a VOSviewer map, which has items but no links. Give it together with the network file "
            "that VOSviewer saved with it. To cluster its positions, add dataset=points 'dataset.columns=[x,y]'."
        )
    nodes, links = items.with_header().cells, others[0]
    if "id" not in nodes.columns:
        raise UserError(f"{items.source} has no column 'id', to which the network file could refer.")
    cells = links.cells.rename(dict(zip(links.cells.columns, ("source", "target", "strength"), strict=False)))
    return _table(nodes, replace(links, cells=cells), _naming(nodes, choices.labels), "a VOSviewer network", choices)


def from_igraph(graph: Any, choices: Choices) -> EdgeTable:
    """Take an igraph graph. Its nodes are named by the attribute `name`, or else numbered."""
    ends = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2)
    edges = {name: _series(graph.es[name]) for name in graph.es.attributes()}
    edges |= {"source": pl.Series(ends[:, 0]), "target": pl.Series(ends[:, 1])}
    nodes = {name: as_text(_series(list(map(_in_full, graph.vs[name])))) for name in graph.vs.attributes()}
    named = "name" if "name" in nodes else "id"
    nodes["id"] = row_names(graph.vcount())
    table = _table(pl.DataFrame(nodes), _object_edges(pl.DataFrame(edges)), named, "an igraph graph", choices)
    keys = graph.vs["name"] if named == "name" else range(graph.vcount())
    return replace(table, directed=graph.is_directed(), keys=keys)


def from_networkx(graph: Any, choices: Choices) -> EdgeTable:
    """Take a NetworkX graph of any class. Its nodes are named by their text."""
    own = ({key: _in_full(value) for key, value in values.items()} for _, values in graph.nodes(data=True))
    nodes = _columns(
        [values | {"id": str(node)} for node, values in zip(graph, own, strict=True)], ("id",), "The graph"
    )
    edges = [{**values, "source": str(one), "target": str(other)} for one, other, values in graph.edges(data=True)]
    grid = _object_edges(_columns(edges, ("source", "target"), "The graph"))
    table = _table(nodes, grid, "id", "a NetworkX graph", choices)
    return replace(table, directed=graph.is_directed(), keys=list(graph))


def _in_full(value: Any) -> Any:
    """The text of an array is cut short and rounded."""
    return value.tolist() if isinstance(value, np.ndarray) else value


def _object_edges(edges: pl.DataFrame) -> Grid:
    """An edge of an object has no line, so it is named by its ends."""
    ends = edges.select(pl.format("{} - {}", "source", "target")).to_series()
    return Grid(edges, "The graph", lines=ends, unit="edge")


def _columns(items: list[Any], required: tuple[str, ...], source: str) -> pl.DataFrame:
    keys = dict.fromkeys([*required, *(key for item in items for key in item)])
    if len(keys) > MAX_ATTRIBUTES:
        raise UserError(f"{source} has {len(keys):,} different attributes; the limit is {MAX_ATTRIBUTES:,}.")
    return pl.DataFrame({inert(str(key)): _series([item.get(key) for item in items]) for key in keys})


def _series(values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds and kinds <= {int, float, np.float64} and kinds != {int}:
        return pl.Series([value if value is None else float(value) for value in values], dtype=pl.Float64)
    texts = values if kinds <= {str} else [None if value is None else str(value) for value in values]
    return pl.Series(texts, dtype=pl.String)


def _naming(nodes: pl.DataFrame, labels: str | None) -> str:
    """Return the attribute that names the nodes: `id`, unless that only counts them and another tells them apart."""
    if nodes["id"].str.contains(r"^n?\d+$").all():
        for wanted in ("name", "label"):
            name = find_heading(nodes.columns, [wanted])
            if name not in (None, labels) and nodes[name].drop_nulls().n_unique() == len(nodes):
                return str(name)
    return "id"


def _table(nodes: pl.DataFrame, grid: Grid, named: str, kind: str, choices: Choices) -> EdgeTable:
    if nodes.is_empty():
        raise UserError(f"{grid.source} has no nodes.")
    names = as_text(nodes[named])
    for column in (nodes["id"], names):
        require_unique(column, None, grid.source)
    ends = []
    for end in ("source", "target"):
        ids = edge_table.require_nodes(grid, end)
        places = ids.cast(pl.Enum(nodes["id"]), strict=False).to_physical()
        if places.has_nulls():
            row = places.is_null().arg_max() or 0
            raise UserError(f"{grid.where(row)}: no node has the id {ids[row][:60]!r}. Declare it, or remove the edge.")
        ends.append(places.to_numpy().astype(np.int32))
    others = [name for name in grid.cells.columns if name not in ("source", "target", "id")]
    weights, heading, weighting, p_values = edge_table.weights_of(grid, others, choices)
    extent = f"{counted(len(nodes), 'nodes')} named by '{named}' and {counted(len(grid.cells), 'edges')}"
    note = f"{grid.source}: read as {kind}, {extent}, {weighting}."
    attributes: Mapping[str, pl.Series] = {column.name: column for column in nodes if column.name not in ("id", named)}
    return EdgeTable(names, ends[0], ends[1], weights, grid.source, (note,), (), attributes, True, heading, p_values)
