"""Edges from a list or a matrix, with their names as opaque text."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Dataset, UserError
from clustrum.helpers import Floats, Integers, counted, require_memory
from clustrum_plugins.numerics import row_names
from clustrum_plugins.readers import matrix, shapes
from clustrum_plugins.readers.choices import Choices
from clustrum_plugins.readers.grid import Grid
from clustrum_plugins.readers.node_attributes import BY_COLUMNS, SIDE, features_of, sides_of
from clustrum_plugins.readers.numbers import numbers, require_finite
from clustrum_plugins.readers.objects import as_floats
from clustrum_plugins.readers.table_kinds import matrix_kinds
from clustrum_plugins.tables import (
    as_text,
    find_heading,
    is_number,
    is_word,
    lookalikes,
    named_heading,
    plain,
    reference_labels,
)

WEIGHT = ("weight", "weights", "value", "strength", "similarity", "count", "score", "combinedscore", "evalue", "w", "n")
_ROW_NUMBERS = ("index", "unnamed0")  # as pandas writes them
# Headings under which smaller means closer: by any of their words, and as a whole.
_DISTANCE = re.compile(
    r"dist(?:ance)?s?|dissimilarity|divergence|costs?|price|length|km|kilomet(?:er|re)s?|met(?:er|re)s|miles?|mi"
    r"|travel(?:time)?|duration|minutes|mins|hours|seconds|delay|latency|hops|rank|rmsd|euclidean"
)
_P_VALUE = re.compile(r"(?:adj(?:usted)?)?(?:p|[pq]val(?:ue)?s?)(?:adj(?:ust|usted)?)?|fdr|eval")
_NO_WEIGHT = ("id", "key", "index", "year", "date", "time", "timestamp", "type", "label")


@dataclass(frozen=True)
class EdgeTable:
    """The edges of one source, as indices into `names`. `attributes` have a value for each name.

    listed: the source lists its nodes, so their order is the user's. In an edge list they only turn up.
    """

    names: pl.Series
    one: Integers
    other: Integers
    weights: Floats | None
    source: str
    notes: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    attributes: Mapping[str, pl.Series] = field(default_factory=dict)
    listed: bool = True
    weight_column: str | None = None  # empty if the table has none, and None if the source is no table
    p_values: bool = False
    directed: bool = False  # as the source says
    keys: Sequence[Any] | None = None


def from_grid(grid: Grid, choices: Choices) -> EdgeTable:
    """Take a table with a row an edge, or a square matrix."""
    rows = grid.first_rows()
    if not shapes.end_headings(rows[0]) and matrix_kinds(rows, len(grid.cells) < len(rows) + 1):
        return from_matrix(matrix.from_grid(grid, choices.decimal), choices)
    header = _has_header(grid, rows) if choices.header is None else choices.header
    grid = grid.with_header() if header else grid
    cells = grid.cells[:, 1:] if grid.cells.width > 2 and plain(grid.cells.columns[0]) in _ROW_NUMBERS else grid.cells
    if cells.width < 2 or cells.is_empty():
        raise UserError(f"{grid.source} holds no edges. Give two nodes on each line, and a weight if there is one.")
    ends = shapes.end_headings(cells.columns) or cells.columns[:2]
    rest = [name for name in cells.columns if name not in ends]
    if not grid.headed and len(rest) > 1 and choices.weight is None:
        row = int(cells[:, 3].is_not_null().arg_max() or 0)
        raise UserError(
            f"{grid.where(row)} has over three cells. Name the weight's column, as in dataset.weight=column_3, "
            "or put quotes around a cell that holds the separator."
        )
    first, second = (require_nodes(grid, end) for end in ends)
    if choices.sides == BY_COLUMNS and first.is_in(second.implode()).any():  # user 1 is not film 1
        first, second = f"{ends[0]} " + first, f"{ends[1]} " + second
    names, codes = numbered(pl.concat([first, second]))
    weights, column, weighting, p_values = weights_of(grid, rest, choices, guess=len(rest) == 1)
    extent = f"{counted(len(cells), 'edges')} between {counted(len(names), 'named nodes')}"
    notes = [f"{grid.source}: read as {extent}, {weighting}."]
    if not grid.headed and all(map(is_number, rows[-1])):
        notes.append("If those numbers are coordinates and not names, use dataset=points.")
    one, other = codes[: len(cells)], codes[len(cells) :]
    notes += grid.notes
    sides = {SIDE: names.is_in(names.gather(other).implode())} if choices.sides == BY_COLUMNS else {}
    table = EdgeTable(names, one, other, weights, grid.source, tuple(notes), (), sides, False, column, p_values)
    if kind := find_heading(rest, ["type"]):  # as in Gephi's tables
        table = with_arcs(
            table, (cells[kind].cast(pl.String).str.to_lowercase() == "directed").fill_null(False).to_numpy()
        )
    return table if grid.headed or choices.header is False else _doubt_first_line(table, grid)


def with_arcs(table: EdgeTable, is_arc: np.ndarray) -> EdgeTable:
    """Make it directed if any line is an arc. Each other line then leads both ways."""
    if not is_arc.any():
        return table
    one, other = np.r_[table.one, table.other[~is_arc]], np.r_[table.other, table.one[~is_arc]]
    weights = None if table.weights is None else np.r_[table.weights, table.weights[~is_arc]]
    return replace(table, one=one, other=other, weights=weights, directed=True)


def _has_header(grid: Grid, rows: shapes.Rows) -> bool:
    first = rows[0]
    if grid.headed or (len(first) > 2 and is_word(first[2]) and shapes.holds_numbers(shapes.column(rows[1:], 2))):
        return grid.headed or not _names_recur(grid)
    if shapes.end_headings(first) or (len(first) > 2 and not first[0] and all(map(is_word, first[1:]))):
        return True
    if shapes.numbers_rows(rows[1:]) and (not first[0] or (len(first) < len(rows[1]) and all(map(is_word, first)))):
        return True  # above row numbers, pandas leaves a heading empty and R leaves it out
    if len(rows) < 2 or len(first) < 2 or not all(map(is_word, first[:2])) or _names_recur(grid):
        return False
    below = [cell for row in rows[1:] for cell in row[:2]]
    stem = shapes.twin_stem(first)
    unlike = all(map(is_number, below)) or (stem and not any(plain(cell).startswith(stem) for cell in below))
    return bool(unlike) and not any(map(is_number, first))


def _names_recur(grid: Grid) -> bool:
    """Say whether the first row's two cells are nodes of other rows, as no heading is."""
    first = [cell for cell in grid.cells.row(0)[:2] if cell]
    return any(column[1:].is_in(first).any() for column in grid.cells[:, :2])


def _doubt_first_line(table: EdgeTable, grid: Grid) -> EdgeTable:
    first = grid.cells.row(0)
    if table.weights is not None or len(table.one) < 3:
        return table
    sizes = first[:2] == (str(len(table.names)), str(len(table.one) - 1))  # the numbers of nodes and edges
    if not sizes and (not all(map(is_word, first)) or _names_recur(grid)):
        return table
    doubt = f"{grid.where(0)} was read as the edge {first[0]!r} - {first[1]!r}. If not, add dataset.header=true."
    return replace(table, warnings=(doubt,))


def require_nodes(grid: Grid, end: str) -> pl.Series:
    """Return one end of every edge as text, or refuse the edge that lacks it."""
    nodes = grid.cells[end] if grid.cells[end].dtype == pl.String else as_text(grid.cells[end])
    if nodes.has_nulls():
        raise UserError(
            f"{grid.where(nodes.is_null().arg_max() or 0)}: an edge needs two nodes. Complete or remove it."
        )
    return nodes


def numbered(names: pl.Series) -> tuple[pl.Series, Integers]:
    """Return the distinct names in the order in which they first come, and each name's place among them."""
    distinct = names.unique(maintain_order=True)
    places = names.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int32)
    if (spelt := as_text(distinct)).equals(distinct):
        return distinct, places
    distinct, merged = numbered(spelt)
    return distinct, merged[places]


def weights_of(
    grid: Grid, candidates: list[str], choices: Choices, *, guess: bool = False
) -> tuple[Floats | None, str, str, bool]:
    """Return the weights, if any, their column, words for it, and whether its heading calls them p-values.

    `guess` takes numbers under any heading. A column that the user names is taken as it is.
    """
    if choices.weight is not None and choices.weight.lower() == "none":
        return None, "", "unweighted", False
    if choices.weight is not None:
        name: str | None = named_heading(candidates, choices.weight, "column for dataset.weight:")
    elif (name := find_heading(candidates, WEIGHT)) is None and guess and plain(candidates[0]) not in _NO_WEIGHT:
        sample = [str(cell) for cell in grid.cells[candidates[0]].drop_nulls().head(20)]
        name = candidates[0] if shapes.holds_numbers(sample) or not grid.headed else None
        if name and any(_DISTANCE.fullmatch(word.lower()) for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", name)):
            raise UserError(
                f"{grid.source}: '{name}' looks like a distance, but a larger weight must mean closer. Convert it, "
                f"or add dataset.weight=none to ignore it, or dataset.weight={name} to take it as it is."
            )
    if name is None:
        offer = f" (dataset.weight could be {', '.join(candidates[:8])})" if candidates else ""
        return None, "", f"unweighted{offer}", False

    def place(row: int, _column: int) -> str:
        return grid.where(row)

    weights = numbers(grid.cells[[name]], place, choices.decimal, grid.separator)
    require_finite(weights, place, "weight")
    return weights[:, 0], name, f"weighted by '{name}'", not choices.weight and bool(_P_VALUE.fullmatch(plain(name)))


def from_array(data: Any, source: str, choices: Choices) -> EdgeTable:
    """Take a square array of weights, or rows of two nodes and perhaps a weight."""
    if choices.sides == BY_COLUMNS and isinstance(data, np.ndarray) and data.ndim == 2 and data.shape[1] > 3:
        return from_sparse(sparse.csr_array(as_floats(data, source)), source, choices)
    if not getattr(data, "ndim", 1) or not len(data) or np.ndim(data[0]) != 1 or len(data[0]) not in (2, 3):
        return from_matrix(matrix.from_array(data, source), choices)
    if isinstance(data, np.ndarray) and data.dtype.kind in "biuf":
        if len(data) == data.shape[1]:
            return from_matrix(matrix.from_array(data, source), choices)
        columns = list(np.asarray(data).T)
    else:
        columns = [[str(row[i]) if i < len(row) else None for row in data] for i in range(max(map(len, data)))]
    return from_grid(
        Grid(pl.DataFrame(dict(zip(("source", "target", "weight"), columns, strict=False))), source), choices
    )


def from_matrix(square: matrix.Matrix, choices: Choices) -> EdgeTable:
    """Take a dense matrix of similarities. Unless it is called directed, an asymmetry is taken for a mistake."""
    require_memory(40 * int(np.count_nonzero(square.values)), f"The graph of {square.source}", "Keep fewer edges.")
    if choices.directed:
        table = from_sparse(sparse.csr_array(square.values), square.source, choices)
        return table if square.names is None else replace(table, names=square.names)
    square = matrix.completed(square, "weight")
    return _upper_triangle(sparse.csr_array(square.values), square.source, square.names, square.notes)


def from_sparse(data: Any, source: str, choices: Choices) -> EdgeTable:
    """Take a SciPy matrix of any layout and index width. One that is not symmetric is directed."""
    is_two_mode = choices.sides == BY_COLUMNS
    if (
        data.ndim != 2
        or not (is_two_mode or data.shape[0] == data.shape[1])
        or 0 in data.shape
        or data.dtype.kind not in "biuf"
    ):
        mend = "If its rows and columns are two kinds of node, add dataset.sides=columns."
        raise UserError(
            f"{source} must be square and real to be a graph; it has the shape {data.shape}, {data.dtype}. {mend}"
        )
    require_memory(100 * data.shape[0], f"A graph of {data.shape[0]:,} nodes", "Number the nodes without gaps.")
    weights = sparse.csr_array(data, dtype=np.float64, copy=True)
    weights.sum_duplicates()

    def place(row: int, column: int) -> str:
        return f"{source}, row {row}, column {column}"

    def entry(index: int, _column: int) -> str:
        return place(int(np.searchsorted(weights.indptr, index, "right")) - 1, weights.indices[index])

    require_finite(weights.data[:, None], entry, "weight")
    arcs, (height, width) = weights.tocoo(), weights.shape
    if is_two_mode:
        names = pl.concat(["row " + row_names(height), "column " + row_names(width)])
        sides = {SIDE: pl.Series(np.arange(len(names)) >= height)}
        note = f"{source}: read as {counted(arcs.nnz, 'edges')} between its {height:,} rows and its {width:,} columns."
        return EdgeTable(names, arcs.row, arcs.col + height, arcs.data, source, (note,), (), sides)
    is_uneven = (weights != weights.T).nnz
    if choices.directed or (
        is_uneven and (abs(weights - weights.T) > matrix.ROUNDING * weights.maximum(weights.T)).nnz
    ):
        note = f"{source}: read as {counted(arcs.nnz, 'arcs')} from row to column, between {height:,} nodes."
        return EdgeTable(row_names(height), arcs.row, arcs.col, arcs.data, source, (note,), directed=True)
    return _upper_triangle(weights, source, None, ())


def _upper_triangle(weights: sparse.csr_array, source: str, names: pl.Series | None, notes: tuple) -> EdgeTable:
    n, upper = weights.shape[0], sparse.triu(weights, format="coo")
    names = row_names(n) if names is None else names
    note = f"{source}: read as the weights between {n:,} nodes, where larger means closer and 0 is no edge."
    return EdgeTable(names, upper.row, upper.col, upper.data, source, (note, *notes))


def as_dataset(tables: list[EdgeTable], choices: Choices) -> Dataset:
    """Join the edges of several sources. Nodes of one name are one node."""
    table, ordered = _in_evident_order(tables[0] if len(tables) == 1 else _joined(tables))
    n, weights = len(table.names), np.ones(len(table.one)) if table.weights is None else table.weights
    reference = reference_labels(
        choices.labels, table.names, table.attributes, ordered=ordered, encoding=choices.encoding
    ).without(choices.noise_label)
    offer = f"dataset.labels could be a node attribute: {', '.join(list(table.attributes)[:8])}."
    if reference.column in choices.features:
        raise UserError(f"'{reference.column}' holds the reference labels, so it cannot be among dataset.features.")
    return Dataset(
        edges=sparse.coo_array((weights, (table.one, table.other)), shape=(n, n)),
        smaller_is_closer=all(each.p_values for each in tables),
        names=table.names,
        ordered=ordered,
        labels=reference.labels,
        label_source=reference.column,
        label_choices=tuple(table.attributes),
        counts={"edges_read": len(weights)},
        facts={"weights": list(dict.fromkeys(each.weight_column for each in tables if each.weight_column is not None))},
        notes=(*table.notes, *reference.notes, *([offer] if table.attributes and choices.labels is None else [])),
        warnings=(*table.warnings, *lookalikes(table.names, "nodes"), *reference.warnings),
        directed=table.directed if choices.directed is None else choices.directed,
        sides=sides_of(table.attributes, table.one, table.other, choices.sides),
        features=features_of(table.attributes, table.names, choices.features),
        keys=table.keys,
    )


def _in_evident_order(table: EdgeTable) -> tuple[EdgeTable, bool]:
    """Sort an edge list's nodes if they count from 0 or 1, and say whether bare labels could mean only one order."""
    values = table.names.cast(pl.Int64, strict=False)
    if values.has_nulls() or values.min() not in (0, 1):
        return table, table.listed
    places = values.to_numpy() - values.to_numpy().min()
    if places.max() != len(places) - 1 or not np.bincount(places).all():
        return table, table.listed
    if table.listed:
        return table, values.is_sorted()
    order, places = np.argsort(places), places.astype(np.int32)
    attributes = {name: column.gather(order) for name, column in table.attributes.items()}
    names, one, other = table.names.gather(order), places[table.one], places[table.other]
    return replace(table, names=names, one=one, other=other, attributes=attributes), True


def _joined(tables: list[EdgeTable]) -> EdgeTable:
    names, codes = numbered(pl.concat([table.names.alias("node") for table in tables]))
    for table in tables:
        listed = len(np.unique(table.one))
        if table.weights is None and listed == len(table.one) > max(len(names) / 2, 5 * len(np.unique(table.other))):
            raise UserError(
                f"{table.source} gives each node one of a few values, as labels do. Add it as "
                f"dataset.labels={table.source}, or join the files into one if it holds edges."
            )
    weights = [table.weights for table in tables if table.weights is not None]
    if 0 < len(weights) < len(tables):
        raise UserError("Only some of the files have weights. Give those alone, or add dataset.weight=none.")
    places = np.split(codes, np.cumsum([len(table.names) for table in tables])[:-1])
    shared = [name for name in tables[0].attributes if all(name in table.attributes for table in tables)]
    firsts = np.unique(codes, return_index=True)[1]
    return EdgeTable(
        names,
        np.concatenate([place[table.one] for place, table in zip(places, tables, strict=True)]),
        np.concatenate([place[table.other] for place, table in zip(places, tables, strict=True)]),
        np.concatenate(weights) if weights else None,
        "The files",
        tuple(dict.fromkeys(note for table in tables for note in table.notes)),
        tuple(warning for table in tables for warning in table.warnings),
        {name: pl.concat([table.attributes[name] for table in tables]).gather(firsts) for name in shared},
        listed=False,
        directed=all(table.directed for table in tables),
    )
