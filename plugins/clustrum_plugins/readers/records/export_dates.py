"""The day on which a record was exported, which says how old its citation count is and which year is unfinished."""

import re
from contextlib import suppress
from datetime import datetime

import polars as pl

from clustrum_plugins.readers.records.standard_names import mapped

_DAY = r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d? [A-Za-z]{3,9} \d{4}|[A-Za-z]{3,9} \d\d?, \d{4}"  # 03/04/2024 is two days
_SPELLINGS = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y")
_HEADER = re.compile(rf'^(?:EXPORT DATE:|"*About the data: Exported on)\s*({_DAY})', re.M)  # Scopus, Dimensions
_HEADER_BYTES = 2**10


def days(cells: pl.Series) -> pl.Series:
    """Return the dates that cells start with, as YYYY-MM-DD."""
    return mapped(cells.str.extract(rf"^({_DAY})"), _iso)


def days_in_notes(notes: pl.Series) -> pl.Series:
    """Return the dates that Scopus puts among a record's notes."""
    return mapped(notes.str.extract(rf"Export Date:\s*({_DAY})"), _iso)


def day_in_header(content: bytes) -> str | None:
    """Return the date that stands above a file's records."""
    found = _HEADER.search(content[:_HEADER_BYTES].decode(errors="ignore"))
    return _iso(found[1]) if found else None


def _iso(text: str) -> str | None:
    for spelling in _SPELLINGS:
        with suppress(ValueError):
            return datetime.strptime(text, spelling).date().isoformat()
    return None
