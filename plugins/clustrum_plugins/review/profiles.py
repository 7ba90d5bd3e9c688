"""Who and what leads each theme, and where the themes stand among one another."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from clustrum import Findings, Note, Result, Undefined
from clustrum.helpers import listing
from clustrum_plugins.corpus import Corpus, Terms, draw_diagram, place_clusters
from clustrum_plugins.evaluation import Clusters
from clustrum_plugins.review.fields import actors_of, lack_of_references
from clustrum_plugins.review.formatting import quoted

LEAST_MEMBERS, NAMED = 3, 5
_QUADRANTS = {
    "motor": "both cohesive and well linked to others (motor themes)",
    "niche": "cohesive but apart (niche themes)",
}
STRATEGY = (
    "by their links to others (centrality, which grows with size) and within themselves for each member (density), "
    "split at the medians. Areas follow their sizes. The quadrants have their customary names, which say nothing of "
    "change in time."
)
_CAPTIONS = {
    "theme_profiles": "Who and what leads each theme, with their papers in it.",
    "theme_leaders": "The same, a row each. Share is of the theme's papers, and lift is that share over the corpus's.",
    "theme_strategy": f"Themes {STRATEGY}",
}


def profile_themes(result: Result, most: int) -> Findings:
    """Return the `most` leaders of each kind for each theme, and the strategic diagram."""
    corpus, themes = Corpus(result.dataset), Clusters.of(result)
    kinds = {kind: actors_of(corpus, kind) for kind in ("authors", "sources", "countries")}
    kinds["cited_works"] = None if lack_of_references(corpus) else corpus.cited_works().terms
    findings = Findings()
    if found := {kind: _leaders(themes, terms, most) for kind, terms in kinds.items() if terms}:
        findings = _tabulated(themes, found)
    if lacking := [kind.replace("_", " ") for kind, terms in kinds.items() if not terms]:
        warning = f"The themes' profiles lack {listing(lacking)}: export full records, with addresses and references."
        findings |= Findings(warnings=[warning])
    try:
        findings |= _strategy(result, themes)
    except Undefined as reason:
        if not found:
            raise
        findings |= Findings(warnings=[f"No strategic diagram, as {reason}: export more records."])
    return findings | Findings(captions={name: _CAPTIONS[name] for name in findings.tables})


def _leaders(themes: Clusters, terms: Terms, most: int) -> pl.DataFrame:
    held = terms.holdings()
    held = held.with_columns(theme=themes.of_papers[held["paper"].to_numpy()]).filter(pl.col("theme") >= 0)
    table = held.group_by("theme", "term").len("papers").filter(pl.col("papers") > 1)
    theme, term = table["theme"].to_numpy(), table["term"].to_numpy()
    share = table["papers"] / themes.sizes[theme]
    lift = share / (terms.frequency[term] / len(themes.of_papers))
    table = table.with_columns(name=terms.names.gather(term), share=share, lift=lift.round(2))
    table = table.sort("theme", "papers", "lift", "name", descending=[False, True, True, False])
    return table.filter(pl.row_index().over("theme") < most).select("theme", "name", "papers", "share", "lift")


def _tabulated(themes: Clusters, found: dict[str, pl.DataFrame]) -> Findings:
    profiles = pl.DataFrame({"theme": np.arange(len(themes)), "name": themes.names, "papers": themes.sizes})
    for kind, table in found.items():
        listed = table.group_by("theme").agg(pl.format("{} ({})", "name", "papers").str.join("; ").alias(kind))
        profiles = profiles.join(listed, "theme", "left", maintain_order="left")
    leaders = pl.concat(table.insert_column(1, pl.lit(kind).alias("kind")) for kind, table in found.items())
    tables = {"theme_profiles": profiles, "theme_leaders": leaders.sort("theme", maintain_order=True)}
    return Findings(tables=tables)


def strategy(result: Result, clusters: Clusters) -> tuple[pl.DataFrame, Figure]:
    """Return the clusters' places in the strategic diagram, and the diagram."""
    table = place_clusters(result.graph, result.clustering, clusters.names, LEAST_MEMBERS)
    marked = table.with_columns(label=clusters.marked_names[table["cluster"]])
    return table, draw_diagram(marked, table["size"].to_numpy(), result.palette)


def _strategy(result: Result, themes: Clusters) -> Findings:
    table, figure = strategy(result, themes)
    table = table.rename({"cluster": "theme", "label": "name"})
    firm = table.filter(~(themes.is_unstable | themes.is_unrelated)[table["theme"]])
    clauses = [
        f"{listing([quoted(name) for name in names], NAMED)} {'are' if len(names) > 1 else 'is'} {meaning}"
        for quadrant, meaning in _QUADRANTS.items()
        if len(names := firm.filter(quadrant=quadrant)["name"])
    ]
    named = firm.filter(pl.col("quadrant").is_in(["motor", "niche"]))["theme"]
    papers = result.dataset.names.filter(np.isin(themes.of_papers, named))
    notes = [Note(f"In the strategic diagram, {'; '.join(clauses)}.", "theme_strategy", papers)]
    return Findings(
        tables={"theme_strategy": table},
        figures={"theme_strategy": figure},
        notes=notes * (len(table) > 3 and bool(clauses)),
    )
