"""Kleinberg's automaton of two states for batches of documents, run on many terms at once."""

import numpy as np

from clustrum.helpers import Floats

HIGHEST_RATE = 0.9999


def gains(counts: np.ndarray, totals: np.ndarray, ratio: float) -> Floats:
    """Return by how much the burst state lowers the cost of each term (a row) in each year (a column)."""
    usual = np.minimum(counts.sum(axis=1, keepdims=True) / totals.sum(), HIGHEST_RATE)
    raised = np.minimum(ratio * usual, HIGHEST_RATE)
    return counts * np.log(raised / usual) + (totals - counts) * np.log((1 - raised) / (1 - usual))


def burst_states(gain: Floats, gamma: float) -> np.ndarray:
    """Return the cheapest sequence of states. Entering a burst costs gamma times the logarithm of the years."""
    terms, years = gain.shape
    entry = gamma * np.log(years)
    # How much cheaper it is to be in a burst than out of one, by the best way to either. Leaving is free.
    lead, before = np.empty_like(gain), np.full(terms, -entry)
    for year in range(years):
        lead[:, year] = before = before.clip(-entry, 0) + gain[:, year]
    states, following = np.empty(gain.shape, bool), np.zeros(terms, bool)
    for year in reversed(range(years)):
        states[:, year] = following = lead[:, year] > np.where(following, -entry, 0)
    return states


def runs_of(states: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row, the first column and the column after the last of each run of True."""
    steps = np.diff(states.astype(np.int8), prepend=0, append=0)
    (rows, starts), (_, stops) = np.nonzero(steps > 0), np.nonzero(steps < 0)
    return rows, starts, stops
