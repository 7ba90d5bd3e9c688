"""The strategic diagram of clusters, each under its label."""

import numpy as np
import polars as pl

from clustrum import Findings, Result
from clustrum_plugins.corpus import TermGraph, draw_diagram, holds_keywords, place_clusters, publisher_bound
from clustrum_plugins.papers.coword.reduction import reduce_graph


def strategic_diagram(result: Result, min_size: int | None) -> Findings:
    """Return the table and the diagram of the clusters that have `min_size` members."""
    graph, clustering = result.graph, result.clustering
    # A single node has no density, so where most clusters are single the median would be 0.
    min_size = min_size or (2 if 2 * np.sum(clustering.sizes == 1) > clustering.n_clusters else 1)
    reduced = reduce_graph(graph, clustering, result.job.seed).graph
    themes = place_clusters(graph, clustering, reduced.nodes, min_size)
    which = "Clusters" if min_size == 1 else f"The {len(themes):,} clusters of {min_size} or more members"
    caption = (
        f"{which}, by their links to other clusters (centrality) and within themselves (density), "
        "split at the medians. Motor themes are high on both."
    )
    drawn = themes
    if graph.has("incidence") and (graph := TermGraph.of(graph)).fields and all(map(holds_keywords, graph.fields)):
        bound = publisher_bound(result.dataset, graph.terms).select("publisher", label="node")
        if themes["label"].is_in(bound["label"].implode()).any():
            themes = themes.join(bound, "label", "left", maintain_order="left")
            drawn = themes.with_columns(
                label=pl.when(pl.col("publisher").is_null()).then("label").otherwise("† " + pl.col("label"))
            )
            caption += " † marks a keyword that nearly always comes from one publisher, and may be its index term."
    name, figure = "strategic_diagram", draw_diagram(drawn, np.asarray(reduced.frequency)[themes["cluster"]])
    return Findings(tables={name: themes}, figures={name: figure}, captions={name: caption})
