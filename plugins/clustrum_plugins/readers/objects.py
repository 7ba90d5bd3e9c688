"""Data given in Python: which library they come from, and arrays as floats."""

from typing import Any

import numpy as np

from clustrum import UserError
from clustrum.helpers import require_memory


def library_of(data: Any) -> str | None:
    """Name the library that an object's class comes from, without importing any."""
    packages = (kind.__module__.partition(".")[0] for kind in type(data).__mro__)
    return next((name for name in packages if name in ("polars", "pandas", "scipy", "igraph", "networkx")), None)


def is_frame(data: Any) -> bool:
    """Say whether an object is a Polars or pandas DataFrame."""
    return library_of(data) in ("polars", "pandas") and len(getattr(data, "shape", ())) == 2


def as_floats(data: Any, source: str, copies: int = 1) -> np.ndarray:
    """Return a new float64 array, if there is room for so many copies of it."""
    sparse = library_of(data) == "scipy"
    try:
        array = data if sparse else np.asarray(data)
    except ValueError:
        row = next((i for i, cells in enumerate(data) if np.shape(cells) != np.shape(data[0])), 0)
        raise UserError(f"{source}, row {row}: its length differs from that of row 0.") from None
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or 0 in array.shape:
        raise UserError(f"{source} must be a table of numbers; it has the shape {array.shape} and holds {array.dtype}.")
    size = 8 * copies * int(np.prod(array.shape, dtype=object))
    if size > 2**26:
        require_memory(size, f"{source}, of {' x '.join(f'{n:,}' for n in array.shape)} numbers,", "Use fewer objects.")
    if np.ma.is_masked(data):
        return data.astype(np.float64).filled(np.nan)
    return np.array(data.toarray() if sparse else array, np.float64, order="C")
