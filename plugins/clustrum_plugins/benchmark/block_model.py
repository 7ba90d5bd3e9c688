"""The stochastic block model, with direction, weights and overlap."""

import random
from dataclasses import dataclass

import numpy as np

from clustrum import Dataset, DatasetLoader, Result, UserError, parameter
from clustrum.helpers import counted, listing, require_memory
from clustrum_plugins.benchmark.generated import SEED_HELP


@dataclass(frozen=True)
class BlockModel(DatasetLoader):
    """A stochastic block model: each pair of nodes is linked with a chance that depends on their two blocks.

    `matrix` gives any pattern, such as a core and a periphery, two sides, or flow round a cycle. A node with a second
    block draws edges as a member of each. Drawn by igraph, in about O(edges).
    """

    name = "sbm"
    prose_name = "a stochastic block model"
    holds = "edges"
    default_graph = "given"

    sizes: tuple[int, ...] = parameter((50, 50, 50, 50), help="The nodes of each block.")
    inside: float = parameter(0.2, minimum=0, maximum=1, help="The chance of an edge within a block.")
    between: float = parameter(0.02, minimum=0, maximum=1, help="The chance of one between two blocks.")
    matrix: tuple[tuple[float, ...], ...] = parameter((), help="In place of both, a row of chances from each block.")
    directed: bool = parameter(False, help="Draw each direction by itself. `matrix` then need not be symmetric.")
    weight_ratio: float | None = parameter(
        None,
        above=0,
        maximum=1e6,
        help="Draw exponential weights, whose mean is this many times higher within a block.",
    )
    overlap: float = parameter(0.0, minimum=0, maximum=1, help="The share of nodes that are in a second block.")
    seed: int = parameter(0, minimum=0, help=SEED_HELP)

    def load(self) -> Dataset:
        import polars as pl
        from scipy import sparse

        chances, rng = self._chances(), np.random.default_rng(self.seed)
        n, k = sum(self.sizes), len(self.sizes)
        expected = n + (1 + self.overlap) ** 2 * (np.array(self.sizes) @ chances @ np.array(self.sizes))
        require_memory(int(200 * expected), f"Making {n:,} nodes", "Lower dataset.sizes or the chances.")
        own = np.repeat(np.arange(k), self.sizes)
        twice = rng.permutation(n)[: round(self.overlap * n) if k > 1 else 0]
        # The model is drawn over memberships, and then each of them stands for its node.
        blocks = np.r_[own, (own[twice] + rng.integers(1, max(k, 2), len(twice))) % k]
        order = np.argsort(blocks, kind="stable")
        nodes, blocks = np.r_[np.arange(n), twice][order], blocks[order]
        drawn = _draw(chances, np.bincount(blocks), self.directed, self.seed)
        ends = nodes[drawn] if self.directed else np.sort(nodes[drawn])
        kept = np.unique(ends[:, 0] * n + ends[:, 1], return_index=True)[1]
        kept = kept[ends[kept, 0] != ends[kept, 1]]
        weights = np.ones(len(kept))
        if self.weight_ratio:
            weights = rng.exponential(np.where(np.equal(*blocks[drawn[kept]].T), self.weight_ratio, 1))
        labels = pl.DataFrame({"node": nodes, "label": blocks}).sort("node").cast(pl.String)
        extent = f"{counted(n, 'nodes')} and {counted(len(kept), 'arcs' if self.directed else 'edges')}"
        note = f"Made a block model of {extent}, in {counted(k, 'blocks')}."
        edges = sparse.coo_array((weights, tuple(ends[kept].T)), shape=(n, n))
        return Dataset(edges=edges, directed=self.directed, labels=labels, notes=(note,))

    def _chances(self) -> np.ndarray:
        k = len(self.sizes)
        if not k or min(self.sizes) < 1:
            raise UserError("dataset.sizes needs one block or more, each with a node at least.")
        if not self.matrix:
            return np.where(np.eye(k), self.inside, self.between)
        if list(map(len, self.matrix)) != [k] * k or not 0 <= np.min(self.matrix) <= np.max(self.matrix) <= 1:
            raise UserError(
                f"dataset.matrix needs {k} rows of {k} chances from 0 to 1, as dataset.sizes has {k} blocks."
            )
        if not self.directed and self.matrix != tuple(zip(*self.matrix, strict=True)):
            raise UserError("dataset.matrix is not symmetric. Add dataset.directed=true.")
        return np.array(self.matrix)

    def methods_text(self, run: Result) -> str:
        chances = f"{self.inside:g} within and {self.between:g} between them"
        if self.matrix:
            chances = "by rows " + "; ".join(", ".join(f"{each:g}" for each in row) for row in self.matrix)
        text = (
            f"We generated {'a directed' if self.directed else 'an undirected'} network from {self.prose_name} with "
            f"igraph: blocks of {listing(map(str, self.sizes), None)} nodes, and probabilities {chances} (random seed "
            f"{self.seed})."
        )
        if self.weight_ratio:
            text += f" Weights were exponential, with mean {self.weight_ratio:g} within blocks and 1 between them."
        return text + (f" {self.overlap:.0%} of the nodes were also in a second block." if self.overlap else "")


def _draw(chances: np.ndarray, sizes: np.ndarray, directed: bool, seed: int) -> np.ndarray:
    import igraph

    igraph.set_random_number_generator(random.Random(seed))
    try:
        drawn = igraph.Graph.SBM(chances.tolist(), sizes.tolist(), directed=directed)
    finally:
        igraph.set_random_number_generator(random)  # igraph's own default
    return np.array(drawn.get_edgelist(), np.int64).reshape(-1, 2)
