"""Terms, the documents that hold them, and a graph of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from clustrum import Graph, UserError
from clustrum.helpers import Integers, term_keys, tidy_text
from clustrum_plugins.corpus.identity.author_names import holds_people, same_people
from clustrum_plugins.corpus.terms.fields import has_separator
from clustrum_plugins.corpus.terms.lists import split_terms
from clustrum_plugins.numerics import FEWER_PAIRS, count_pairs, keep_entries, places_of

SEARCH_SHARE, SEARCH_DOCUMENTS = 0.15, 10
SEARCH_LEAD, LEADING_TERMS = 2.5, 40


@dataclass(frozen=True, eq=False)
class Terms:
    """Terms in the order of their keys, and a binary CSR matrix of int32 with a row a document and a column a term."""

    names: pl.Series
    incidence: sparse.csr_array

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def frequency(self) -> NDArray[np.int64]:
        """The number of documents that hold each term."""
        return np.bincount(self.incidence.indices, minlength=len(self))

    @property
    def covered(self) -> int:
        """The number of documents that hold any term."""
        return int(np.count_nonzero(self.lengths))

    @property
    def lengths(self) -> Integers:
        """The number of terms that each document holds."""
        return np.diff(self.incidence.indptr)

    @property
    def is_searched(self) -> NDArray[np.bool_]:
        """A mask of the terms that describe the whole corpus, and so tell none of its subjects apart.

        They stand in over 15% of the documents that have terms, in at least 10, and 2.5 times as often as the median
        of the 40 commonest terms. The last spares a small vocabulary, in which every term is common.
        """
        usual = np.median(np.sort(self.frequency)[-LEADING_TERMS:]) if len(self) else 0
        least = max(SEARCH_DOCUMENTS, SEARCH_LEAD * usual)
        return (self.frequency > SEARCH_SHARE * self.covered) & (self.frequency >= least)

    def holders(self, names: pl.Series) -> NDArray[np.bool_]:
        """Return a mask of the documents that hold any of the named terms."""
        return self.incidence @ self.names.is_in(names.implode()).to_numpy() > 0

    def only(self, names: pl.Series) -> sparse.csr_array:
        """Return the incidence of the named terms, in their order."""
        return self.incidence[:, places_of(names, self.names)]

    def holdings(self) -> pl.DataFrame:
        """Return the row of each `paper` with the column of each `term` of it, and `among` how many that stands."""
        paper = np.repeat(np.arange(len(self.lengths)), self.lengths)
        return pl.DataFrame({"paper": paper, "term": self.incidence.indices, "among": self.lengths[paper]})

    def pairs(self, min_count: int = 1, mend: str = FEWER_PAIRS) -> sparse.csr_array:
        """Return how many documents each two terms share, where that is `min_count` or more. Do not change it."""
        if min_count not in self._counted:
            if looser := [count for count in self._counted if count < min_count]:
                counts = self._counted[max(looser)]
                return keep_entries(counts, counts.data >= min_count)
            self._counted[min_count] = count_pairs(self.incidence, min_count, mend)
        return self._counted[min_count]

    @cached_property
    def _counted(self) -> dict[int, sparse.csr_array]:
        return {}

    def select(self, kept: NDArray[np.bool_]) -> Terms:
        """Return only the terms that a mask keeps."""
        return self if kept.all() else Terms(self.names.filter(kept), self.incidence[:, kept].sorted_indices())

    def of_rows(self, rows: np.ndarray) -> Terms:
        """Return the terms of a sample of the documents."""
        drawn = Terms(self.names, self.incidence[rows])
        return drawn.select(drawn.frequency > 0)

    def emptied(self, marked: NDArray[np.bool_]) -> Terms:
        """Return the same terms, as if no document held those that a mask marks."""
        return (
            Terms(self.names, keep_entries(self.incidence, ~marked[self.incidence.indices])) if marked.any() else self
        )

    def renamed(self, names: pl.Series) -> Terms:
        """Return the terms under new names, one for each. Equal names merge, and a null drops its term."""
        return _gather(names, self.incidence.indices, self.incidence.indptr)


class TermGraph(Graph):
    """A graph whose nodes are `terms`, chosen from `all_terms`. It keeps them, so that metrics reuse its counts.

    fields: where the terms come from. searched: a mask of the nodes that are search terms, and have no links.
    The other arguments are those of `Graph`.
    """

    def __init__(
        self,
        terms: Terms,
        all_terms: Terms,
        weights: Any,
        *,
        fields: tuple[str, ...] = (),
        searched: NDArray[np.bool_] | None = None,
        **views: Any,
    ) -> None:
        super().__init__(
            terms.names, weights, incidence=terms.incidence, node_kind="terms", frequency=terms.frequency, **views
        )
        self.terms, self.all_terms, self.fields = terms, all_terms, fields
        self.searched = np.zeros(len(terms), bool) if searched is None else searched

    @classmethod
    def of(cls, graph: Graph) -> TermGraph:
        """Return any graph that has an incidence as one. If it was not made as one, its nodes are all the terms."""
        if isinstance(graph, cls):
            return graph
        terms = graph.memo("terms", lambda: Terms(graph.nodes, graph.incidence))
        return cls(terms, terms, lambda: graph.weights)


def cooccurrences(graph: Graph) -> sparse.csr_array:
    """Return how many documents each two nodes share, whatever the graph's weight and thresholds."""
    return TermGraph.of(graph).terms.pairs()


@dataclass(frozen=True, eq=False)
class Works:
    """The works that a corpus cites, as terms such as "Roy 1993".

    table: a row for each term: `node`, `citations`, `reference`, `author`, `year`, `source`, `doi`, and as `paper` the
        id of the document that the work is, if any.
    spellings: each `spelling` of a reference, and its `node`.
    """

    terms: Terms
    table: pl.DataFrame
    spellings: pl.DataFrame


def column_terms(column: pl.Series) -> Terms:
    """Return the terms of a list column, or of a plain one whose cells are split on their evident separator."""
    lists = _as_lists(column)
    starts = np.zeros(len(lists) + 1, np.int32)
    np.cumsum(lists.list.len().fill_null(0).to_numpy(), out=starts[1:])
    values = lists.explode(empty_as_null=False, keep_nulls=False).cast(pl.String).fill_null("")
    # A dictionary of its own numbers the spellings in one pass; only the distinct ones are then normalised.
    categories = pl.Categories.random()
    numbered = values.cast(pl.Categorical(categories))
    terms = _gather(categories.to_series(), numbered.to_physical().to_numpy().view(np.int32), starts)
    return merge_people(terms) if holds_people(column.name) else terms


def mentioned_terms(mentions: pl.DataFrame, papers: int) -> Terms:
    """Return the terms of a table with a row for each `name` in each `paper`, in the order of the papers."""
    names = mentions["name"].fill_null("")
    starts = np.searchsorted(mentions["paper"].to_numpy(), np.arange(papers + 1)).astype(np.int32)
    return _gather(names.unique().sort(), (names.rank("dense") - 1).to_numpy(), starts)


def merge_people(terms: Terms) -> Terms:
    """Return the terms with one for each person's name, in whatever order and with whatever stops it is written."""
    names = same_people(terms.names, terms.frequency.astype(np.int32))
    return terms if names.equals(terms.names) else terms.renamed(names)


def _gather(spellings: pl.Series, entries: Integers, starts: Integers) -> Terms:
    """Make terms from each document's run of `entries`, which point into `spellings`."""
    table = pl.DataFrame({"name": tidy_text(spellings.cast(pl.String)).str.normalize("NFC")})
    uses = np.bincount(entries, minlength=len(table))
    table = table.with_columns(key=term_keys(table["name"]), uses=uses)
    table = table.with_columns(key=pl.when(pl.col("key") != "", pl.col("uses") > 0).then("key"))
    commonest = (
        table.drop_nulls("key")
        .group_by("key", "name")
        .agg(pl.col("uses").sum())
        .sort("key", "uses", "name", descending=[False, True, True])  # on a tie, lower case
        .unique("key", keep="first", maintain_order=True)
    )
    term_of = table["key"].rank("dense").fill_null(0).to_numpy().astype(np.int32) - 1
    columns = term_of[entries]
    if (term_of < 0).any():
        kept = columns >= 0
        columns, starts = columns[kept], np.append(0, np.cumsum(kept, dtype=np.int32))[starts]
    shape = (len(starts) - 1, len(commonest))
    incidence = sparse.csr_array((np.ones(len(columns), np.int32), columns, starts.astype(np.int32)), shape)
    incidence.sum_duplicates()
    incidence.data[:] = 1
    return Terms(commonest["name"].alias("node"), incidence)


def _as_lists(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Array):
        column = column.arr.to_list()
    inner = column.dtype.inner if isinstance(column.dtype, pl.List) else column.dtype
    if inner.is_nested() or inner == pl.Object:
        raise UserError(f"The field '{column.name}' holds {column.dtype}, not text or lists of text. Choose another.")
    if isinstance(column.dtype, pl.List):
        return column
    texts = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
    # A column of names, such as journals, has commas too: in a few of its cells, or once in each "Family, Given".
    commas = texts.drop_nulls().str.count_matches(",", literal=True)
    family_given = not (commas > 1).any() and texts.str.contains(", ", literal=True).any()
    names = 3 * (commas > 0).sum() < len(commas) or family_given
    return split_terms(texts, column.name, ";" if names and not has_separator(texts) else None)
