"""Bradford's law of the scatter of papers over sources, and Lotka's law of authors' productivity."""

import numpy as np
import polars as pl
from scipy.optimize import minimize_scalar
from scipy.special import zeta

from clustrum import Findings, Note, Undefined
from clustrum.helpers import counted, listing
from clustrum_plugins.corpus import Corpus
from clustrum_plugins.review.charts import BLUE, GREY, PALE, plain_chart, type_size
from clustrum_plugins.review.fields import actors_of

ALIKE = 1.25  # the most by which two multipliers may differ, as a ratio
LEAST_SOURCES, LEAST_AUTHORS = 10, 30
AT_ONE_PERCENT = 1.63  # Kolmogorov's critical distance, times the root of the sample's size


def bradford(corpus: Corpus) -> Findings:
    """Return three zones of sources with a third of the papers each, and whether they grow by one multiplier."""
    sources = actors_of(corpus, "sources")
    papers = np.sort(sources.frequency)[::-1] if sources else np.empty(0, int)
    reached = papers.cumsum()
    zone = 3 * (reached - papers) // max(1, papers.sum())  # the third in which a source's first paper falls
    if len(papers) < LEAST_SOURCES or not (sizes := np.bincount(zone, minlength=3)).all():
        raise Undefined(f"it takes {LEAST_SOURCES} sources, in three zones: export more records, with their sources")
    first, second = sizes[1:] / sizes[:-1]
    holds = bool(max(first, second) <= ALIKE * min(first, second) and min(first, second) > 1)
    columns = {"zone": [1, 2, 3], "sources": sizes, "papers": np.bincount(zone, papers).astype(int)}
    table = pl.DataFrame(columns | {"multiplier": [None, round(first, 2), round(second, 2)]})
    text = (
        f"Bradford's three zones have {listing(f'{size:,}' for size in sizes)} sources, with "
        f"{listing(f'{count:,}' for count in table['papers'])} papers. The multipliers are {first:.1f} and "
        f"{second:.1f}, so his law of a constant multiplier {'holds' if holds else 'does not hold'}."
    )

    figure, axes = plain_chart("Sources, the largest first", "Papers in them", log="x")
    axes.plot(np.arange(len(papers)) + 1, reached, color=BLUE)
    for start, end, name in zip([1, *sizes.cumsum()], sizes.cumsum(), ("Core", "Zone 2", "Zone 3"), strict=False):
        axes.axvspan(start, end, color=PALE, alpha=0.08 if name == "Zone 2" else 0.22, linewidth=0)
        axes.text((start * end) ** 0.5, 1.02 * reached[-1], name, ha="center", va="bottom", size=type_size())
    axes.set(xlim=(0.8, 1.4 * len(papers)), ylim=(0, 1.15 * reached[-1]))
    caption = (
        "Bradford's zones of sources. A multiplier is a zone's sources over those of the zone before. The law is "
        f"taken to hold if the two differ by at most {ALIKE - 1:.0%}."
    )
    return Findings(
        tables={"bradford": table},
        figures={"bradford": figure},
        captions={"bradford": caption},
        notes=[Note(text, "bradford")],
        facts={"holds": holds},
    )


def lotka(corpus: Corpus) -> Findings:
    """Return the authors by their numbers of papers, and how well a power law fits that."""
    authors = actors_of(corpus, "authors")
    if authors is None or len(authors) < LEAST_AUTHORS or authors.frequency.max() < 3:
        raise Undefined(f"it takes {LEAST_AUTHORS} authors, some of them with three papers: export more records")
    counts, mean_log = np.bincount(authors.frequency)[1:], np.log(authors.frequency).mean()
    exponent = float(minimize_scalar(lambda power: power * mean_log + np.log(zeta(power)), bounds=(1.01, 20)).x)
    papers, observed = np.arange(len(counts)) + 1.0, counts / len(authors)
    fitted, squared = (papers**-power / zeta(power) for power in (exponent, 2))
    distance, of_square = (float(np.abs((observed - each).cumsum()).max()) for each in (fitted, squared))
    critical = AT_ONE_PERCENT / len(authors) ** 0.5

    def verdict(found: float) -> str:
        return f"{'fits' if found <= critical else 'does not fit'} (D = {found:.3f}"

    text = (
        f"For the papers of the {counted(len(authors), 'authors')}, Lotka's law with the "
        f"estimated exponent of {exponent:.2f} {verdict(distance)}, against a critical {critical:.3f}), and his "
        f"inverse square {verdict(of_square)})."
    )
    shares = {"share": observed, "fitted_share": fitted, "inverse_square_share": squared}
    table = pl.DataFrame({"papers": papers.astype(int), "authors": counts, **shares}).filter(counts > 0)

    figure, axes = plain_chart("Papers", "Authors with so many", log="xy")
    axes.plot(papers[counts > 0], counts[counts > 0], "o", color=BLUE, markersize=3.5, label="Observed")
    axes.plot(papers, fitted * len(authors), color="black", linewidth=0.9, label=f"Exponent {exponent:.2f}")
    axes.plot(papers, squared * len(authors), "--", color=GREY, linewidth=0.9, label="Exponent 2")
    axes.set_ylim(bottom=0.6)
    axes.legend(frameon=False, fontsize=type_size(), loc="upper right")
    caption = "Authors by their number of papers in the corpus, beside Lotka's law with a fitted exponent and with 2."
    return Findings(
        tables={"lotka": table},
        figures={"lotka": figure},
        captions={"lotka": caption},
        notes=[Note(text, "lotka")],
        facts={"exponent": exponent, "distance": distance, "critical": critical, "holds": distance <= critical},
    )
