"""From a run's clusters of papers to all that the analysis reports."""

from __future__ import annotations

from string import ascii_lowercase

import numpy as np
import polars as pl

from clustrum import Findings, Result, progress
from clustrum_plugins.themes import tables
from clustrum_plugins.themes.levels import Levels, flattened
from clustrum_plugins.themes.naming import Namer
from clustrum_plugins.themes.renaming import renamed
from clustrum_plugins.toolkit.partitions.stability import CAPTIONS, graded
from clustrum_plugins.toolkit.text.corpus import words_of
from clustrum_plugins.toolkit.text.words import FIELDS


def find_themes(
    result: Result, rng: np.random.Generator, *, resamples: int, divide: bool, names_file: str | None
) -> Findings:
    """Divide, name, test and tabulate a run's clusters."""
    graph, labels, documents = result.graph, result.clustering.labels, result.dataset.documents
    assert documents is not None
    rows = graph.nodes.replace_strict(documents["id"], np.arange(len(documents))).to_numpy()
    words = words_of(result.dataset, getattr(result.job.graph, "fields", FIELDS))
    levels, is_given = Levels(result), bool(result.job.clusterer.draws_on())
    within = levels.divide(rng) if divide and not is_given else np.full(len(graph), -1)

    progress("Naming the themes")
    namer = Namer(words, rows)
    members = {str(theme): papers for theme, papers in enumerate(result.clustering.members())}
    described = dict(zip(members, namer.describe(list(members.values())), strict=True))
    parts: dict[str, np.ndarray] = {}
    for theme, papers in members.items():
        own = {theme + _letters(part): papers[within[papers] == part] for part in range(within[papers].max() + 1)}
        described |= zip(own, namer.describe(list(own.values())) if own else (), strict=True)
        parts |= own
    names = {number: each.name for number, each in described.items()}
    names = renamed(names, names_file) if names_file else names

    recurring, recurring_parts = levels.resample(within, 0 if is_given else resamples, rng)
    ties = tables.ties(graph, labels)
    details = tables.details(documents)

    def table(groups: dict[str, np.ndarray], whole: np.ndarray | int, stability: pl.Series) -> pl.DataFrame:
        sizes = np.array([len(papers) for papers in groups.values()])
        first = {"name": [names[number] for number in groups], "papers": sizes, "share": sizes / whole}
        terms = ["; ".join(f"{text} {share:.0%}" for text, share in described[number].terms) for number in groups]
        rest = tables.profiles(details[rows], list(groups.values()), ties["pull"].to_numpy())
        return pl.DataFrame(
            {**first, "stability": stability, "grade": graded(stability, sizes), "terms": terms}
        ).hstack(rest)

    themes = table(members, len(graph), recurring.clusters.means())
    found = {"themes": themes.insert_column(0, pl.Series("theme", range(len(themes)), pl.Int32))}
    part_of = np.full(len(graph), None)
    if parts:
        firsts = np.array([papers[0] for papers in parts.values()])
        stability = recurring_parts.clusters.means().gather(flattened(labels, within)[firsts])
        numbers = pl.DataFrame({"theme": labels[firsts], "subtheme": list(parts)})
        found["subthemes"] = numbers.hstack(table(parts, result.clustering.sizes[labels[firsts]], stability))
        for number, papers in parts.items():
            part_of[papers] = number
    placed = pl.DataFrame(
        {"id": graph.nodes, "theme": labels, "subtheme": pl.Series(part_of.tolist(), dtype=pl.String)}
    )
    placed = placed.select(
        "id",
        "theme",
        theme_name=themes["name"].gather(labels),
        subtheme="subtheme",
        subtheme_name=pl.col("subtheme").replace(names),
        second_theme=ties["second_theme"],
        fit=ties["fit"],
    )
    found["papers"] = (
        details.with_columns(language=words.languages.str.to_titlecase())
        .join(placed, "id", "left")
        .select("id", "title", *placed.columns[1:], *tables.DETAILS, "language")
        .with_columns(remark=pl.when(pl.col("theme").is_null()).then(pl.lit("too little text")))
        .sort("theme", "fit", "id", descending=[False, True, False], nulls_last=True)
    )
    found["part_name"] = found["papers"].select(node="id", name="subtheme_name")
    found["cluster_name"] = found["themes"].select(cluster="theme", name="name")
    findings = Findings(tables=found, captions={name: text for name, text in tables.CAPTIONS.items() if name in found})
    if recurring.clusters.counts.any():
        findings |= Findings(
            {"mean_stability": recurring.mean()}, tables=recurring.tables(graph.nodes), captions=CAPTIONS
        )
    return findings


def _letters(number: int) -> str:
    """Count a, b, ..., z, aa. A spreadsheet would take sub-theme 3.10 for 3.1."""
    return (_letters(number // 26 - 1) if number >= 26 else "") + ascii_lowercase[number % 26]
