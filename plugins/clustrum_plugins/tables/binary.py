"""Files that are not text: NumPy's arrays and Parquet. Their first bytes tell them, whatever their names."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from clustrum import UserError
from clustrum_plugins.tables.text import read_bytes

if TYPE_CHECKING:
    import polars as pl

NPY, PARQUET = b"\x93NUMPY", b"PAR1"
MAX_PARQUET_ROWS = 200_000_000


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


def read_parquet(path: Path, content: bytes | Path | None = None, rows: int | None = None) -> pl.DataFrame:
    """Read a Parquet file, or its first `rows`. Its rows are counted first, since a small file can hold billions."""
    import polars as pl

    with refusing_damage(path, "Parquet"):
        frame = pl.scan_parquet(content or read_bytes(path), glob=False, n_rows=rows)
        if frame.select(pl.len()).collect().item() > MAX_PARQUET_ROWS:
            raise UserError(f"{path} has over {MAX_PARQUET_ROWS:,} rows, the limit. Select those that you need.")
        return frame.collect()


@contextmanager
def refusing_damage(path: Path, kind: str) -> Iterator[None]:
    """Refuse the file as damaged if the library that reads it fails."""
    try:
        yield
    except (UserError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # damage shows as any of a dozen errors, and Polars's panic is no Exception
        raise UserError(
            f"{path} is a {kind} file that is cut off or damaged ({str(error)[:100]}). Save it again."
        ) from None
