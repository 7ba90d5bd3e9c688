"""How far two partitions of the same objects agree, in time about linear in the number of objects.

Each function takes two arrays with a label of any type for each object. The values are scikit-learn's, whose import
alone would cost more than most runs.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Counts = NDArray[np.int64]


class Contingency(NamedTuple):
    """The cells that are not zero of the table whose rows are the first partition's groups, and its margins."""

    rows: Counts  # ascending; a group's number is the rank of its label
    columns: Counts
    counts: Counts
    row_sums: Counts
    column_sums: Counts

    @property
    def identical(self) -> bool:
        """Whether the two partitions differ only in their names for the groups."""
        return len(self.counts) == len(self.row_sums) == len(self.column_sums)


def contingency(first: ArrayLike, second: ArrayLike) -> Contingency:
    """Count the objects that each group of `first` shares with each group of `second`."""
    (rows, row_sums), (columns, column_sums) = _ranks(first), _ranks(second)
    if len(rows) != len(columns):
        raise ValueError(f"Partitions of {len(rows)} and {len(columns)} objects cannot be compared")
    width = max(1, len(column_sums))
    cells, counts = np.unique(rows * width + columns, return_counts=True)
    return Contingency(cells // width, cells % width, counts, row_sums, column_sums)


def purity(clusters: ArrayLike, classes: ArrayLike) -> float:
    """Return the share of objects that belong to the commonest class of their cluster."""
    table = contingency(clusters, classes)
    largest = np.zeros(len(table.row_sums), np.int64)
    np.maximum.at(largest, table.rows, table.counts)
    return float(largest.sum() / table.counts.sum())


def ari(first: ArrayLike, second: ArrayLike) -> float:
    """Return the adjusted Rand index: 1 for the same partition, and about 0 for unrelated ones."""
    table = contingency(first, second)
    if table.identical:
        return 1.0
    both, in_first, in_second = _pairs(table.counts), _pairs(table.row_sums), _pairs(table.column_sums)
    every = _pairs(table.counts.sum(keepdims=True))
    return 2 * (both * every - in_first * in_second) / ((in_first + in_second) * every - 2 * in_first * in_second)


def nmi(first: ArrayLike, second: ArrayLike) -> float:
    """Return the mutual information, divided by the mean of the two entropies."""
    table = contingency(first, second)
    if table.identical:
        return 1.0
    information, mean_entropy = _information(table)
    return information / mean_entropy


def ami(first: ArrayLike, second: ArrayLike) -> float:
    """Return the normalised mutual information, adjusted so that chance scores 0 whatever the groups' sizes."""
    table = contingency(first, second)
    if table.identical:
        return 1.0
    if {len(table.row_sums), len(table.column_sums)} & {1, table.counts.sum()}:
        return 0.0  # against one group, or all singletons, every shuffle scores the same
    information, mean_entropy = _information(table)
    expected = _expected_information(table.row_sums, table.column_sums)
    return (information - expected) / (mean_entropy - expected)


def _ranks(labels: ArrayLike) -> tuple[Counts, Counts]:
    """Return each object's group as a number from 0, and the groups' sizes."""
    values = np.asarray(labels)
    if len(values) and values.dtype.kind == "i" and values.min() >= 0 and values.max() < len(values):
        sizes = np.bincount(values)  # cluster numbers need no sorting
        return (np.cumsum(sizes > 0) - 1)[values], sizes[sizes > 0]
    _, ranks, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return ranks, sizes


def _pairs(sizes: Counts) -> int:
    """A Python integer, because products of these overflow 64 bits."""
    return int((sizes * (sizes - 1) // 2).sum())


def _entropy(sizes: Counts) -> float:
    shares = sizes / sizes.sum()
    return float(-(shares * np.log(shares)).sum())


def _information(table: Contingency) -> tuple[float, float]:
    """Return the mutual information and the mean of the two entropies."""
    entropies = _entropy(table.row_sums) + _entropy(table.column_sums)
    return max(0.0, entropies - _entropy(table.counts)), entropies / 2


def _expected_information(row_sums: Counts, column_sums: Counts) -> float:
    """Return the mean mutual information over all shuffles of one partition.

    A cell's count is then hypergeometric, and depends on its two margins alone. So each pair of distinct sizes is
    summed once, and only over the counts near enough to the mean to matter in double precision.
    """
    n = float(row_sums.sum())
    margins = (np.unique(sums, return_counts=True) for sums in (row_sums, column_sums))
    (sizes, repeats), (other_sizes, other_repeats) = sorted(margins, key=lambda margin: len(margin[0]))
    other = other_sizes[:, None].astype(np.float64)
    total = 0.0
    for size, repeat in zip(sizes.tolist(), repeats.tolist(), strict=True):
        mean = size * other / n
        reach = 8 * np.sqrt(mean) + 10
        lowest = np.maximum(np.floor(mean - reach), np.maximum(0, size + other - n))
        highest = np.minimum(np.ceil(mean + reach), np.minimum(size, other))
        count = lowest + np.arange((highest - lowest).max() + 1)
        # Each probability follows from the one before it, which needs no factorials and loses no digits.
        ratio = (size - count + 1) * (other - count + 1) / np.maximum(1, count * (n - size - other + count))
        ratio[:, 0] = 1
        chance = np.cumprod(np.where(count <= highest, ratio, 0), axis=1)
        information = (chance * count * np.log(np.maximum(count, 1) / mean)).sum(axis=1) / chance.sum(axis=1)
        total += repeat * float((information * other_repeats).sum())
    return total / n


def share_together(sizes: np.ndarray) -> float:
    """Return the share of all pairs of nodes that lie in one cluster, given the clusters' sizes."""
    n = int(sizes.sum())
    return float(sizes @ (sizes - 1)) / (n * (n - 1))
