"""The analyses behind the exhibits that referees expect of a review. Each works alone, and imports its work late."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustrum import Analysis, Citation, Findings, Result, Undefined, UserError, parameter
from clustrum_plugins.review.analyses import OfTerms


@dataclass(frozen=True)
class Production(Analysis):
    """Count the papers of the leading authors, sources, institutions and countries by year."""

    name = "production"
    needs = ("documents",)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.corpus import Corpus
        from clustrum_plugins.review.by_year import production

        return production(Corpus(result.dataset))

    def methods_text(self, run: Result) -> str:
        return ""


@dataclass(frozen=True)
class Words(OfTerms):
    """List the commonest keywords or phrases, and count their papers by year."""

    name = "words"

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.by_year import commonest_words

        return commonest_words(result, self.field)

    def methods_text(self, run: Result) -> str:
        return f"The {run.facts(self.name)['terms']} were counted once for each paper that has them."


@dataclass(frozen=True)
class Bradford(Analysis):
    """Divide the sources into Bradford's three zones, and say whether his law holds."""

    name = "bradford"
    prose_name = "Bradford's law"
    citation = Citation(
        ("Bradford, Samuel C.",),
        1934,
        "Sources of information on specific subjects",
        "Engineering",
        type="article",
        volume=137,
        pages="85-86",
    )
    needs = ("documents",)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.corpus import Corpus
        from clustrum_plugins.review.laws import bradford

        return bradford(Corpus(result.dataset))

    def methods_text(self, run: Result) -> str:
        from clustrum_plugins.review.laws import ALIKE

        return (
            f"For {self.in_prose()}, the sources were ranked and divided into three zones, each as near a third "
            f"of the papers as whole sources allow. We took it to hold if the two multipliers between the zones "
            f"differed by at most {ALIKE - 1:.0%}."
        )


@dataclass(frozen=True)
class Lotka(Analysis):
    """Fit Lotka's law to the authors' numbers of papers, and test the fit."""

    name = "lotka"
    prose_name = "Lotka's law"
    citation = Citation(
        ("Lotka, Alfred J.",),
        1926,
        "The frequency distribution of scientific productivity",
        "Journal of the Washington Academy of Sciences",
        type="article",
        volume=16,
        number=12,
        pages="317-323",
    )
    needs = ("documents",)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.corpus import Corpus
        from clustrum_plugins.review.laws import lotka

        return lotka(Corpus(result.dataset))

    def methods_text(self, run: Result) -> str:
        return (
            f"The exponent of {self.in_prose()} was estimated by maximum likelihood from all authors, and the fit was "
            "judged by the Kolmogorov-Smirnov distance D at the 1% level, which is lenient for an estimated exponent."
        )


@dataclass(frozen=True)
class World(Analysis):
    """Draw the countries' papers, and the pairs of countries that share most, on a map of the world."""

    name = "world"
    needs = ("documents",)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.corpus import Corpus
        from clustrum_plugins.review.world_map import map_world

        return map_world(Corpus(result.dataset))

    def methods_text(self, run: Result) -> str:
        return ""


@dataclass(frozen=True)
class ThreeFields(Analysis):
    """Draw the papers that the ten leading terms of each field share with those of the next."""

    name = "three_fields"
    needs = ("documents",)

    fields: tuple[str, ...] = parameter(
        ("authors", "words", "sources"),
        help="From left to right: authors, sources, institutions, countries, words, or any field, such as references.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 2 <= len(set(self.fields)) == len(self.fields) <= 4:
            raise UserError("analysis.three_fields.fields takes two to four different fields.")

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.three_fields import link_fields

        return link_fields(result, self.fields)

    def methods_text(self, run: Result) -> str:
        return ""


@dataclass(frozen=True)
class ReferenceYears(Analysis):
    """Count the references by the year of the cited work, and name the works behind the peaks."""

    name = "reference_years"
    prose_name = "reference publication year spectroscopy"
    citation = Citation(
        ("Marx, Werner", "Bornmann, Lutz", "Barth, Andreas", "Leydesdorff, Loet"),
        2014,
        "Detecting the historical roots of research fields by reference publication year spectroscopy (RPYS)",
        "Journal of the Association for Information Science and Technology",
        type="article",
        volume=65,
        number=4,
        pages="751-764",
    )
    needs = ("documents",)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.corpus import Corpus
        from clustrum_plugins.review.reference_years import spectroscopy

        return spectroscopy(Corpus(result.dataset))

    def methods_text(self, run: Result) -> str:
        return (
            f"In {self.in_prose()}, a year counted as a peak if its references exceeded the median of the five years "
            "around it by three standard errors of a count."
        )


@dataclass(frozen=True)
class Groups(Analysis):
    """Count your own groups of papers by theme and by year, test their trends, and compare their citations.

    Turn it on with groups=FILE. Writes the tables `groups`, `group_themes` and `group_years`.
    """

    name = "groups"
    shortcut = "file"
    needs = ("documents",)

    file: str | None = parameter(
        None, file=True, help="A table of `group`, `field` and `value`. Any row of a group admits a paper."
    )

    def check(self) -> None:
        from clustrum_plugins.review.group_file import read_groups

        if not self.file:
            raise UserError("The analysis groups needs a file. Add groups=FILE.")
        read_groups(self.file)

    def shared_files(self) -> Mapping[str, Any]:
        from clustrum_plugins.review.group_file import read_groups

        return {"file": read_groups(str(self.file))}

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.groups import compare_groups

        if not self.file:
            raise Undefined("no groups are given (see groups=FILE)")
        return compare_groups(result, self.file, rng)

    def methods_text(self, run: Result) -> str:
        from clustrum_plugins.evaluation import LEVEL

        table = run.tables["groups"]
        text = (
            "We defined our own groups of papers, which may overlap, by their fields or words. A group's share is of "
            "the papers that have those fields, with a 95% score interval."
        )
        if table["p_adjusted"].count():
            text += f" Its trend was tested as a theme's is, at a level of {LEVEL:g} for all groups together."
        if table["against_year"].count():
            text += (
                " Its citations were compared by the mean ratio of each paper's to the mean of its year, with a t "
                "interval on the logarithmic scale."
            )
        return text
