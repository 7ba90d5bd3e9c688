"""study=genetic: a genetic search over any declared parameters, for any score."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from clustrum import Findings, Job, Result, Study, Sweep, UserError, parameter
from clustrum.helpers import counted, listing
from clustrum_plugins.evaluation import TRAINING
from clustrum_plugins.papers.fris_tax.citation import MANSUROVA_2016


@dataclass(frozen=True)
class Genetic(Study):
    """Breed the parameter values that score best.

    A gene is any parameter: KEY takes its declared choices or range, KEY:LOW..HIGH a range and KEY:A/B/C a list, as
    in study.genes=[clusterer.inflation,graph.weight:count/cosine]. One that you set keeps its value.
    Each generation is one batch of jobs, shared among
    the ranks, and equal individuals run once. All draws are made in one place, so the result does not depend on the
    ranks. The best individual of all generations is run again with every score, as best/.
    Costs at most population x generations jobs.
    """

    name = "genetic"
    prose_name = "a genetic algorithm"
    citation = MANSUROVA_2016
    compared = False

    genes: tuple[str, ...] = parameter((), help="The parameters to search. By default those that the clusterer tunes.")
    fixed: tuple[str, ...] = parameter((), help="Genes to leave out, such as some of a recipe's.")
    steps: int = parameter(64, minimum=2, maximum=10_000, help="The most values into which a gene's range is cut.")
    metric: str | None = parameter(
        None,
        help="The score to optimise. By default purity for fris_tax and ami for other clusterers; "
        "without labels, rmsd and modularity.",
    )
    held_out: float = parameter(
        0.0, minimum=0, below=1, help="The share of the labels that is hidden from the search, to judge its winner."
    )
    population: int = parameter(32, minimum=2, maximum=10_000, help="The individuals of a generation.")
    generations: int = parameter(50, minimum=1, maximum=10_000, help="The most generations.")
    target: float | Literal["auto"] | None = parameter(
        "auto", help="Stop at this score. `auto` is the paper's 0.8 for purity, and none for other scores."
    )
    selection: Literal["roulette", "tournament", "elitist"] = parameter(
        "roulette", help="Parents are drawn in proportion to their score, as the best of three, or from the elite."
    )
    elite: int | None = parameter(
        None, minimum=0, help="How many of the best pass on unchanged. By default none, or a quarter with `elitist`."
    )
    survival: float | None = parameter(None, help="Individuals that score worse do not breed, unless all do so.")
    crossover: Literal["one_point", "two_point", "uniform", "variable_to_variable"] = parameter(
        "one_point", help="How a child's genes are taken from its two parents."
    )
    mutation: float = parameter(0.25, minimum=0, maximum=1, help="The chance that some of a child's genes are redrawn.")

    def __post_init__(self) -> None:
        super().__post_init__()
        least = int(self.selection == "elitist")
        if self.elite is not None and not least <= self.elite < self.population:
            raise UserError(f"study.elite must be at least {least} and below study.population; got {self.elite}.")

    def conduct(
        self, jobs: Sequence[Job], rng: np.random.Generator
    ) -> Generator[Sequence[Job], Sequence[Result], Findings]:
        from clustrum_plugins.papers.fris_tax.evolution import Settings, evolve

        if len(jobs) > 1:
            raise UserError(
                "study=genetic starts from one job, and this command sweeps several. "
                "Make the swept parameter a gene, as in study.genes=[KEY:A/B/C], or run a search for each value."
            )
        return evolve(Settings(**self.values()), jobs[0], rng)

    def methods_text(self, run: Sweep) -> str:
        from clustrum_plugins.papers.fris_tax.evolution import Settings

        fitness, _, *genes = run.tables["fittest"].columns
        elite = Settings(**self.values()).elite_size
        settings = [
            f"population {self.population}",
            counted(int(run.record.metrics["generations"]), "generations"),
            f"{self.selection} selection",
            f"{self.crossover.replace('_', '-')} crossover",
            f"mutation probability {self.mutation:g}",
            *([f"elite of {elite}"] if elite else []),
            *([] if self.survival is None else [f"survival threshold {self.survival:g}"]),
            f"random seed {run.record.params['seed']}",
        ]
        searched = listing((gene.rpartition(".")[2].replace("_", " ") for gene in genes), None)
        part = fitness.removeprefix(f"{TRAINING}_")
        labels = f" on a training part of {100 * (1 - self.held_out):g}% of the labels" if part != fitness else ""
        return (
            f"Their parameters ({searched}) were bred by {self.in_prose(', '.join(settings))} for the best "
            f"{part.replace('_', ' ')}{labels}."
        )
