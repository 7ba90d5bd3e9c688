"""Cleaning a graph's keywords under the user's own rules, and the tables that account for it."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import polars as pl

from clustrum import Dataset, Graph, UserError
from clustrum.helpers import abridged, term_keys
from clustrum_plugins.corpus.terms.fields import holds_keywords
from clustrum_plugins.corpus.terms.publishers import publisher_bound
from clustrum_plugins.corpus.terms.terms import TermGraph, Terms

NAMED = 3
CAPTIONS = {
    "thesaurus": "The variants that were merged. Edit a copy, and give it as graph.thesaurus with graph.clean=false.",
    "search_terms": "Terms that describe the whole corpus. They link nothing, so as nodes they stay alone.",
    "node_publisher_share": "Terms that nearly all come from one publisher, beyond its share of the corpus. "
    "They may be its index terms, and not the authors' choice.",
}


def named_terms(terms: Terms, typed: tuple[str, ...], merges: pl.DataFrame) -> np.ndarray:
    """Return a mask of the search terms that the user typed, in any of their spellings."""
    keys, wanted = term_keys(terms.names), term_keys(pl.Series(typed, dtype=pl.String))
    merged = wanted.replace(term_keys(merges["label"]), term_keys(merges["replace by"]))
    wanted = wanted.zip_with(wanted.is_in(keys.implode()), merged)
    if len(missing := (~wanted.is_in(keys.implode())).arg_true()):
        commonest = "; ".join(terms.names.gather(np.argsort(-terms.frequency, kind="stable")[:5]))
        raise UserError(f"graph.search_terms: no document has '{typed[missing[0]]}'. The commonest are: {commonest}.")
    return keys.is_in(wanted.implode()).to_numpy()


def publisher_note(dataset: Dataset, terms: Terms, fields: tuple[str, ...]) -> list[str]:
    """Name the commonest terms that are bound to one publisher."""
    if not any(map(holds_keywords, fields)):  # phrases are the authors' own
        return []
    bound = publisher_bound(dataset, terms)
    named = [f"{node} ({publisher}, {own:,} of {total:,})" for node, publisher, own, total in bound.iter_rows()]
    return [f"Nearly all from one publisher, so perhaps its index terms: {abridged(named, NAMED)}."] if named else []


def accounts(
    dataset: Dataset, graph: Graph, terms: Terms, searched: np.ndarray, merges: pl.DataFrame
) -> dict[str, tuple[pl.DataFrame, str]]:
    """Return the tables of CAPTIONS that have rows, each with its caption."""
    tables = {"thesaurus": merges, "search_terms": search_table(terms, searched)}
    if graph.has("incidence") and graph.facts["cleaned"] and any(map(holds_keywords, TermGraph.of(graph).fields)):
        share = pl.col("from_publisher") / pl.col("documents")
        bound = publisher_bound(dataset, TermGraph.of(graph).terms)
        tables["node_publisher_share"] = bound.with_columns(publisher_share=share)
    return {name: (table, CAPTIONS[name]) for name, table in tables.items() if len(table)}


def search_table(terms: Terms, searched: np.ndarray) -> pl.DataFrame:
    """Return the search terms, the commonest first, with their `documents` and `share`."""
    table = pl.DataFrame({"node": terms.names, "documents": terms.frequency}).filter(searched)
    return table.with_columns(share=pl.col("documents") / terms.covered).sort(-pl.col("documents"), "node")


def with_shares(shares: Mapping[str, float]) -> str:
    """Return "a (40%); b (21%)"."""
    return "; ".join(f"{name} ({share:.0%})" for name, share in shares.items())
