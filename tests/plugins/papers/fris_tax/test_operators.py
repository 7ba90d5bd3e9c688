"""Selection, crossover and mutation."""

from collections import Counter

import numpy as np
import pytest

from clustrum_plugins.papers.fris_tax import operators
from clustrum_plugins.papers.fris_tax.evolution import Settings, breed
from clustrum_plugins.papers.fris_tax.fitness import Fitness
from clustrum_plugins.papers.fris_tax.genetic import Genetic

A, B, SIZES = (3, 3, 3, 3), (0, 1, 2, 0), (4, 4, 4, 4)


class Draws:
    """A generator whose draws are given."""

    def __init__(self, *draws):
        left = iter(draws)
        self.integers = self.choice = lambda *_, **__: next(left)


@pytest.mark.parametrize(
    ("name", "draws", "child"),
    [
        ("one_point", [1], (3, 1, 2, 0)),
        ("two_point", [(3, 1)], (3, 1, 2, 3)),
        ("uniform", [0, 1, 1, 0], (3, 1, 2, 3)),
        ("variable_to_variable", [1, 1, 1, 1], (2, 3, 2, 2)),
    ],
)
def test_the_worked_crossovers(name, draws, child):
    assert operators.CROSSOVERS[name](A, B, SIZES, Draws(*draws)) == child


def test_cuts_fall_between_genes(rng):
    assert {operators.one_point(A, B, SIZES, rng) for _ in range(50)} == {(3, 1, 2, 0), (3, 3, 2, 0), (3, 3, 3, 0)}
    assert {operators.two_point(A, B, SIZES, rng) for _ in range(50)} == {(3, 1, 3, 3), (3, 1, 2, 3), (3, 3, 2, 3)}


def test_crossing_bits_stays_in_range_and_tosses_a_coin_for_one_bit(rng):
    children = {operators.variable_to_variable((2, 0, 0), (1, 1, 0), (3, 2, 1), rng) for _ in range(30)}
    assert children == {(2, 0, 0), (2, 1, 0)}


@pytest.mark.parametrize("crossover", operators.CROSSOVERS.values())
def test_one_gene_is_enough(crossover, rng):
    assert crossover((0,), (1,), (2,), rng) in {(0,), (1,)}


def test_roulette():
    assert operators.roulette(np.array([0.2, 0.3, 0.5]), 0.45) == 1
    assert operators.roulette(np.array([0.0, 1.0]), 0) == 1
    assert [operators.roulette(np.zeros(3), draw) for draw in (0.1, 0.5, 0.9)] == [0, 1, 2]


def test_a_lower_score_gets_the_share_one_over_one_plus_it():
    assert Fitness.of("rmsd", 0).shares(np.array([0, 1, 3])) == pytest.approx([1, 1 / 2, 1 / 4])
    assert Fitness.of("ami", 0).shares(np.array([-0.1, 0.4])) == pytest.approx([0, 0.5])


def test_mutation_redraws_one_to_three_of_thirteen_genes(rng):
    changed = {np.count_nonzero(operators.mutate((0,) * 13, (10**9,) * 13, rng)) for _ in range(60)}
    assert changed == {1, 2, 3}


def offspring(scores, metric="purity", **values):
    """Return how often each of four kinds of individual occurs among 1,200 children."""
    study = Genetic(**{"mutation": 0, "population": 1200, **values})
    population = [(kind,) for kind in range(4)] * 300
    settings = Settings(**study.values())
    children = breed(
        settings, Fitness.of(metric, 0), population, np.tile(scores, 300), (10**9,), np.random.default_rng(1)
    )
    counts = Counter(children)
    return [counts[(kind,)] / 1200 for kind in range(4)]


@pytest.mark.parametrize(
    ("values", "shares"),
    [
        ({}, [0.1, 0.2, 0.3, 0.4]),
        ({"selection": "tournament"}, np.diff(np.linspace(0, 1, 5) ** 3)),
        ({"selection": "tournament", "metric": "rmsd"}, np.diff(np.linspace(0, 1, 5) ** 3)[::-1]),
        ({"selection": "elitist"}, [0, 0, 0, 1]),
        ({"elite": 300}, [0.075, 0.15, 0.225, 0.55]),
        ({"survival": 0.3}, [0, 0, 3 / 7, 4 / 7]),
        ({"survival": 0.1, "metric": "rmsd"}, [1, 0, 0, 0]),
        ({"survival": 0.9}, [0.1, 0.2, 0.3, 0.4]),
        ({"mutation": 0.25}, [0.075, 0.15, 0.225, 0.3]),
    ],
)
def test_who_breeds(values, shares):
    assert offspring([0.1, 0.2, 0.3, 0.4], **values) == pytest.approx(shares, abs=0.04)


@pytest.mark.parametrize("selection", ["roulette", "tournament", "elitist"])
def test_an_individual_with_no_score_breeds_only_if_none_has_one(selection):
    assert offspring([np.nan, np.nan, 0.0, np.nan], selection=selection) == [0, 0, 1, 0]
    assert sum(offspring([np.nan] * 4, selection=selection)) == pytest.approx(1)
