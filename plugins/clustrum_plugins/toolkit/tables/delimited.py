"""Delimited tables and spreadsheets as people save them, read as columns of text.

The first lines show the layout: the separator, any title rows, the header (`layout`). The rest is then read
in that layout (`body`).
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from clustrum import UserError
from clustrum_plugins.toolkit.tables.layout import (
    SEPARATORS,
    Layout,
    Row,
    find_layout,
    parse_rows,
    require_width,
    start_of,
)
from clustrum_plugins.toolkit.tables.parts import first_table, parts_of

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Table:
    """A table's rows that are not empty.

    cells: text columns, stripped, with null for an empty cell. One that the header does not name is `column_N`,
        counted from 1, and a repeated name gets `_2`.
    header: the names as written, or None.
    lines: the line on which each row starts.
    titles: the rows above the table, which were skipped.
    cut: the last row is short and has no line end, as in a file that was cut off.
    """

    path: Path
    cells: pl.DataFrame
    header: list[str] | None
    lines: pl.Series
    separator: str
    titles: list[Row]
    cut: bool = False

    def where(self, row: int) -> str:
        """Name a row's place, for a message."""
        return f"{self.path}, line {self.lines[int(row)]}"

    def long_rows(self) -> pl.Series:
        """Say which rows have a filled cell beyond the header."""
        import polars as pl

        beyond = self.cells[:, len(self.header or self.cells.columns) :]
        if not beyond.width:
            return pl.repeat(False, len(self.cells), eager=True)
        return beyond.select(pl.any_horizontal(pl.all().is_not_null())).to_series()

    def refuse_long_rows(self) -> None:
        """Refuse the first row that has a filled cell beyond the header."""
        if self.header and self.cells.width > len(self.header):
            raise UserError(
                f"{self.where(self.long_rows().arg_true()[0])}: this row has more cells than the header's "
                f"{len(self.header)}. Put quotes around a cell that holds {self.separator!r}, or name every column."
            )

    def uneven_rows(self, content: bytes) -> pl.Series:
        """Say which rows of the file's text are longer or shorter than the header."""
        width, uneven = len(self.header or self.cells.columns), self.long_rows()
        suspects = self.cells.to_series(width - 1).is_null().arg_true().to_list()
        if not suspects:
            return uneven
        text, starts = content.split(b"\n"), [*self.lines, None]
        for row in suspects:
            end = starts[row + 1]
            written = b"\n".join(text[starts[row] - 1 : end and end - 1]).decode()
            if written.count(self.separator) < width - 1 or (
                self.separator != "\t" and len(next(parse_rows(written, self.separator)).cells) < width
            ):
                uneven[row] = True
        return uneven

    @property
    def notes(self) -> tuple[str, ...]:
        """What was skipped, in sentences."""
        if not self.titles:
            return ()
        first, last = self.titles[0].line, self.titles[-1].last_line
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
    import polars as pl

    from clustrum_plugins.toolkit.tables.body import read_body

    content = table_text(path) if content is None else content
    if comments:
        content = re.sub(rf"\n(?:{comments}).*".encode(), b"\n", b"\n" + content)[1:]
    layout = layout or find_layout(start_of(content), separators, known=known, titles=titles)
    if not layout.rows:
        raise UserError(f"{path} is empty.")
    require_width(path, width := layout.width)
    first = layout.rows[0]
    names = first.cells if header else None
    skip = first.line - 1 if names is None else first.last_line
    cells, lines = read_body(path, content, layout.separator, skip, width)

    if cells.to_series().has_nulls():
        filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        cells, lines = cells.filter(filled), lines.filter(filled)
    named = max((i + 1 for i, name in enumerate(names or ()) if name), default=0)
    width = cells.width
    while width > max(named, 1) and not cells.to_series(width - 1).count():
        width -= 1
    cells = cells[:, :width]
    cells.columns = _unique_names(names or [], width)
    cut = len(cells) > 0 and _ends_short(content, layout, lines[-1])
    table = Table(path, cells, names and names[:width], lines, layout.separator, layout.titles, cut)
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


def _ends_short(content: bytes, layout: Layout, line: int) -> bool:
    if content.endswith(b"\n") or len(layout.rows) < 2:
        return False
    last_row = content.rsplit(b"\n", content.count(b"\n") + 2 - line)[1 if line > 1 else 0 :]
    cells = next(parse_rows(b"\n".join(last_row).decode(), layout.separator)).cells
    return len(cells) < min(len(row.cells) for row in layout.rows[:-1])
