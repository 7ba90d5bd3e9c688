"""From a run's clusters of papers to all that the analysis reports."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from clustrum import Clustering, Findings, Result, number_by_size, progress
from clustrum.helpers import letters
from clustrum_plugins.corpus import FIELDS, Corpus, Description, Namer, TextGraph, words_of
from clustrum_plugins.numerics import places_of
from clustrum_plugins.themes import tables, verdict
from clustrum_plugins.themes.assigning import assigned, has_only_a_title, vectors_of
from clustrum_plugins.themes.decided import (
    CAPTION,
    SUSPECT,
    Decided,
    account,
    decided,
    decision_table,
    new_groups,
    suspected,
    suspects,
)
from clustrum_plugins.themes.evidence import text_structure
from clustrum_plugins.themes.levels import Levels, flattened
from clustrum_plugins.themes.parents import parents
from clustrum_plugins.themes.renaming import Known, new_names
from clustrum_plugins.themes.unrelated import pointed_out, unrelated_themes

FOREIGN_SHARE = 1 / 3  # of a theme's papers, from which it is said to be of their language


@dataclass(frozen=True)
class _Group:
    """A theme or a sub-theme. `foreign` is the language of many of its papers, if that is not the corpus's."""

    papers: np.ndarray
    description: Description
    foreign: str | None
    given: str | None = None

    @property
    def name(self) -> str:
        return self.given or (f"[{self.foreign}] " if self.foreign else "") + self.description.name


def find_themes(
    result: Result, rng: np.random.Generator, *, resamples: int, divide: bool, names_file: str | None
) -> Findings:
    """Divide, name, test and tabulate a run's clusters."""
    graph, documents = result.graph, result.dataset.documents
    assert documents is not None
    rows = places_of(graph.nodes, documents["id"])
    words = words_of(result.dataset, graph.facts.get("text_fields", FIELDS))
    for_parts, for_resamples, for_structure, for_choice = rng.spawn(4)
    is_given = bool(result.job.clusterer.draws_on())
    is_thin = has_only_a_title(words, rows) & isinstance(graph, TextGraph) & (not is_given)
    levels, vectors = Levels(result, np.flatnonzero(~is_thin)), vectors_of(graph, words, rows)
    metrics = {"text_structure": text_structure(words, rows, for_structure)}
    # Shuffled words too have islands that recur, round a rare term.
    is_noise = isinstance(graph, TextGraph) and metrics["text_structure"] < verdict.NO_STRUCTURE
    is_chosen = resamples > 0 and levels.may_choose and not is_noise
    as_found = np.full(len(graph), -1)
    as_found[levels.core] = levels.found(for_choice, choose=is_chosen)
    as_found = assigned(vectors, as_found)[0]
    chosen = decided(result.dataset, graph.nodes, as_found, vectors)
    clustering = divided = _revised(result.clustering, chosen.labels)
    labels = clustering.labels
    parts = within = levels.divide(clustering, for_parts) if divide and not is_given else np.full(len(graph), -1)

    progress("Naming the themes")
    details, namer = tables.details(documents), Namer(words, rows, labels)
    themes, subthemes = _groups(clustering, parts, namer)
    own = {number: chosen.names.get(chosen.labels[group.papers[0]]) for number, group in themes.items()}
    themes = {number: replace(group, given=own[number]) for number, group in themes.items()}
    given = _given_names(themes | subthemes, details[rows], names_file) if names_file else {}
    given = {number: name for number, name in own.items() if name} | given
    # A name stays with its first paper while the themes of one name are merged, and so numbered anew.
    named_themes = {group.papers[0]: given[number] for number, group in themes.items() if number in given}
    named_parts = {group.papers[0]: given[number] for number, group in subthemes.items() if number in given}
    keys = np.array([given.get(number, group.name).casefold() for number, group in themes.items()])
    if len(set(keys)) < len(keys):
        clustering = _revised(clustering, keys[labels])
        parts = _parts_of_merged(clustering, labels, within)
        themes, subthemes = _groups(clustering, parts, namer)
    names = {number: group.name for number, group in (themes | subthemes).items()}
    names |= {str(clustering.labels[paper]): name for paper, name in named_themes.items()}
    names |= {f"{clustering.labels[paper]}{letters(parts[paper])}": name for paper, name in named_parts.items()}

    turns = 0 if is_given else resamples
    recurring, recurring_parts = levels.resample(clustering.labels, as_found, divided, within, turns, for_resamples)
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
    strays = unrelated_themes(Corpus(result.dataset), rows, labels)
    is_stray = np.isin(labels, strays["theme"])
    found["themes"] = found["themes"].with_columns(
        unrelated=pl.col("theme").is_in(strays["theme"].implode()),
        parent=parents(graph.weights, labels, is_stray, namer),
    )
    offered = _offered(chosen, as_found, namer)
    hints = np.select([chosen.is_doubtful, is_stray], ["doubtful", "unrelated"], "").astype(object)
    for name, papers in offered:
        hints[papers] = name
    hints[is_suspect := suspects(result.dataset, details[rows])] = SUSPECT
    placed = placed.with_columns(theme=labels, subtheme=subtheme_of, basis=chosen.basis, hint=pl.Series(list(hints)))
    found["papers"] = tables.paper_table(details.with_columns(words.languages.str.to_titlecase()), placed, names)
    found["decisions"] = decision_table(result.dataset, found["papers"])
    found["cluster_name"] = found["themes"].select(cluster="theme", name="name")

    tested = recurring.findings(graph.nodes) if recurring.clusters.counts.any() else Findings()
    warnings = verdict.doubts(len(graph), len(themes), metrics["text_structure"], tested.metrics.get("mean_stability"))
    warnings += [
        f"Theme {number}, “{names[number]}”, has many papers in {group.foreign}: it may be a language, not a subject."
        for number, group in themes.items()
        if group.foreign
    ]
    captions = {name: text for name, text in {**tables.CAPTIONS, "decisions": CAPTION}.items() if name in found}
    notes = verdict.summary(found["themes"], found["papers"], len(subthemes), tested)
    facts = {"levels": len(levels.ladder), "chosen": bool(is_chosen), "thin": int(is_thin.sum())}
    revised = None if clustering is result.clustering else clustering
    return (
        pointed_out(strays, found["themes"]["name"], graph.nodes.filter(is_stray))
        | suspected(graph.nodes.filter(is_suspect))
        | Findings(metrics, tables=found, captions=captions, notes=notes, warnings=warnings, clustering=revised)
        | account(chosen, as_found, [(name, graph.nodes.gather(each)) for name, each in offered], graph.nodes)
        | Findings(facts=facts)
        | tested
    )


def _revised(clustering: Clustering, labels: np.ndarray) -> Clustering:
    """Return the same clustering if these labels only number it anew."""
    revised = Clustering(labels, metrics=clustering.metrics)
    return clustering if np.array_equal(revised.labels, clustering.labels) else revised


def _offered(themes: Decided, found: np.ndarray, namer: Namer) -> list[tuple[str, np.ndarray]]:
    """Return the name and the papers of each new group that has a subject."""
    if not (groups := new_groups(themes, found)):
        return []
    rest = np.setdiff1d(np.arange(len(found)), np.concatenate(groups))
    described = zip(namer.describe([*groups, rest]), groups, strict=False)
    return [(description.name, papers) for description, papers in described if description.has_subject]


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


def _groups(clustering: Clustering, within: np.ndarray, namer: Namer) -> tuple[dict[str, _Group], dict[str, _Group]]:
    """Return the themes and the sub-themes by number, each described against its siblings."""
    words, rows = namer.phrases.words, namer.rows
    main = words.main_language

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
