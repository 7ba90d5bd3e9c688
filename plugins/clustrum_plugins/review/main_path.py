"""The analysis that finds the chain of citations through which most of a literature's knowledge flows."""

from dataclasses import dataclass

import numpy as np

from clustrum import Analysis, Citation, Findings, Result


@dataclass(frozen=True)
class MainPath(Analysis):
    """Find the chain of citations within the corpus that carries most paths from its first papers to its last.

    Each citation is weighed by its search path count, and the main path is the chain with the largest sum. Where
    papers cite each other in a circle, the citations of a later paper by an earlier one are dropped. A historiograph
    shows the path among the papers most cited within the corpus.
    """

    name = "main_path"
    needs = ("documents",)
    prose_name = "main path analysis"
    citation = Citation(
        ("Batagelj, Vladimir",),
        2003,
        "Efficient algorithms for citation network analysis",
        "arXiv",
        "10.48550/arXiv.cs/0309023",
        type="misc",
    )

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.main_path_search import find_main_path

        return find_main_path(result)

    def methods_text(self, run: Result) -> str:
        return (
            f"For {self.in_prose()}, each citation within the corpus was weighed by its search path count, and the "
            "chain with the largest sum was taken."
        )
