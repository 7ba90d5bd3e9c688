"""Telling edges, points and distances from each other and from records, by the start of a file or an object.

Each function returns the names of the loaders that the data could be for. With two, the user is asked to choose.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from clustrum import UserError
from clustrum_plugins.readers import shapes
from clustrum_plugins.readers.graph_formats import graph_format
from clustrum_plugins.readers.objects import is_frame, library_of
from clustrum_plugins.readers.signatures import OTHER, signed_format
from clustrum_plugins.readers.table_kinds import matrix_kinds, names_a_field, table_kinds
from clustrum_plugins.tables import (
    NPY,
    PARQUET,
    SAMPLE_ROWS,
    XLS,
    ZIP,
    Part,
    first_table,
    parse_rows,
    parts_of,
    read_array,
    read_bytes,
    read_parquet,
    start_of,
)

_STARTS = (2**16, 2**20, 2**23)  # bytes; the next is looked at only if these leave the kind open
_EDGE_FILE_NAME = re.compile(r"edge|\.(?:abc|ncol|el)\b", re.IGNORECASE)
_SMALL_WORKBOOK, _FRAME_ROWS = 2**21, 6000


def kinds_of(data: Any) -> set[str]:
    """Return the loaders for a file, or for an object given in Python."""
    if isinstance(data, Path):
        status = data.stat()
        return _file_kinds(data.resolve(), status.st_size, status.st_mtime_ns)
    if isinstance(data, np.ndarray | list | tuple):
        return _array_kinds(data)
    if library_of(data) == "scipy":
        return {"edges"} if len(set(data.shape)) == 1 else {"points"}
    if is_frame(data):
        return _frame_kinds(data)
    return {"edges"} if library_of(data) in ("igraph", "networkx") else set()


@lru_cache(maxsize=1024)
def _file_kinds(path: Path, size: int, _changed: int) -> set[str]:
    with suppress(UserError):  # the reader will name the fault
        start = read_bytes(path, len(NPY))
        if start == NPY:
            return _array_kinds(read_array(path))
        if start.startswith(PARQUET):
            return _frame_kinds(read_parquet(path, path, _FRAME_ROWS))
        if not start.startswith((ZIP, XLS)):
            return _text_kinds(path, lambda size: read_bytes(path, size))
        if size < _SMALL_WORKBOOK or path.suffix.lower() == ".zip":  # a large workbook would be parsed twice
            return _packed_kinds(path)
    return {"points"} if path.suffix == ".npy" else set()


def _packed_kinds(path: Path) -> set[str]:
    """An archive is of its largest member's kind, and a workbook of its first table's, unless that tallies records."""
    first = first_table(parts := parts_of(path), path)
    if not first.is_sheet:
        return part_kinds(max([first, *parts], key=lambda part: len(part.content)))
    kinds, others = part_kinds(first), (shapes.first_rows(start_of(sheet.text()[0]))[0] for sheet in parts)
    return set() if "points" in kinds and any(rows and names_a_field(rows) for rows in others) else kinds


def part_kinds(part: Part) -> set[str]:
    """Return the loaders for a member of an archive, or for a sheet."""
    with suppress(UserError):
        if part.is_parquet:
            return _frame_kinds(read_parquet(part.path, part.content, _FRAME_ROWS))
        return _text_kinds(part.path, lambda size: part.content[:size])
    return set()


def _text_kinds(path: Path, read: Callable[[int], bytes]) -> set[str]:
    for size in _STARTS:
        whole = len(content := read(size)) < size
        text = Part(path, content).text("latin_1")[0]  # any bytes are Latin-1, and letters matter little here
        if signed_format(text) not in (None, OTHER, "json_records"):  # VOSviewer's networks are JSON too
            return set()
        start = text.decode()
        if graph_format(start) or re.match(r"% (?:a?sym|bip)\b", start):  # the first line of KONECT's edge lists
            return {"edges"}
        if start.lstrip().startswith(("{", "[", "<")):
            return set()
        if not whole and start.count("\n") < 4 and size < _STARTS[-1]:
            continue
        start = shapes.without_dictionaries(start if whole else start[: start.rfind("\n") + 1] or start)
        rows, layout = shapes.first_rows(start)
        below = f"{start}\n".split("\n", layout.rows[-1].last_line)[-1] if rows else ""
        more = (row.cells for row in parse_rows(below, layout.separator) if row.filled)
        kinds = table_kinds(rows, more, whole, spaced=layout.separator == " ")
        if len(kinds) < 2 or whole or size > _STARTS[0]:
            break
    return {"edges"} if len(kinds) > 1 and _EDGE_FILE_NAME.search(path.name) else kinds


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
        return matrix_kinds([[f"{value:.6e}" for value in row] for row in corner], True) or {"points"}
    return {"points"}


def _frame_kinds(frame: Any) -> set[str]:
    from clustrum_plugins.readers.grid import from_frame

    with suppress(UserError):
        grid = from_frame(frame.head(_FRAME_ROWS))
        rows = grid.first_rows(_FRAME_ROWS if grid.cells.width < 5 else SAMPLE_ROWS)
        if shapes.end_headings(rows[0]) or not any(dtype.is_nested() for dtype in grid.cells.dtypes):
            return table_kinds(rows[:SAMPLE_ROWS], iter(rows[SAMPLE_ROWS:]), len(rows) > len(grid.cells), headed=True)
    return set()
