"""A corpus as one flat table, which a spreadsheet opens and Clustrum reads back to the same documents."""

from pathlib import Path

import polars as pl

from clustrum.helpers import write_csv

# This column tells the reader that the others are fields already, so that nothing need be guessed. Its cells
# name the columns that hold lists.
MARK = "clustrum_corpus"
# References, names and keywords may all hold a semicolon. A bar in an item is doubled.
_BAR = " | "
_NUMBERS = ("year", "citations")


def flat_corpus(documents: pl.DataFrame) -> pl.DataFrame:
    """Return the documents with each list as text, for one of a run's tables or a sheet of a workbook."""
    item = pl.element().cast(pl.String).str.replace_all("|", "||", literal=True)
    lists = pl.selectors.list()
    mark = pl.lit(_BAR.join(["lists", *documents.select(lists).columns]))
    return documents.with_columns(lists.list.eval(item).list.join(_BAR), mark.alias(MARK))


def write_corpus(documents: pl.DataFrame, file: str | Path) -> None:
    """Write the documents as CSV, in which no text runs as a formula."""
    write_csv(flat_corpus(documents), Path(file))


def is_flat_corpus(cells: pl.DataFrame) -> bool:
    """Say whether a table was made by `flat_corpus`."""
    return MARK in cells.columns


def from_flat_corpus(cells: pl.DataFrame) -> pl.DataFrame:
    """Return the documents of such a table."""
    lists = str(cells[MARK].first(ignore_nulls=True)).split(_BAR)[1:]
    texts = cells.drop(MARK).select(pl.all().cast(pl.String).str.replace(r"^'(\s*[=+\-@])", "$1"))
    item = pl.element().str.replace_all("||", "|", literal=True)
    return texts.with_columns(
        *(pl.col(name).str.split(_BAR).list.eval(item) for name in lists if name in texts.columns),
        *(
            pl.col(name).cast(pl.Float64, strict=False).cast(pl.Int32, strict=False)
            for name in _NUMBERS
            if name in texts.columns
        ),
    )
