"""The documents' years of publication, without those that are evidently slips."""

import numpy as np
import polars as pl

from clustrum.helpers import abridged

PLAUSIBLE = (1500, 2200)
STRAY_SHARE = 0.02  # of the papers, at most, at either end
NEAR, OUTNUMBERED = 5, 10  # late strays follow so many years that hold so many times their papers
EARLY_GAP = 10  # years, at least


def _written_years(documents: pl.DataFrame) -> pl.Series:
    """Return each document's year as its record has it, or null."""
    if "year" not in documents.columns or documents.schema["year"].is_nested():
        return pl.repeat(None, len(documents), dtype=pl.Int32, eager=True).alias("year")
    year = pl.col("year").cast(pl.Int32, strict=False)
    return documents.select(pl.when(year.is_between(*PLAUSIBLE)).then(year)).to_series()


def known_years(documents: pl.DataFrame) -> pl.Series:
    """Return each document's year, or null where it has none or a stray one, such as 2042 for 2024."""
    written = _written_years(documents)
    if not written.count():
        return written
    first, last = _without_strays(*written.drop_nulls().value_counts().sort("year").to_numpy().astype(np.int64).T)
    return written.set(~written.is_between(first, last).fill_null(True), None)


def stray_years(documents: pl.DataFrame) -> list[str]:
    """Return a warning that names the years which `known_years` takes for slips, if there are any."""
    dated = pl.DataFrame([_written_years(documents), documents["id"]])
    strays = dated.filter(known_years(documents).is_null()).drop_nulls().sort("year", "id")
    if strays.is_empty():
        return []
    named = abridged([f"{year} ({paper})" for year, paper in strays.rows()], 8)
    return [f"These years lie far from all others, so they are taken for slips and make no finding: {named}."]


def _without_strays(years: np.ndarray, papers: np.ndarray) -> tuple[int, int]:
    """A literature does not stop for a year and then go on with one paper. It may well begin that way, though."""
    few, gaps = STRAY_SHARE * papers.sum(), np.diff(years)
    for place in np.flatnonzero(gaps > 1):
        near = papers[(years > years[place] - NEAR) & (years <= years[place])].sum()
        if papers[place + 1 :].sum() <= min(few, near / OUTNUMBERED):
            years, papers, gaps = years[: place + 1], papers[: place + 1], gaps[:place]
            break
    is_apart = (gaps > np.maximum(EARLY_GAP, years[-1] - years[1:])) & (np.cumsum(papers)[:-1] <= few)
    return int(years[1:][is_apart].max(initial=years[0])), int(years[-1])
