"""Delimited tables and spreadsheets as people save them, read as columns of text.

The first lines show the layout: the separator, any title rows, the header (`layout`). The rest is then read
in that layout (`body`).
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from clustrum import UserError
from clustrum_plugins.tables.body import read_body
from clustrum_plugins.tables.layout import SEPARATORS, Layout, find_layout, parse_rows, start_of
from clustrum_plugins.tables.parts import first_table, parts_of


@dataclass(frozen=True)
class Table:
    """A table's rows that are not empty.

    cells: text columns, stripped, with null for an empty cell. One that the header does not name is `column_N`,
        counted from 1, and a repeated name gets `_2`.
    header: the names as written, or None.
    lines: the line on which each row starts.
    """

    path: Path
    content: bytes
    layout: Layout
    cells: pl.DataFrame
    header: list[str] | None
    lines: pl.Series

    def where(self, row: int) -> str:
        """Name a row's place, for a message."""
        return f"{self.path}, line {self.lines[int(row)]}"

    def long_rows(self) -> pl.Series:
        """Say which rows have a filled cell beyond the header."""
        beyond = (column.is_not_null() for column in self.cells[:, len(self.header or self.cells.columns) :])
        return pl.select(pl.any_horizontal(pl.repeat(False, len(self.cells)), *beyond)).to_series()

    def refuse_long_rows(self) -> None:
        """Refuse the first row that has a filled cell beyond the header."""
        if self.header and self.cells.width > len(self.header):
            separator = self.layout.separator
            raise UserError(
                f"{self.where(self.long_rows().arg_true()[0])}: this row has more cells than the header's "
                f"{len(self.header)}. Put quotes around a cell that holds {separator!r}, or name every column."
            )

    def short_rows(self, rows: list[int], width: int) -> list[int]:
        """Return those of these rows that were written with fewer than `width` cells, empty ones included."""
        text, separator = self.content.split(b"\n") if rows else [], self.layout.separator

        def cells_of(row: int) -> int:
            end = self.lines[row + 1] - 1 if row + 1 < len(self.lines) else None
            written = b"\n".join(text[self.lines[row] - 1 : end]).decode()
            return written.count("\t") + 1 if separator == "\t" else len(next(parse_rows(written, separator)).cells)

        return [row for row in rows if cells_of(row) < width]

    def is_cut(self) -> bool:
        """Say whether the last row is short and has no line end, as in a file that was cut off."""
        least = min((len(row.cells) for row in self.layout.rows[:-1]), default=0)
        unended = [] if self.content.endswith(b"\n") or self.cells.is_empty() else [len(self.cells) - 1]
        return bool(self.short_rows(unended, least))

    @property
    def notes(self) -> tuple[str, ...]:
        """What was skipped, in sentences."""
        if not (titles := self.layout.titles):
            return ()
        first, last = titles[0].line, titles[-1].last_line
        lines = f"line {first}" if first == last else f"lines {first} to {last}"
        return (f"{self.path.name}, {lines}: skipped as a title above the table.",)


def read_table(
    path: Path,
    *,
    header: bool = True,
    separators: str = SEPARATORS,
    known: Callable[[str], bool] | None = None,
    titles: bool = True,
    comments: str | None = None,
    ragged: bool = False,
    content: bytes | None = None,
    layout: Layout | None = None,
) -> Table:
    """Read a delimited file, or the first sheet of a workbook that holds a table.

    header: whether the first row names the columns.
    separators: those to try. Add " " for runs of spaces and tabs.
    known: tells a column name that the caller expects. The row with most of them is the header.
    titles: skip leading rows that are much shorter than the table. Turn it off for a triangle.
    comments: a pattern that starts a comment line, such as "[#%]".
    ragged: allow rows with more cells than the header, which are otherwise refused with their line.
    content, layout: the UTF-8 text and its layout, if the caller has them already.
    """
    content = table_text(path) if content is None else content
    if comments:
        content = re.sub(rf"\n(?:{comments}).*".encode(), b"\n", b"\n" + content)[1:]
    layout = layout or find_layout(start_of(content), separators, known=known, titles=titles)
    if not layout.rows:
        raise UserError(f"{path} is empty.")
    names = layout.rows[0].cells if header else []
    skip = layout.rows[0].last_line if header else layout.rows[0].line - 1
    cells, lines = read_body(path, content, layout.separator, skip, layout.width)
    if cells.to_series().has_nulls():
        filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        cells, lines = cells.filter(filled), lines.filter(filled)
    width = cells.width
    while width > 1 and not cells.to_series(width - 1).count() and not any(names[width - 1 : width]):
        width -= 1
    cells = cells[:, :width]
    cells.columns = _unique_names(names, width)
    table = Table(path, content, layout, cells, names[:width] or None, lines)
    if not ragged:
        table.refuse_long_rows()
    return table


def table_text(path: Path, encoding: str | None = None) -> bytes:
    """Return the UTF-8 text of a file that stands for one table: of a workbook, its first table as CSV."""
    part = first_table(parts := parts_of(path), path)
    if not part.is_sheet and next(parts, None):
        raise UserError(f"{path} holds several files. Unpack it, and name the one to read.")
    return part.text(encoding)[0]


def _unique_names(header: list[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for index in range(width):
        written = header[index].lstrip("^") if index < len(header) else ""  # Polars takes ^...$ and * for patterns
        name = wanted = f"column_{index + 1}" if written in ("", "*") else written
        while name in names:
            repeats[wanted] += 1
            name = f"{wanted}_{repeats[wanted] + 1}"
        names[name] = None
    return list(names)


def unguarded(cells: pl.DataFrame) -> pl.DataFrame:
    """Take off the apostrophe with which a written CSV file keeps a spreadsheet from running a cell."""
    return cells.with_columns(pl.selectors.string().str.replace(r"^'(\s*[=+\-@])", "$1"))
