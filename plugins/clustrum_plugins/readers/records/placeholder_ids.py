"""Identifiers that identify nothing, as when a database gives all its unnumbered records the number 0."""

import re
from collections.abc import Iterable

import polars as pl

from clustrum.helpers import counted
from clustrum_plugins.readers.records.fields import IDENTIFIERS
from clustrum_plugins.readers.records.merging import FILE

_MOST_UNLIKE = 2  # among the titles of one paper in different files: its own, and a translation


def without_placeholder_ids(records: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Take away each database's identifier that unlike titles share. A shared DOI is a book's, and stays."""
    if records.schema.get("title") != pl.String:
        return records, []
    notes = []
    for name in (name for name in IDENTIFIERS if name != "doi" and name in records.columns):
        titled = records.select(name, FILE, "title").drop_nulls().filter(pl.col(name).is_duplicated())
        groups = titled.group_by(name).agg(FILE, "title").filter(pl.col("title").list.n_unique() > 1).sort(name)
        if shared := [value for value, files, titles in groups.rows() if _are_several_papers(files, titles)]:
            records = records.with_columns(pl.col(name).replace(shared, None))
            notes.append(
                f"Ignored {counted(len(shared), 'identifiers')} that unlike titles share, such as {shared[0]}."
            )
    return records, notes


def _are_several_papers(files: list[int], titles: list[str]) -> bool:
    by_file: dict[int, list[str]] = {}
    for file, title in zip(files, titles, strict=True):
        by_file.setdefault(file, []).append(title)
    return _more_unlike_than(_MOST_UNLIKE, titles) or any(_more_unlike_than(1, each) for each in by_file.values())


def _more_unlike_than(most: int, titles: Iterable[str]) -> bool:
    """Titles are alike if one has most of the other's runs of letters, whatever notes and subtitles it adds."""
    unlike: list[set[str]] = []
    for title in sorted(set(titles)):
        letters = re.sub(r"[\W_]", "", title.casefold())
        runs = {letters[at : at + 4] for at in range(len(letters) - 3)} or {letters}
        if all(2 * len(runs & other) <= min(len(runs), len(other)) for other in unlike):
            unlike.append(runs)
        if len(unlike) > most:
            return True
    return False
