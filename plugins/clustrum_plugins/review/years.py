"""The years of a corpus, and which of them are complete."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from clustrum import Undefined
from clustrum.helpers import counted, listing
from clustrum_plugins.corpus import Corpus

SHORT, FAR_SHORT = 0.75, 0.1  # of the papers of the year before
BEYOND_CHANCE = 1.64  # standard errors
INDEXED_BY = 4  # the month by which a database has nearly all of the year before
LEAST_PART = 0.1  # of the papers, for a database's export to count


@dataclass(frozen=True)
class Years:
    """`of_papers` has each document's year, or 0. `all` runs from the first to the last, with the `papers` of each."""

    of_papers: np.ndarray
    all: np.ndarray
    papers: np.ndarray
    last_complete: int

    @property
    def is_complete(self) -> np.ndarray:
        """Which of `all` are complete."""
        return self.all <= self.last_complete

    def count(self, marked: np.ndarray) -> np.ndarray:
        """Return how many of the marked documents each of `all` has."""
        return np.bincount(self.of_papers[marked & (self.of_papers > 0)] - self.all[0], minlength=len(self.all))

    def within(self, first: int, last: int) -> np.ndarray:
        """Say which documents are of these years."""
        return (self.of_papers >= first) & (self.of_papers <= last)

    def caveat(self, consequence: str) -> str:
        """Return a sentence that names the unfinished years, or nothing if there is none."""
        late = self.all[~self.is_complete & (self.papers > 0)]
        if not len(late):
            return ""
        papers = counted(int(self.papers[~self.is_complete].sum()), "papers")
        subject = "The year {} ({}) is" if len(late) == 1 else "The years {} ({}) are"
        return f"{subject.format(listing(map(str, late)), papers)} taken as unfinished, and {consequence}."


def years_of(corpus: Corpus) -> Years:
    """Return the years. The last complete one is `dataset.last_year`, or else follows from the export."""
    of_papers = corpus.years().fill_null(0).to_numpy()
    if not len(dated := of_papers[of_papers > 0]):
        raise Undefined("the records have no years: export the year of publication")
    papers = np.bincount(dated - dated.min())
    every = np.arange(dated.min(), dated.max() + 1)
    last = _last_complete(every[papers > 0], papers[papers > 0])
    if exported := _export_date(corpus.documents, int(every[-1])):
        year, month = exported
        is_lagging = month < INDEXED_BY and last == year - 2
        last = last if is_lagging else min(year - 1, int(every[-1]))
    if corpus.facts.get("later", 0) > FAR_SHORT * papers[-1]:  # the export went on beyond the years that were kept
        last = int(every[-1])
    return Years(of_papers, every, papers, corpus.facts.get("last_year") or last)


def _export_date(documents: pl.DataFrame, last_year: int) -> tuple[int, int] | None:
    """Return the year and month up to which all the databases were exported, if most records say."""
    if documents.schema.get("exported") != pl.String or 2 * documents["exported"].count() < len(documents):
        return None
    database = pl.col("database") if "database" in documents.columns else pl.lit("")
    latest = documents.group_by(database=database).agg(
        pl.col("exported").str.to_date("%F", strict=False).max(), pl.len()
    )
    dates = latest.filter(pl.col("len") >= LEAST_PART * len(documents))["exported"].drop_nulls().to_list()
    # Papers are dated up to a year ahead. Later ones show that an undated export was added since.
    if not dates or max(dates).year + 1 < last_year:
        return None
    return min(dates).year, min(dates).month


def _last_complete(years: np.ndarray, papers: np.ndarray) -> int:
    if len(years) < 2:
        return int(years[-1])
    before, last = papers[-2:]
    if last >= SHORT * before or before - last < BEYOND_CHANCE * np.sqrt(before + last):
        return int(years[-1])
    # A few papers dated ahead show an export made before the previous year was all published and indexed.
    return int(years[-3] if last < FAR_SHORT * before and len(years) > 2 else years[-2])


def span(first: int, last: int) -> str:
    """Return "2015" or a range of years with a dash."""
    return str(first) if first == last else f"{first}\u2013{last}"


def even_periods(years: np.ndarray, papers: np.ndarray, count: int) -> list[tuple[int, int]]:
    """Cut the years into at most `count` periods, with numbers of papers as equal as whole years allow."""
    each, reached = years[papers > 0], np.cumsum(papers[papers > 0])
    ends = {int(np.abs(reached - reached[-1] * part / count).argmin()) for part in range(1, count + 1)}
    lasts = sorted(ends)
    return [(int(each[before + 1]), int(each[last])) for before, last in zip([-1, *lasts[:-1]], lasts, strict=True)]
