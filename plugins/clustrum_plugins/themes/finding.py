"""From a run's clusters of papers to all that the analysis reports."""

import numpy as np
import polars as pl

from clustrum import Clustering, Findings, Result, progress
from clustrum_plugins.corpus import FIELDS, Corpus, Namer, TextGraph, words_of
from clustrum_plugins.evaluation import Recurrence
from clustrum_plugins.numerics import places_of
from clustrum_plugins.themes import tables, verdict
from clustrum_plugins.themes.assigning import assigned, has_only_a_title, vectors_of
from clustrum_plugins.themes.decided import (
    CAPTION,
    SUSPECT,
    Decided,
    account,
    colours,
    decided,
    decision_table,
    new_groups,
    suspected,
    suspects,
)
from clustrum_plugins.themes.evidence import text_structure
from clustrum_plugins.themes.groups import Group, Groups
from clustrum_plugins.themes.levels import Levels, flattened
from clustrum_plugins.themes.parents import parents
from clustrum_plugins.themes.unrelated import TIED, has_ties, pointed_out, unrelated_themes, with_strays_apart


def find_themes(
    result: Result, rng: np.random.Generator, *, resamples: int, divide: bool, names_file: str | None
) -> Findings:
    """Divide, name, test and tabulate a run's clusters."""
    graph, corpus = result.graph, Corpus(result.dataset)
    rows, details = places_of(graph.nodes, corpus.ids), tables.details(corpus)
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
    if is_chosen:
        as_found = with_strays_apart(corpus, words, rows, as_found)
    chosen = decided(result.dataset, graph.nodes, as_found, vectors)
    namer = Namer(words, rows, Clustering(chosen.labels).labels)

    clustering, within = _revised(result.clustering, chosen.labels), np.full(len(graph), -1)
    if divide and not is_given:
        within = levels.divide(clustering, for_parts)
    progress("Naming the themes")
    groups = Groups.described(chosen, clustering, within, namer)
    if names_file:
        themes, parts = groups.named_in(names_file, details[rows])
        chosen = chosen.renamed(_with_namesakes(themes, groups, chosen.labels))
        merged = _revised(result.clustering, chosen.labels)
        groups = Groups.described(chosen, merged, groups.parts_in(merged), namer).with_names_of(parts)
    clustering, labels = groups.clustering, groups.clustering.labels
    recurring = levels.resample(clustering, as_found, groups.within, 0 if is_given else resamples, for_resamples)
    placed = details[rows].hstack(tables.ties(graph, labels)).with_columns(corpus.against_year()[rows])
    found = _group_tables(groups, placed, *recurring)

    short_names = [each.short_name for each in groups.themes.values()]
    strays = unrelated_themes(corpus, rows, labels)
    is_stray = np.isin(labels, strays["theme"])
    found["themes"] = found["themes"].with_columns(
        unrelated=pl.col("theme").is_in(strays["theme"].implode()),
        parent=parents(graph.weights, labels, is_stray, short_names),
    )
    is_suspect = suspects(result.dataset, details[rows])
    offered = _offered(chosen, as_found, is_suspect, namer)
    marked = {
        SUSPECT: is_suspect,
        "doubtful": chosen.is_doubtful,
        TIED: has_ties(corpus, rows, is_stray),
        "unrelated": is_stray,
    }
    hints = np.select(list(marked.values()), list(marked), "").astype(object)
    for name, papers in offered:
        hints[papers] = name
    placed = placed.with_columns(
        theme=labels, subtheme=groups.subtheme_of, basis=chosen.basis, hint=pl.Series([*hints])
    )
    names, palette = (
        {number: each.name for number, each in groups.all.items()},
        colours(result.dataset, graph.nodes, labels, as_found),
    )
    found["papers"] = tables.paper_table(details.with_columns(words.languages.str.to_titlecase()), placed, names)
    found["decisions"] = decision_table(result.dataset, found["papers"], palette)
    found["cluster_name"] = found["themes"].select(
        cluster="theme",
        name="name",
        short_name=pl.Series(short_names),
        colour=pl.Series(palette),
    )

    tested = recurring[0].findings(graph.nodes) if recurring[0].clusters.counts.any() else Findings()
    stability = tested.metrics.get("mean_stability")
    warnings = verdict.doubts(len(graph), len(groups.themes), metrics["text_structure"], stability)
    warnings += [
        f"Theme {number}, “{each.name}”, has many papers in {each.foreign}: it may be a language, not a subject."
        for number, each in groups.themes.items()
        if each.foreign
    ]
    captions = {name: text for name, text in {**tables.CAPTIONS, "decisions": CAPTION}.items() if name in found}
    notes = verdict.summary(found["themes"], found["papers"], len(groups.subthemes), tested)
    facts = {"levels": len(levels.ladder), "chosen": bool(is_chosen), "thin": int(is_thin.sum())}
    facts["meaningful"] = verdict.are_themes(len(graph), len(groups.themes), metrics["text_structure"])
    revised = None if clustering is result.clustering else clustering
    return (
        pointed_out(strays, found["themes"]["name"], graph.nodes.filter(is_stray), some_may_belong=TIED in hints)
        | suspected(graph.nodes.filter(is_suspect))
        | Findings(metrics, tables=found, captions=captions, notes=notes, warnings=warnings, clustering=revised)
        | account(chosen, as_found, [(name, graph.nodes.gather(each)) for name, each in offered], graph.nodes)
        | Findings(facts=facts)
        | tested
    )


def _with_namesakes(named: list[Group], groups: Groups, labels: np.ndarray) -> dict[int, str]:
    """Return the new names by label. To give a theme the name that another already has is to merge them."""
    taken = {each.name.casefold() for each in named}
    namesakes = [each for each in groups.themes.values() if each.name.casefold() in taken]
    return {int(labels[each.papers[0]]): each.name for each in (*namesakes, *named)}


def _group_tables(
    groups: Groups, placed: pl.DataFrame, themes: Recurrence, parts: Recurrence
) -> dict[str, pl.DataFrame]:
    def tabulate(level: dict[str, Group], whole: np.ndarray | int, stability: pl.Series) -> pl.DataFrame:
        described = [(each.name, each.description.terms, each.papers) for each in level.values()]
        return tables.group_table(described, placed, whole, stability)

    labels, table = groups.clustering.labels, tabulate(groups.themes, len(placed), themes.clusters.means())
    table.insert_column(0, pl.Series("theme", range(len(table)), pl.Int32))
    low, high = (pl.Series(end).fill_nan(None) for end in themes.clusters.interval())
    found = {"themes": table.with_columns(stability_low=low, stability_high=high)}
    if groups.subthemes:
        firsts = np.array([each.papers[0] for each in groups.subthemes.values()])
        stability = parts.clusters.means().gather(flattened(labels, groups.within)[firsts])
        table = tabulate(groups.subthemes, groups.clustering.sizes[labels[firsts]], stability)
        found["subthemes"] = pl.DataFrame({"theme": labels[firsts], "subtheme": list(groups.subthemes)}).hstack(table)
    return found


def _revised(clustering: Clustering, labels: np.ndarray) -> Clustering:
    """Return the same clustering if these labels only number it anew."""
    revised = Clustering(labels, metrics=clustering.metrics)
    return clustering if np.array_equal(revised.labels, clustering.labels) else revised


def _offered(themes: Decided, found: np.ndarray, is_suspect: np.ndarray, namer: Namer) -> list[tuple[str, np.ndarray]]:
    """Return the name and the papers of each new group that has a subject, and is not mostly like the excluded."""
    if not (groups := [papers for papers in new_groups(themes, found) if is_suspect[papers].mean() <= 0.5]):
        return []
    rest = np.setdiff1d(np.arange(len(found)), np.concatenate(groups))
    described = zip(namer.describe([*groups, rest]), groups, strict=False)
    return [(description.name, papers) for description, papers in described if description.has_subject]
