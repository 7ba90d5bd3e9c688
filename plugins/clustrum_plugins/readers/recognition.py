"""Telling edges, points and distances from each other and from records, cheaply and with no guess where it is unclear.

Each function returns the names of the loaders that the data could be for. With two, the user is asked to choose.
"""

import io
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from clustrum import UserError
from clustrum_plugins.readers import shapes
from clustrum_plugins.readers.first_lines import first_rows, without_dictionaries
from clustrum_plugins.readers.objects import is_frame, library_of
from clustrum_plugins.readers.shapes import Rows
from clustrum_plugins.toolkit.tables.binary import NPY, PARQUET, WORKBOOKS, read_array
from clustrum_plugins.toolkit.tables.delimited import table_text
from clustrum_plugins.toolkit.tables.headings import ID, LABEL, is_number, is_word, plain
from clustrum_plugins.toolkit.tables.layout import SAMPLE_ROWS
from clustrum_plugins.toolkit.tables.text import peek, read_bytes

_START, _LONG_START, _SMALL_WORKBOOK = 2**16, 2**20, 2**21
_GRAPH_FORMATS = {
    "GML": r"(?m:^)[ \t]*graph\s*\[",
    "GraphML": r"<(?:\w+:)?graphml[\s>]",
    "Pajek": r"(?im:^[ \t]*\*vertices[ \t]+\d)",
    "Matrix Market": r"\A%%MatrixMarket",
}
_RECORD_HEADINGS = re.compile(
    r"keyword|abstract|^(?:(?:document|article)?title|authors|codes|references|terms|tags|subjects|topics|doi|msc|de)$"
)
_EDGE_FILE_NAME = re.compile(r"edge|\.(?:abc|ncol|el)\b", re.IGNORECASE)
_KONECT = r"% (?:a?sym|bip)\b"  # the first line of that collection's edge lists
_NUMBER_PAIRS = {"edges", "points"}


def kinds_of(data: Any) -> set[str]:
    """Return the loaders for a file, or for an object given in Python."""
    if isinstance(data, Path):
        status = data.stat()
        return _file_kinds(data.resolve(), status.st_size, status.st_mtime_ns)
    if isinstance(data, np.ndarray | list | tuple):
        return _array_kinds(data)
    library = library_of(data)
    if library == "scipy":
        return {"edges"} if len(set(data.shape)) == 1 else {"points"}
    if is_frame(data):
        return _frame_kinds(data)
    return {"edges"} if library in ("igraph", "networkx") else set()


def graph_format(start: str) -> str | None:
    """Name the graph format that a text starts in, if any."""
    return next((name for name, pattern in _GRAPH_FORMATS.items() if re.search(pattern, start[:4096])), None)


@lru_cache(maxsize=1024)
def _file_kinds(path: Path, size: int, _changed: int) -> set[str]:
    try:
        magic = read_bytes(path, 6)
        if magic == NPY:
            return _array_kinds(read_array(path))
        if magic.startswith(PARQUET):
            return _parquet_kinds(path)
        if magic.startswith(WORKBOOKS):  # these must be parsed whole, which a large one of records should not pay
            return _text_kinds(path, table_text(path).decode(), True) if size < _SMALL_WORKBOOK else set()
    except UserError:
        return {"points"} if path.suffix == ".npy" else set()  # whose reader names the fault
    start = peek(path, limit := _START)
    if start.count("\n") < 4:
        start = peek(path, limit := 8 * _LONG_START)
    return _text_kinds(path, start, len(read_bytes(path, limit)) < limit)


def _text_kinds(path: Path, start: str, whole: bool) -> set[str]:
    if graph_format(start) or re.match(_KONECT, start):
        return {"edges"}
    if start.lstrip().startswith(("{", "[", "<")):
        return set()
    rows, separator, _ = first_rows(start := without_dictionaries(start))
    if not rows:
        return set()
    matrix = shapes.matrix_kinds(rows, whole and start.count("\n") < 2 * SAMPLE_ROWS and len(rows) < SAMPLE_ROWS - 1)
    if matrix and not _has_record_headings(rows):
        return matrix
    kinds = _table_kinds(rows, _ends(start, separator), spaced=separator == " ")
    if kinds != {"points"} and len(rows[-1]) < 4 and _EDGE_FILE_NAME.search(path.name):
        return kinds if _has_record_headings(rows) or len(rows[-1]) < 2 else {"edges"}
    if kinds == _NUMBER_PAIRS and not shapes.has_header(rows):
        if not whole and not _form_a_graph(_ends(start, separator)):
            start, whole = peek(path, _LONG_START), len(read_bytes(path, _LONG_START)) < _LONG_START
        ends = _ends(start, separator)
        return {"edges"} if _form_a_graph(ends) else {"points"} if whole and _scattered(ends) else kinds
    if kinds == _NUMBER_PAIRS and whole and _scattered(_ends(start, separator)):
        return {"points"}
    return kinds


def _ends(start: str, separator: str) -> list[tuple[str, str]]:
    """Return roughly the first two cells of every line."""
    split = (line.replace('"', "").split(None if separator == " " else separator, 2) for line in io.StringIO(start))
    return [(cells[0].strip(), cells[1].strip()) for cells in split if len(cells) > 1]


def _form_a_graph(ends: Sequence[tuple[str, str]]) -> bool:
    """In a graph, names come up again, and at either end; or they count the nodes without a gap."""
    ones, others = {one for one, _ in ends}, {other for _, other in ends}
    counted = (ones | others) <= set(map(str, range(len(ones | others) + 1)))
    return counted or (bool(ones & others) and not _scattered(ends))


def _scattered(ends: Sequence[tuple[str, str]]) -> bool:
    """Say whether so few values repeat that, as a graph, this would be mostly separate edges."""
    return len({end for pair in ends for end in pair}) > 1.5 * len(ends)


def _has_record_headings(rows: Rows) -> bool:
    """A matrix may have such a word among its names, but then it heads a column of numbers."""
    return any(
        _RECORD_HEADINGS.search(plain(cell)) and (index == 0 or len(rows[0]) < 4 or not _numeric(rows, index))
        for index, cell in enumerate(rows[0])
        if not is_number(cell)
    )


def _numeric(rows: Rows, index: int) -> bool:
    return shapes.holds_numbers(shapes.column(rows[1:] or rows, index))


def _table_kinds(rows: Rows, ends: Sequence[tuple[str, str]], spaced: bool = False) -> set[str]:
    if shapes.end_headings(rows[0]):
        return {"edges"}
    if len(rows[0]) in (3, 4) and not rows[0][0] and not any(map(is_word, shapes.column(rows, 0))):
        rest = [row[1:] or [""] for row in rows]  # pandas writes its row numbers first
        if _table_kinds(rest, [(row[0], row[1]) for row in rest if len(row) > 1]) == {"edges"}:
            return {"edges"}
    widths = sorted(map(len, rows[1:] or rows))
    width = widths[len(widths) // 2]
    if _has_record_headings(rows) or (spaced and 3 * widths.count(width) < 2 * len(widths)):
        return set()
    if len(rows[0]) == width - 1 > 1 and all(map(is_word, rows[0])):
        rows = [["", *rows[0]], *rows[1:]]  # R writes no heading above the row names
    header = shapes.has_header(rows)
    numeric = [_numeric(rows, index) for index in range(min(max(width, len(rows[0])), 500))]
    names_rows = plain(rows[0][0]) == "id" or (header and plain(rows[0][0]) in ("", "x", *ID, *LABEL))
    if (width == 2 or (width == 3 and numeric[2])) and not names_rows:
        cells = [cell for row in rows[header:] for cell in row[:2]]
        values = [shapes.rough_value(cell) for cell in cells]
        if all(value is not None and value >= 0 and value.is_integer() for value in values):
            return set(_NUMBER_PAIRS)
        fractions = sum(value is not None and not value.is_integer() for value in values)
        named = None in values and 2 * fractions < len(cells)
        words = not any(numeric[:2]) and (spaced or (width == 3 and not header) or shapes.twin_stem(rows[0]))
        if named and (words or _form_a_graph(ends)) and not any(_is_list(cell) or cell == "-" for cell in cells):
            return {"edges"}
    return {"points"} if _are_points(rows, header, numeric) else set()


def _is_list(cell: str) -> bool:
    return ";" in cell or len(cell) > 200


def _are_points(rows: Rows, header: bool, numeric: list[bool]) -> bool:
    body = rows[header:]
    names = [plain(cell) for cell in rows[0]] if header else []
    names += [""] * (len(numeric) - len(names))
    coordinates = [index for index, number in enumerate(numeric) if number and names[index] not in ID + LABEL]
    texts = {
        index: cells for index, number in enumerate(numeric) if not number and (cells := shapes.column(body, index))
    }
    unknown = [index for index in texts if index and names[index] not in ID + LABEL]
    if len(coordinates) < max(min(2, len(numeric)), len(unknown) + 1):
        return False
    if any(_is_list(cell) or "|" in cell for cells in texts.values() for cell in cells):
        return False
    # Records have years and counts beside their text, but hardly fractions.
    values = (shapes.rough_value(cell) for index in coordinates[:20] for cell in shapes.column(body, index))
    return (len(numeric) > 1 and not unknown) or any(value is not None and not value.is_integer() for value in values)


def _array_kinds(data: Any) -> set[str]:
    try:
        array = np.asarray(data)
    except ValueError:  # rows of unequal length
        return set()
    if array.dtype.kind not in "biuf":
        return {"edges"} if array.dtype.kind == "U" and array.shape[1:] in ((2,), (3,)) else set()
    if array.ndim == 1 and len(array) > 2 and np.sqrt(8 * len(array) + 1).is_integer():
        return {"distances", "points"}  # as long as what SciPy's pdist returns
    if array.ndim == 2 and array.shape[0] == array.shape[1] > 1:
        corner = array[:SAMPLE_ROWS, :SAMPLE_ROWS].astype(np.float64).tolist()
        return shapes.matrix_kinds([[f"{value:.6e}" for value in row] for row in corner], True) or {"points"}
    return {"points"}


def _parquet_kinds(path: Path) -> set[str]:
    import polars as pl

    try:
        return _frame_kinds(pl.read_parquet(path, n_rows=SAMPLE_ROWS * 100, glob=False))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return set()


def _frame_kinds(frame: Any) -> set[str]:
    from clustrum_plugins.readers.grid import from_frame

    try:
        grid = from_frame(frame.head(SAMPLE_ROWS * 100))
    except UserError:
        return set()
    rows = grid.first_rows()
    if shapes.end_headings(rows[0]):
        return {"edges"}
    if len(rows) < 2 or any(dtype.is_nested() for dtype in grid.cells.dtypes) or _has_record_headings(rows):
        return set()
    ends = [(str(one), str(other)) for one, other in grid.cells[:, :2].iter_rows()] if grid.cells.width > 1 else []
    kinds = shapes.matrix_kinds(rows, len(grid.cells) < SAMPLE_ROWS) or _table_kinds(rows, ends)
    return {"points"} if kinds == _NUMBER_PAIRS and grid.cells.width < 4 and not _form_a_graph(ends) else kinds
