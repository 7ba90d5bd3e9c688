"""Saying in a line how a table of a replayed run differs from the stored one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from clustrum.base.words import counted, listing
from clustrum.drawing.style import abbreviate

if TYPE_CHECKING:
    import polars as pl

LONGEST_KEY, SHOWN_COLUMNS = 3, 3
_OF_THE_OCCASION = ("seconds", "file")  # columns whose names have these differ on every machine


def differing(then: pl.DataFrame, now: pl.DataFrame, files: Sequence[str] = ()) -> str:
    """Return what differs, or nothing. Rows are matched by the first columns that tell them apart, or else by place.

    The names of the data's `files` count as one.
    """
    import polars as pl

    names = [name for name in then.columns if name in now.columns and not set(name.split("_")) & {*_OF_THE_OCCASION}]
    lost = [name for name in then.columns if name not in now.columns]
    parts = [f"no {listing(lost)} now"] if lost else []
    if not names:
        return "".join(parts)
    then, now = (_comparable(table.select(names), then.schema, now.schema) for table in (then, now))
    if files:
        unnamed = pl.selectors.string().str.replace_many(sorted(files, key=len, reverse=True), ["FILE"], leftmost=True)
        then, now = then.with_columns(unnamed), now.with_columns(unnamed)
    prefixes = (names[:length] for length in range(1, min(LONGEST_KEY, len(names) - 1) + 1))
    exact = (key for key in prefixes if not then.schema[key[-1]].is_float())
    if not (key := next((key for key in exact if all(each.n_unique(key) == len(each) for each in (then, now))), [])):
        then, now, key = then.with_row_index("#", 1), now.with_row_index("#", 1), ["#"]
    matched = then.join(now, key, nulls_equal=True, suffix=" now", maintain_order="left")
    gone, new = len(then) - len(matched), len(now) - len(matched)
    parts += [f"{counted(gone, 'rows')} gone and {new:,} new"] if gone or new else []
    columns = []
    for name in (name for name in names if name not in key):
        before, after = pl.col(name), pl.col(f"{name} now")
        is_same = before.eq_missing(after)
        if then.schema[name].is_float():
            is_same |= before.is_close(after, rel_tol=1e-6, abs_tol=2e-6).fill_null(False)
        if len(changed := matched.filter(~is_same)):
            first = changed.row(0, named=True)
            row = ", ".join(_shown(first[each]) for each in key)
            example = f"{'row ' if key == ['#'] else ''}{row}: {_shown(first[name])} -> {_shown(first[name + ' now'])}"
            columns.append(f"{name} in {counted(len(changed), 'rows')} ({example})")
    more = [counted(len(columns) - SHOWN_COLUMNS, "more columns")] if len(columns) > SHOWN_COLUMNS else []
    return "; ".join([*parts, *columns[:SHOWN_COLUMNS], *more])


def _comparable(table: pl.DataFrame, one: Any, other: Any) -> pl.DataFrame:
    """Give a column one type in both tables: that of numbers where both have them, and else text."""
    import polars as pl

    def cast(column: pl.Series) -> pl.Series:
        kinds = one[column.name], other[column.name]
        if all(kind.is_numeric() for kind in kinds):
            return column.cast(pl.Int128 if all(kind.is_integer() for kind in kinds) else pl.Float64)
        if column.dtype.is_nested():
            return pl.Series(column.name, map(str, column.to_list()), pl.String)
        return column.cast(pl.String)

    return pl.DataFrame([cast(column) for column in table])


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "none" if value is None else abbreviate(str(value), 50)
