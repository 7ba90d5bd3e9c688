"""The analysis that turns clusters of papers into themes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from clustrum import Analysis, Findings, Result, Score, Undefined, parameter
from clustrum.helpers import counted
from clustrum_plugins.evaluation import HENNIG_2007, resamples_asked, stability_methods


@dataclass(frozen=True)
class Themes(Analysis):
    """Name clusters of papers, divide them into sub-themes, and test how far both survive resampling the papers.

    Writes the tables `themes`, `subthemes`, `papers` and `decisions`. Its themes and names are the run's clusters.
    """

    name = "themes"
    needs = ("documents",)
    gives = ("clusters", "names", "stability")
    citation = HENNIG_2007
    scores: ClassVar[Mapping[str, Score]] = {"text_structure": Score(depends_on_graph=False, ranks=False)}

    resamples: int = parameter(
        10, minimum=0, maximum=1000, help="Bootstrap samples that test stability; 0 for none. bootstrap=N overrides it."
    )
    subthemes: bool = parameter(True, help="Divide each theme by the same clusterer.")
    names: str | None = parameter(
        None, file=True, help="A table that renames themes: `theme` and `name`. Themes of one name become one."
    )

    def check(self) -> None:
        if self.names:
            from clustrum_plugins.themes.renaming import read_names

            read_names(self.names)

    def shared_files(self) -> Mapping[str, Any]:
        from clustrum_plugins.themes.renaming import read_columns

        return {"names": read_columns(self.names)} if self.names else {}

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        if result.graph.node_kind != "documents":
            raise Undefined("the graph's nodes are not papers (see graph=text)")
        from clustrum_plugins.themes.finding import find_themes

        resamples = resamples_asked(result.job, self.resamples)
        return find_themes(result, rng, resamples=resamples, divide=self.subthemes, names_file=self.names)

    def methods_text(self, run: Result) -> str:
        from clustrum_plugins.themes.levels import CHOOSING_SAMPLES, LEAST_DIVIDED, LEAST_PAPERS, LEAST_SHARE
        from clustrum_plugins.themes.support import LADDER

        facts, sentences = run.facts(self.name), []
        if thin := facts.get("thin"):
            sentences.append(
                f"The {counted(thin, 'papers')} with only a title made no themes, and were assigned to those of the "
                "others by a linear support vector machine on the same terms."
            )
        if facts.get("chosen"):
            sentences.append(
                f"The papers were clustered again at {facts['levels']} resolutions, from {LADDER[0]} to {LADDER[-1]} "
                f"times that one. Of all these clusters, those that recurred best in {CHOOSING_SAMPLES} bootstrap "
                "samples were taken as themes, small and well-separated ones first and otherwise the larger, and each "
                "paper joined the theme that held it most often. Other samples then tested them."
            )
        taken = "Each theme was" if facts.get("chosen") else "Each cluster was taken as a theme, and"
        sentences.append(f"{taken} named by phrases both frequent in it and rare elsewhere.")
        sentences += _decisions(facts)
        if self.names:
            sentences.append("Some names were replaced by our own, and any themes given one name were merged.")
        if "subthemes" in run.tables:
            sentences.append(
                f"The papers of each theme of {LEAST_DIVIDED} or more were clustered again among themselves, by the "
                f"same method at its default granularity, and a part with under {LEAST_PAPERS} papers or "
                f"{LEAST_SHARE:.0%} of the theme joined the one that it was most tied to. This gave "
                f"{counted(len(run.tables['subthemes']), 'sub-themes')}."
            )
        if "cluster_stability" in run.tables and (self.resamples or facts.get("resamples")):
            sentences.append(stability_methods(run, self.name, self.resamples))
        return " ".join(sentences)


def _decisions(facts: Mapping[str, Any]) -> list[str]:
    if not (decided := facts.get("decided")):
        return []
    sentences = [
        f"We then set or accepted the themes of {counted(decided, 'papers')}. To check these themes against "
        "the final clustering, we matched each cluster to its most common theme. The match agreed with our theme for "
        f"{decided - facts['elsewhere']:,} of these papers ({1 - facts['elsewhere'] / decided:.1%}), and "
        f"{counted(facts['joining'], 'themes')} matched several clusters."
    ]
    if facts["assigned"]:
        sentences.append(
            f"The other {counted(facts['assigned'], 'papers')} were assigned to our themes by a linear support vector "
            f"machine on the same terms, {facts['doubtful']:,} of them by a narrow margin."
        )
    return sentences
