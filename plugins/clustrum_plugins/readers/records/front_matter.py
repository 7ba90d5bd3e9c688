"""Records that stand for a whole volume of proceedings or its first pages, and are no papers."""

from dataclasses import replace

import polars as pl

from clustrum import Dataset
from clustrum.helpers import counted

FRONT_MATTER = "Front matter"
_TITLE = (
    r"(?i)\bproceedings\b|\b(?:\d+(?:st|nd|rd|th)|international|annual)\b.*\b(?:conference|symposium|workshop|congress)"
    r"|^\W*(?:front ?matter|(?:front|back) cover|table of contents|author index|title page|copyright (?:page|notice))"
)


def with_front_matter(documents: pl.DataFrame) -> pl.DataFrame:
    """Give the type to papers that have no author and the title of a volume, if most records have authors."""
    if not {("type", pl.String), ("title", pl.String), ("authors", pl.List(pl.String))} <= {*documents.schema.items()}:
        return documents
    unsigned = (documents["authors"].list.len().fill_null(0) == 0).arg_true()
    if not 0 < 2 * len(unsigned) < len(documents):
        return documents
    types, titles = documents["type"].gather(unsigned), documents["title"].gather(unsigned)
    rows = unsigned.filter(types.is_in(["Article", "Conference paper", "Other"]) & titles.str.contains(_TITLE))
    return documents.with_columns(documents["type"].clone().scatter(rows, FRONT_MATTER))


def warned_of_front_matter(dataset: Dataset) -> Dataset:
    """Return the dataset with a warning if the screening has left any in."""
    documents = dataset.documents
    if documents is None or documents.schema.get("type") != pl.String:
        return dataset
    if not 0 < (count := int((documents["type"] == FRONT_MATTER).sum())) < documents["type"].count():
        return dataset
    others = documents["type"].drop_nulls().unique().sort()
    kept = ",".join(
        name if name.replace(" ", "").isalnum() else f'"{name}"' for name in others.filter(others != FRONT_MATTER)
    )
    warning = (
        f"The front matter of proceedings counts among the papers ({counted(count, 'records')}), and may form a theme. "
        f"Leave it out with 'dataset.types=[{kept}]'."
    )
    return replace(dataset, warnings=(*dataset.warnings, warning))
