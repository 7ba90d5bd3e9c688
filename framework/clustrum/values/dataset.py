"""The Dataset value: what was read, before any graph is built."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from clustrum.values.arrays import Floats, Memo, read_only

if TYPE_CHECKING:
    import polars as pl
    from scipy.sparse import coo_array

FORMS = ("documents", "vectors", "distances", "edges")


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Memo):
    """Objects to cluster, in exactly one of four forms.

    documents: a row a document, with a unique text column `id`; fields with several values are list columns.
    vectors: a row a point.
    distances: a square, symmetric matrix.
    edges: a square COO matrix with an entry for each line read, so with repeats, loops and both directions.

    names: unique text for each object. By default the documents' ids, or the row numbers.
    ordered: whether the user can know the order of the objects, and so give labels without names.
    labels: reference labels, as the text columns `node` and `label`. They may cover only some objects, and for
        documents they may name terms too. An object with several labels has a row for each.
    label_choices: the attributes of a graph's nodes, any of which `dataset.labels` could name.
    label_source: the column that the labels came from, so that no graph uses it unawares.
    counts: figures for run.json, such as `records_read`.
    facts: what reading did, as values that JSON can hold. The record keeps them, and a methods section draws on them.
    notes: what was read, in sentences. warnings: what the user should check.
    tables: an account of how documents were chosen, such as the records left out; `captions` has a sentence for each.
        A run's folder gets them. A sweep's gets them once, if all its jobs have this dataset, and its jobs' do not.
    smaller_is_closer: the source calls the weights of its edges p-values or E-values.
    directed: each entry of `edges` leads from its row to its column.
    sides, features: for edges, whether each node is on the second side of a bipartite graph; a row of numbers a node.
    keys: for data given in Python, what the caller calls each object. Results then follow the caller's order.
    digest: identifies the content; the pipeline fills it in.
    """

    documents: pl.DataFrame | None = None
    vectors: Floats | None = None
    distances: Floats | None = None
    edges: coo_array | None = None
    names: pl.Series = None  # type: ignore[assignment]
    ordered: bool = True
    labels: pl.DataFrame | None = None
    label_source: str | None = None
    counts: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    digest: str = ""
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    captions: Mapping[str, str] = field(default_factory=dict)
    smaller_is_closer: bool = False
    label_choices: tuple[str, ...] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)
    directed: bool = False
    sides: np.ndarray | None = None
    features: Floats | None = None
    keys: Sequence[Any] | None = None

    def __post_init__(self) -> None:
        import polars as pl

        if sum(getattr(self, form) is not None for form in FORMS) != 1:
            raise ValueError(f"A Dataset holds exactly one of: {', '.join(FORMS)}")
        if self.holds in ("vectors", "distances"):
            object.__setattr__(self, self.holds, read_only(getattr(self, self.holds), np.float64))
        if self.edges is not None:
            object.__setattr__(self, "edges", self.edges.tocoo())
        names = self.names
        if self.documents is not None:
            if "id" not in self.documents.columns:
                object.__setattr__(self, "documents", self.documents.with_row_index("id").cast({"id": pl.String}))
            names = self.documents["id"]
        elif names is None:
            names = pl.int_range(len(self), eager=True)
        object.__setattr__(self, "names", pl.Series("node", names).cast(pl.String))
        for part in ("names", "sides", "features", "keys"):
            if (given := getattr(self, part)) is not None and len(given) != len(self):
                raise ValueError(f"A Dataset of {len(self)} objects was given {len(given)} {part}")

    @property
    def holds(self) -> str:
        """Which form the data have."""
        return next(form for form in FORMS if getattr(self, form) is not None)

    def __len__(self) -> int:
        return int(getattr(self, self.holds).shape[0])

    def __repr__(self) -> str:
        return f"Dataset({self.holds}, {len(self):,} objects)"

    def sample(self, rows: ArrayLike) -> Dataset:
        """Return the dataset of these documents. A row may repeat, and its id then repeats too."""
        if self.documents is None:
            raise ValueError("Only documents can be sampled")
        rows = np.asarray(rows)
        sample = replace(self, documents=self.documents[rows], counts={}, digest="", tables={}, captions={})
        sample.memo("drawn from", lambda: (self, rows))
        return sample

    @property
    def drawn_from(self) -> tuple[Dataset, np.ndarray] | None:
        """For a sample, the whole and its rows there, so that what is costly or named by rank can be taken from it."""
        return self.memo("drawn from", lambda: None)
