"""Columns of text as numbers, in the spelling of any country."""

from collections.abc import Callable

import numpy as np
import polars as pl

from clustrum import UserError
from clustrum.helpers import Floats
from clustrum_plugins.readers.choices import Decimal
from clustrum_plugins.tables import MISSING

Place = Callable[[int, int], str]  # names the cell of a row and a column

_MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, and that of thousands


def numbers(cells: pl.DataFrame, place: Place, decimal: Decimal = "auto", separator: str = "") -> Floats:
    """Return the cells as an array, with NaN for those that are empty or marked as missing. Refuse any other text."""
    dtypes = cells.dtypes
    if set(dtypes) == {pl.Float64}:
        return cells.to_numpy(order="c", writable=True)
    for index, dtype in enumerate(dtypes):
        if not (dtype.is_numeric() or dtype in (pl.String, pl.Boolean, pl.Null)):
            raise UserError(f"{place(0, index)} holds {dtype}, which is not a number.")
    # Semicolons are the separator where commas are decimal marks, and there 1.234 may be a whole number.
    plain = cells.cast(pl.Float64, strict=False)
    if pl.String not in cells.dtypes or (
        decimal != "comma" and separator != ";" and plain.null_count().equals(cells.null_count())
    ):
        return plain.to_numpy(order="c", writable=True)

    columns = [index for index, dtype in enumerate(cells.dtypes) if dtype == pl.String]
    text = pl.concat([cells.to_series(index) for index in columns], rechunk=True)
    text = text.str.normalize("NFKC").str.strip_chars().str.replace("\u2212", "-", literal=True)
    given = (text.is_not_null() & ~text.str.to_lowercase().is_in(MISSING)).to_numpy()

    def quoted(cell: int) -> str:
        column, row = divmod(int(cell), len(cells))
        return f"{place(row, columns[column])}: {text[int(cell)][:40]!r}"

    readings = {name: _read(text, *marks) for name, marks in _MARKS.items() if decimal in ("auto", name)}
    faults = {name: np.flatnonzero(given & np.isnan(values)) for name, values in readings.items()}
    sound = [values for name, values in readings.items() if not len(faults[name])]
    if not sound:
        raise UserError(f"{quoted(min(faults.values(), key=len)[0])} is not a number like the others. Correct it.")
    if len(sound) == 2 and len(differ := np.flatnonzero(given & (sound[0] != sound[1]))):
        # If all numbers are like 1,234, the two readings differ only in their unit, and the clusters not at all.
        commas = text.str.contains(",", literal=True).any()
        if len(differ) < np.count_nonzero(given & (sound[0] != 0)) and (commas or separator == ";"):
            raise UserError(
                f"{quoted(differ[0])} could be {sound[0][differ[0]]:g} or {sound[1][differ[0]]:g}. "
                "Add dataset.decimal=point or dataset.decimal=comma."
            )
        sound = sound[1:] if commas else sound
    values = plain.to_numpy(order="c", writable=True)
    values[:, columns] = sound[0].reshape(len(columns), -1).T
    return values


def _read(text: pl.Series, decimal: str, thousands: str) -> Floats:
    grouped = text.str.contains(rf"^[-+]?[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+(?:[{decimal}]\d*)?$")
    text = text.zip_with(~grouped, text.str.replace_all(f"[{thousands} ']", ""))
    if decimal == ",":
        text = text.str.replace_many([",", "."], [".", ","])
    return text.cast(pl.Float64, strict=False).to_numpy()


def require_finite(values: Floats, place: Place, what: str, *, signed: bool = False) -> None:
    """Refuse the first value that is missing, infinite or, unless `signed`, negative."""
    sound = np.isfinite(values) if signed else (values >= 0) & (values < np.inf)
    if not sound.all():
        row, column = np.unravel_index(sound.argmin(), sound.shape)
        value = values[row, column]
        fault = "missing" if np.isnan(value) else "infinite" if np.isinf(value) else f"negative ({value:g})"
        raise UserError(
            f"{place(int(row), int(column))}: the {what} is {fault}. Correct it, or leave out what it belongs to."
        )
