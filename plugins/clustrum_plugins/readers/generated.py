"""Seeded synthetic data whose true groups are known."""

from dataclasses import dataclass

import numpy as np

from clustrum import Dataset, DatasetLoader, Result, UserError, parameter
from clustrum.helpers import counted, require_memory

SEED_HELP = "Chooses the data. The run's own seed leaves them as they are."


@dataclass(frozen=True)
class Blobs(DatasetLoader):
    """Synthetic points in round Gaussian groups of equal size, labelled by group.

    The groups' centres are uniform between -10 and 10 in each dimension, so some overlap in few dimensions.
    """

    name = "blobs"
    holds = "vectors"
    default_graph = "neighbours"

    n: int = parameter(1000, minimum=1, maximum=1e9, help="The number of points.")
    groups: int = parameter(5, minimum=1, help="The number of groups.")
    dimensions: int = parameter(2, minimum=1, help="The number of coordinates of a point.")
    spread: float = parameter(1.0, minimum=0, maximum=1e6, help="A group's standard deviation in each dimension.")
    seed: int = parameter(0, minimum=0, help=SEED_HELP)

    def load(self) -> Dataset:
        from clustrum_plugins.tables import label_each

        require_memory(self.n * (16 * self.dimensions + 64), f"Making {self.n:,} points", "Lower dataset.n.")
        group = _equal_groups(self.n, self.groups)
        rng = np.random.default_rng(self.seed)
        vectors = rng.uniform(-10, 10, (self.groups, self.dimensions))[group]
        vectors += rng.normal(0, self.spread, vectors.shape)
        groups, dimensions = counted(self.groups, "groups"), counted(self.dimensions, "dimensions")
        note = f"Made {counted(self.n, 'synthetic points')} in {groups} and {dimensions}."
        return Dataset(vectors=vectors, labels=label_each(group), notes=(note,))

    def methods_text(self, run: Result) -> str:
        return (
            f"We generated {counted(self.n, 'points')} in {counted(self.groups, 'Gaussian groups')} of equal size, in "
            f"{counted(self.dimensions, 'dimensions')} (standard deviation {self.spread:g}, centres uniform between "
            f"-10 and 10, random seed {self.seed})."
        )


@dataclass(frozen=True)
class Planted(DatasetLoader):
    """A synthetic graph with a planted partition into groups of equal size, labelled by group.

    Each edge starts at a random node, and ends at one of another group with the chance `mixing`, else at one of its
    own. Repeats and loops are dropped, so small groups fall short of `degree`. Costs O(edges).
    """

    name = "planted"
    holds = "edges"
    default_graph = "given"

    n: int = parameter(1000, minimum=1, maximum=1e9, help="The number of nodes.")
    groups: int = parameter(10, minimum=1, help="The number of groups.")
    degree: float = parameter(16.0, minimum=0, maximum=1e6, help="The mean number of edge ends drawn for a node.")
    mixing: float = parameter(0.2, minimum=0, maximum=1, help="The share of edges between groups; 0.1 to 0.7 is usual.")
    seed: int = parameter(0, minimum=0, help=SEED_HELP)

    def load(self) -> Dataset:
        from scipy import sparse

        from clustrum_plugins.tables import label_each

        n, draws = self.n, round(self.n * self.degree / 2)
        require_memory(100 * (n + draws), f"Making {draws:,} edges", "Lower dataset.n or dataset.degree.")
        group = _equal_groups(n, self.groups)
        sizes = np.bincount(group)
        rng = np.random.default_rng(self.seed)
        one = rng.integers(n, size=draws)
        size, end = sizes[group[one]], np.cumsum(sizes)[group[one]]
        leaves = (rng.random(draws) < self.mixing) & (size < n)
        # Counting on from the group's end, and round, reaches exactly the nodes outside it.
        other = np.where(leaves, end + rng.integers(np.maximum(1, n - size)), end - 1 - rng.integers(size)) % n
        drawn = sparse.csr_array((np.ones(draws), (np.minimum(one, other), np.maximum(one, other))), shape=(n, n))
        edges = sparse.coo_array(sparse.triu(drawn.sign(), 1))
        extent = f"{counted(n, 'nodes')} and {counted(edges.nnz, 'edges')}"
        note = f"Made a synthetic graph of {extent}, with {counted(self.groups, 'planted groups')}."
        return Dataset(edges=edges, labels=label_each(group), notes=(note,))

    def methods_text(self, run: Result) -> str:
        return (
            f"We generated a random network with {counted(self.groups, 'planted groups')} of equal size (nominal mean "
            f"degree {self.degree:g}, mixing {self.mixing:g}, random seed {self.seed})."
        )


def _equal_groups(n: int, groups: int) -> np.ndarray:
    if groups > n:
        raise UserError(f"dataset.groups={groups} is more than dataset.n={n}. Lower it.")
    return np.arange(n) * groups // n
