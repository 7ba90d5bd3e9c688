"""Reference publication year spectroscopy: the years in which the most cited works stand out."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from numpy.lib.stride_tricks import sliding_window_view

from clustrum import Findings, Note, Undefined
from clustrum.helpers import listing
from clustrum_plugins.corpus import Corpus
from clustrum_plugins.review.charts import BLUE, GREY, plain_chart, type_size, year_axis
from clustrum_plugins.review.fields import lack_of_references
from clustrum_plugins.review.formatting import percent

WINDOW = 5  # years
BEYOND_CHANCE = 3  # standard errors of a count
PEAKS, WORKS_A_PEAK, NAMED = 10, 3, 3
EARLIEST, DRAWN_SHARE = 1500, 0.998
_CAPTIONS = {
    "reference_years": "The references by the year of the cited work. Deviation is from the median of five years.",
    "spectrogram": "The references by the year of the cited work, on a logarithmic scale, and the median of five "
    "years (grey). The clearest peaks are marked.",
    "reference_peaks": "The years whose works are cited far more than those of the years around, and the most cited "
    "works of each. Share is of the references to that year.",
}


def spectroscopy(corpus: Corpus) -> Findings:
    """Return the references by year, and the works behind the peaks."""
    if lack := lack_of_references(corpus):
        raise Undefined(lack[0].lower() + lack[1:].removesuffix("."))
    latest = np.max(corpus.years().drop_nulls().to_numpy(), initial=0) or 2200
    works = corpus.works().filter(pl.col("year").is_between(EARLIEST, int(latest) + 1))
    if works["year"].n_unique() < WINDOW:
        raise Undefined("the references have too few years: export from Web of Science or Scopus")
    dated = works["year"].to_numpy().astype(int)
    counts = np.bincount(dated - dated.min(), works["citing_papers"]).astype(int)
    years = dated.min() + np.arange(len(counts))
    median = np.median(sliding_window_view(np.pad(counts, WINDOW // 2), WINDOW), axis=1).astype(int)
    table = pl.DataFrame({"year": years, "references": counts, "median": median, "deviation": counts - median})
    clearness = (counts - median) / np.sqrt(median + 1)
    peaks = np.sort(np.argsort(-clearness, kind="stable")[: min(PEAKS, np.sum(clearness > BEYOND_CHANCE))])

    behind = (
        table[peaks]
        .drop("median")
        .join(
            works.select(pl.col("year").cast(pl.Int64), "work", "citing_papers", "reference"),
            "year",
            maintain_order="left_right",
        )
        .filter(pl.row_index().over("year") < WORKS_A_PEAK)
        .with_columns(share=pl.col("citing_papers") / pl.col("references"))
        .select(pl.exclude("reference"), "reference")
    )
    tables, notes = {"reference_years": table}, []
    if len(peaks):
        tables["reference_peaks"] = behind
        clearest = years[peaks[np.argsort(-clearness[peaks], kind="stable")[:NAMED]]]
        leading = behind.filter(pl.col("year").is_first_distinct(), pl.col("year").is_in(clearest.tolist()))
        named = [
            f"{year} ({work} has {percent(share)}{'' if place else ' of its references'})"
            for place, (year, work, share) in enumerate(leading.select("year", "work", "share").rows())
        ]
        peak = "peaks are" if named[1:] else "peak is"
        text = f"Among the years of the cited works, the clearest {peak} {listing(named)}."
        citing = corpus.ids.filter(corpus.cited_works().terms.holders(leading["work"]))
        notes.append(Note(text, "spectrogram", citing))
    figures = {"spectrogram": _draw(years, counts, median, peaks)}
    captions = {name: _CAPTIONS[name] for name in (*tables, *figures)}
    return Findings(tables=tables, figures=figures, captions=captions, notes=notes)


def _draw(years: np.ndarray, counts: np.ndarray, median: np.ndarray, peaks: np.ndarray) -> Figure:
    figure, axes = plain_chart("Year of the cited work", "References", log="y")
    start = max(0, min([np.searchsorted(counts.cumsum(), (1 - DRAWN_SHARE) * counts.sum()), *peaks]) - WINDOW)
    axes.plot(years[start:], median[start:].clip(0.5), color=GREY, linewidth=0.7)
    axes.plot(years[start:], counts[start:].clip(0.5), color=BLUE, linewidth=1.1)
    axes.plot(years[peaks], counts[peaks], "o", color="black", markersize=2.5)
    apart = (len(years) - start) / (figure.get_figwidth() - 0.8) * type_size() / 65  # the years that a label covers
    labelled: list[int] = []
    for peak in sorted(peaks, key=lambda peak: median[peak] - counts[peak]):
        if all(abs(peak - other) >= apart for other in labelled):
            place = years[peak], counts[peak]
            axes.annotate(
                str(years[peak]), place, (0, 4), textcoords="offset points", rotation=90, ha="center", size=type_size()
            )
            labelled.append(peak)
    axes.set_ylim(0.8, counts.max() ** 1.25 * 2)
    year_axis(axes)
    return figure
