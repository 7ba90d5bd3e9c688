"""Delimited tables and workbooks: the exports of Web of Science, Scopus, Lens, Dimensions and OpenAlex, or anyone's."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

import polars as pl

from clustrum import UserError
from clustrum_plugins.readers.recognition import part_kinds
from clustrum_plugins.readers.records.batch import Batch, at_lines, cut_off
from clustrum_plugins.readers.records.dialects import dialect_of, dialects, header_names, plain
from clustrum_plugins.readers.records.formats import not_records
from clustrum_plugins.readers.records.list_columns import numbered_columns
from clustrum_plugins.tables import Part, Table, is_number, read_table

_RESAVED_HEADER = re.compile(rb"[^;\t\n]*,[^;\t\n]*;+\n")


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    if not content or content.isspace():
        return Batch("table", dialects()["table"], pl.DataFrame(), pl.Series(dtype=pl.Int64))
    if _RESAVED_HEADER.match(content):
        raise _resaved(path)
    table = read_table(path, known=_knower(wanted), ragged=True, content=content)
    if _has_rows_in_one_cell(table):
        raise _resaved(path)
    header = table.header or []
    dialect = dialect_of(header)
    names_a_field = not set(map(plain, header)).isdisjoint(map(plain, (*dialect.names, *wanted))) or any(
        numbered_columns(header, name) for name in (*dialect.fields.get("keywords", ()), "authors", "codes", *wanted)
    )
    if not names_a_field or (dialect.name == "table" and _is_numeric(table)):
        _refuse_other_data(table, content)
    cells, lines, warnings = table.cells, table.lines, []
    if table.is_cut():
        warnings.append(cut_off(path, lines[-1]))
        cells, lines = cells[:-1], lines[:-1]
    # An export's rows all have the header's width, so one that has not is damaged, and its columns may have shifted.
    uneven = _uneven_rows(table, len(header))[: len(cells)] if dialect.source else None
    if uneven is not None and 0 < uneven.sum() <= len(cells) / 2:
        where = at_lines(path, lines.filter(uneven).to_list())
        warnings.append(
            f"{where}: set aside, as the row has not the header's {len(header)} cells. Mend it to have it read."
        )
        cells, lines = cells.filter(~uneven), lines.filter(~uneven)
    else:
        table.refuse_long_rows()
    set_aside = len(table.cells) - len(cells)
    cells = cells[:, : len(header)]
    if min(cells.shape) > 1 and (repeated := cells.to_series(1) == header[1]).any():  # files joined end to end
        repeated = (repeated & cells.to_series(0).str.ends_with(header[0])).fill_null(False)
        cells, lines = cells.filter(~repeated), lines.filter(~repeated)
    form = "tab-delimited text" if table.layout.separator == "\t" else "table"
    return Batch(form, dialect, cells, lines, True, table.notes, tuple(warnings), set_aside)


def _uneven_rows(table: Table, width: int) -> pl.Series:
    unfilled = table.cells.to_series(width - 1).is_null().arg_true().to_list()
    return table.long_rows().scatter(table.short_rows(unfilled, width), True)


def _knower(wanted: Collection[str]) -> Callable[[str], bool]:
    names = header_names() | set(map(plain, wanted))
    return lambda cell: len(cell) < 100 and plain(cell) in names


def _is_numeric(table: Table) -> bool:
    """Whether all but the first column are numbers, under names that no field of terms has."""
    terms = {plain(name) for field in ("keywords", "codes", "references") for name in dialects()["table"].fields[field]}
    values = [cell for row in table.cells[:20, 1:200].rows() for cell in row if cell]
    return bool(values) and all(map(is_number, values)) and not terms & set(map(plain, table.cells.columns))


def _has_rows_in_one_cell(table: Table) -> bool:
    if table.layout.separator != "," or table.cells.width < 2:
        return False
    start = table.cells[:1000, :50]
    alone = start.filter(pl.all_horizontal(pl.nth(range(1, start.width)).is_null())).to_series()
    rows = alone.str.count_matches(",", literal=True) >= table.cells.width - 1
    return bool((rows & alone.str.contains(',"', literal=True)).any())


def _resaved(path: Path) -> UserError:
    return UserError(
        f"{path} is damaged: a spreadsheet that expects semicolons has opened and saved it, and put whole rows into "
        "single cells. Give the file as it was exported."
    )


def _refuse_other_data(table: Table, content: bytes) -> None:
    """Refuse a table whose header names no field, unless its cells hold lists, as those of records do."""
    path, cells, header = table.path, table.cells, table.header or []
    if kinds := sorted(part_kinds(Part(path, content))):
        options = " or ".join(f"dataset={kind}" for kind in kinds)
        raise not_records(path, f"It looks like {' or '.join(kinds)}: add {options}.")
    if _is_numeric(table):
        raise not_records(path)
    is_data = any(is_number(name) or ";" in name or len(name) > 60 for name in header)
    has_lists = any(column.str.contains(r"[;|,\n]").any() for column in cells[:1000, :200])
    if has_lists and is_data:
        raise not_records(path, "Its first row looks like data: add a header above it.")
    if cells.is_empty() or is_data or (cells.width == 1 and " " in header[0]) or (not has_lists and cells.width <= 3):
        raise not_records(path)
