"""The rows below a delimited table's header, as columns of text.

Polars reads them. Only a file that breaks the rules of CSV goes through Python's slower and more lenient reader.
"""

import csv
from pathlib import Path
from typing import Any

import polars as pl

from clustrum import UserError
from clustrum_plugins.tables.layout import MAX_COLUMNS, WORD, parse_rows, require_width


def read_body(path: Path, content: bytes, separator: str, skip: int, width: int) -> tuple[pl.DataFrame, pl.Series]:
    """Return the cells below the first `skip` lines, and the line of each row."""
    require_width(path, width)
    quoted = b'"' in content
    if separator == " " and (quoted or b"\t" in content or b"  " in content or b"\n " in content or content[0] == 32):
        words = pl.read_lines(content).to_series()[skip:].str.extract_all(WORD)
        spread = _spread(path, words).select(pl.all().str.strip_chars('"'))
        return _stripped(spread), _numbered(spread, skip)
    if quoted and separator == "\t" and (cells := _read_a_row_a_line(path, content, skip, width)) is not None:
        return _stripped(cells, unquote=True), _numbered(cells, skip)
    cells = read_strictly(content, separator, skip, [pl.String] * width, quotes=quoted)
    if cells is None or (quoted and separator != "\t" and pl.concat(cells.get_columns()).str.starts_with(' "').any()):
        return _read_leniently(path, content, separator, skip)
    lines = _numbered(cells, skip)
    if quoted and content.count(b"\n") + (not content.endswith(b"\n")) > skip + len(cells):
        breaks = cells.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))).to_series()
        lines += breaks.cum_sum() - breaks
    blanks = quoted or not content.isascii() or any(blank in content for blank in {b" ", b"\t"} - {separator.encode()})
    return _stripped(cells) if blanks else cells, lines


def read_strictly(content: bytes, separator: str, skip: int, types: list[Any], quotes: bool) -> pl.DataFrame | None:
    """Return columns of these types, or None if the text breaks the rules of CSV or a cell is not of its type."""
    try:
        return pl.read_csv(
            content,
            has_header=False,
            separator=separator,
            quote_char='"' if quotes else None,
            skip_lines=skip,
            schema={f"column_{i + 1}": kind for i, kind in enumerate(types)},
            missing_columns="insert",
        )
    except pl.exceptions.PolarsError:
        return None


def _read_a_row_a_line(path: Path, content: bytes, skip: int, width: int) -> pl.DataFrame | None:
    """Read tabs with no quoting, as many programs write them, so that a cell that starts with a quote swallows nothing.

    Return None if quotes do hold tabs or line ends here, as the rules of CSV allow.
    """
    cells = read_strictly(content, "\t", skip, [pl.String] * width, quotes=False)
    filled = [] if cells is None else [column for column in cells if column.count()]
    if len(filled) > 1 and not filled[-1].has_nulls():  # every line is a whole row
        return cells
    lines = pl.read_lines(content).to_series()[skip:]
    tabs = lines.filter(lines != "").str.count_matches("\t", literal=True)
    if tabs.n_unique() > 1:
        is_mostly_even = 2 * (tabs == tabs.mode().max()).sum() > len(tabs)
        if not is_mostly_even or read_strictly(content, "\t", skip, [pl.String] * width, quotes=True) is not None:
            return None
    return _spread(path, lines.str.split("\t")) if cells is None else cells


def _read_leniently(path: Path, content: bytes, separator: str, skip: int) -> tuple[pl.DataFrame, pl.Series]:
    text = content.decode().split("\n", skip)[-1] if content.count(b"\n") >= skip else ""
    *rows, last = parse_rows(text + "\n.", separator)  # an open quote swallows this added row
    lines = text.split("\n")
    for row in [*rows, last]:
        if row.last_line > row.line and (
            row is last or not _well_quoted(lines[row.line - 1 : row.last_line], separator)
        ):
            raise UserError(
                f"{path}, line {skip + row.line}: a quote opens in this row and is not closed. "
                "If the file was cut off, export it again; else close the quote."
            )
    cells = _spread(path, pl.Series([row.cells for row in rows], dtype=pl.List(pl.String)))
    return _stripped(cells), pl.Series([skip + row.line for row in rows], dtype=pl.UInt32)


def _well_quoted(lines: list[str], separator: str) -> bool:
    try:
        return bool(list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)))
    except csv.Error:
        return False


def _spread(path: Path, rows: pl.Series) -> pl.DataFrame:
    """Turn a list of cells for each row into columns."""
    lengths = rows.list.len()
    width = int(lengths.to_numpy().max(initial=1))
    if width > MAX_COLUMNS or width * len(rows) > 20 * lengths.sum() + 10**7:
        raise UserError(f"{path} is no table: one row has {width:,} cells, far more than the others.")
    return rows.to_frame().select(
        pl.first().list.get(i, null_on_oob=True).alias(f"column_{i + 1}") for i in range(width)
    )


def _stripped(cells: pl.DataFrame, unquote: bool = False) -> pl.DataFrame:
    """Return cells without the blanks around them, and null for an empty one. As one column they cost least."""
    texts = pl.concat(cells.get_columns(), rechunk=True)
    if unquote and len(rows := texts.str.starts_with('"').arg_true()):
        quoted = texts.gather(rows)
        inside = quoted.str.extract(r'^"((?:[^"]|"")*)"$').str.replace_all('""', '"', literal=True)
        texts.scatter(rows, inside.fill_null(quoted))
    texts = texts.str.strip_chars().replace("", None)
    return pl.DataFrame({name: texts.slice(i * len(cells), len(cells)) for i, name in enumerate(cells.columns)})


def _numbered(cells: pl.DataFrame, skip: int) -> pl.Series:
    return pl.int_range(skip + 1, skip + 1 + len(cells), dtype=pl.UInt32, eager=True)
