"""Files that are not text: NumPy's arrays, Parquet and workbooks. Their first bytes tell them, whatever their names."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from clustrum import UserError
from clustrum_plugins.toolkit.tables.text import read_bytes, to_utf8

if TYPE_CHECKING:
    import polars as pl

NPY, PARQUET = b"\x93NUMPY", b"PAR1"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
MAX_PARQUET_ROWS = 200_000_000
_COVER_ROWS = 10


def is_array(path: Path) -> bool:
    """Say whether a file is in NumPy's format."""
    return read_bytes(path, len(NPY)) == NPY


def is_parquet(path: Path) -> bool:
    """Say whether a file is in Parquet's format."""
    return read_bytes(path, len(PARQUET)) == PARQUET


def read_array(path: Path) -> np.ndarray:
    """Open a .npy file. Unless it is gzipped, its numbers stay on the disk until they are used."""
    with path.open("rb") as file:
        zipped = file.read(len(NPY)) != NPY
    with refusing_damage(path, ".npy"):
        return np.load(io.BytesIO(read_bytes(path))) if zipped else np.load(path, "r")


def read_parquet(path: Path) -> pl.DataFrame:
    """Read a Parquet file. Its rows are counted first, since a small file can hold billions."""
    import polars as pl

    content = read_bytes(path)
    with refusing_damage(path, "Parquet"):
        if pl.scan_parquet(content).select(pl.len()).collect().item() > MAX_PARQUET_ROWS:
            raise UserError(f"{path} has over {MAX_PARQUET_ROWS:,} rows, the limit. Select those that you need.")
        return pl.read_parquet(content)


@contextmanager
def refusing_damage(path: Path, kind: str) -> Iterator[None]:
    """Refuse the file as damaged if the library that reads it fails."""
    from polars.exceptions import PanicException

    try:
        yield
    except UserError:
        raise
    except (Exception, PanicException) as error:  # damage shows as any of a dozen errors
        raise UserError(
            f"{path} is a {kind} file that is cut off or damaged ({str(error)[:100]}). Save it again."
        ) from None


def sheet_as_csv(path: Path, content: bytes) -> bytes:
    """Return a workbook's first visible sheet that holds a table, as UTF-8 CSV."""
    import fastexcel

    try:
        workbook = fastexcel.read_excel(content)
        sheets = (
            workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in workbook.sheet_names
        )
        cells = None
        for sheet in (each for each in sheets if each.visible == "visible" and each.height):
            if cells is None or sheet.height > cells.height or sheet.width > 1:
                cells = sheet.to_polars()
                if min(cells.shape) > 1 or cells.height > _COVER_ROWS:  # else it may be a cover sheet
                    break
    except fastexcel.FastExcelError:
        raise UserError(f"{path} is neither text nor a sound workbook. If it is an archive, unpack it.") from None
    if cells is None:
        return b""
    return to_utf8(cells.write_csv(include_header=False, quote_style="non_numeric").encode(), path)
