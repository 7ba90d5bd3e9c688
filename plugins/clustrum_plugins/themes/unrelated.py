"""The themes that are probably false hits of the search. Text does not tell them from tight true themes; ties do."""

from contextlib import suppress

import numpy as np
import polars as pl
from scipy import sparse, special

from clustrum import Findings, Note, UserError
from clustrum.helpers import counted, listing
from clustrum_plugins.corpus import Corpus, Terms, Words
from clustrum_plugins.numerics import membership

LEAST_THEMES = 4
LEAST_PAPERS = 15  # fewer may be a team or two's own line of work, which has few ties in any corpus
FEW = {"distinct_sources": 0.75, "distinct_authors": 0.4}  # of the share that the usual paper's theme has
LEAST_USUAL = 0.3  # below which few papers of any theme have ties, and their lack says nothing
LEVEL = 0.01  # of a word's lack of ties by chance, among all the words
MOST_SHARE = 0.03  # of the papers, with such a word
NAMED = 6
TIED = "may belong"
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
                    shares[place] = _tied(corpus.field_terms(field), rows, membership(labels), ~is_unrelated[labels])
                    usual[place] = np.median(shares[place, labels])
                    is_loose &= (shares[place] < few * usual[place]) & (usual[place] >= LEAST_USUAL)
            if not is_loose.any():
                break
            is_unrelated |= is_loose
    columns = {"papers": sizes, "shared_authors": shares[1], "usual_authors": usual[1]}
    columns |= {"shared_sources": shares[0], "usual_sources": usual[0]}
    return pl.DataFrame({"theme": np.arange(len(sizes), dtype=np.int32), **columns}).filter(is_unrelated)


def has_ties(corpus: Corpus, rows: np.ndarray, is_stray: np.ndarray) -> np.ndarray:
    """Mark the papers of unrelated themes with an author or a source that has more papers in the related ones."""
    is_tied = np.zeros(len(rows), bool)
    for field in FEW if is_stray.any() else ():
        incidence = corpus.field_terms(field).incidence[rows]
        is_tied |= incidence @ (~is_stray @ incidence > is_stray @ incidence) > 0
    return is_stray & is_tied


def with_strays_apart(corpus: Corpus, words: Words, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Make a theme of the papers with a title word, such as "Lemuria", that have far fewer ties than chance allows.

    Such false hits may have too little text in common to cluster, and lie scattered over true themes.
    """
    is_related = ~np.isin(labels, unrelated_themes(corpus, rows, labels)["theme"])
    is_kept = (np.array(words.fields) == "title")[words.field] & (words.stem >= 0)
    uses = np.ones(is_kept.sum()), (words.paper[is_kept], words.stem[is_kept])
    titles = sparse.csr_array(uses, (words.n_papers, len(words.stems)))[rows].sign()
    groups = sparse.csc_array(titles.multiply(is_related[:, None]))
    groups.eliminate_zeros()
    sizes = np.diff(groups.indptr)
    groups = groups[:, (sizes >= LEAST_PAPERS) & (sizes <= MOST_SHARE * len(rows))]
    level = LEVEL / max(1, groups.shape[1])
    try:
        for field, few in FEW.items():
            if not groups.shape[1]:
                return labels
            terms = corpus.field_terms(field)
            usual = np.median(_tied(terms, rows, membership(labels), is_related)[labels])
            shares, known = _tied(terms, rows, groups, is_related), groups.T @ (terms.lengths[rows] > 0)
            by_chance = special.bdtr(np.round(shares * known), known.astype(int), usual)
            groups = groups[:, (shares < few * usual) & (by_chance < level)]
    except UserError:  # the records have no authors, or no sources
        return labels
    labels, is_free = labels.copy(), np.ones(len(labels), bool)
    for papers in sorted(np.split(groups.indices, groups.indptr[1:-1]), key=len, reverse=True):
        is_theme = 2 * np.bincount(labels[papers], minlength=labels.max() + 1) > np.bincount(labels)
        if len(papers := papers[is_free[papers]]) >= LEAST_PAPERS and not is_theme.any():
            labels[papers], is_free[papers] = labels.max() + 1, False
    return labels


def _tied(terms: Terms, rows: np.ndarray, groups: sparse.sparray, is_related: np.ndarray) -> np.ndarray:
    """Return the share of each group's papers that hold a term which is as much at home in other, related papers.

    `groups` has a row for each paper, and a column for each group.
    """
    incidence, (paper, group) = terms.incidence[rows], sparse.coo_array(groups).coords
    held = incidence[paper].tocoo()  # a row for each paper of each group
    own = (groups.T @ incidence).tocsr()[group[held.row], held.col]
    elsewhere = (is_related @ incidence)[held.col] - own * is_related[paper[held.row]]
    is_tied = np.bincount(held.row, elsewhere >= np.maximum(1, own / 5), len(paper)) > 0  # one stray paper is no tie
    known = groups.T @ (terms.lengths[rows] > 0)
    return np.where(known > 0, np.bincount(group, is_tied, len(known)) / np.maximum(known, 1), 1)


def pointed_out(table: pl.DataFrame, names: pl.Series, ids: pl.Series, *, some_may_belong: bool) -> Findings:
    """Return the table with the themes' names, and the note that leads the run. `ids` are those of their papers."""
    if table.is_empty():
        return Findings()
    table = table.insert_column(1, names.gather(table["theme"]).alias("name"))
    named = [f"“{name}” ({papers:,})" for name, papers in table.select("name", "papers").rows()]
    most, usual = table.select(pl.col("shared_authors").max(), pl.col("usual_authors").first()).row(0)
    sharing = f"At most {max(most, 0.01):.0%} of such a theme's papers share" if most else "None of them shares"
    text = (
        f"{counted(len(ids), 'papers')} may be false hits of the search: {listing(named, NAMED)}. {sharing} an author "
        f"with the other themes, where {usual:.0%} is usual, and few share a source. "
        "To exclude them, press Drop on the page, or fill in the column exclude of decisions.csv and run again with "
        "decisions=FILE."
    )
    if some_may_belong:
        text += f" First read those with the hint “{TIED}”."
    return Findings(tables={"unrelated": table}, captions={"unrelated": CAPTION}, notes=[Note(text, "unrelated", ids)])
