"""The years of a corpus, and which of them are complete."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from clustrum import Dataset, Undefined
from clustrum.helpers import counted, listing

PLAUSIBLE = (1500, 2200)
SHORT, FAR_SHORT = 0.75, 0.1  # of the papers of the year before
BEYOND_CHANCE = 1.64  # standard errors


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

    @property
    def usable(self) -> np.ndarray:
        """Which documents are of a complete year."""
        return (self.of_papers > 0) & (self.of_papers <= self.last_complete)

    def within(self, first: int, last: int) -> np.ndarray:
        """Say which documents are of these years."""
        return (self.of_papers >= first) & (self.of_papers <= last)

    def require(self, years: int, papers: int) -> None:
        """Raise Undefined if there are fewer complete years with papers, or fewer papers in them."""
        counts = self.papers[self.is_complete]
        if np.count_nonzero(counts) < years or counts.sum() < papers:
            raise Undefined(
                f"it takes {papers} papers over {years} complete years, and there are {counts.sum():,} over "
                f"{np.count_nonzero(counts)}: export a longer period"
            )

    def caveat(self, consequence: str) -> str:
        """Return a sentence that names the unfinished years, or nothing if there is none."""
        late = self.all[~self.is_complete & (self.papers > 0)]
        if not len(late):
            return ""
        papers = counted(int(self.papers[~self.is_complete].sum()), "papers")
        subject = "The year {} ({}) is" if len(late) == 1 else "The years {} ({}) are"
        return f"{subject.format(listing(map(str, late)), papers)} taken as unfinished, and {consequence}."


def known_years(documents: pl.DataFrame) -> pl.Series:
    """Return each document's year, or null."""
    if "year" not in documents.columns or documents.schema["year"].is_nested():
        return pl.repeat(None, len(documents), dtype=pl.Int32, eager=True).alias("year")
    year = pl.col("year").cast(pl.Int32, strict=False)
    return documents.select(pl.when(year.is_between(*PLAUSIBLE)).then(year)).to_series()


def years_of(dataset: Dataset, last_complete: int | None) -> Years:
    """Return the years. Unless it is given, the last complete one is judged from the numbers of papers."""
    assert dataset.documents is not None
    of_papers = known_years(dataset.documents).fill_null(0).to_numpy()
    if not len(dated := of_papers[of_papers > 0]):
        raise Undefined("the records have no years: export the year of publication")
    papers = np.bincount(dated - dated.min())
    every = np.arange(dated.min(), dated.max() + 1)
    return Years(of_papers, every, papers, last_complete or _last_complete(every[papers > 0], papers[papers > 0]))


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


def even_periods(years: Years, count: int) -> list[tuple[int, int]]:
    """Cut the complete years into at most `count` periods, with numbers of papers as equal as whole years allow."""
    kept = years.is_complete & (years.papers > 0)
    each, reached = years.all[kept], np.cumsum(years.papers[kept])
    ends = {int(np.abs(reached - reached[-1] * part / count).argmin()) for part in range(1, count + 1)}
    lasts = sorted(ends)
    return [(int(each[before + 1]), int(each[last])) for before, last in zip([-1, *lasts[:-1]], lasts, strict=True)]
