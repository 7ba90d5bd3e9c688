"""The analysis that draws MST-kNN's forest."""

from dataclasses import dataclass

import numpy as np

from clustrum import Analysis, Findings, Result, Undefined


@dataclass(frozen=True)
class Forest(Analysis):
    """Draw the edges that MST-kNN kept: a tree for each cluster.

    Points in the plane are drawn where they are, and other trees are laid out. Of a large forest it shows a connected
    piece of each of the largest trees, and says so.
    """

    name = "forest"

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        if "forest" not in result.tables:
            raise Undefined("only clusterer=mst_knn leaves a forest")
        from clustrum_plugins.papers.mst_knn.forest_figure import draw_forest

        figure, caption = draw_forest(result.graph, result.clustering, result.tables["forest"])
        return Findings(figures={"forest": figure}, captions={"forest": caption})

    def methods_text(self, run: Result) -> str:
        return ""  # a drawing, whose caption says what it shows
