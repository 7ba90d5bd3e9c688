"""Writing tables as the sheets of one Excel workbook."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from polars import selectors

MAX_CELLS = 120_000  # of a sheet: no reader scrolls further, and each cell costs time
MAX_COLUMNS = 40  # a wider table is data for a program
_LONGEST_NAME, _LONGEST_CELL, _WIDEST = 31, 32_767, 60  # the first two are Excel's


class Sheet(NamedTuple):
    """A table as plain values, which a Background can write."""

    name: str
    headings: list[str]
    widths: list[int]
    are_numbers: list[bool]
    rows: list[tuple]


def sheets_of(tables: Mapping[str, pl.DataFrame], captions: Mapping[str, str]) -> list[Sheet]:
    """Return a sheet of contents, and a sheet for each table."""
    parts = {name: table.head(MAX_CELLS // max(1, table.width)) for name, table in tables.items()}
    parts = {name: part for name, part in parts.items() if 0 < part.width <= MAX_COLUMNS}
    names = dict(zip(parts, _sheet_names(["contents", *parts])[1:], strict=True))
    rows = [
        (names.get(name), f"tables/{name}.csv", len(table), len(parts.get(name, ())), captions.get(name))
        for name, table in tables.items()
    ]
    contents = pl.DataFrame(rows, ["sheet", "file", "rows_in_file", "rows_in_sheet", "about"], orient="row")
    return [_sheet("contents", contents), *(_sheet(names[name], part) for name, part in parts.items())]


def write_workbook(sheets: Sequence[Sheet], file: Path) -> None:
    """Text stays text, whatever it starts with."""
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1})
        for sheet in sheets:
            _write_sheet(sheet, book.add_worksheet(sheet.name), heading)


def _sheet_names(names: list[str]) -> list[str]:
    cut = [name[:_LONGEST_NAME] for name in names]
    keys = [name.lower() for name in cut]
    return [name if keys.index(name.lower()) == at else f"{name[:26]}~{at}" for at, name in enumerate(cut)]


def _plain(table: pl.DataFrame) -> pl.DataFrame:
    """Return only finite numbers, and text."""
    table = table.with_columns(selectors.list().cast(pl.List(pl.String)).list.join("; "))
    return table.with_columns(
        (~selectors.numeric()).cast(pl.String).str.head(_LONGEST_CELL),
        pl.when(selectors.float().is_finite()).then(selectors.float().cast(pl.Float64).round_sig_figs(6)),
    )


def _sheet(name: str, table: pl.DataFrame) -> Sheet:
    table = _plain(table)
    longest = table.head(100).select(pl.all().cast(pl.String).str.len_chars().max().fill_null(0)).row(0, named=True)
    widths = [min(max(len(heading), length) + 3, _WIDEST) for heading, length in longest.items()]
    return Sheet(name, table.columns, widths, [kind.is_numeric() for kind in table.dtypes], table.rows())


def _write_sheet(sheet: Sheet, page: Any, bold: object) -> None:
    for place, (heading, width) in enumerate(zip(sheet.headings, sheet.widths, strict=True)):
        page.set_column(place, place, width)
        page.write_string(0, place, heading, bold)
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, len(sheet.rows), len(sheet.headings) - 1)
    writers = [page.write_number if is_number else page.write_string for is_number in sheet.are_numbers]
    for number, row in enumerate(sheet.rows, 1):
        for place, value in enumerate(row):
            if value is not None:
                writers[place](number, place, value)
