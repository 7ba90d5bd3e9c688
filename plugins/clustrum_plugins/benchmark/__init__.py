"""Comparing methods over many datasets: suites, other libraries' methods, fair tuning, and a paper's exhibits."""

import clustrum
from clustrum_plugins.benchmark.adapters import Cdlib, Sklearn
from clustrum_plugins.benchmark.baselines import Hdbscan, Kmeans, Spectral
from clustrum_plugins.benchmark.block_model import BlockModel
from clustrum_plugins.benchmark.generated import Lfr, Moons, Rings
from clustrum_plugins.benchmark.overlap import Omega, Onmi
from clustrum_plugins.benchmark.program import Program
from clustrum_plugins.benchmark.study import Benchmark
from clustrum_plugins.benchmark.tune import Tune


@clustrum.hookimpl
def clustrum_datasets() -> list[type[clustrum.DatasetLoader]]:
    return [Lfr, BlockModel, Rings, Moons]


@clustrum.hookimpl
def clustrum_clusterers() -> list[type[clustrum.Clusterer]]:
    return [Kmeans, Spectral, Hdbscan, Sklearn, Cdlib, Program]


@clustrum.hookimpl
def clustrum_metrics() -> list[type[clustrum.Metric]]:
    return [Onmi, Omega]


@clustrum.hookimpl
def clustrum_studies() -> list[type[clustrum.Study]]:
    return [Benchmark, Tune]
