"""Papers that were retracted or withdrawn. The notice of a retraction is not one, nor is a paper about retractions."""

from dataclasses import replace

import polars as pl

from clustrum import Dataset
from clustrum.helpers import counted
from clustrum_plugins.readers.records.standard_names import document_types

_MARK = r"(?:retracted|withdrawn)(?: (?:article|paper|chapter|publication|manuscript))?"
_TITLES = (
    rf"(?i)^\W*{_MARK}(?: on \w+ \d+, \d+)?\s*(?:[:\])]|[-\u2013\u2014] )",  # RETRACTED ARTICLE: ...
    r"^(?:RETRACTED|WITHDRAWN) .*\p{Ll}",
    rf"(?i)[(\[]{_MARK}(?:\. see\b| in:|[)\]]\W*$)",  # ... (Retracted article. See vol. 14, pg. 9, 2022)
)
_NOTICE = r"(?i)^\W*retraction(?:\s*:| not(?:e|ice)\b)|\((?:retraction|withdrawal) of vol"


def with_retracted(records: pl.DataFrame) -> pl.DataFrame:
    """Make `retracted` true by a record's type, its title or the source's own flag. It is null for the others."""

    def text(name: str) -> pl.Series:
        return (
            records[name] if records.schema.get(name) == pl.String else pl.Series(dtype=pl.String).clear(len(records))
        )

    if {"type", "title", "retracted"}.isdisjoint(records.columns):
        return records
    types, titles = document_types([text("type")]), text("title").str.replace_all("\xa0", " ", literal=True)
    flagged = text("retracted").str.contains(r"(?i)^(?:true|yes|y|x|1|retracted)$")
    # Some publishers give the notice the paper's new title, and OpenAlex flags both.
    is_notice = ((types == "Correction") | titles.str.contains(_NOTICE)).fill_null(False)
    retracted = (types == "Retracted") | (
        (flagged | titles.str.contains("|".join(f"(?:{t})" for t in _TITLES))) & ~is_notice
    )
    if not retracted.any():
        return records.drop("retracted", strict=False)
    return records.with_columns(retracted=pl.when(retracted).then(True))


def warned_of_retractions(dataset: Dataset) -> Dataset:
    """Return the dataset with a warning if the screening has left any in, and else without the field.

    Their titles then start as publishers have them, with RETRACTED, so that every list of papers shows it.
    """
    documents = dataset.documents
    if documents is None or "retracted" not in documents.columns:
        return dataset
    if not (count := int(documents["retracted"].sum())):
        return replace(dataset, documents=documents.drop("retracted"))
    example = ("such as " if count > 1 else "") + documents.filter("retracted")["id"][0]
    warning = (
        f"The corpus holds {counted(count, 'retracted papers')}, {example}. "
        "To exclude retracted papers, add dataset.exclude_retracted=true."
    )
    if documents.schema.get("title") == pl.String:
        title = pl.col("title")
        unmarked = pl.col("retracted") & ~title.str.contains(rf"(?i)^\W*{_MARK}\b")
        documents = documents.with_columns(title=pl.when(unmarked).then("RETRACTED: " + title).otherwise(title))
    counts = {**dataset.counts, "retracted": count}
    return replace(dataset, documents=documents, counts=counts, warnings=(*dataset.warnings, warning))
