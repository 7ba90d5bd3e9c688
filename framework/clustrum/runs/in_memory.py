"""Data that are given in Python. Their loader holds them, so a job on them is like any other."""

import hashlib
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from clustrum.base.errors import UserError
from clustrum.plugin.contract import expect
from clustrum.plugin.kinds import DatasetLoader, FileLoader
from clustrum.values.arrays import Memo
from clustrum.values.dataset import Dataset


@dataclass(eq=False)
class Held(Memo):
    """An object for a loader to convert, or None for the loader's own data; and labels for them, or None."""

    data: Any
    labels: Any = None

    def dataset(self, loader: DatasetLoader) -> Dataset:
        """Return the loader's dataset of them, with a digest of its content."""
        return self.memo(repr(loader), lambda: _digested(self._labelled(self._keyed(self._converted(loader)))))

    def _converted(self, loader: DatasetLoader) -> Dataset:
        if self.data is None or isinstance(self.data, Dataset):
            return loader.load() if self.data is None else self.data
        if not isinstance(loader, FileLoader):
            raise UserError(f"dataset={loader.name} makes its own data and takes none.")
        return expect(loader, loader.convert(self.data), Dataset)

    def _keyed(self, data: Dataset) -> Dataset:
        """The rows of an array or a frame have an order and keys, whereas those of a list of edges are no nodes."""
        import polars as pl

        if data.keys is not None or self.data is None or data.documents is not None or not data.ordered:
            return data
        if data.names.equals(pl.int_range(len(data), eager=True).cast(pl.String)):
            return replace(data, keys=range(len(data)))
        names, index = data.names.to_list(), self.data.index.to_flat_index() if hasattr(self.data, "iloc") else None
        return replace(data, keys=list(index) if index is not None and list(index.astype(str)) == names else names)

    def _labelled(self, data: Dataset) -> Dataset:
        import polars as pl

        if (labels := self.labels) is None:
            return data
        if not (data.ordered or isinstance(labels, Mapping)):
            raise UserError("The nodes' order is unknown. Give the labels as a mapping from node to label.")
        nodes, values = ([*map(str, labels)], labels.values()) if isinstance(labels, Mapping) else (data.names, labels)
        texts = [None if label is None or label != label else str(label) for label in values]
        if len(texts) != len(nodes):
            raise UserError(f"{len(texts):,} labels were given for {len(nodes):,} objects.")
        columns = [pl.Series("node", nodes, pl.String), pl.Series("label", texts, pl.String)]
        return replace(data, labels=pl.DataFrame(columns))


def _digested(data: Dataset) -> Dataset:
    content = hashlib.sha256()
    parts = (
        getattr(data, data.holds),
        data.names,
        data.labels,
        data.label_source,
        data.directed,
        data.sides,
        data.features,
    )
    content.update(pickle.dumps(parts, protocol=5, buffer_callback=lambda buffer: content.update(buffer.raw())))
    return replace(data, digest=content.hexdigest()[:32])
