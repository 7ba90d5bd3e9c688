"""The generated data that methods papers test on."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustrum import Citation, Dataset, DatasetLoader, Result, UserError, parameter
from clustrum.helpers import counted, require_memory
from clustrum_plugins.benchmark.extra import version_of

SEED_HELP = "Chooses the data. In a sweep, its values are replicates of one dataset."
ATTEMPTS = 20


@dataclass(frozen=True)
class Lfr(DatasetLoader):
    """An LFR benchmark graph: degrees and the sizes of its planted communities follow power laws.

    The defaults are the usual setting with 1,000 nodes and small communities; for big ones, set min_size=20 and
    max_size=100. Made by NetworKit, of the extra `benchmark`, in about O(edges). Its graphs are somewhat more mixed
    than asked, and the run states the real share.
    """

    name = "lfr"
    prose_name = "an LFR benchmark graph"
    holds = "edges"
    default_graph = "given"
    citation = Citation(
        ("Lancichinetti, A.", "Fortunato, S.", "Radicchi, F."),
        2008,
        "Benchmark graphs for testing community detection algorithms",
        "Physical Review E",
        type="article",
        volume=78,
        pages="046110",
    )

    n: int = parameter(1000, minimum=10, maximum=1e8, help="The number of nodes.")
    mixing: float = parameter(
        0.3, minimum=0, maximum=1, help="The nominal share of a node's edges that leave its community."
    )
    degree: int = parameter(20, minimum=2, help="The mean degree.")
    max_degree: int = parameter(50, minimum=2, help="The largest degree.")
    min_size: int = parameter(10, minimum=2, help="The fewest nodes of a community.")
    max_size: int = parameter(50, minimum=2, help="The most nodes of a community.")
    degree_exponent: float = parameter(2.0, minimum=1, maximum=10, help="Of the power law of the degrees.")
    size_exponent: float = parameter(1.0, minimum=1, maximum=10, help="Of the power law of the communities' sizes.")
    seed: int = parameter(0, minimum=0, help=SEED_HELP)

    def depends_on(self) -> dict[str, str]:
        return version_of("networkit", "dataset=lfr")

    def load(self) -> Dataset:
        from scipy import sparse

        from clustrum_plugins.tables import label_each

        if not (self.degree <= self.max_degree < self.n and self.min_size <= self.max_size <= self.n):
            raise UserError("dataset=lfr needs degree <= max_degree < n, and min_size <= max_size <= n.")
        require_memory(200 * self.n * self.degree, f"Making {self.n:,} nodes", "Lower dataset.n or dataset.degree.")
        made = self._generator()
        ends: Any = np.sort(np.fromiter(made.getGraph().iterEdges(), np.dtype((np.int64, 2))))
        group = np.array(made.getPartition().getVector())
        edges = sparse.coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(self.n, self.n))
        between, sizes = int(np.sum(group[ends[:, 0]] != group[ends[:, 1]])), np.unique(group, return_counts=True)[1]
        note = (
            f"Made an LFR graph of {counted(self.n, 'nodes')}, {counted(len(ends), 'edges')} and "
            f"{counted(len(sizes), 'communities')}; {between / len(ends):.1%} of its edges join two communities."
        )
        counts = {"lfr_edges": len(ends), "lfr_edges_between": between}
        counts |= {"lfr_smallest": int(sizes.min()), "lfr_largest": int(sizes.max())}
        return Dataset(edges=edges, labels=label_each(group), counts=counts, notes=(note,))

    def _generator(self) -> Any:
        from matplotlib import rc_context

        with rc_context():  # its import restyles all figures
            import networkit

        threads = networkit.getMaxNumberOfThreads()
        networkit.setNumberOfThreads(1)  # with more, the graph would depend on their timing
        networkit.setLogLevel("FATAL")
        try:
            for seed in np.random.default_rng(self.seed).integers(2**63, size=ATTEMPTS).tolist():
                networkit.setSeed(seed, False)
                with suppress(RuntimeError):  # the degrees that were drawn may not fit into the communities
                    made = networkit.generators.LFRGenerator(self.n)
                    made.generatePowerlawDegreeSequence(self.degree, self.max_degree, -self.degree_exponent)
                    made.generatePowerlawCommunitySizeSequence(self.min_size, self.max_size, -self.size_exponent)
                    made.setMu(self.mixing)
                    made.run()
                    return made
        finally:
            networkit.setNumberOfThreads(threads)
        raise UserError("No LFR graph has these degrees and sizes. Raise dataset.max_size or lower dataset.max_degree.")

    def methods_text(self, run: Result) -> str:
        text = (
            f"We generated {self.in_prose()} with NetworKit {run.record.versions.get('networkit', '')}, asking for "
            f"mixing {self.mixing:g}, degrees of mean {self.degree} up to {self.max_degree} (exponent "
            f"{self.degree_exponent:g}) and communities of {self.min_size} to {self.max_size} nodes (exponent "
            f"{self.size_exponent:g}), with random seed {self.seed}."
        )
        if (mixing := real_mixing(run)) is not None:
            counts = run.record.counts
            text += (
                f" Its real mixing, the share of edges between communities, was {mixing:.3f}, its mean degree "
                f"{2 * counts['lfr_edges'] / self.n:.1f}, and its communities had {counts['lfr_smallest']:,} to "
                f"{counts['lfr_largest']:,} nodes."
            )
        return text


def real_mixing(run: Result) -> float | None:
    """Return the share of an LFR graph's edges that join two communities, or None if the run has not counted them."""
    counts = run.record.counts
    return counts["lfr_edges_between"] / counts["lfr_edges"] if "lfr_edges" in counts else None


@dataclass(frozen=True)
class Shapes(DatasetLoader):
    """Two curves of points in the plane, from scikit-learn."""

    holds = "vectors"
    default_graph = "neighbours"

    n: int = parameter(500, minimum=2, maximum=1e9, help="The number of points.")
    noise: float = parameter(0.06, minimum=0, maximum=1e6, help="The standard deviation around curves of radius 1.")
    seed: int = parameter(0, minimum=0, below=2**32, help=SEED_HELP)

    def _made(self, make: Any, **shape: float) -> Dataset:
        from clustrum_plugins.tables import label_each

        require_memory(100 * self.n, f"Making {self.n:,} points", "Lower dataset.n.")
        vectors, group = make(self.n, noise=self.noise, random_state=self.seed, **shape)
        note = f"Made {counted(self.n, 'synthetic points')} on {self.prose_name}."
        return Dataset(vectors=vectors, labels=label_each(group), notes=(note,))

    def methods_text(self, run: Result) -> str:
        noise = f"Gaussian noise of standard deviation {self.noise:g}, random seed {self.seed}"
        return f"We generated {counted(self.n, 'points')} on {self.prose_name} with scikit-learn ({noise})."


@dataclass(frozen=True)
class Rings(Shapes):
    """Synthetic points on two rings, one inside the other, labelled by ring. No method of centres can part them."""

    name = "rings"
    prose_name = "two concentric rings of radii 1 and 0.5"

    def load(self) -> Dataset:
        from sklearn.datasets import make_circles

        return self._made(make_circles, factor=0.5)


@dataclass(frozen=True)
class Moons(Shapes):
    """Synthetic points on two interlocking half circles, labelled by their half circle."""

    name = "moons"
    prose_name = "two interlocking half circles"

    def load(self) -> Dataset:
        from sklearn.datasets import make_moons

        return self._made(make_moons)
