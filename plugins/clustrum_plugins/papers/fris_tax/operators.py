"""Selection, crossover and mutation. A chromosome holds, for each gene, the position of its value among the gene's."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from clustrum.helpers import Floats

Chromosome = tuple[int, ...]
TOURNAMENT_SIZE = 3


def roulette(shares: Floats, draw: float) -> int:
    """Return the index that a draw from [0, 1) picks, each with a chance in proportion to its share."""
    bounds = np.cumsum(shares if shares.any() else np.ones_like(shares))
    return int(np.searchsorted(bounds, draw * bounds[-1], side="right"))


def tournament(fitness: Floats, rng: Generator) -> int:
    """Return the index of the fittest of a few that are drawn with replacement."""
    entrants = rng.integers(len(fitness), size=TOURNAMENT_SIZE)
    return int(entrants[fitness[entrants].argmax()])


def one_point(a: Chromosome, b: Chromosome, sizes: Sequence[int], rng: Generator) -> Chromosome:
    """Take the genes before a random cut from `a`, and the rest from `b`."""
    cut = rng.integers(1, max(2, len(a)))
    return a[:cut] + b[cut:]


def two_point(a: Chromosome, b: Chromosome, sizes: Sequence[int], rng: Generator) -> Chromosome:
    """Take the genes between two random cuts from `b`, and the rest from `a`."""
    if len(a) < 3:
        return one_point(a, b, sizes, rng)
    start, stop = sorted(rng.choice(range(1, len(a)), 2, replace=False))
    return a[:start] + b[start:stop] + a[stop:]


def uniform(a: Chromosome, b: Chromosome, sizes: Sequence[int], rng: Generator) -> Chromosome:
    """Toss a coin for each gene."""
    return tuple(pair[rng.integers(2)] for pair in zip(a, b, strict=True))


def variable_to_variable(a: Chromosome, b: Chromosome, sizes: Sequence[int], rng: Generator) -> Chromosome:
    """Cross each gene's binary code at one point, with the high bits from `a`. A gene of one bit tosses a coin."""
    child = []
    for one, other, size in zip(a, b, sizes, strict=True):
        bits = (size - 1).bit_length()
        from_b = (1 << int(rng.integers(1, bits) if bits > 1 else rng.integers(2))) - 1
        child.append(min(one & ~from_b | other & from_b, size - 1))
    return tuple(child)


CROSSOVERS: dict[str, Callable[[Chromosome, Chromosome, Sequence[int], Generator], Chromosome]] = {
    crossover.__name__: crossover for crossover in (one_point, two_point, uniform, variable_to_variable)
}


def mutate(chromosome: Chromosome, sizes: Sequence[int], rng: Generator) -> Chromosome:
    """Draw new values for one gene or more, up to a quarter of them."""
    count = rng.integers(1, max(1, len(sizes) // 4) + 1)
    mutant = list(chromosome)
    for gene in rng.choice(len(sizes), count, replace=False):
        mutant[gene] = int(rng.integers(sizes[gene]))
    return tuple(mutant)
