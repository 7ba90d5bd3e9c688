"""The flow of papers between the leading terms of three fields."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np
import polars as pl

from clustrum import Findings, Result, Undefined
from clustrum.helpers import cluster_colour, listing
from clustrum_plugins.corpus import Corpus, Terms
from clustrum_plugins.review.alluvial import Band, Block, draw_alluvial
from clustrum_plugins.review.fields import ACTORS, actors_of
from clustrum_plugins.review.subjects import subjects_of

DRAWN = 10  # terms of a field
WORDS = "words"


def link_fields(result: Result, fields: Sequence[str]) -> Findings:
    """Return the papers that the leading terms of neighbouring fields share, as a table and a figure."""
    found = dict(filter(None, (_terms(result, field) for field in fields)))
    if len(found) < 2:
        raise Undefined(f"it takes two of the fields {listing(fields, None)}: export full records")
    names = [_leading(terms) for terms in found.values()]
    held = [terms.only(own) for terms, own in zip(found.values(), names, strict=True)]
    shared = [(left.T @ right).toarray() for left, right in pairwise(held)]
    bands = [
        Band((column, one), (column + 1, other), counts[one, other], 0.5 * counts[one, other] / counts.max())
        for column, counts in enumerate(shared)
        for one, other in np.argwhere(counts).tolist()
    ]
    if not bands:
        raise Undefined(f"the leading {listing(found, None)} share no paper")
    leaving, arriving = np.zeros((2, len(found), DRAWN))
    for band in bands:
        leaving[band.start] += band.size
        arriving[band.end] += band.size
    sizes = np.maximum(leaving, arriving)
    blocks = {
        (column, row): Block(names[column][row], sizes[column, row]) for column, row in np.argwhere(sizes).tolist()
    }
    titles = list(found)
    rows = [(titles[a[0]], blocks[a].name, titles[b[0]], blocks[b].name, int(size)) for a, b, size, *_ in bands]
    table = pl.DataFrame(rows, ["field", "term", "next_field", "next_term", "papers"], orient="row")
    colours = {key: cluster_colour(19 if key[0] % 2 else 0) for key in blocks}
    figure = draw_alluvial([title.capitalize() for title in titles], blocks, bands, colours)
    caption = f"The leading {listing(titles, None)}. A band's width follows the papers that two of them share."
    return Findings(
        tables={"field_links": table.sort("papers", descending=True, maintain_order=True)},
        figures={"three_fields": figure},
        captions={"three_fields": caption, "field_links": "The papers behind each band of the three-field plot."},
    )


def _terms(result: Result, field: str) -> tuple[str, Terms] | None:
    corpus = Corpus(result.dataset)
    if field in ACTORS:
        return (field, terms) if (terms := actors_of(corpus, field)) else None
    if field != WORDS:
        return field.replace("_", " "), corpus.field_terms(field)
    with suppress(Undefined):
        terms, what, _ = subjects_of(result, None)
        return "keywords" if "keywords" in what else WORDS, terms.select(~terms.is_searched)
    return None


def _leading(terms: Terms) -> pl.Series:
    return terms.names.gather(np.argsort(-terms.frequency, kind="stable")[:DRAWN])
