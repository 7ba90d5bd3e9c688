"""What analyses measured of each cluster or node, which pages, exports and `explain` show beside it.

A table declares itself by its name: `cluster_NAME` has the columns `cluster` and NAME, a number, and `node_NAME` has
`node` and NAME. It may put the number into a word in a column `grade`, an Enum that runs from best to worst.
The table `cluster_name` holds text instead, and `name_clusters` reads it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from clustrum.runs.result import Result

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Annotation:
    """A value, and perhaps a grade, for each row of the frame that was annotated. `rule` is its table's caption."""

    table: str
    rule: str
    values: pl.Series
    grades: pl.Series | None


def annotations_of(frame: pl.DataFrame, result: Result, key: str) -> list[Annotation]:
    """Return a run's annotations of a frame of clusters or of nodes, as `key` says."""
    import polars as pl

    found = []
    for title in result.tables:
        kind, _, name = title.partition("_")
        if kind != key or name in frame.columns:
            continue
        table = result.tables[title]
        if {key, name} <= set(table.columns) and table[name].dtype.is_numeric() and table[key].is_unique().all():
            table = table.with_columns(pl.col(key).cast(frame.schema[key], strict=False))
            rows = frame.select(key).join(table, key, "left", maintain_order="left")
            grades = rows["grade"] if rows.schema.get("grade") == pl.Enum else None
            values = rows[name].cast(pl.Float64).fill_nan(None)
            found.append(Annotation(title, result.record.captions.get(title, ""), values, grades))
    return found


def tones(grades: pl.Series) -> list[str]:
    """Return how each grade is coloured: "good" for the best, "bad" for the worst, and "warning" between."""
    import polars as pl

    assert isinstance(grades.dtype, pl.Enum)
    scale = grades.dtype.categories.to_list()
    return ["good" if grade in scale[:1] else "bad" if grade in scale[-1:] else "warning" for grade in grades]
