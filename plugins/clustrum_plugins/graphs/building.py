"""Building the two graphs of an incidence matrix: that of its terms, and that of its documents."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Dataset, Graph, SparseDistances, UserError
from clustrum_plugins.graphs.vocabulary import Vocabulary, vocabulary
from clustrum_plugins.toolkit.node_order import natural_order
from clustrum_plugins.toolkit.terms.code_names import code_names
from clustrum_plugins.toolkit.terms.codes import reference_classes
from clustrum_plugins.toolkit.terms.pairs import FEWER_PAIRS, document_weights, keep_entries, set_distances, weigh
from clustrum_plugins.toolkit.terms.terms import USUAL_FIELDS, TermGraph, Terms

MAX_TERMS_IN_DOCUMENT = 10_000
# The default least frequency is the first of these that leaves at least so many terms.
ENOUGH_TERMS = {5: 100, 4: 100, 3: 100, 2: 25}
FEWER_COUPLES = "Set graph.max_frequency to ignore common terms, or raise graph.min_count."


@dataclass(frozen=True)
class Links:
    """How what two nodes share becomes an edge or a distance."""

    weight: str
    distance: str
    min_count: int
    threshold: float


def term_graph(
    dataset: Dataset, words: Vocabulary, links: Links, min_frequency: int | None, names: str | None, only_largest: bool
) -> Graph:
    """Return the graph, whose pairs are counted when a view first needs them."""
    least = min_frequency or default_min_frequency(words)
    terms = dataset.memo(("kept terms", words, least), lambda: _frequent(words.terms, least, dataset))
    notes = list(words.notes)
    if len(terms) < len(words.terms):
        notes.append(f"The graph keeps the {len(terms):,} that occur in {least} or more (graph.min_frequency={least}).")
    notes += _edge_rules(links)

    captions, warnings = None, list(words.warnings)
    if terms.incidence.nnz == terms.covered:
        warnings.append(
            "No document has two of the graph's terms, so it has no edges. If a cell lists several, name what parts "
            """them, as in "dataset.separator='/'". If a table has a row for each term, name the column that tells """
            "its documents apart, as in 'dataset.columns={id:Paper}'."
        )
    weights = None
    if only_largest:
        weights = _weights(links, terms, FEWER_PAIRS)
        inside = _largest_component(weights)
        notes.append(f"The largest connected component has {inside.sum():,} of them, and only it is kept.")
        terms, weights = terms.select(inside), weights[inside][:, inside]
    if words.captions is not None and len(words.captions):
        captions = terms.names.to_frame().join(words.captions, "node", "left", maintain_order="left")["caption"]
    if names:
        captions = code_names(names, terms.names)
        named = f"{names} names {captions.count():,} of the {len(terms):,} terms."
        (notes if captions.count() else warnings).append(named)

    return TermGraph(
        terms,
        words.terms,
        lambda: _weights(links, terms, FEWER_PAIRS) if weights is None else weights,
        distances=lambda: _distances(links, terms, "Raise graph.min_frequency."),
        reference=reference_classes(terms.names) if words.fields == ("codes",) else None,
        notes=notes,
        captions=captions,
        warnings=warnings,
    )


def shared_terms(
    dataset: Dataset, field: str | tuple[str, ...] | None, thesaurus: str | None, match_works: bool
) -> Vocabulary:
    """Return the terms by which documents are coupled."""
    return vocabulary(dataset, field, thesaurus, usual=("references", *USUAL_FIELDS), match_works=match_works)


def document_graph(dataset: Dataset, words: Vocabulary, links: Links, max_frequency: int | None) -> Graph:
    """Return the coupling graph: co-occurrence with the roles of terms and documents swapped."""
    assert dataset.documents is not None
    rows = dataset.names.arg_unique().to_numpy()  # a resample repeats documents
    rows = rows[natural_order(dataset.names.gather(rows))]
    kept = words.terms.frequency <= (max_frequency or len(dataset))
    notes = list(words.notes)
    if not kept.all():
        notes.append(f"The {np.sum(~kept):,} in more than {max_frequency:,} documents are ignored.")

    def transposed() -> Terms:
        return Terms(dataset.names.gather(rows), words.terms.select(kept).incidence[rows].T.tocsr())

    documents = dataset.memo(("coupled documents", words, max_frequency), transposed)
    titled = dataset.documents.schema.get("title") == pl.String
    return Graph(
        documents.names,
        lambda: _weights(links, documents, FEWER_COUPLES),
        distances=lambda: _distances(links, documents, "Set graph.max_frequency to ignore common terms."),
        node_kind="documents",
        captions=dataset.documents["title"].gather(rows) if titled else None,
        notes=[*notes, *_edge_rules(links)],
        warnings=words.warnings,
    )


def _largest_component(weights: sparse.csr_array) -> np.ndarray:
    """Return a mask of the component with the most nodes. Of equal ones, it is that of the earliest node."""
    from scipy.sparse.csgraph import connected_components

    component = connected_components(weights, directed=False)[1]
    return component == component[np.bincount(component)[component].argmax()]


def _edge_rules(links: Links) -> list[str]:
    """Name the thresholds, which a recipe may have set and which leave a small corpus few edges."""
    rules = [f"graph.min_count={links.min_count}"] if links.min_count > 1 else []
    rules += [f"graph.threshold={links.threshold:g}"] if links.threshold else []
    return [f"Weak edges are dropped ({', '.join(rules)})."] if rules else []


def _weights(links: Links, nodes: Terms, mend: str) -> sparse.csr_array:
    counts = nodes.pairs(links.min_count, mend)
    if links.weight != "document":
        weights = weigh(counts, nodes.frequency, links.weight)
    else:
        weights = document_weights(nodes.incidence, mend)
        if links.min_count > 1:
            weights = weights * (counts > 0)
    return keep_entries(weights, weights.data > links.threshold)


def _distances(links: Links, nodes: Terms, mend: str) -> SparseDistances:
    return set_distances(nodes.pairs(1, mend), nodes.frequency, max(nodes.covered, 1), links.distance)


def default_min_frequency(words: Vocabulary) -> int:
    """Return a least frequency that clears free vocabulary of its rare terms, and leaves a small one whole."""
    if words.fields == ("codes",):
        return 1
    frequency = words.terms.frequency
    return next((least for least, enough in ENOUGH_TERMS.items() if np.sum(frequency >= least) >= enough), 1)


def _frequent(terms: Terms, least: int, dataset: Dataset) -> Terms:
    if (most := terms.frequency.max()) < least:
        raise UserError(
            f"No term occurs in {least:,} documents; the commonest is in {most:,}. Lower graph.min_frequency."
        )
    terms = terms.select(terms.frequency >= least)
    lengths = np.diff(terms.incidence.indptr)
    if lengths[longest := int(lengths.argmax())] > MAX_TERMS_IN_DOCUMENT:
        raise UserError(
            f"The document '{dataset.names[longest]}' has {lengths[longest]:,} terms, and the limit is "
            f"{MAX_TERMS_IN_DOCUMENT:,}. Raise graph.min_frequency, or leave that record out."
        )
    return terms
