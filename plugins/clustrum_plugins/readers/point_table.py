"""Tables with a row a point: which columns are coordinates, which names the points and which labels them."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from clustrum import Dataset, UserError
from clustrum.helpers import Floats, abridged, counted
from clustrum_plugins.numerics import row_names
from clustrum_plugins.readers import shapes
from clustrum_plugins.readers.choices import Choices
from clustrum_plugins.readers.grid import WIDE, Grid
from clustrum_plugins.readers.matrix import require_unique
from clustrum_plugins.readers.numbers import numbers, require_finite
from clustrum_plugins.readers.objects import as_floats
from clustrum_plugins.tables import ID, LABEL, as_text, find_heading, is_number, named_heading, plain, reference_labels

_MARKS = {*ID, *LABEL}
LARGEST_COORDINATE = 1e150  # its square, and sums of those, still fit a double
_ID_HEADING = re.compile(r"(?i:.*[\W_](?:id|no|nr)\.?|id[\W_].*|nr\.?|no\.)|.*[a-z]I[dD]")  # store_id, CustomerID


@dataclass(frozen=True)
class PointTable:
    """The points of one source. `others` are its columns that are no coordinates, and `label` the likeliest label."""

    vectors: Floats
    source: str
    coordinates: list[str]
    others: pl.DataFrame
    names: pl.Series | None = None
    label: str | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def from_array(data: Any, source: str, choices: Choices) -> PointTable:
    """Take an array with a row a point."""
    vectors = as_floats(data, source)
    vectors = vectors.reshape(len(vectors), -1)
    headings = [f"column_{i + 1}" for i in range(vectors.shape[1])]
    if choices.columns or choices.id or choices.labels in headings:
        return from_grid(Grid(pl.DataFrame(vectors, headings, orient="row"), source), choices)
    require_finite(vectors, lambda row, column: f"{source}, row {row}, column {column}", "coordinate", signed=True)
    return PointTable(vectors, source, headings, pl.DataFrame())


def from_grid(grid: Grid, choices: Choices) -> PointTable:
    """Take a table whose columns of numbers are coordinates, but for those that name or label the points."""
    rows = replace(grid, cells=grid.cells[:, : shapes.SAMPLE_COLUMNS]).first_rows()
    if shapes.has_header(rows) if choices.header is None else choices.header:
        numbered = not grid.headed and choices.header is None and is_number(rows[0][-1])
        note = f"{grid.where(0)}: taken as the header. If it is a point, add dataset.header=false."
        grid = replace(grid.with_header(), notes=(*grid.notes, note) if numbered else grid.notes)
    elif choices.header is None and len(rows) > 3 and rows[0] == [str(len(grid.cells) - 1), str(grid.cells.width)]:
        grid = replace(grid.rows(1), notes=(*grid.notes, f"{grid.where(0)}: skipped as the size of the table."))
    grid = _without_total(grid)
    cells = grid.cells
    if cells.is_empty():
        raise UserError(f"{grid.source} has a header but no points.")
    columns, top, wide = cells.get_columns(), dict(zip(cells.columns, cells.row(0), strict=True)), cells.width > WIDE
    numeric = {
        each: column
        for (each, cell), column in zip(top.items(), columns, strict=True)
        if isinstance(cell, float) or (wide and isinstance(cell, str) and is_number(cell)) or _holds_numbers(column)
    }
    chosen = [named_heading(cells.columns, name, "column for dataset.columns:") for name in choices.columns]
    marks = [each for each in cells.columns if plain(each) in _MARKS]
    label = _label_heading(cells, [each for each in marks if each not in chosen], choices.labels)
    taken = {*chosen, label}
    serials = _serial_numbers({each: column for each, column in numeric.items() if each not in taken}, top)
    words = [each for each in cells.columns if each not in numeric and not cells[each].dtype.is_nested()]
    free = [[each for each in group if each not in taken] for group in (marks, words, serials)]
    name = (
        named_heading(cells.columns, choices.id, "column for dataset.id:") if choices.id else _id_heading(cells, *free)
    )
    texts = [each for each in words if each not in (*chosen, name) and cells[each].count()]
    if label is None and len(texts) == 1:
        label = texts[0]
    left_out = {name, label, *serials, *marks}
    coordinates = chosen or [each for each in numeric if each not in left_out]
    if not coordinates:
        raise UserError(f"{grid.source} has no column of numbers to take as coordinates. Is it a table of points?")

    def place(row: int, column: int) -> str:
        return f"{grid.where(row)}, column {coordinates[column]!r}"

    vectors = numbers(
        cells if coordinates == cells.columns else cells[coordinates],
        place,
        choices.decimal,
        grid.separator,
    )
    require_finite(vectors, place, "coordinate", signed=True)
    names = None if name is None else as_text(cells[name])
    notes = [*grid.notes]
    if grid.headed or len(coordinates) < cells.width:
        notes.append(f"The coordinates are {abridged(coordinates, 10)}. dataset.columns chooses others.")
    if names is not None:
        require_unique(names, grid, grid.source)
        notes.append(f"The points are named by '{name}'.")
    others = pl.DataFrame(
        [cells[each] for each in sorted({*cells.columns} - {*coordinates}, key=cells.get_column_index)]
    )
    if unused := [each for each in others.columns if each not in (name, label)]:
        notes.append(f"Columns that are no coordinates, and were left out: {', '.join(unused[:10])}.")
    warnings = () if chosen or label or choices.labels else _label_warning(vectors, coordinates[-1])
    return PointTable(vectors, grid.source, coordinates, others, names, label, tuple(notes), warnings)


def _holds_numbers(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype.is_numeric() or column.dtype == pl.Boolean
    cells = column.drop_nulls()
    sample = cells.gather_every(max(1, len(cells) // 20)).to_list()
    # A number with a unit after it is refused with its line, where a column of words would be left out.
    return shapes.holds_numbers([cell.split(" ")[0].strip("%$€£") or cell for cell in sample])


def _label_heading(cells: pl.DataFrame, free: list[str], asked: str | None) -> str | None:
    if asked is not None:
        return asked if asked in cells.columns else find_heading(cells.columns, [plain(asked)])
    return find_heading(free, LABEL)


def _serial_numbers(numeric: dict[str, pl.Series], top: dict[str, Any]) -> list[str]:
    """Return the columns that number things and would swamp the coordinates: by their heading, or as they count."""

    def is_serial(name: str, column: pl.Series) -> bool:
        if isinstance(top[name], float) and top[name] % 1 > 0:
            return False
        by_heading = bool(_ID_HEADING.fullmatch(name))
        start = column.head(100).to_list()  # these spare most columns a full pass
        if not by_heading and (len(numeric) < 3 or len(start) < 10 or len(set(start)) < len(start)):
            return False
        if (shapes.rough_value(str(top[name])) or 0) % 1 or not _are_whole(column):
            return False
        values = column.cast(pl.Float64).drop_nulls().to_numpy()
        counts_rows = name.endswith("ID") or np.ptp(values) == len(column) - 1
        return by_heading or (counts_rows and len(np.unique(values)) == len(column))

    serials = [name for name, column in numeric.items() if is_serial(name, column)]
    # Many columns that count are rankings, and those are the data.
    return serials if len(serials) < 3 else [name for name in serials if _ID_HEADING.fullmatch(name)]


def _are_whole(column: pl.Series) -> bool:
    values = column.cast(pl.Float64, strict=False)
    return 0 < values.count() == column.count() and bool((values % 1 == 0).all())


def _id_heading(cells: pl.DataFrame, marks: list[str], words: list[str], serials: list[str]) -> str | None:
    usual = find_heading((name for name in marks if not cells[name].dtype.is_nested()), ID)
    if usual is not None and (plain(usual) == "id" or usual not in words or cells[usual].is_unique().all()):
        return usual
    return next((name for name in words + serials if cells[name].drop_nulls().n_unique() == len(cells)), None)


def _without_total(grid: Grid) -> Grid:
    last = [str(cell) for cell in grid.cells[-1, : shapes.SAMPLE_COLUMNS].row(0)] if len(grid.cells) > 1 else []
    totals = [index for index, cell in enumerate(last) if plain(cell) in ("total", "totals", "sum", "grandtotal")]
    if not totals or last[totals[0]] in grid.cells[:-1, totals[0]]:
        return grid
    note = f"{grid.where(len(grid.cells) - 1)}: skipped as a row of totals."
    return replace(grid.rows(0, -1), notes=(*grid.notes, note))


def _label_warning(vectors: Floats, name: str) -> tuple[str, ...]:
    last, rest = vectors[:, -1], vectors[:1000, :-1]
    only_last_is_whole = rest.size and (rest % 1).any(axis=0).all() and not (last[:1000] % 1).any()
    if not only_last_is_whole or len(np.unique(last)) ** 2 > len(last):
        return ()
    return (f"'{name}' holds a few whole numbers and was taken as a coordinate. If not, add dataset.labels={name}.",)


def standardised(vectors: Floats) -> Floats:
    """Return the vectors with mean 0 and variance 1 in each coordinate that varies."""
    spread = vectors.std(axis=0)
    return (vectors - vectors.mean(axis=0)) / np.where(np.ptp(vectors, axis=0) > 0, spread, np.inf)


def as_dataset(tables: list[PointTable], choices: Choices) -> Dataset:
    """Join the points of several sources, in their order."""
    first = tables[0]
    for table in tables[1:]:
        if (table.coordinates, table.others.columns) != (first.coordinates, first.others.columns):
            raise UserError(f"{table.source} has other columns than {first.source}. Give files with the same columns.")
    vectors = first.vectors if len(tables) == 1 else np.concatenate([table.vectors for table in tables])
    if max(vectors.max(), -vectors.min()) > LARGEST_COORDINATE:
        raise UserError(f"{first.source} has coordinates beyond {LARGEST_COORDINATE:g}. Scale them down.")
    named = [table.names for table in tables if table.names is not None]
    names = pl.concat(named) if len(named) == len(tables) else row_names(len(vectors))
    if len(named) > 1:
        require_unique(names, None, f"Among the {len(tables)} files")
    others = pl.concat([table.others for table in tables], how="vertical_relaxed")
    reference = reference_labels(choices.labels or first.label, names, others, encoding=choices.encoding).without(
        choices.noise_label
    )
    width = counted(vectors.shape[1], "coordinates")
    read = [
        f"{table.source}: read as {counted(len(table.vectors), 'points')} with {width}, a point a row."
        for table in tables
    ]
    return Dataset(
        vectors=standardised(vectors) if choices.standardise else vectors,
        names=names,
        labels=reference.labels,
        label_source=reference.column,
        notes=(*read, *dict.fromkeys(note for table in tables for note in table.notes), *reference.notes),
        warnings=(*first.warnings, *reference.warnings),
    )
