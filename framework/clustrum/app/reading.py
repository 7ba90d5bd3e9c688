"""What the exports hold, and what they lack."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from clustrum.plugin.registry import create
from clustrum.runs.inputs import load_dataset

# The fields that a review draws on, and what is lost without each.
NEEDED = {
    "year": "growth and trends",
    "abstract": "sharper themes",
    "keywords": "the map of keywords, and their bursts",
    "authors": "leading authors, and finding false hits",
    "countries": "countries and the world map",
    "institutions": "institutions",
    "citations": "the most cited papers, and h-indices",
    "references": "cited works, their maps, and the main path",
}


@dataclass(frozen=True)
class Reading:
    """`shares` has each field's share of the papers. `choices` counts the papers of each `type` and `language`."""

    papers: int
    notes: Sequence[str]
    warnings: Sequence[str]
    shares: dict[str, float]
    years: tuple[int, int] | None
    choices: dict[str, dict[str, int]]


def read(exports: Sequence[Path]) -> Reading:
    """Read the exports as the review will, before any screening."""
    dataset = load_dataset(create("dataset", "records", files=list(map(str, exports))))
    documents = dataset.documents
    assert documents is not None
    years = documents.get_column("year", default=pl.Series([None])).cast(pl.Int64, strict=False).drop_nulls().sort()
    return Reading(
        len(documents),
        dataset.notes,
        dataset.warnings,
        {field: _filled(documents[field]) / len(documents) if field in documents.columns else 0 for field in NEEDED},
        (years[0], years[-1]) if len(years) else None,
        {field: _values(documents[field]) if field in documents.columns else {} for field in ("type", "language")},
    )


def _filled(column: pl.Series) -> int:
    return int((column.list.len() > 0).sum()) if column.dtype == pl.List else column.count()


def _values(column: pl.Series) -> dict[str, int]:
    lists = column if column.dtype == pl.List else column.cast(pl.String).str.split(";")
    values = lists.explode(empty_as_null=False).drop_nulls().cast(pl.String).str.strip_chars().alias("value")
    return dict(values.filter(values != "").value_counts().sort("count", "value", descending=[True, False]).rows())
