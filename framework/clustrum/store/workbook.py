"""Writing tables as the sheets of one Excel workbook."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl
import xlsxwriter
from polars import selectors

MAX_CELLS = 120_000  # of a sheet: no reader scrolls further, and each cell costs time
MAX_COLUMNS = 40  # a wider table is data for a program
_LONGEST_NAME, _LONGEST_CELL, _WIDEST = 31, 32_767, 60  # the first two are Excel's


def write_workbook(tables: Mapping[str, pl.DataFrame], captions: Mapping[str, str], file: Path) -> None:
    """Write a sheet of contents and a sheet a table. Text stays text, whatever it starts with."""
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1})
        parts = {name: table.head(MAX_CELLS // max(1, table.width)) for name, table in tables.items()}
        parts = {name: part for name, part in parts.items() if 0 < part.width <= MAX_COLUMNS}
        sheets = dict(zip(parts, _sheet_names(["contents", *parts])[1:], strict=True))
        rows = [
            (sheets.get(name), f"tables/{name}.csv", len(table), len(parts.get(name, ())), captions.get(name))
            for name, table in tables.items()
        ]
        contents = pl.DataFrame(rows, ["sheet", "file", "rows_in_file", "rows_in_sheet", "about"], orient="row")
        for name, table in zip(("contents", *sheets.values()), (contents, *parts.values()), strict=True):
            _write_sheet(book.add_worksheet(name), _plain(table), heading)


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


def _write_sheet(sheet: xlsxwriter.worksheet.Worksheet, table: pl.DataFrame, heading: object) -> None:
    for place, column in enumerate(table):
        longest = max([len(column.name), *column.head(100).cast(pl.String).str.len_chars().drop_nulls()])
        sheet.set_column(place, place, min(longest + 3, _WIDEST))
        sheet.write_string(0, place, column.name, heading)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), table.width - 1)
    writers = [sheet.write_number if kind.is_numeric() else sheet.write_string for kind in table.dtypes]
    for number, row in enumerate(table.iter_rows(), 1):
        for place, value in enumerate(row):
            if value is not None:
                writers[place](number, place, value)
