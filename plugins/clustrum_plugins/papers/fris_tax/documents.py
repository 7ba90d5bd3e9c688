"""A corpus prepared for comparison. What is derived from it is computed once, for all graphs built on it."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Dataset
from clustrum.helpers import term_keys
from clustrum_plugins.corpus import Terms, column_terms
from clustrum_plugins.numerics import natural_order

SINGLE_VALUED = ("title", "abstract", "venue", "year")  # a comma or semicolon in these parts no list
DERIVED_FROM = {"primary_class": "codes"}


class Documents:
    """A dataset's documents in the order of their ids. One that a resample repeats is here once."""

    def __init__(self, dataset: Dataset) -> None:
        assert dataset.documents is not None
        distinct = dataset.documents.unique("id", keep="first", maintain_order=True)
        self.documents = distinct[natural_order(distinct["id"])]
        source = (dataset.label_source or "").casefold()
        self.withheld = {source, DERIVED_FROM.get(source, source)} - {""}
        self._columns = {name.casefold(): name for name in self.documents.columns}
        self._memo = dataset.memo

    @classmethod
    def of(cls, dataset: Dataset) -> Documents:
        """Return the dataset's one corpus."""
        return dataset.memo(Documents.of, lambda: cls(dataset))

    def __len__(self) -> int:
        return len(self.documents)

    def has(self, field: str) -> bool:
        """Say whether any document has a value in a field."""
        return field in self._columns and len(self.items(field)) > 0

    def usable(self, fields: Iterable[str]) -> tuple[str, ...]:
        """Return those of the fields that have values and did not give the reference labels."""
        return tuple(field for field in sorted({*map(str.casefold, fields)} - self.withheld) if self.has(field))

    def column(self, field: str) -> pl.Series:
        """Return a field's values, whatever the case of its column's name."""
        return self.documents[self._columns[field]]

    def items(self, field: str) -> Terms:
        """Return a field's items: each of a list's values, or a whole title."""

        def read() -> Terms:
            column = self.column(field)
            if field in SINGLE_VALUED and not column.dtype.is_nested():
                column = column.fill_nan(None) if column.dtype.is_float() else column
                column = column.cast(pl.String).reshape((len(column), 1))
            return column_terms(column)

        return self._memo((Documents.items, field), read)

    def word_counts(self, fields: tuple[str, ...]) -> sparse.csr_array:
        """Return how often each document uses each word in these fields."""
        return self._memo((Documents.word_counts, fields), lambda: self._count_words(fields))

    def _count_words(self, fields: tuple[str, ...]) -> sparse.csr_array:
        columns = [self.column(field) for field in fields]
        texts = [each.cast(pl.List(pl.String)).list.join(" ") if each.dtype.is_nested() else each for each in columns]
        text = term_keys(pl.select(pl.concat_str(texts, separator=" ", ignore_nulls=True)).to_series())
        # Chinese and Japanese leave no spaces between words, so each of their ideographs counts as one.
        words = text.str.extract_all(r"\p{Han}|[\w--\p{Han}]{2,}")
        rows = np.repeat(np.arange(len(self)), words.list.len().fill_null(0).to_numpy())
        numbers = words.explode(empty_as_null=False, keep_nulls=False).rank("dense").to_numpy().astype(np.int64) - 1
        shape = (len(self), numbers.max(initial=-1) + 1)
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, numbers)), shape)
