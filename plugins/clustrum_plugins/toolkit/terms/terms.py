"""A field of the documents as terms: which spellings are one term, and which documents hold it."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from clustrum import Dataset, Graph, UserError
from clustrum.helpers import Integers, term_keys, tidy_text
from clustrum_plugins.toolkit.terms.lists import LIST_MARKS, split_terms
from clustrum_plugins.toolkit.terms.organisations import same_institutions, same_sources
from clustrum_plugins.toolkit.terms.pairs import FEWER_PAIRS, count_pairs, keep_entries
from clustrum_plugins.toolkit.terms.people import holds_people, same_people
from clustrum_plugins.toolkit.terms.persons import authorships
from clustrum_plugins.toolkit.terms.references import same_works
from clustrum_plugins.toolkit.terms.thesaurus import by_labels, keyed_for, new_names, rules_of
from clustrum_plugins.toolkit.wording import EXPORTING_REFERENCES, abridged

USUAL_FIELDS = ("keywords", "codes", "index_terms")
# Fields that are made from the references when they are asked for, each from this column of the table of works.
CITED_FIELDS = {"cited_authors": "author", "cited_sources": "source"}
# Likewise made, each from a field whose spellings it joins.
DISTINCT_FIELDS = {"distinct_authors": "authors", "distinct_institutions": "institutions", "distinct_sources": "venue"}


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
        return int(np.count_nonzero(np.diff(self.incidence.indptr)))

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

    fields: where the terms come from. is_cleaned: they are keywords or phrases whose variants were merged.
    searched: a mask of the nodes that are search terms, and have no links. weight: the name of the edges' weight.
    """

    def __init__(
        self,
        terms: Terms,
        all_terms: Terms,
        weights: Any,
        *,
        fields: tuple[str, ...] = (),
        is_cleaned: bool = False,
        searched: NDArray[np.bool_] | None = None,
        weight: str | None = None,
        **views: Any,
    ) -> None:
        super().__init__(
            terms.names, weights, incidence=terms.incidence, node_kind="terms", frequency=terms.frequency, **views
        )
        self.terms, self.all_terms = terms, all_terms
        self.fields, self.is_cleaned, self.weight = fields, is_cleaned, weight
        self.searched = np.zeros(len(terms), bool) if searched is None else searched


def cooccurrences(graph: Graph) -> sparse.csr_array:
    """Return how many documents each two nodes share, whatever the graph's weight and thresholds."""
    if isinstance(graph, TermGraph):
        return graph.terms.pairs()
    return graph.memo("cooccurrences", lambda: count_pairs(graph.incidence))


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


def field_terms(dataset: Dataset, field: str, match_works: bool = True) -> Terms:
    """Return the terms of one field after the dataset's thesaurus, or refuse a field that is missing or empty.

    Without `match_works`, references are one work only if they agree exactly, and go by their commonest spelling.
    """
    column = find_field(dataset, field)
    terms = written_terms(dataset, column, match_works)
    if column == "references" and match_works:
        return cited_works(dataset).terms
    return dataset.memo(("ruled terms", column), lambda: ruled(dataset, column, terms))


def ruled(dataset: Dataset, field: str, terms: Terms) -> Terms:
    """Return a field's terms after the dataset's thesaurus."""
    return terms if rules_of(dataset) is None else terms.renamed(ruled_names(dataset, field, terms.names))


def ruled_names(dataset: Dataset, field: str, names: pl.Series) -> pl.Series:
    """Return what the dataset's thesaurus makes of some names in a field: null for those that it drops."""
    if (rules := rules_of(dataset)) is None:
        return names
    if field in DISTINCT_FIELDS and field not in _documents(dataset):
        return new_names(keyed_for(field, rules, *_distinct(dataset, field)[1]), names)
    return new_names(keyed_for(field, rules, names), names)


def written_terms(dataset: Dataset, field: str, match_works: bool = True) -> Terms:
    """Return the terms of one field before any thesaurus."""
    documents = _documents(dataset)
    column = find_field(dataset, field)

    def read() -> Terms:
        if column in DISTINCT_FIELDS and column not in documents.columns:
            return _distinct(dataset, column)[0]
        if column not in documents.columns:
            works = cited_works(dataset)
            return works.terms.renamed(works.table[CITED_FIELDS[column]])
        if column == "references" and match_works:
            return written_works(dataset).terms
        terms = column_terms(documents[column])
        cited = column == "references" and len(terms) > 0
        return terms.renamed(same_works(terms.names, terms.frequency.astype(np.int32))) if cited else terms

    terms = dataset.memo(("terms", column, match_works or column != "references"), read)
    if not len(terms):
        raise UserError(f"No document has a value in the field '{column}'. {_coverage(documents)}")
    return terms


def _distinct(dataset: Dataset, field: str) -> tuple[Terms, pl.DataFrame]:
    """Return the terms, and each `spelling` with its `name`. A sample has the whole's, under the same names."""

    def of_sample(whole: Dataset, rows: np.ndarray) -> tuple[Terms, pl.DataFrame]:
        terms, spellings = _distinct(whole, field)
        drawn = Terms(terms.names, terms.incidence[rows])
        return drawn.select(drawn.frequency > 0), spellings

    def find() -> tuple[Terms, pl.DataFrame]:
        documents = _documents(dataset)
        column = documents[DISTINCT_FIELDS[field]]
        if column.name == "authors" and column.dtype == pl.List(pl.String):
            signed = authorships(documents)
            papers = documents.select(pl.row_index("paper"))
            lists = papers.join(signed.group_by("paper").agg("name"), "paper", "left", maintain_order="left")
            return column_terms(lists["name"]), signed.select("spelling", "name").unique(maintain_order=True)
        duplicates = dataset.tables.get("duplicates")
        if column.name == "venue":  # one name, whatever commas and semicolons it has
            spelt = column_terms(documents.select(pl.concat_list("venue")).to_series())
            names = same_sources(spelt.names, spelt.frequency.astype(np.int32), duplicates)
        else:
            spelt = column_terms(column)
            uses = spelt.frequency.astype(np.int32)
            names = same_institutions(spelt.names, uses, duplicates) if column.name == "institutions" else spelt.names
        return spelt.renamed(names), pl.DataFrame({"spelling": spelt.names, "name": names})

    return dataset.memo(("distinct", field), lambda: of_sample(*dataset.drawn_from) if dataset.drawn_from else find())


def cited_works(dataset: Dataset) -> Works:
    """Return the works that the documents cite, after the dataset's thesaurus."""
    works = written_works(dataset)
    if (rules := rules_of(dataset)) is None:
        return works

    def apply() -> Works:
        names = new_names(by_labels(rules, works.spellings), works.terms.names)
        terms = works.terms.renamed(names)
        # Of the works that became one, that which kept its name describes it; else the most cited.
        table = works.table.with_columns(key=term_keys(names), stays=term_keys(names) == term_keys(works.terms.names))
        table = table.sort("stays", "citations", descending=True, maintain_order=True)
        facts = table.group_by("key").agg(pl.exclude("node", "citations", "stays").first(ignore_nulls=True))
        nodes = pl.DataFrame({"node": terms.names, "citations": terms.frequency, "key": term_keys(terms.names)})
        spellings = works.spellings.with_columns(pl.col("node").replace(works.terms.names, names))
        return Works(terms, nodes.join(facts, "key", "left", maintain_order="left").drop("key"), spellings)

    return dataset.memo("ruled works", apply)


def written_works(dataset: Dataset) -> Works:
    """Return the cited works before any thesaurus. A sample has the whole's, under the same names."""

    def of_sample(whole: Dataset, rows: np.ndarray) -> Works:
        works = written_works(whole)
        terms = Terms(works.terms.names, works.terms.incidence[rows])
        table = works.table.with_columns(citations=terms.frequency).filter(terms.frequency > 0)
        return Works(terms.select(terms.frequency > 0), table, works.spellings)

    def find() -> Works:
        from clustrum_plugins.toolkit.terms.works import find_works, labels  # it loads RapidFuzz

        documents = _documents(dataset)
        spelt = column_terms(documents[find_field(dataset, "references")])
        work_of, table = find_works(spelt.names, spelt.frequency.astype(np.int32), documents)
        numbered = spelt.renamed(work_of)  # a paper that cites a work in two spellings counts once
        table = table[numbered.names.cast(pl.UInt32)].with_columns(citations=numbered.frequency)
        names = labels(table)
        terms = numbered.renamed(names)
        node_of = work_of.cast(pl.String).replace_strict(numbered.names, names, return_dtype=pl.String)
        table = table.select(names.alias("node"), "citations", pl.exclude("citations", "family"))
        table = terms.names.to_frame().join(table, "node", "left", maintain_order="left")
        return Works(terms, table, pl.DataFrame({"spelling": spelt.names, "node": node_of}))

    return dataset.memo("cited works", lambda: of_sample(*dataset.drawn_from) if dataset.drawn_from else find())


def local_citations(dataset: Dataset) -> pl.DataFrame:
    """Return the ids of each `citing` document and each other document of the corpus that it has `cited`."""
    works = cited_works(dataset)
    held = works.terms.incidence.tocoo()
    pairs = pl.DataFrame({"citing": dataset.names.gather(held.row), "cited": works.table["paper"].gather(held.col)})
    return pairs.filter(pl.col("cited").is_in(dataset.names.implode()), pl.col("citing") != pl.col("cited"))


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


def merge_people(terms: Terms) -> Terms:
    """Return the terms with one for each person's name, in whatever order and with whatever stops it is written."""
    names = same_people(terms.names, terms.frequency.astype(np.int32))
    return terms if names.equals(terms.names) else terms.renamed(names)


def find_field(dataset: Dataset, field: str) -> str:
    """Return the column that a field's name stands for, in any case."""
    documents = _documents(dataset)
    if field in documents.columns:
        return field
    made = [*CITED_FIELDS] * ("references" in documents) + [
        name for name, source in DISTINCT_FIELDS.items() if source in documents
    ]
    columns = {name.casefold(): name for name in (*made, *documents.columns)}
    if field.casefold() in columns:
        return columns[field.casefold()]
    nearest = get_close_matches(field.casefold(), columns, n=1)
    hint = f" Did you mean '{columns[nearest[0]]}'?" if nearest else ""
    if field.casefold() in ("references", *CITED_FIELDS):
        hint += f" {EXPORTING_REFERENCES}"
    raise UserError(f"The records have no field '{field}'.{hint} {_coverage(documents)}")


def default_field(dataset: Dataset, usual: tuple[str, ...] = USUAL_FIELDS) -> str:
    """Return the first of the usual fields that has values, or else the corpus's evident field of terms."""
    documents = _documents(dataset)
    others = [name for name in documents.columns if name not in ("id", dataset.label_source)]
    for name in usual:
        if name in others and filled_cells(documents[name]):
            return name
    filled = [name for name in others if filled_cells(documents[name])]
    listed = [name for name in filled if documents[name].dtype.is_nested()]
    for candidates in (listed or [name for name in filled if _has_separator(documents[name])], filled):
        if len(candidates) == 1:
            return candidates[0]
    raise UserError(f"The records have no {usual[0]}. Choose a field with graph.field=NAME. {_coverage(documents)}")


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
    return split_terms(texts, column.name, ";" if names and not _has_separator(texts) else None)


def _has_separator(column: pl.Series) -> bool:
    return column.dtype == pl.String and column.str.contains_any(LIST_MARKS).any()


def is_filled(column: pl.Series) -> pl.Series:
    """Say which cells are not empty."""
    if isinstance(column.dtype, pl.List):
        return (column.list.len() > 0).fill_null(False)
    return (column.str.len_bytes() > 0).fill_null(False) if column.dtype == pl.String else column.is_not_null()


def filled_cells(column: pl.Series) -> int:
    """Return the number of cells that are not empty."""
    return int(is_filled(column).sum())


def _coverage(documents: pl.DataFrame, shown: int = 14) -> str:
    """Say how many documents have each field, those with lists first."""
    columns = [(column, filled_cells(column)) for column in documents.drop("id")]
    columns.sort(key=lambda entry: (not entry[0].dtype.is_nested(), -entry[1]))
    listed = [f"{column.name} {filled:,}" for column, filled in columns if filled]
    return f"Documents with each field, of {len(documents):,}: {abridged(listed, shown) or 'none'}."


def _documents(dataset: Dataset) -> pl.DataFrame:
    if dataset.documents is None:
        raise UserError(f"Terms come from records, and these data are {dataset.holds}.")
    return dataset.documents
