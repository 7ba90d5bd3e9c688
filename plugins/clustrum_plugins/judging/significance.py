"""Whether the gap between two entries' scores is more than the luck of seeds, splits and draws."""

import math

import numpy as np
from scipy.special import stdtr

from clustrum_plugins.evaluation import LEVEL
from clustrum_plugins.judging.criteria import Criterion
from clustrum_plugins.judging.entries import Entry


def told_apart(first: Entry, second: Entry, criterion: Criterion) -> bool | None:
    """Say whether two entries' scores differ by a gap that matters and is no noise; None if the seeds are too few."""
    ours, theirs = first.by_seed(criterion.name), second.by_seed(criterion.name)
    if not criterion.matters(first.mean(criterion.name) or 0, second.mean(criterion.name) or 0):
        return False
    if first.is_replicated:  # both met the same draws of the data, whose luck cancels
        one, other = first.by_draw(criterion.name), second.by_draw(criterion.name)
        gaps = [one[draw] - other[draw] for draw in one.keys() & other.keys()]
        if (n := len(gaps)) < 2:
            return None
        return _is_significant(float(np.mean(gaps)), float(np.var(gaps, ddof=1)) / n, n - 1)
    if split := criterion.declared.split:
        # A seed gives both the same split, so its luck cancels. The splits overlap, which the last term allows for.
        differences = [ours[seed] - theirs[seed] for seed in ours]
        if (n := len(differences)) < 2:
            return None
        share = first.params.get(split) or first.params.get(f"analysis.{split}.share", 0)
        variance = np.var(differences, ddof=1) * (1 / n + share / (1 - share))
        return _is_significant(float(np.mean(differences)), variance, n - 1)
    samples = [list(ours.values()), list(theirs.values())]
    if any(len(sample) < 2 and _is_seeded(entry) for sample, entry in zip(samples, (first, second), strict=True)):
        return None
    parts = [(np.var(sample, ddof=1) / len(sample), len(sample) - 1) for sample in samples if len(sample) > 1]
    variance = sum(part for part, _ in parts)
    freedom = variance**2 / sum(part**2 / degrees for part, degrees in parts) if variance else 1  # Welch's
    return _is_significant(float(np.mean(samples[0]) - np.mean(samples[1])), variance, freedom)


def _is_significant(difference: float, variance: float, freedom: float) -> bool:
    if not variance:
        return difference != 0
    return bool(2 * stdtr(freedom, -abs(difference) / math.sqrt(variance)) < LEVEL)


def _is_seeded(entry: Entry) -> bool:
    return entry.clusterer is None or entry.clusterer.seeded
