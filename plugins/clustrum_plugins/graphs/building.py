"""Building the two graphs of an incidence matrix: that of its terms, and that of its documents."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Dataset, Graph, SparseDistances, UserError
from clustrum.helpers import listing
from clustrum_plugins.corpus import (
    PROSE_FIELDS,
    TermGraph,
    Terms,
    Vocabulary,
    code_names,
    filled_cells,
    publisher_note,
    reference_classes,
)
from clustrum_plugins.numerics import (
    FEWER_PAIRS,
    distinct_rows,
    document_weights,
    keep_entries,
    largest_part,
    set_distances,
    strongest_pairs,
    weigh,
)

MAX_TERMS_IN_DOCUMENT = 10_000
# The default least frequency is the first of these that leaves at least so many terms.
ENOUGH_TERMS = {5: 100, 4: 100, 3: 100, 2: 25}
# With fewer terms the nearest are no choice among many, and with more the search for them is slow.
CONTEXT_TERMS = range(30, 5001)
RARE = 5  # documents; most terms of a free vocabulary have fewer, and most of a controlled one more
FEWER_COUPLES = (
    "Set graph.max_frequency to ignore common terms, or raise graph.min_count. "
    "graph.neighbours helps too, except with graph.weight=document or a method that uses distances."
)


@dataclass(frozen=True)
class Links:
    """How what two nodes share becomes an edge or a distance."""

    weight: str
    distance: str
    min_count: int
    threshold: float
    neighbours: int | None = None


@dataclass(frozen=True)
class Cut:
    """Which terms become nodes."""

    min_frequency: int | None
    top: int | None
    only_largest: bool


def term_graph(dataset: Dataset, words: Vocabulary, links: Links, cut: Cut, names: str | None) -> Graph:
    """Return the graph, whose pairs are counted when a view first needs them."""
    least = cut.min_frequency or (1 if cut.top else default_min_frequency(words))
    kept = ("kept terms", words, least, cut.top)
    terms, searched = dataset.memo(kept, lambda: _frequent(words, least, cut.top, dataset))
    notes, facts = list(words.notes), dict(words.facts)
    if len(terms) == cut.top and len(terms) < len(words.terms):
        facts["kept"] = len(terms)
        notes.append(f"The graph keeps the {len(terms):,} commonest (graph.top).")
    elif len(terms) < len(words.terms):
        facts |= {"kept": len(terms), "min_frequency": least}
        notes.append(f"The graph keeps the {len(terms):,} that occur in {least} or more (graph.min_frequency={least}).")
    if words.facts["cleaned"] and not dataset.drawn_from:
        notes += publisher_note(dataset, terms, words.fields)
    if links.weight == "auto":
        links = replace(links, weight=_usual_weight(dataset, words, links, terms))
    linked = dataset.memo((*kept, "linked"), lambda: terms.emptied(searched))
    weigh_edges = partial(_weights, links, linked, FEWER_PAIRS)
    if links.weight == "context":
        from clustrum_plugins.graphs import context  # it loads the stop words and a kernel

        text = context.context_fields(dataset, words.fields)
        weigh_edges = partial(
            _thinned, links, linked, partial(context.context_weights, dataset, text, linked.incidence)
        )
        facts |= {"neighbours": context.neighbours_of(int(np.sum(~searched))), "context": text}
        notes.append(
            f"Each is linked to the {facts['neighbours']:,} whose documents are most alike in {listing(text)} "
            "(graph.weight=context)."
        )
    notes += _edge_rules(links)

    captions, warnings = None, list(words.warnings)
    if terms.incidence.nnz == terms.covered and links.weight != "context":
        warnings.append(
            "No document has two of the graph's terms, so it has no edges. If a cell lists several, name what parts "
            """them, as in "dataset.separator='/'". If a table has a row for each term, name the column that tells """
            "its documents apart, as in 'dataset.columns={id:Paper}'."
        )
    weights = None
    if cut.only_largest:
        weights = weigh_edges()
        inside = largest_part(weights)
        notes.append(f"The largest connected component has {inside.sum():,} of them, and only it is kept.")
        terms, weights = terms.select(inside), weights[inside][:, inside]
        linked, searched = linked.select(inside), searched[inside]
    if words.captions is not None and len(words.captions):
        captions = terms.names.to_frame().join(words.captions, "node", "left", maintain_order="left")["caption"]
    if names:
        captions = code_names(names, terms.names)
        named = f"{names} names {captions.count():,} of the {len(terms):,} terms."
        (notes if captions.count() else warnings).append(named)

    return TermGraph(
        terms,
        words.terms,
        lambda: weigh_edges() if weights is None else weights,
        fields=words.fields,
        searched=searched,
        distances=lambda: _distances(links, linked, "Raise graph.min_frequency."),
        reference=reference_classes(terms.names) if words.fields == ("codes",) else None,
        facts=facts | {"weight": links.weight},
        notes=notes,
        captions=captions,
        warnings=warnings,
    )


def _usual_weight(dataset: Dataset, words: Vocabulary, links: Links, nodes: Terms) -> str:
    """Free vocabulary is too thinly spread for counts. A threshold on edges was chosen with counts in mind."""
    is_free = words.in_words and np.median(words.terms.frequency) < RARE
    has_threshold = links.min_count > 1 or links.threshold > 0
    assert dataset.documents is not None
    has_prose = any(filled_cells(dataset.documents[name]) for name in PROSE_FIELDS if name in dataset.documents)
    # One term a document is more likely a list that was not split, which the warning must show.
    has_context = (has_prose or np.median(nodes.frequency) > 1) and nodes.incidence.nnz > nodes.covered
    return "context" if is_free and has_context and not has_threshold and len(nodes) in CONTEXT_TERMS else "cosine"


def document_graph(dataset: Dataset, words: Vocabulary, links: Links, max_frequency: int | None) -> Graph:
    """Return the coupling graph: co-occurrence with the roles of terms and documents swapped."""
    assert dataset.documents is not None
    rows = distinct_rows(dataset.names)
    kept = words.terms.frequency <= (max_frequency or len(dataset))
    notes = list(words.notes)
    if not kept.all():
        notes.append(f"The {np.sum(~kept):,} in more than {max_frequency:,} documents are ignored.")

    def transposed() -> Terms:
        return Terms(dataset.names.gather(rows), words.terms.select(kept & ~words.searched).incidence[rows].T.tocsr())

    documents = dataset.memo(("coupled documents", words, max_frequency), transposed)
    titled = dataset.documents.schema.get("title") == pl.String
    return Graph(
        documents.names,
        lambda: _weights(links, documents, FEWER_COUPLES),
        distances=lambda: _distances(links, documents, "Set graph.max_frequency to ignore common terms."),
        node_kind="documents",
        captions=dataset.documents["title"].gather(rows) if titled else None,
        facts=words.facts | {"too_common": int(np.sum(~kept))},
        notes=[*notes, *_edge_rules(links)],
        warnings=words.warnings,
    )


def _edge_rules(links: Links) -> list[str]:
    """Name the thresholds, which a recipe may have set and which leave a small corpus few edges."""
    rules = [f"graph.min_count={links.min_count}"] if links.min_count > 1 else []
    rules += [f"graph.threshold={links.threshold:g}"] if links.threshold else []
    rules += [f"graph.neighbours={links.neighbours}"] if links.neighbours else []
    return [f"Weak edges are dropped ({', '.join(rules)})."] if rules else []


def _counts(links: Links, nodes: Terms, mend: str) -> sparse.csr_array:
    if links.neighbours:
        return strongest_pairs(nodes.incidence, links.min_count, links.neighbours, mend)
    return nodes.pairs(links.min_count, mend)


def _weights(links: Links, nodes: Terms, mend: str) -> sparse.csr_array:
    if links.weight == "document":
        return _thinned(links, nodes, partial(document_weights, nodes.incidence, mend))
    weights = weigh(_counts(links, nodes, mend), nodes.frequency, links.weight)
    return keep_entries(weights, weights.data > links.threshold)


def _thinned(links: Links, nodes: Terms, weigh_all: Callable[[], sparse.csr_array]) -> sparse.csr_array:
    """Apply the edge thresholds to weights that do not follow from the counts."""
    weights = weigh_all()
    if links.min_count > 1 or links.neighbours:
        weights = weights * (_counts(links, nodes, FEWER_PAIRS) > 0)
    return keep_entries(weights, weights.data > links.threshold)


def _distances(links: Links, nodes: Terms, mend: str) -> SparseDistances:
    return set_distances(nodes.pairs(1, mend), nodes.frequency, max(nodes.covered, 1), links.distance)


def default_min_frequency(words: Vocabulary) -> int:
    """Return a least frequency that clears free vocabulary of its rare terms, and leaves a small one whole."""
    if words.fields == ("codes",):
        return 1
    frequency = words.terms.frequency
    return next((least for least, enough in ENOUGH_TERMS.items() if np.sum(frequency >= least) >= enough), 1)


def _frequent(words: Vocabulary, least: int, top: int | None, dataset: Dataset) -> tuple[Terms, np.ndarray]:
    """Return the terms that are frequent enough, and which of them are search terms."""
    terms = words.terms
    if (most := terms.frequency.max()) < least:
        raise UserError(
            f"No term occurs in {least:,} documents; the commonest is in {most:,}. Lower graph.min_frequency."
        )
    kept = terms.frequency >= least
    if top:
        kept[np.argsort(-terms.frequency, kind="stable")[top:]] = False
    terms = terms.select(kept)
    lengths = np.diff(terms.incidence.indptr)
    if lengths[longest := int(lengths.argmax())] > MAX_TERMS_IN_DOCUMENT:
        raise UserError(
            f"The document '{dataset.names[longest]}' has {lengths[longest]:,} terms, and the limit is "
            f"{MAX_TERMS_IN_DOCUMENT:,}. Raise graph.min_frequency, or leave that record out."
        )
    return terms, words.searched[kept]
