"""Cells from a file or a frame, with the place of each for messages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from clustrum import UserError
from clustrum.helpers import require_memory
from clustrum_plugins.readers import shapes
from clustrum_plugins.readers.objects import is_frame
from clustrum_plugins.tables import (
    COMMENT,
    ID,
    LABEL,
    SAMPLE_ROWS,
    Layout,
    Part,
    inert,
    is_number,
    is_word,
    plain,
    read_parquet,
    read_strictly,
    read_table,
    require_width,
    start_of,
)

_LARGE = 2**20  # bytes, from which it pays to parse numbers directly
WIDE = 200  # columns, from which one row shows a column's type, and whole numbers are parsed directly too
_MARKS = {*ID, *LABEL}
_BYTES_A_CELL = 56  # as text, as a number and in the final array


@dataclass(frozen=True)
class Grid:
    """A table's cells. In a frame the columns have their names already (`headed`); in a text, row 0 may hold them."""

    cells: pl.DataFrame
    source: str
    headed: bool = True
    lines: pl.Series | None = None
    separator: str = ""
    notes: tuple[str, ...] = ()
    unit: str = "line"

    def where(self, row: int) -> str:
        """Name a row's place."""
        place = f"row {row}" if self.lines is None else f"{self.unit} {self.lines[int(row)]}"
        return f"{self.source}, {place}"

    def first_rows(self, count: int = SAMPLE_ROWS) -> shapes.Rows:
        """Return the first rows as text, the headings among them."""
        start = self.cells.head(count if self.cells.width < 1000 else 6).iter_rows()
        rows = [shapes.trimmed([None if cell is None else str(cell) for cell in row]) or [""] for row in start]
        return [self.cells.columns, *rows] if self.headed else rows

    def rows(self, start: int, stop: int | None = None) -> Grid:
        """Return some of the rows."""
        return replace(self, cells=self.cells[start:stop], lines=None if self.lines is None else self.lines[start:stop])

    def with_header(self) -> Grid:
        """Take the first row as the columns' names."""
        if self.headed:
            return self
        header, body = shapes.trimmed(self.cells.row(0)), self.rows(1)
        if len(header) + 1 == self.cells.width and not body.cells[:, -1].has_nulls() and _like_row_names(body):
            header = ["", *header]  # R writes no heading above the row names
        elif len(header) < self.cells.width:
            row = body.cells[:, len(header) :].select(pl.any_horizontal(pl.all().is_not_null()).arg_max()).item()
            raise UserError(
                f"{body.where(row)} has more cells than the header's {len(header)}. "
                "Put quotes around a cell that holds the separator, or name every column."
            )
        names = _column_names(header)
        cells = body.cells.clone()
        cells.columns = names
        return replace(body, cells=cells, headed=True)


def _column_names(header: Sequence[str]) -> list[str]:
    names = [inert(name) or ("index" if i == 0 else f"column_{i + 1}") for i, name in enumerate(header)]
    firsts = {name: i for i, name in reversed(list(enumerate(names)))}
    return [name if firsts[name] == i else f"{name} ({i + 1})" for i, name in enumerate(names)]


def _like_row_names(body: Grid) -> bool:
    """A decimal comma between commas also makes every row a cell longer, but hardly leaves the first ones unique."""
    return body.separator != "," and body.cells.to_series().is_unique().all()


def read_grid(part: Part, encoding: str | None, *, typed: bool = False) -> Grid:
    """Read a table. If it is `typed`, a number such as 1.50 need not be kept as text."""
    if part.is_parquet:
        return from_frame(read_parquet(part.path, part.content), str(part.path))
    return from_text(part.path, *part.text(encoding), typed=typed)


def from_text(path: Path, content: bytes, notes: tuple[str, ...], *, typed: bool = False) -> Grid:
    """Read a table from what `Part.text` returned."""
    if b"{" in content[:4096]:
        content = shapes.without_dictionaries(content.decode()).encode()
    rows, layout = shapes.first_rows(start_of(content, lines=5))
    require_width(path, layout.width)
    if len(content) > 2**26 or layout.width > 5000:
        _require_room(path, content, rows)
    if typed and (len(content) > _LARGE or layout.width > WIDE) and (grid := _typed(path, content, rows, layout)):
        return replace(grid, notes=notes)
    comments = COMMENT if b"#" in content or b"%" in content else None
    table = read_table(path, header=False, comments=comments, content=content, layout=layout)
    cells = table.cells
    if cells.is_empty():
        raise UserError(f"{path} is empty.")
    margin = next(index for index, column in enumerate(cells) if column.count())
    if margin and not shapes.triangle_step([[cell for cell in row if cell] for row in rows]):
        cells = cells[:, margin:]  # a sheet that does not start in its first column
        cells.columns = table.cells.columns[:-margin]
    return Grid(cells, str(path), False, table.lines, table.layout.separator, (*notes, *table.notes))


def _typed(path: Path, content: bytes, rows: shapes.Rows, layout: Layout) -> Grid | None:
    """Parse columns straight to numbers, which is several times quicker than by way of text.

    This is only for a table as programs write it. For any other it returns None, and the cells are read as text.
    """
    if len(rows) < 3 or layout.separator not in ",\t " or layout.titles or len({len(row) for row in rows}) > 1:
        return None
    first, width, start = rows[0], len(rows[0]), layout.rows[0]
    headed = all(map(is_word, first[not first[0] :])) and len(set(first)) == width
    if not headed and not (all(map(is_number, first)) and (width > WIDE or any("." in cell for cell in first))):
        return None
    if width > WIDE:
        numeric = [
            is_number(cell) and (not headed or plain(name) not in _MARKS) for name, cell in zip(*rows[:2], strict=True)
        ]
    else:
        numeric = [any("." in cell and is_number(cell) for cell in cells) for cells in zip(*rows[1:4], strict=True)]
    numeric[0] &= plain(first[0]) not in ("", *ID) and (width <= WIDE or "." in rows[1][0])  # names such as 1.10
    skip = start.last_line if headed else start.line - 1
    types = [pl.Float64 if number else pl.String for number in numeric]
    if (cells := read_strictly(content, layout.separator, skip, types, quotes=b'"' in content)) is None:
        return None
    if texts := [cells.to_series(index) for index, number in enumerate(numeric) if not number]:
        cells = cells.with_columns(text.str.strip_chars().replace("", None) for text in texts)
    if any(cells.null_count().row(0)):  # a comment or a gap
        return None
    if headed:
        cells.columns = _column_names(first)
    return Grid(cells, str(path), headed, pl.int_range(skip + 1, skip + 1 + len(cells), eager=True), layout.separator)


def _require_room(path: Path, content: bytes, rows: shapes.Rows) -> None:
    lines = content.count(b"\n") + 1
    width = lines if shapes.triangle_step(rows[1:]) == 1 else max(map(len, rows), default=1)
    what = f"Reading {lines:,} lines of {width:,} cells from {path}"
    require_memory(lines * width * _BYTES_A_CELL, what, "Save it with numpy.save, or use fewer objects.")


def from_frame(frame: Any, source: str = "The frame") -> Grid:
    """Take a Polars or pandas frame. A pandas index becomes the first column, unless it only counts the rows."""
    if not isinstance(frame, pl.DataFrame):
        if not is_frame(frame):
            raise UserError(f"A {type(frame).__name__} cannot be read here. Give a file, a DataFrame or an array.")
        columns = [(str(name), values) for name, values in frame.items()]
        if frame.index.nlevels > 1 or not np.array_equal(frame.index, np.arange(len(frame))):
            columns.insert(0, ("id" if "index" in frame else "index", frame.index.to_flat_index().astype(str)))
        try:
            frame = pl.DataFrame([_from_pandas(values).alias(name) for name, values in columns])
        except pl.exceptions.DuplicateError:
            raise UserError(f"{source} has two columns of one name. Rename one.") from None
    if frame.is_empty():
        raise UserError(f"{source} is empty.")
    frame = frame.clone()
    frame.columns = [inert(name) if name not in ("", "__index_level_0__") else "index " for name in frame.columns]
    return Grid(frame, source)


def _from_pandas(values: Any) -> pl.Series:
    try:
        return pl.Series(pl.from_pandas(values))
    except (TypeError, ValueError):  # text and numbers in one column
        return pl.Series([None if gap else str(value) for value, gap in zip(values, values.isna(), strict=True)])
