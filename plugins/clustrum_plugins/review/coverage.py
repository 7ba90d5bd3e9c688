"""Which records have which fields, by year, and so which papers can be compared across the years."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from clustrum import Findings, Note, Undefined
from clustrum.helpers import counted, listing
from clustrum_plugins.corpus import Corpus
from clustrum_plugins.evaluation import LEVEL
from clustrum_plugins.review import charts
from clustrum_plugins.review.formatting import percent
from clustrum_plugins.review.trend_test import ChangeTest
from clustrum_plugins.review.years import Years, span

# The fields, each with what a paper that has it is said to have.
FIELDS = {
    "title": "a title",
    "abstract": "an abstract",
    "keywords": "keywords",
    "index_terms": "index terms",
    "codes": "subject codes",
    "references": "references",
    "authors": "authors",
    "institutions": "an institution",
    "countries": "a country",
    "venue": "a source",
    "citations": "a count of citations",
    "doi": "a DOI",
}
ADEQUATE = 0.5  # of the usual coverage
LEAST_COVERAGE = 0.25  # for the papers with a field to stand for the corpus
NEARLY_ALL = 0.995  # of the papers: a share of these rounds as one of all does
LEAST_TOLD = 10
_TOLD = ("abstract", "keywords", "references", "countries")
_CAPTION = "The papers of each year that have each field, and their share. What a record lacks, no analysis can see."


@dataclass(frozen=True)
class Comparable:
    """The papers whose records say enough, in the years in which enough of them do.

    papers: a mask of the documents. years: a mask of `Years.all`, unfinished ones included.
    lack: why a year is left out. noun: what to call them. strata: a number for each document's set of fields.
    """

    papers: np.ndarray
    years: np.ndarray
    lack: str
    noun: str
    strata: np.ndarray

    def complete(self, years: Years) -> np.ndarray:
        """Say which documents are comparable and of a complete year."""
        return self.papers & (years.of_papers <= years.last_complete)

    def require(self, years: Years, least_years: int, least_papers: int) -> None:
        """Raise Undefined if there are fewer complete years with such papers, or fewer papers in them."""
        counts = years.count(self.complete(years))
        if np.count_nonzero(counts) < least_years or counts.sum() < least_papers:
            raise Undefined(
                f"it takes {least_papers} {self.noun} over {least_years} complete years, and there are "
                f"{counts.sum():,} over {np.count_nonzero(counts)}: export a longer period, with full records"
            )

    def left_out(self, years: Years) -> str:
        """Return a sentence on the complete years that are left out, or nothing."""
        is_out = ~self.years & years.is_complete & (years.papers > 0)
        if not is_out.any():
            return ""
        first = years.all[self.years][0]
        early, later = years.all[is_out & (years.all < first)], years.all[is_out & (years.all > first)]
        named = [span(early[0], early[-1])] if len(early) else []
        papers = counted(int(years.papers[is_out].sum()), "papers")
        return f"This leaves out {listing([*named, *map(str, later)], None)} ({papers}), as {self.lack}."


def comparable(
    corpus: Corpus, years: Years, seen: np.ndarray, having: str, fields: Sequence[str], rng: np.random.Generator
) -> Comparable:
    """Choose among the documents that an analysis has `seen`, for `having` something. It read the text of `fields`.

    A paper with only a title gets other themes and fewer phrases than it would with its abstract. So where the share
    of papers with an abstract changes, only those count. If they are few, only the others do, and keywords decide
    likewise.
    """
    held, lack = {field: corpus.filled(field) for field in fields}, f"too few of their papers have {having}"
    for field in (name for name in ("abstract", "keywords") if name in held):
        is_usual = held[field].mean() >= LEAST_COVERAGE
        if _changes(years, held[field], rng):
            seen = seen & (held[field] == is_usual)
            having = FIELDS[field] if is_usual else f"no {field}"
            lack = f"too {'few' if is_usual else 'many'} of their papers have {FIELDS[field]}"
        if is_usual:
            break
    covered = _covered_years(years, seen)
    noun = "papers" if seen.mean() >= NEARLY_ALL else f"papers with {having}"
    strata = np.zeros(len(corpus), np.int64)
    for marked in held.values():
        strata = 2 * strata + marked
    return Comparable(seen & np.isin(years.of_papers, years.all[covered]), covered, lack, noun, strata)


def _changes(years: Years, held: np.ndarray, rng: np.random.Generator) -> bool:
    counts = years.count(held)
    return bool(ChangeTest(years.papers, [counts.sum()], rng).p_values(counts[None])[0] <= LEVEL)


def _covered_years(years: Years, held: np.ndarray) -> np.ndarray:
    """Say in which years the marked papers have at least half their usual share.

    With fewer they may be those of one journal. A stray early one does not make its year count.
    """
    counts = years.count(held)
    usual = np.sum(counts**2 / np.maximum(years.papers, 1)) / max(counts.sum(), 1)  # as the marked papers see it
    surplus = counts - ADEQUATE * usual * years.papers
    reached = np.append(0, np.cumsum(surplus))
    end = np.argmax(reached - np.minimum.accumulate(reached))  # of the run of years with the greatest surplus
    onset = reached[: end + 1].argmin()
    return (surplus >= 0) & (counts > 0) & (years.all >= years.all[onset])


def coverage(corpus: Corpus, years: Years) -> Findings:
    """Return the table and the figure `coverage`, and a sentence on the fields that older records lack."""
    documents = corpus.documents
    held = {field: corpus.filled(field) for field in FIELDS if field in documents.columns}
    if not held:
        return Findings()
    if "citations" in held:  # an empty cell may be a count of 0
        held["citations"] = corpus.citations().is_not_null().to_numpy()
    counts, kept = {field: years.count(marked) for field, marked in held.items()}, years.papers > 0
    table = pl.concat(
        pl.DataFrame({"field": field, "year": years.all[kept], "papers": each[kept]}).with_columns(
            share=pl.col("papers") / years.papers[kept]
        )
        for field, each in counts.items()
    )
    late = []
    for field in (field for field in _TOLD if field in held and counts[field].sum() >= LEAST_TOLD):
        first = years.all[_covered_years(years, held[field])][0]
        before = years.all < first
        if years.papers[before].sum() >= LEAST_TOLD:
            early, since = (counts[field][part].sum() / years.papers[part].sum() for part in (before, ~before))
            late.append(f"{percent(early)} of the papers before {first} have {FIELDS[field]} ({percent(since)} since)")
    notes = [Note(f"Older records are less complete: {listing(late, None)}.", "coverage")] if late else []
    figures = {"coverage": charts.coverage_by_year(years, counts)} if len(years.all) > 1 else {}
    return Findings(tables={"coverage": table}, figures=figures, captions={"coverage": _CAPTION}, notes=notes)
