"""The study's figures: the entropy curve, the map of the top-level classes and the map of one class."""

import textwrap
from collections.abc import Mapping

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from clustrum import Findings, Result, create, draw_map
from clustrum.helpers import figure_width, legend_for, method_colours, new_figure
from clustrum_plugins.papers.subject_codes.corpus import CodeCorpus

CODES_ON_MAP = 70
CLUSTERS_IN_LEGEND = 10


def figures(
    results: Mapping[str, Result], corpus: CodeCorpus, mapped_class: str | None, best: Result | None
) -> Findings:
    """Return those of the three figures that the corpus and the finished runs allow."""
    drawn: dict[str, tuple[Figure, str]] = {}
    if "entropy" in results and "entropy" in results["entropy"].record.curves:
        drawn["entropy_curve"] = (
            _entropy_curve(results),
            "The expected entropy after each sweep of the search, and that of the other methods (Figure 3).",
        )
    if corpus.has_classes:
        drawn["top_level_classes"] = (
            _map_of_classes(corpus),
            "The top-level classes. An edge's width is its weight in the document-normalised graph, and the colours "
            "are Leiden's clusters of that graph (Figure 2).",
        )
    if mapped_class is not None:
        method = next((method for method in results if results[method] is best), next(iter(results)))
        name = f"{mapped_class} {corpus.class_names().get(mapped_class, '')}".strip()
        drawn["one_class"] = (
            _map_of_class(corpus, mapped_class, results[method]),
            f"The most used codes of class {name}, coloured by their {method} clusters (Figure 1). "
            "study.map_class chooses another class.",
        )
    return Findings(
        figures={name: figure for name, (figure, _) in drawn.items()},
        captions={name: caption for name, (_, caption) in drawn.items()},
    )


def _entropy_curve(results: Mapping[str, Result]) -> Figure:
    curve = results["entropy"].record.curves["entropy"]
    figure, axes = new_figure(height=1.2 + 0.4 * figure_width(7.5))
    colours = method_colours(result.params["clusterer"] for result in results.values())
    for method, result in sorted(results.items(), key=lambda entry: -entry[1].metrics["expected_entropy"]):
        value = result.metrics["expected_entropy"]
        label, colour = f"{method}  {value:,.5g}", colours[result.params["clusterer"]]
        if method == "entropy":
            axes.plot(list(curve), list(curve.values()), "o-" if len(curve) <= 60 else "-", c=colour, ms=4, label=label)
        else:
            axes.axhline(value, color=colour, linestyle="--", linewidth=1.3, label=label)
    axes.set(xlabel="Sweeps over all codes", ylabel="Expected entropy (nats a code)")
    axes.locator_params(axis="x", integer=True)
    legend_for(figure, *axes.get_legend_handles_labels())
    return figure


def _map_of_classes(corpus: CodeCorpus) -> Figure:
    classes, names = corpus.class_graph(), corpus.class_names()
    groups = create("clusterer", "leiden").cluster(classes, np.random.default_rng(0))
    labels = [textwrap.shorten(f"{code} {names.get(code, '')}", 32, placeholder="…") for code in classes.nodes]
    return draw_map(classes, groups, labels=labels, max_edges=2 * len(classes))


def _map_of_class(corpus: CodeCorpus, mapped_class: str, result: Result) -> Figure:
    codes = corpus.codes.with_row_index().with_columns(cluster=result.clustering.labels)
    members = codes.filter(pl.col("class") == mapped_class).sort("documents", descending=True, maintain_order=True)
    shown = members.head(CODES_ON_MAP)
    text = pl.concat_str(pl.selectors.by_name("code", "name", require_all=False), separator=" ", ignore_nulls=True)
    leaders = shown.unique("cluster", keep="first", maintain_order=True).head(CLUSTERS_IN_LEGEND)
    legend = {
        cluster: f"Cluster {cluster}: {leader}"
        for cluster, leader in leaders.select("cluster", text).iter_rows()
        if result.clustering.sizes[cluster] > 1  # the map greys singletons
    }
    return draw_map(
        corpus.graph,
        result.clustering,
        nodes=shown["index"].to_numpy(),
        labels=corpus.graph.nodes.to_list(),
        legend=legend,
        max_edges=3 * len(shown),
    )
