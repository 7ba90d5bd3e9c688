"""The Clustering value: one label a node."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from clustrum.values.arrays import Curve, Integers, Memo, read_only

if TYPE_CHECKING:
    import polars as pl
    from scipy.sparse import csr_array


class Clustering(Memo):
    """A partition of a graph's nodes.

    labels: any value for each node, in the graph's order. They are renumbered from 0 by falling size, and on a tie
        by first member. A node labelled -1 is noise. For the scores it is a cluster of its own, after all others.
        Call `number_by_size` first if a table of yours holds cluster numbers.
    memberships: for overlapping clusters, a sparse matrix with a row a node, of positive strengths. Column j is
        the cluster labelled j, and is renumbered with it; a cluster that is no node's label comes after the others.
    representatives: indices of nodes that stand for their clusters, such as medoids.
    levels: the labels at each level of a hierarchy, finest first.
    curves: values by step, such as {"entropy": {0: 9.1, 1: 7.4}}.
    metrics: numbers about the search itself, such as its rounds.
    tables: extra results by name. warnings: what the user should check, such as a search that did not converge.
    """

    def __init__(
        self,
        labels: ArrayLike,
        *,
        memberships: Any = None,
        representatives: ArrayLike | None = None,
        levels: Sequence[ArrayLike] = (),
        curves: Mapping[str, Curve] | None = None,
        metrics: Mapping[str, float] | None = None,
        tables: Mapping[str, pl.DataFrame] | None = None,
        warnings: Sequence[str] = (),
    ) -> None:
        self.noise = read_only(np.asarray(labels) == -1, bool)
        self.labels = _numbered(np.asarray(labels), self.noise)
        self.memberships = None if memberships is None else _renumbered(memberships, np.asarray(labels), self.labels)
        self.representatives: Integers | None = None
        if representatives is not None:
            nodes = np.asarray(representatives, np.int32)
            self.representatives = read_only(nodes[np.argsort(self.labels[nodes], kind="stable")], np.int32)
        self.levels = tuple(number_by_size(level) for level in levels)
        self.curves = dict(curves or {})
        self.metrics = dict(metrics or {})
        self.tables = dict(tables or {})
        self.warnings = tuple(warnings)

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"Clustering({len(self):,} nodes, {self.n_found:,} clusters)"

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of nodes in each cluster, largest first."""
        return read_only(np.bincount(self.labels), np.int64)

    @property
    def n_clusters(self) -> int:
        """The number of clusters, singletons and each node of noise included."""
        return len(self.sizes)

    @property
    def n_found(self) -> int:
        """The number of clusters without the nodes that the method called noise. `match_k` aims at this."""
        return self.n_clusters - int(np.count_nonzero(self.noise))

    def with_noise(self) -> Integers:
        """Return the labels, with -1 for noise."""
        return np.where(self.noise, np.int32(-1), self.labels)

    def in_order(self, nodes: np.ndarray) -> Clustering:
        """Return it for the same nodes in another order. The clusters keep their numbers."""
        ordered = copy.copy(self)
        ordered.__dict__.pop("_memo", None)
        ordered.labels, ordered.noise = read_only(self.labels[nodes], np.int32), read_only(self.noise[nodes], bool)
        ordered.levels = tuple(level[nodes] for level in self.levels)
        if self.memberships is not None:
            ordered.memberships = self.memberships[nodes]
        if self.representatives is not None:
            ordered.representatives = read_only(np.argsort(nodes)[self.representatives], np.int32)
        return ordered

    def members(self) -> list[np.ndarray]:
        """Return each cluster's node indices, ascending."""
        return np.split(np.argsort(self.labels, kind="stable"), np.cumsum(self.sizes)[:-1]) if len(self) else []


def _renumbered(memberships: Any, given: np.ndarray, labels: Integers) -> csr_array:
    from scipy import sparse

    held = sparse.csr_array(memberships, dtype=np.float64)
    (n, width), labelled = held.shape, np.flatnonzero(given != -1)
    if n != len(labels) or given.dtype.kind not in "iu" or (n and not -1 <= given.min() <= given.max() < width):
        raise ValueError("Memberships need a row for each node, and labels that are the numbers of their columns")
    rows, columns, strengths = sparse.find(held)
    if not (np.isfinite(strengths) & (strengths > 0)).all() or np.count_nonzero(columns == given[rows]) < len(labelled):
        raise ValueError("Memberships must be finite and not negative, and include each node's own label")
    column = np.full(width, -1)
    column[given[labelled]] = labels[labelled]
    count = int(labels.max(initial=-1)) + 1
    others = np.flatnonzero((column < 0) & (held.sum(axis=0) > 0))
    column[others] = count + np.arange(len(others))
    alone = np.flatnonzero(given == -1)
    places = np.concatenate([rows, alone]), np.concatenate([column[columns], labels[alone]])
    return sparse.csr_array((np.concatenate([strengths, np.ones(len(alone))]), places), (n, count + len(others)))


def _numbered(labels: np.ndarray, noise: np.ndarray) -> Integers:
    if labels.ndim != 1 or not noise.any():
        return number_by_size(labels)
    numbers = np.empty(len(labels), np.int32)
    numbers[~noise] = found = number_by_size(labels[~noise])
    numbers[noise] = found.max(initial=-1) + 1 + np.arange(np.count_nonzero(noise))
    return read_only(numbers, np.int32)


def number_by_size(labels: ArrayLike) -> Integers:
    """Renumber labels from 0 by falling cluster size, and on a tie by first member."""
    values = np.asarray(labels)
    n = len(values)
    if values.ndim != 1 or (values.dtype.kind == "f" and np.isnan(values).any()):
        raise ValueError("Labels must be one value for each node, with none missing")
    if values.dtype == object:  # sets, for one, have no order to sort them by
        numbers: dict[object, int] = {}
        hashable = (frozenset(value) if isinstance(value, set) else value for value in values)
        values = np.array([numbers.setdefault(value, len(numbers)) for value in hashable], int)
    if not (n and values.dtype.kind == "i" and values.min() >= 0 and values.max() < n):
        values = np.unique(values, return_inverse=True)[1]
    sizes = np.bincount(values)
    first = np.full(len(sizes), n)
    np.minimum.at(first, values, np.arange(n))
    number = np.empty(len(sizes), np.int32)
    number[np.lexsort((first, -sizes))] = np.arange(len(sizes))
    return read_only(number[values], np.int32)
