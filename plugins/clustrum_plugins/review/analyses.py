"""The analyses of a bibliometric review. Each works alone, and imports its work on first use."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from clustrum import Analysis, Citation, Findings, Result, parameter
from clustrum.helpers import listing
from clustrum_plugins.corpus import CALLON_1991
from clustrum_plugins.review.period_list import parse_periods

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Screening(Analysis):
    """Draw the flow of records as a PRISMA-style diagram, and write the clean corpus.

    Writes the tables `flow`, `excluded` and `corpus`. The filters are the dataset's, such as `dataset.types`.
    """

    name = "screening"
    prose_name = "the PRISMA diagram"
    citation = Citation(
        ("Page, Matthew J.", "McKenzie, Joanne E.", "Bossuyt, Patrick M.", "others"),
        2021,
        "The PRISMA 2020 statement: an updated guideline for reporting systematic reviews",
        "BMJ",
        "10.1136/bmj.n71",
        type="article",
        volume=372,
        pages="n71",
    )
    needs = ("documents",)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.corpus import Corpus
        from clustrum_plugins.review.flow import account_for

        return account_for(Corpus(result.dataset))

    def methods_text(self, run: Result) -> str:
        return f"The flow of records was drawn after {self.in_prose()}."  # the dataset describes its filters


_COUNTED = "Papers were counted in full, and fractionally in equal parts."
_COMPARABLE = (
    "Where the share of papers with an abstract (or, failing abstracts, with keywords) changed over the years, only "
    "such papers counted in analyses of text, or only the others if they were under a quarter; and a year was left out "
    "if under half the usual share of its papers could be counted."
)


def _earlier_trend_test(tests: "pl.DataFrame", level: float) -> str:
    """Describe the test behind a stored run's table of trends, if it has no compared papers."""
    return (
        "Each theme's share of the papers in the complete years was tested by a Cochran-Armitage test with linear and "
        f"quadratic scores, with Holm's correction for {tests['p'].count():,} themes, at a level of {level:g}."
    )


def _unfinished(run: Result, table: str) -> str:
    late = sorted(set(run.tables[table].filter(complete=False)["year"])) if table in run.tables else []
    return f", without the unfinished {listing(map(str, late), None)}" if late else ""


@dataclass(frozen=True)
class Description(Analysis):
    """Describe the corpus: its growth, sources, authors, institutions, countries and most cited papers and works.

    It does not depend on the graph or the clusters. A part that the records cannot support is left out with a warning.
    """

    name = "description"
    needs = ("documents",)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.corpus import Corpus
        from clustrum_plugins.review.description import describe

        return describe(Corpus(result.dataset))

    def changes_text(self, earlier: Result, run: Result, counterparts: Mapping[int, int]) -> list[str]:
        from clustrum_plugins.review.changes import new_leaders

        return new_leaders(earlier, run)

    def methods_text(self, run: Result) -> str:
        identifiers = "their identifiers or else by " if run.facts(self.name).get("author_ids") else ""
        sentences = {
            "years": f"Growth is the compound annual rate between the two years named{_unfinished(run, 'years')}.",
            "authors": f"Authors were told apart by {identifiers}their names, co-authors, institutions, subjects and "
            f"years. {_COUNTED}",
            "institutions": "Spellings of an institution were joined across accents, small words and abbreviations, "
            "and within a town across acronyms and the like names that the same authors used.",
            "countries": "A paper counts for each country and institution in its addresses, and is a multi-country "
            "paper if they name several countries.",
            "most_cited": "Citation counts are those of the export. The h-, g- and m-index cover only the papers of "
            "the corpus; m is h over the years from the first of them to the corpus's last. A paper's citations were "
            "also divided by its age in years, and by the mean of the corpus's papers of its year.",
            "cited_references": "Cited works were matched across spellings, and count once for each citing paper.",
        }
        if not run.facts(self.name):  # a stored run that matched names alone
            sentences["authors"] = f"Authors were told apart by name, so namesakes count as one. {_COUNTED}"
            sentences["institutions"] = "Spellings of an institution were joined across accents and abbreviations."
        return " ".join(text for table, text in sentences.items() if table in run.tables)


@dataclass(frozen=True)
class Trends(Analysis):
    """Count each theme's papers by year, and test whether its share rises, declines, or does one and then the other.

    The themes are the run's clusters. If those are of terms, a paper belongs to the one that has most of its terms.
    """

    name = "trends"
    needs = ("documents",)

    level: float = parameter(0.05, minimum=0.001, below=1, help="The chance of any false trend, among all the themes.")

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.trends import find_trends

        return find_trends(result, self.level, rng)

    def changes_text(self, earlier: Result, run: Result, counterparts: Mapping[int, int]) -> list[str]:
        from clustrum_plugins.review.changes import changed_trends

        return changed_trends(earlier, run, counterparts)

    def methods_text(self, run: Result) -> str:
        from clustrum_plugins.review.trend_test import SHUFFLES
        from clustrum_plugins.review.years import span

        by_year, tests = run.tables["theme_years"], run.tables["trends"]
        if "compared_papers" not in tests.columns:
            return _earlier_trend_test(tests, self.level)
        years = by_year.filter("complete", by_year["compared_papers"] > 0)["year"].to_numpy()
        return (
            f"Trends were tested on the {tests['compared_papers'].sum():,} comparable papers of "
            f"{span(years.min(), years.max())}. {_COMPARABLE} For each of the {tests['p_adjusted'].count():,} themes "
            "large enough to test, the two or three spans of years that fit its share best were found by the "
            f"likelihood ratio, and that fit was compared with the best of any theme in {SHUFFLES:,} shuffles of the "
            f"years, at a level of {self.level:g}. A change was reported only if each step of it also held among all "
            "papers of its years, among papers with the same fields, and without the most extreme year of either "
            "span (Mantel-Haenszel tests, one-sided at 1%)."
        )


@dataclass(frozen=True)
class Profiles(Analysis):
    """List each theme's leading authors, sources, countries and cited works, and draw the themes' strategic diagram.

    The themes are the run's clusters, under the names that an analysis such as `themes` gives them.
    """

    name = "profiles"
    prose_name = "a strategic diagram"
    citation = CALLON_1991
    needs = ("documents",)

    leaders: int = parameter(5, minimum=1, maximum=1000, help="How many of each kind to list for a theme.")

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.profiles import profile_themes

        return profile_themes(result, self.leaders)

    def methods_text(self, run: Result) -> str:
        kinds = run.tables["theme_profiles"].columns[3:] if "theme_profiles" in run.tables else []
        leaders = listing([kind.replace("_", " ") for kind in kinds], None)
        sentences = {
            "theme_leaders": f"A theme's leading {leaders} are those with the most papers in it, and at least two.",
            "theme_strategy": f"The themes were placed in {self.in_prose()} by the weight of their links to others "
            "(centrality) and within themselves for each member (density), divided at the medians.",
        }
        return " ".join(text for table, text in sentences.items() if table in run.tables)


@dataclass(frozen=True, kw_only=True)
class OfTerms(Analysis):
    """An analysis of terms in time."""

    needs = ("documents",)

    field: str | None = parameter(
        None,
        help="The terms: a field, or `text` for phrases of titles and abstracts. By default those of the run's graph, "
        "else cleaned keywords if most papers have some, else phrases.",
    )


@dataclass(frozen=True)
class Bursts(OfTerms):
    """Find the years in which a term is far more frequent than usual, by Kleinberg's automaton of two states.

    Each burst is also tested against chance, and a term that nearly all comes from one publisher is marked.
    """

    name = "bursts"
    prose_name = "Kleinberg's automaton of two states"
    citation = Citation(
        ("Kleinberg, Jon",),
        2003,
        "Bursty and hierarchical structure in streams",
        "Data Mining and Knowledge Discovery",
        "10.1023/A:1024940629314",
        type="article",
        volume=7,
        number=4,
        pages="373-397",
    )

    ratio: float = parameter(2.0, above=1, help="A term's rate in a burst, over its overall rate: Kleinberg's s.")
    gamma: float = parameter(1.0, minimum=0, help="The cost of starting a burst. More gives fewer.")
    min_papers: int = parameter(5, minimum=2, help="Look at the terms that this many papers have.")

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.bursts import find_bursts

        return find_bursts(result, self.field, self.min_papers, (self.ratio, self.gamma), rng)

    def methods_text(self, run: Result) -> str:
        return (
            f"Bursts were sought in the {run.facts(self.name)['terms']} that {self.min_papers} or more papers have, "
            "among the comparable papers of the complete years, with "
            f"{self.in_prose(f's = {self.ratio:g}, gamma = {self.gamma:g}')}. A burst "
            "counts as significant by a binomial test, with Bonferroni's correction for the spans of years and a "
            "false discovery rate of 5% among the terms. Bursts that nearly all come from one publisher were marked."
        )


@dataclass(frozen=True)
class Periods(OfTerms):
    """Cluster the terms of each period with the run's clusterer, and show how the clusters continue, split and merge.

    All periods have one vocabulary, and each keeps the same number of its commonest terms. Clusters are linked
    by the inclusion index: the terms that they share, over the terms of the smaller.
    """

    name = "periods"

    periods: int | tuple[str | int, ...] = parameter(
        3, help="How many periods of about equal numbers of papers, or the periods, as in [-2015,2016-2020,2021-]."
    )
    min_inclusion: float = parameter(0.2, above=0, maximum=1, help="Link clusters from this inclusion index.")

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_periods(self.periods)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.periods import follow_clusters

        return follow_clusters(result, self.field, parse_periods(self.periods), self.min_inclusion, rng)

    def methods_text(self, run: Result) -> str:
        periods = run.tables["periods"]
        how = "periods of about equal numbers of papers" if isinstance(self.periods, int) else "periods"
        return (
            f"The comparable papers were cut into {len(periods)} {how} ({', '.join(periods['period'])}). In each, the "
            f"{periods['terms'][0]:,} commonest {run.facts(self.name)['terms']}, other than search terms and those "
            "bound to one publisher, were linked by the cosine of their co-occurrences and clustered as above; "
            "clusters of under three terms were dropped. "
            f"Clusters of consecutive periods were linked if they share two terms and an inclusion index of at least "
            f"{self.min_inclusion:g}. For comparison, this was repeated with the papers' years shuffled."
        )
