"""The parameter `dataset.years`, which keeps the documents of one period."""

import re
from dataclasses import replace

from clustrum import Dataset, UserError
from clustrum.helpers import counted

Years = str | tuple[int, ...] | None
YEARS_HELP = (
    "Keep one period: 2020, 2015-2019, 2015- or -2019. Sweep periods with -m dataset.years=2010-2014,2015-2019."
)
LAST_YEAR = 9999


def period(years: Years) -> tuple[int, int] | None:
    """Return the first and the last year meant."""
    if years is None:
        return None
    text = _text(years)
    match = re.fullmatch(r"(\d{4})?\s*(-|\N{EN DASH}|\.\.|:)?\s*(\d{4})?", text.strip())
    if match and (match[1] or match[3]) and (match[2] or not match[3]):
        first = int(match[1] or 0)
        last = int(match[3] or LAST_YEAR) if match[2] else first
        if first <= last:
            return first, last
    raise UserError(f"dataset.years must be a year or a period, such as 2020, 2015-2019, 2015- or -2019; got {text!r}.")


def in_period(dataset: Dataset, years: Years) -> Dataset:
    """Return the dataset with only the documents of the period, and a note on the others."""
    documents = dataset.documents
    if documents is None or (limits := period(years)) is None:
        return dataset
    if "year" not in documents.columns or not documents["year"].count():
        raise UserError("dataset.years needs years, and no record has one. Try dataset.columns={year:COLUMN}.")
    year = documents["year"]
    kept = documents.filter(year.is_between(*limits))
    if kept.is_empty():
        raise UserError(f"No record is from {_text(years)}: their years run from {year.min()!r} to {year.max()!r}.")
    undated = f", {year.null_count():,} of them for having no year" if year.null_count() else ""
    left_out = f"{len(documents) - len(kept):,}{undated}"
    note = f"Kept the {counted(len(kept), 'documents')} of {_text(years)}, and left out {left_out}."
    counts = {"records_read": len(documents), **dataset.counts}
    return replace(dataset, documents=kept, counts=counts, notes=(*dataset.notes, note))


def _text(years: Years) -> str:
    return "-".join(map(str, years)) if isinstance(years, tuple) else str(years)
