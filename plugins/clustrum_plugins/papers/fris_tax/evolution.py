"""The genetic algorithm: score a generation, stop or breed the next."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import clustrum
from clustrum import Findings, Graph, Job, Result, UserError
from clustrum.helpers import Floats
from clustrum_plugins.papers.fris_tax import operators
from clustrum_plugins.papers.fris_tax.clusterer import FrisTax
from clustrum_plugins.papers.fris_tax.fitness import Fitness, searchable_scores
from clustrum_plugins.papers.fris_tax.genome import Genome
from clustrum_plugins.papers.fris_tax.history import History
from clustrum_plugins.papers.fris_tax.operators import Chromosome
from clustrum_plugins.papers.fris_tax.rules import AttributeGraph

PURITY_TARGET = 0.8


class Settings(NamedTuple):
    """The study's parameters."""

    genes: tuple[str, ...]
    fixed: tuple[str, ...]
    steps: int
    metric: str | None
    held_out: float
    population: int
    generations: int
    target: Any
    selection: str
    elite: int | None
    survival: float | None
    crossover: str
    mutation: float

    @property
    def elite_size(self) -> int:
        """How many of the best pass on unchanged."""
        return self.elite or (max(1, self.population // 4) if self.selection == "elitist" else 0)


def evolve(study: Settings, job: Job, rng: np.random.Generator) -> Generator[Sequence[Job], Sequence[Result], Findings]:
    """Yield each generation's new individuals, then the winner with all its scores, and return the findings."""
    dataset = clustrum.load_dataset(job.dataset)
    graph = clustrum.build_graph(job.graph, dataset)
    fitness, genome = _fitness(study, job, graph), Genome(study.genes, study.fixed, study.steps, job, dataset)
    target = {"purity": PURITY_TARGET}.get(fitness.metric) if study.target == "auto" else study.target
    _refuse_moving_yardstick(fitness, genome, graph)

    history = History(fitness, genome)
    population = [genome.start(rng), *(genome.random(rng) for _ in range(study.population - 1))]
    for generation in range(1, study.generations + 1):
        individuals = [genome.job(chromosome) for chromosome in population]
        new = history.unseen(individuals)
        titles = (f"generation {generation}, individual {number}" for number in range(1, len(new) + 1))
        results = yield [replace(fitness.lean(each), title=title) for each, title in zip(new, titles, strict=True)]
        scores = history.add(individuals, new, results)
        clustrum.progress(f"Generation {generation}: the best {fitness.name} so far is {history.best_score:.4g}")
        if reached := target is not None and fitness.sign * history.best_score >= fitness.sign * target:
            break
        population = breed(study, fitness, population, scores, genome.sizes, rng)

    winner = fitness.full(history.best, graph)
    (best,) = yield [replace(winner, title="winner")]
    return history.findings(winner, best, target if reached else None)


def breed(
    study: Settings,
    fitness: Fitness,
    population: list[Chromosome],
    scores: Floats,
    sizes: Sequence[int],
    rng: np.random.Generator,
) -> list[Chromosome]:
    """Return the next generation. An individual with no score, shown as NaN, breeds only if none has one."""
    n_elite = study.elite_size
    merit = fitness.sign * scores
    ranked = np.argsort(-merit, kind="stable")  # NaN sorts last
    fit = ~np.isnan(merit)
    if study.survival is not None and (surviving := merit >= fitness.sign * study.survival).any():
        fit = surviving
    parents = ranked[fit[ranked]] if fit.any() else ranked
    shares = fitness.shares(np.nan_to_num(scores[parents]))

    def parent() -> Chromosome:
        if study.selection == "roulette":
            return population[parents[operators.roulette(shares, rng.random())]]
        if study.selection == "tournament":
            return population[parents[operators.tournament(merit[parents], rng)]]
        return population[rng.choice(parents[:n_elite])]

    children = [population[index] for index in ranked[:n_elite]]
    while len(children) < len(population):
        child = operators.CROSSOVERS[study.crossover](parent(), parent(), sizes, rng)
        children.append(operators.mutate(child, sizes, rng) if rng.random() < study.mutation else child)
    return children


def _fitness(study: Settings, job: Job, graph: Graph) -> Fitness:
    labelled, unlabelled = ("purity", "rmsd") if isinstance(job.clusterer, FrisTax) else ("ami", "modularity")
    fitness = Fitness.of(study.metric or (labelled if graph.has("reference") else unlabelled), study.held_out)
    if not graph.has("reference") and getattr(job.dataset, "labels", None) and not study.metric:
        raise UserError(f"dataset.labels names none of the graph's nodes, which are {graph.node_kind}.")
    if not graph.has("reference") and fitness.uses_labels:
        raise UserError(f"study.metric={fitness.metric} needs reference labels of the nodes. Set dataset.labels.")
    return fitness


def _refuse_moving_yardstick(fitness: Fitness, genome: Genome, graph: Graph) -> None:
    """A score taken on the run's own graph would reward the graph that is easiest to score well on."""
    is_fixed = fitness.metric == "rmsd" and isinstance(graph, AttributeGraph)
    if clustrum.scores()[fitness.metric].depends_on_graph and not is_fixed:
        for gene in (gene for gene in genome.genes if gene.key.startswith("graph.")):
            fair = [name for name, score in searchable_scores().items() if not score.depends_on_graph]
            raise UserError(
                f"{fitness.metric} is measured on each run's own graph, so it cannot choose {gene.key}. "
                f"Leave that gene out, or set study.metric to one of: {', '.join(fair)}."
            )
