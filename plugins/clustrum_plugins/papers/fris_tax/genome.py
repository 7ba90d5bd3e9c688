"""The genes of one search, and the job that each chromosome stands for."""

from dataclasses import replace

import numpy as np

import clustrum
from clustrum import Dataset, Job, UserError
from clustrum.helpers import unknown
from clustrum_plugins.evaluation import key_of, read_gene
from clustrum_plugins.papers.fris_tax.attributes import Attributes
from clustrum_plugins.papers.fris_tax.clusterer import FrisTax
from clustrum_plugins.papers.fris_tax.operators import Chromosome


class Genome:
    """The study's genes that can change the job's result.

    `idle` names those that cannot, and `kept` those for which the user has set a value.
    """

    def __init__(self, listed: tuple[str, ...], fixed: tuple[str, ...], steps: int, job: Job, dataset: Dataset) -> None:
        self._job, self._dataset = job, dataset
        texts = {key_of(text): text for text in listed or _default_genes(job)}  # of two for one key, the later
        for key in sorted(set(fixed) - texts.keys()):
            raise unknown("gene in study.fixed:", key, texts)
        genes = [read_gene(text, job, steps) for key, text in texts.items() if key not in fixed]
        idle = _idle_keys(job, dataset) if not any(key.startswith("dataset.") for key in texts) else set()
        self.idle = [gene.key for gene in genes if gene.key in idle]
        genes = [gene for gene in genes if gene.key not in idle]
        # If every gene has been given a value, those can only be meant as the starting point.
        self.genes = [gene for gene in genes if gene.key not in _set_keys(job)] or genes
        self.kept = [gene.key for gene in genes if gene not in self.genes]
        self.sizes = [len(gene.values) for gene in self.genes]
        if not self.genes:
            why = f"{', '.join(self.idle)} can change nothing here" if self.idle else "study.fixed holds them all"
            raise UserError(f"There is no gene to search: {why}. Name others in study.genes.")

    def random(self, rng: np.random.Generator) -> Chromosome:
        """Return a chromosome whose genes are drawn uniformly."""
        return tuple(rng.integers(self.sizes).tolist())

    def start(self, rng: np.random.Generator) -> Chromosome:
        """Return the job's own values, so that the search does no worse. Those that no gene offers are drawn."""
        chromosome = list(self.random(rng))
        for position, gene in enumerate(self.genes):
            own = self._job.params[gene.key]
            if (own := tuple(own) if isinstance(own, list) else own) in gene.values:
                chromosome[position] = gene.values.index(own)
        return tuple(chromosome)

    def job(self, chromosome: Chromosome) -> Job | None:
        """Return a chromosome's job, the same for all that must give the same result; None if it compares nothing."""
        values = {gene.key: gene.values[index] for gene, index in zip(self.genes, chromosome, strict=True)}
        job = self._job.with_params(values)
        if not isinstance(job.graph, Attributes):
            return job
        dataset = self._dataset if job.dataset == self._job.dataset else clustrum.load_dataset(job.dataset)
        return replace(job, graph=job.graph.simplified(dataset)) if job.graph.rules(dataset) else None


def _default_genes(job: Job) -> list[str]:
    ranges = job.clusterer.tuning_ranges(clustrum.build_graph(job.graph, clustrum.load_dataset(job.dataset)))
    if not ranges:
        raise UserError(f"clusterer={job.clusterer.name} declares no range to search. Name parameters in study.genes.")
    return [f"clusterer.{name}" for name in ranges]


def _set_keys(job: Job) -> set[str]:
    """Return the parameters that the user has set, but for limits such as max_k, which bound their genes."""
    keys = set()
    for component in job.components():
        for name, declared in component.parameters().items():
            key = f"{component.key_prefix()}.{name}"
            is_limit = name.startswith("max_") and declared.maximum is None
            if not is_limit and (key in job.typed or getattr(component, name) != declared.default):
                keys.add(key)
    return keys


def _idle_keys(job: Job, dataset: Dataset) -> set[str]:
    keys = set()
    if isinstance(job.graph, Attributes):
        keys |= {f"graph.{name}" for name in job.graph.idle_parameters(dataset)}
    if job.match_k and job.clusterer.granularity:
        keys.add(f"clusterer.{job.clusterer.granularity.parameter}")
    if isinstance(job.clusterer, FrisTax) and (job.clusterer.k or job.match_k):
        keys.add("clusterer.max_k")
    return keys
