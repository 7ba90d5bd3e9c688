"""The themes that are probably false hits of the search. Text does not tell them from tight true themes; ties do."""

from contextlib import suppress

import numpy as np
import polars as pl

from clustrum import Findings, Note, UserError
from clustrum.helpers import counted, listing
from clustrum_plugins.corpus import Corpus, Terms
from clustrum_plugins.numerics import membership

LEAST_THEMES = 4
LEAST_PAPERS = 15  # fewer may be a team or two's own line of work, which has few ties in any corpus
FEW = {"distinct_sources": 0.75, "distinct_authors": 0.4}  # of the share that the usual paper's theme has
LEAST_USUAL = 0.3  # below which few papers of any theme have ties, and their lack says nothing
NAMED = 6
CAPTION = (
    "Themes that are probably false hits of the search. Of their papers, few have an author or a source that the "
    "related themes have too. The usual shares are those of the median paper's theme."
)


def unrelated_themes(corpus: Corpus, rows: np.ndarray, labels: np.ndarray) -> pl.DataFrame:
    """Return each such `theme` with its evidence. `rows` are the nodes' places in the corpus."""
    sizes = np.bincount(labels)
    is_unrelated, shares, usual = np.zeros(len(sizes), bool), np.zeros((2, len(sizes))), np.zeros(2)
    with suppress(UserError):  # the records have no authors, or no sources
        while len(sizes) >= LEAST_THEMES:  # again, as two false hits may share a journal
            is_loose = ~is_unrelated & (sizes >= LEAST_PAPERS)
            for place, (field, few) in enumerate(FEW.items()):
                if is_loose.any():  # telling people apart takes a while
                    shares[place] = _tied(corpus.field_terms(field), rows, labels, is_unrelated)
                    usual[place] = np.median(shares[place, labels])
                    is_loose &= (shares[place] < few * usual[place]) & (usual[place] >= LEAST_USUAL)
            if not is_loose.any():
                break
            is_unrelated |= is_loose
    columns = {"papers": sizes, "shared_authors": shares[1], "usual_authors": usual[1]}
    columns |= {"shared_sources": shares[0], "usual_sources": usual[0]}
    return pl.DataFrame({"theme": np.arange(len(sizes), dtype=np.int32), **columns}).filter(is_unrelated)


def _tied(terms: Terms, rows: np.ndarray, labels: np.ndarray, is_unrelated: np.ndarray) -> np.ndarray:
    """Return the share of each theme's papers that hold a term which is as much at home in other, related themes."""
    held, themes = terms.incidence[rows].tocoo(), membership(labels)
    by_theme = (themes.T @ terms.incidence[rows]).tocsr()
    own = by_theme[labels[held.row], held.col]
    elsewhere = by_theme[~is_unrelated].sum(axis=0)[held.col] - own * ~is_unrelated[labels[held.row]]
    is_tied = np.bincount(held.row, elsewhere >= np.maximum(1, own / 5), len(labels)) > 0  # one stray paper is no tie
    known = themes.T @ (terms.lengths[rows] > 0)
    return np.where(known > 0, (themes.T @ is_tied) / np.maximum(known, 1), 1)


def pointed_out(table: pl.DataFrame, names: pl.Series, ids: pl.Series) -> Findings:
    """Return the table with the themes' names, and the note that leads the run. `ids` are those of their papers."""
    if table.is_empty():
        return Findings()
    table = table.insert_column(1, names.gather(table["theme"]).alias("name"))
    named = [f"“{name}” ({papers:,})" for name, papers in table.select("name", "papers").rows()]
    most, usual = table.select(pl.col("shared_authors").max(), pl.col("usual_authors").first()).row(0)
    text = (
        f"{counted(len(ids), 'papers')} may be false hits of the search: {listing(named, NAMED)}. At most {most:.0%} "
        f"of such a theme's papers share an author with the rest, where {usual:.0%} is usual, and few share a source. "
        "To drop them, write a reason under exclude in their rows of decisions.csv, and add decisions=FILE."
    )
    return Findings(tables={"unrelated": table}, captions={"unrelated": CAPTION}, notes=[Note(text, "unrelated", ids)])
