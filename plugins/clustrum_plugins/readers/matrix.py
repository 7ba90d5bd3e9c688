"""Square matrices and triangles, with or without names: reading them, and refusing the faulty ones."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from clustrum import UserError
from clustrum.helpers import Floats, counted, require_memory
from clustrum_plugins.readers import shapes
from clustrum_plugins.readers.choices import Decimal
from clustrum_plugins.readers.grid import Grid
from clustrum_plugins.readers.numbers import numbers, require_finite
from clustrum_plugins.readers.objects import as_floats
from clustrum_plugins.tables import as_text, plain

ROUNDING = 1e-6  # relative differences up to this are those of single precision, and no asymmetry
_BLOCK = 512


@dataclass(frozen=True)
class Matrix:
    """A square array with NaN in its gaps, which is ours to change, and where it came from."""

    values: Floats
    source: str
    names: pl.Series | None = None
    lines: pl.Series | None = None
    notes: tuple[str, ...] = ()

    def place(self, row: int, column: int) -> str:
        """Name a cell."""
        return _place(self.source, self.lines, self.names, row, column)


def _place(source: str, lines: pl.Series | None, names: pl.Series | None, row: int, column: int) -> str:
    row, column = int(row), int(column)
    line = f", line {lines[row]}" if lines is not None and row < len(lines) else ""
    if names is not None and max(row, column) < len(names):
        return f"{source}{line}, row {names[row]!r}, column {names[column]!r}"
    first = int(lines is not None)  # people count the rows of a file from 1, and those of an array from 0
    return f"{source}{line}, row {row + first}, column {column + first}"


def from_array(data: Any, source: str) -> Matrix:
    """Take a square array, or the condensed form that SciPy's `pdist` returns."""
    values = as_floats(data, source)
    if values.ndim == 1 and np.sqrt(8 * len(values) + 1).is_integer():
        from scipy.spatial.distance import squareform

        require_memory(2 * values.nbytes, f"The square form of {source}", "Use fewer objects.")
        values = squareform(values)
    if values.ndim == 1 or len(values) != values.shape[1]:
        raise _not_square(source, len(values), values.size // len(values))
    return Matrix(values, source)


def from_grid(grid: Grid, decimal: Decimal) -> Matrix:
    """Take a table, in which names may stand above the numbers and at their left."""
    grid, header, left = _without_margins(grid)
    names = pl.Series(header) if left is None and header else left

    def place(row: int, column: int) -> str:
        return _place(grid.source, grid.lines, names, row, column)

    values = numbers(grid.cells, place, decimal, grid.separator)
    values = _squared(values, len(header) if header else None, grid, left)
    if names is not None:
        require_unique(names, None if left is None else grid, grid.source)
    if header and left is not None:
        values = _in_order_of(left, header, values, grid)
    return Matrix(values, grid.source, names, grid.lines, grid.notes)


def _without_margins(grid: Grid) -> tuple[Grid, list[str] | None, pl.Series | None]:
    """Return the numbers' cells, the names above them and the names at their left."""
    rows = grid.first_rows()
    if len(shapes.without_count(rows)) < len(rows):
        grid, rows = grid.rows(1), rows[1:]
    if grid.headed:
        above = not all(name.startswith("column_") for name in rows[0])
        left = grid.cells.width == len(grid.cells) + 1 or not shapes.holds_numbers(shapes.column(rows[1:], 0))
    else:
        above, left = shapes.margins(rows)
        grid = grid.rows(int(above))
    if grid.cells.is_empty() or grid.cells.width == left:
        raise UserError(f"{grid.source} has names but no numbers.")
    names = as_text(grid.cells.to_series()) if left else None
    header = as_text(pl.Series(rows[0])).to_list() if above else None
    if header and names is not None:
        cornerless = len(header) == len(names) and header[0] and (header[0] in names or header[-1] not in names)
        header = header if cornerless else header[1:]
    return replace(grid, cells=grid.cells[:, int(left) :]), header, names


def require_unique(names: pl.Series, grid: Grid | None, source: str) -> None:
    """Refuse a name that is missing or repeated. `grid` has a row for each name, if it is given."""
    faulty = names.is_null() | ~names.is_first_distinct()
    if faulty.any():
        row = int(faulty.arg_true()[0])
        fault = "a name is missing" if names[row] is None else f"the name {names[row]!r} comes a second time"
        raise UserError(f"{grid.where(row) if grid else source}: {fault}. Give each object its own name.")


def _squared(values: Floats, columns: int | None, grid: Grid, names: pl.Series | None) -> Floats:
    """Return the numbers at their places in a square, with NaN where a triangle has none."""
    rows, width = values.shape
    filled = ~np.isnan(values)
    lengths = width - filled[:, ::-1].argmax(axis=1) if width else np.zeros(rows, int)
    lengths[~filled.any(axis=1)] = 0
    steps, n = set(np.diff(lengths).tolist()), columns or rows
    starts, down = np.zeros(rows, int), 0
    # A triangle without its diagonal has an empty row, which is not seen unless it has a name.
    may_lack_row = names is None and columns in (None, rows + 1)
    if steps == {-1} and lengths[-1] <= 1 and (n == rows or may_lack_row):  # an upper one, from the left margin
        n = max(n, rows + int(may_lack_row and _lacks_diagonal(values[:, 0])))
        starts = n - lengths
    elif steps == {1} and lengths[0] == 1 and may_lack_row and _lacks_diagonal(values.diagonal()):
        n, down = rows + 1, 1
    elif width == rows + 1 and may_lack_row and not np.tril(filled).any():
        n = width
    elif rows == n and 0 < 2 * np.count_nonzero(lengths > n) <= rows:
        row = int((lengths > n).argmax())
        cell = f"row {row + 1 if names is None else repr(names[row])}, column {lengths[row]}"
        raise UserError(f"{grid.where(row)}, {cell}: the matrix has only {n} columns. Remove the extra cell.")
    elif rows != n or width > n or (width < n - 1 and not columns):
        raise _not_square(grid.source, rows, width if rows == n else n)
    if values.shape == (n, n) and not starts.any():
        return values
    square = np.full((n, n), np.nan)
    for row, (start, length) in enumerate(zip(starts, lengths, strict=True)):
        square[row + down, start : start + length] = values[row, :length]
    return square


def _lacks_diagonal(edge: Floats) -> bool:
    """A diagonal is constant, but for a slip; the line of cells beside it is not."""
    return bool(2 * np.count_nonzero(edge) > len(edge) and len(np.unique(edge)) > 1)


def _not_square(source: str, rows: int, columns: int) -> UserError:
    return UserError(
        f"{source} has {counted(rows, 'rows')} and {counted(columns, 'columns')} of numbers, and a matrix must be "
        "square. Add what is missing, or use dataset=points if each row is a point."
    )


def _in_order_of(names: pl.Series, header: list[str], values: Floats, grid: Grid) -> Floats:
    """Put the columns in the rows' order. Headings may also be all others, such as V1, or as R respells them."""
    position = {name: index for index, name in enumerate(header)}
    if position.keys() == set(names):
        return values if header == names.to_list() else values.take([position[name] for name in names], axis=1)
    if position.keys() & set(names):
        for row, (name, heading) in enumerate(zip(names, header, strict=True)):
            if plain(heading) not in (plain(name), f"x{plain(name)}"):
                raise UserError(
                    f"{grid.where(row)}: the row {name!r} stands for the column {heading!r}. Make them one."
                )
    return values


def completed(matrix: Matrix, what: str) -> Matrix:
    """Return the full symmetric matrix, or refuse a gap, a negative number or an asymmetry, naming its cell."""
    values, n = matrix.values, len(matrix.values)
    np.fill_diagonal(values, np.nan_to_num(values.diagonal(), posinf=np.inf, neginf=-np.inf))
    half = _given_half(values, zeros_count=what == "distance" and n > 2)
    sample = np.abs(values[:: max(1, n // 30)])
    sample = sample[np.isfinite(sample) & (sample > 0)]
    noise = ROUNDING * float(np.median(sample)) if len(sample) else 0.0
    for top in range(0, n, _BLOCK):
        for left in range(0, top + 1, _BLOCK):
            _complete_tile(matrix, slice(top, top + _BLOCK), slice(left, left + _BLOCK), half, what, noise)
    if what == "distance":
        if (off := values.diagonal() > noise).any():
            row = int(off.argmax())
            raise UserError(
                f"{matrix.place(row, row)}: an object's distance from itself is {values[row, row]:g}, not 0. "
                "If the matrix holds similarities, use dataset=edges."
            )
        np.fill_diagonal(values, 0)
    note = (f"Only the {half} triangle was given, and it was mirrored.",) if half else ()
    return replace(matrix, notes=matrix.notes + note)


def _given_half(values: Floats, zeros_count: bool) -> str | None:
    for half, rows in (("lower", values), ("upper", values.T)):
        rests = (row[index + 1 :] for index, row in enumerate(rows))
        if all((np.isnan(rest) | (zeros_count & (rest == 0))).all() for rest in rests):
            return half if np.nansum(rows[-1]) or np.isnan(rows[0, -1]) else None
    return None


def _complete_tile(matrix: Matrix, rows: slice, columns: slice, half: str | None, what: str, noise: float) -> None:
    """Check a tile below the diagonal against its mirror image. Tiles keep the work in the cache, and small."""
    lower, upper = matrix.values[rows, columns], matrix.values[columns, rows].T
    if not half and np.array_equal(lower, upper) and lower.max() < np.inf and not np.signbit(lower).any():
        return  # as programs write it

    def below(row: int, column: int) -> str:
        return matrix.place(rows.start + row, columns.start + column)

    def above(row: int, column: int) -> str:
        return matrix.place(columns.start + column, rows.start + row)

    if half:
        tile = lower if half == "lower" else upper
        tile = np.tril(tile) if rows == columns else tile
        require_finite(np.where((tile < 0) & (tile >= -noise), 0, tile), below if half == "lower" else above, what)
        tile = tile + np.tril(tile, -1).T if rows == columns else tile
    else:
        require_finite(np.where((upper < 0) & (upper >= -noise), 0, upper).T, lambda i, j: above(j, i), what)
        require_finite(np.where((lower < 0) & (lower >= -noise), 0, lower), below, what)
        if (apart := np.abs(lower - upper) > np.maximum(noise, ROUNDING * np.maximum(lower, upper))).any():
            row, column = np.argwhere(apart)[0]
            raise asymmetry(below(row, column), lower[row, column], above(row, column), upper[row, column])
        tile = np.maximum(lower, upper)
    tile = np.maximum(tile, 0)
    lower[:], upper[:] = tile, tile


def asymmetry(cell: str, value: float, mirror: str, mirror_value: float) -> UserError:
    """Return the error for two cells that should be equal."""
    return UserError(
        f"{cell} is {value:.9g}, but {mirror[mirror.find(', row ') + 2 :]} is {mirror_value:.9g}. "
        "The matrix must be symmetric: correct it, or average it with its transpose."
    )
