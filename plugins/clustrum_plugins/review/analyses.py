"""The analyses of a bibliometric review. Each works alone, and imports its work on first use."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from clustrum import Analysis, Findings, Result, parameter


@dataclass(frozen=True)
class Screening(Analysis):
    """Draw the flow of records as a PRISMA-style diagram, and write the clean corpus.

    Writes the tables `flow`, `excluded` and `corpus`. The filters are the dataset's, such as `dataset.types`.
    """

    name = "screening"
    needs = ("documents",)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.flow import account_for

        return account_for(result.dataset)

    def methods_text(self, run: Result) -> str:
        return "The flow of records was drawn after the PRISMA diagram."  # the dataset describes its filters


@dataclass(frozen=True, kw_only=True)
class InTime(Analysis):
    """An analysis that sets unfinished years apart."""

    needs = ("documents",)

    last_year: int | None = parameter(
        None, minimum=1500, help="The last complete year. By default a last year with far fewer papers is unfinished."
    )


def _unfinished(run: Result, table: str) -> str:
    late = sorted(set(run.tables[table].filter(complete=False)["year"])) if table in run.tables else []
    return f", without the unfinished {' and '.join(map(str, late))}" if late else ""


@dataclass(frozen=True)
class Description(InTime):
    """Describe the corpus: its growth, sources, authors, institutions, countries and most cited papers and works.

    It does not depend on the graph or the clusters. A part that the records cannot support is left out with a warning.
    """

    name = "description"

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.description import describe

        return describe(result.dataset, self.last_year)

    def methods_text(self, run: Result) -> str:
        sentences = {
            "years": f"Growth is the compound annual rate from the first year to the last{_unfinished(run, 'years')}.",
            "authors": "Authors were told apart by family name, initials and first given name, so namesakes count as "
            "one. Papers were counted in full, and fractionally in equal parts.",
            "countries": "A paper counts for each country and institution in its addresses, and is a multi-country "
            "paper if they name several countries.",
            "most_cited": "Citation counts are those of the export, and h-indices cover only the papers of the corpus. "
            "A paper's citations were also divided by its age in years, and by the mean of the corpus's papers of its "
            "year.",
            "cited_references": "Cited works were matched across spellings, and count once for each citing paper.",
        }
        return " ".join(text for table, text in sentences.items() if table in run.tables)


@dataclass(frozen=True)
class Trends(InTime):
    """Count each theme's papers by year, and test whether its share rises, declines, or does one and then the other.

    The themes are the run's clusters. If those are of terms, a paper belongs to the one that has most of its terms.
    """

    name = "trends"

    level: float = parameter(0.05, above=0, below=1, help="The chance of any false trend, among all the themes.")

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.trends import find_trends

        return find_trends(result, self.level, self.last_year)

    def methods_text(self, run: Result) -> str:
        return (
            f"Each theme's share of the papers by year was tested{_unfinished(run, 'theme_years')}, by a "
            "Cochran-Armitage test with linear and quadratic scores of the years' mid-ranks, "
            "with Holm's correction for the "
            f"{run.tables['trends']['p'].count():,} themes large enough to test, at a level of {self.level:g}. "
            "A change is reported as the shares in the two or three spans of years that fit it best."
        )
