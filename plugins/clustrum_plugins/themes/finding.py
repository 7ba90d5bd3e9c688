"""From a run's clusters of papers to all that the analysis reports."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from clustrum import Clustering, Findings, Result, number_by_size, progress
from clustrum.helpers import letters
from clustrum_plugins.corpus import FIELDS, Description, Namer, Words, words_of
from clustrum_plugins.numerics import places_of
from clustrum_plugins.themes import tables, verdict
from clustrum_plugins.themes.evidence import text_structure
from clustrum_plugins.themes.levels import Levels, flattened
from clustrum_plugins.themes.renaming import Known, new_names

FOREIGN_SHARE = 1 / 3  # of a theme's papers, from which it is said to be of their language


@dataclass(frozen=True)
class _Group:
    """A theme or a sub-theme. `foreign` is the language of many of its papers, if that is not the corpus's."""

    papers: np.ndarray
    description: Description
    foreign: str | None

    @property
    def name(self) -> str:
        return f"[{self.foreign}] {self.description.name}" if self.foreign else self.description.name


def find_themes(
    result: Result, rng: np.random.Generator, *, resamples: int, divide: bool, names_file: str | None
) -> Findings:
    """Divide, name, test and tabulate a run's clusters."""
    graph, labels, documents = result.graph, result.clustering.labels, result.dataset.documents
    assert documents is not None
    rows = places_of(graph.nodes, documents["id"])
    words = words_of(result.dataset, graph.facts.get("text_fields", FIELDS))
    for_parts, for_resamples, for_structure = rng.spawn(3)
    levels, is_given = Levels(result), bool(result.job.clusterer.draws_on())
    within = levels.divide(for_parts) if divide and not is_given else np.full(len(graph), -1)

    progress("Naming the themes")
    details, clustering, parts = tables.details(documents), result.clustering, within
    themes, subthemes = _groups(clustering, parts, words, rows)
    given = _given_names(themes | subthemes, details[rows], names_file) if names_file else {}
    # A name stays with its first paper while the themes of one name are merged, and so numbered anew.
    named_themes = {group.papers[0]: given[number] for number, group in themes.items() if number in given}
    named_parts = {group.papers[0]: given[number] for number, group in subthemes.items() if number in given}
    keys = np.array([given.get(number, group.name).casefold() for number, group in themes.items()])
    if len(set(keys)) < len(keys):
        clustering = Clustering(keys[labels], metrics=clustering.metrics)
        parts = _parts_of_merged(clustering, labels, within)
        themes, subthemes = _groups(clustering, parts, words, rows)
    names = {number: group.name for number, group in (themes | subthemes).items()}
    names |= {str(clustering.labels[paper]): name for paper, name in named_themes.items()}
    names |= {f"{clustering.labels[paper]}{letters(parts[paper])}": name for paper, name in named_parts.items()}

    turns = 0 if is_given else resamples
    recurring, recurring_parts = levels.resample(clustering.labels, within, turns, for_resamples)
    as_resampled, labels = flattened(labels, within), clustering.labels
    placed = details[rows].hstack(tables.ties(graph, labels))

    def tabulate(groups: dict[str, _Group], whole: np.ndarray | int, stability: pl.Series) -> pl.DataFrame:
        described = [(names[number], group.description.terms, group.papers) for number, group in groups.items()]
        return tables.group_table(described, placed, whole, stability)

    found = {"themes": tabulate(themes, len(graph), recurring.clusters.means())}
    found["themes"].insert_column(0, pl.Series("theme", range(len(themes)), pl.Int32))
    low, high = (pl.Series(end).fill_nan(None) for end in recurring.clusters.interval())
    found["themes"] = found["themes"].with_columns(stability_low=low, stability_high=high)
    subtheme_of = pl.repeat(None, len(graph), dtype=pl.String, eager=True)
    if subthemes:
        firsts = np.array([group.papers[0] for group in subthemes.values()])
        stability = recurring_parts.clusters.means().gather(as_resampled[firsts])
        table = tabulate(subthemes, clustering.sizes[labels[firsts]], stability)
        found["subthemes"] = pl.DataFrame({"theme": labels[firsts], "subtheme": list(subthemes)}).hstack(table)
        subtheme_of = pl.Series([f"{a}{letters(b)}" if b >= 0 else None for a, b in zip(labels, parts, strict=True)])
    placed = placed.with_columns(theme=labels, subtheme=subtheme_of)
    found["papers"] = tables.paper_table(details.with_columns(words.languages.str.to_titlecase()), placed, names)
    found["cluster_name"] = found["themes"].select(cluster="theme", name="name")

    metrics = {"text_structure": text_structure(words, rows, for_structure)}
    tested = recurring.findings(graph.nodes) if recurring.clusters.counts.any() else Findings()
    warnings = verdict.doubts(len(graph), len(themes), metrics["text_structure"], tested.metrics.get("mean_stability"))
    warnings += [
        f"Theme {number}, “{names[number]}”, has many papers in {group.foreign}: it may be a language, not a subject."
        for number, group in themes.items()
        if group.foreign
    ]
    captions = {name: text for name, text in tables.CAPTIONS.items() if name in found}
    notes = verdict.summary(found["themes"], found["papers"], len(subthemes), tested)
    merged = None if clustering is result.clustering else clustering
    return (
        Findings(metrics, tables=found, captions=captions, notes=notes, warnings=warnings, clustering=merged) | tested
    )


def _given_names(groups: dict[str, _Group], papers: pl.DataFrame, file: str) -> dict[str, str]:
    titles = papers.select(tables.listed_title()).to_series()
    known = {
        number: Known(group.name, [text for text, _ in group.description.terms], titles.gather(group.papers).to_list())
        for number, group in groups.items()
    }
    return new_names(known, file)


def _parts_of_merged(merged: Clustering, labels: np.ndarray, within: np.ndarray) -> np.ndarray:
    """A merged theme has the sub-themes of its themes, and one that was not divided becomes a sub-theme."""
    parts, pieces = within.copy(), flattened(labels, within)
    has_part = (within >= 0) | ~np.isin(labels, labels[within >= 0])
    for papers in merged.members():
        if np.ptp(labels[papers]):
            kept = papers[has_part[papers]]
            parts[kept] = number_by_size(pieces[kept])
    return parts


def _groups(
    clustering: Clustering, within: np.ndarray, words: Words, rows: np.ndarray
) -> tuple[dict[str, _Group], dict[str, _Group]]:
    """Return the themes and the sub-themes by number, each described against its siblings."""
    namer, main = Namer(words, rows, clustering.labels), words.main_language

    def foreign(papers: np.ndarray) -> str | None:
        spoken = words.languages.gather(rows[papers])
        others = spoken.filter(spoken != main)
        return str(others.mode().min()).title() if len(others) >= FOREIGN_SHARE * len(papers) else None

    def described(members: dict[str, np.ndarray]) -> dict[str, _Group]:
        descriptions = namer.describe(list(members.values())) if members else []
        return {
            number: _Group(papers, description, foreign(papers))
            for (number, papers), description in zip(members.items(), descriptions, strict=True)
        }

    themes = described({str(theme): papers for theme, papers in enumerate(clustering.members())})
    subthemes: dict[str, _Group] = {}
    for number, theme in themes.items():
        parts = within[theme.papers]
        # Letters, since a spreadsheet would take sub-theme 3.10 for 3.1.
        subthemes |= described({number + letters(part): theme.papers[parts == part] for part in range(parts.max() + 1)})
    return themes, subthemes
