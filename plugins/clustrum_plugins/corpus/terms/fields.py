"""Which fields a corpus has, and which of them a name stands for."""

from difflib import get_close_matches

import polars as pl

from clustrum import Dataset, UserError
from clustrum.helpers import abridged
from clustrum_plugins.corpus.terms.lists import LIST_MARKS

EXPORTING_REFERENCES = (
    "To get the references, export 'Full Record and Cited References' from Web of Science, or tick "
    "'Include references' in Scopus."
)
USUAL_FIELDS = ("keywords", "codes", "index_terms")
# Fields that are made from the references when they are asked for, each from this column of the table of works.
CITED_FIELDS = {"cited_authors": "author", "cited_sources": "source"}
# Likewise made, each from a field whose spellings it joins.
DISTINCT_FIELDS = {"distinct_authors": "authors", "distinct_institutions": "institutions", "distinct_sources": "venue"}


def holds_keywords(field: str) -> bool:
    """Say whether a field has words for subjects. Codes, names and references have none, and are never cleaned."""
    return field == "index_terms" or "keyword" in field.casefold()


def find_field(dataset: Dataset, field: str) -> str:
    """Return the column that a field's name stands for, in any case."""
    documents = documents_of(dataset)
    if field in documents.columns:
        return field
    made = ([*CITED_FIELDS] if "references" in documents else []) + [
        name for name, source in DISTINCT_FIELDS.items() if source in documents
    ]
    columns = {name.casefold(): name for name in (*made, *documents.columns)}
    if field.casefold() in columns:
        return columns[field.casefold()]
    nearest = get_close_matches(field.casefold(), columns, n=1)
    hint = f" Did you mean '{columns[nearest[0]]}'?" if nearest else ""
    if field.casefold() in ("references", *CITED_FIELDS):
        hint += f" {EXPORTING_REFERENCES}"
    raise UserError(f"The records have no field '{field}'.{hint} {filled_fields(documents)}")


def default_field(dataset: Dataset, usual: tuple[str, ...] = USUAL_FIELDS) -> str:
    """Return the first of the usual fields that has values, or else the corpus's evident field of terms."""
    documents = documents_of(dataset)
    others = [name for name in documents.columns if name not in ("id", dataset.label_source)]
    for name in usual:
        if name in others and filled_cells(documents[name]):
            return name
    filled = [name for name in others if filled_cells(documents[name])]
    listed = [name for name in filled if documents[name].dtype.is_nested()]
    for candidates in (listed or [name for name in filled if has_separator(documents[name])], filled):
        if len(candidates) == 1:
            return candidates[0]
    raise UserError(f"The records have no {usual[0]}. Choose a field with graph.field=NAME. {filled_fields(documents)}")


def has_separator(column: pl.Series) -> bool:
    """Say whether some cell of a column of text is plainly a list."""
    return column.dtype == pl.String and column.str.contains_any(LIST_MARKS).any()


def is_filled(column: pl.Series) -> pl.Series:
    """Say which cells are not empty."""
    if isinstance(column.dtype, pl.List):
        return (column.list.len() > 0).fill_null(False)
    return (column.str.len_bytes() > 0).fill_null(False) if column.dtype == pl.String else column.is_not_null()


def filled_cells(column: pl.Series) -> int:
    """Return the number of cells that are not empty."""
    return int(is_filled(column).sum())


def filled_fields(documents: pl.DataFrame, shown: int = 14) -> str:
    """Say how many documents have each field, those with lists first."""
    columns = [(column, filled_cells(column)) for column in documents.drop("id")]
    columns.sort(key=lambda entry: (not entry[0].dtype.is_nested(), -entry[1]))
    listed = [f"{column.name} {filled:,}" for column, filled in columns if filled]
    return f"Documents with each field, of {len(documents):,}: {abridged(listed, shown) or 'none'}."


def whole_of(dataset: Dataset) -> Dataset:
    """Return the dataset that a sample, or a sample of one, was drawn from. Any other is its own whole."""
    return whole_of(dataset.drawn_from[0]) if dataset.drawn_from else dataset


def documents_of(dataset: Dataset) -> pl.DataFrame:
    """Return a dataset's documents, or refuse other data."""
    if dataset.documents is None:
        raise UserError(f"Terms come from records, and these data are {dataset.holds}.")
    return dataset.documents
