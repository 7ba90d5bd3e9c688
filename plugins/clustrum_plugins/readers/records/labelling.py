"""The parameter `dataset.labels`, for documents."""

from dataclasses import replace

import polars as pl

from clustrum import Dataset
from clustrum_plugins.tables import reference_labels


def with_labels(dataset: Dataset, source: str | None, ids_as_read: pl.Series, encoding: str | None = None) -> Dataset:
    """Return the dataset with the labels of a column or a file. A file of bare labels follows `ids_as_read`."""
    if not source or dataset.documents is None:
        return dataset
    documents = ids_as_read.to_frame("id").join(dataset.documents, "id", maintain_order="left")
    reference = reference_labels(source, ids_as_read, documents, encoding=encoding)
    # A column such as `Journal` is also the field `venue`, under which name a graph would use it.
    source_cells = documents[reference.column] if reference.column else None
    same = (field.name for field in documents[:, 1:] if source_cells is not None and _read_from(source_cells, field))
    return replace(
        dataset,
        labels=reference.labels,
        label_source=next(same, reference.column),
        notes=(*dataset.notes, *reference.notes),
        warnings=(*dataset.warnings, *reference.warnings),
    )


def _read_from(cells: pl.Series, field: pl.Series) -> bool:
    """Say whether a field is these cells, or the lists that they were split into, as `codes` is from `UDC`."""
    if cells.dtype != pl.String or field.dtype != pl.List(pl.String):
        return field.equals(cells)
    first = field.list.first().str.to_lowercase()
    found = cells.str.to_lowercase().str.contains(pl.lit(first), literal=True).sum()
    return found > 0.9 * max(cells.count(), first.count())  # tidying changes a few
