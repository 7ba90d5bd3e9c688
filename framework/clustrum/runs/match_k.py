"""Steering a clusterer to a given number of clusters (`match_k`)."""

import math
from collections.abc import Callable

from clustrum.base.feedback import progress
from clustrum.plugin.kinds import Clusterer
from clustrum.values.clustering import Clustering

MAX_TRIALS = 14
TRIALS_BEFORE_THE_END = 4  # all on one side of k, after which the end of the range shows whether k can be reached


def match_k(clusterer: Clusterer, k: int, cluster: Callable[[Clusterer], Clustering]) -> tuple[float, Clustering]:
    """Return the value of the granularity parameter that comes nearest to k clusters, and its clustering.

    The search starts at the clusterer's own value and bisects its declared range, on a log scale where it can.
    """
    granularity = clusterer.granularity
    assert granularity is not None
    name, coarse, fine = granularity.parameter, granularity.coarsest, granularity.finest
    if coarse is None or fine is None:
        return k, cluster(clusterer.with_values(**{name: k}))

    whole = isinstance(coarse, int) and isinstance(fine, int) and clusterer.declared(name).type is not float
    step = (1 if fine > coarse else -1) if whole else 0
    value = clusterer.flat_values()[name]
    if value is None or not min(coarse, fine) <= value <= max(coarse, fine):
        value = _middle(coarse, fine, whole)
    ends = coarse, fine
    best: tuple[float, Clustering] | None = None
    tried: set[float] = set()
    while value not in tried and len(tried) < MAX_TRIALS:
        progress(f"Looking for {k} clusters: {name} = {value:g}")
        tried.add(value)
        clustering = cluster(clusterer.with_values(**{name: value}))
        if best is None or abs(clustering.n_found - k) < abs(best[1].n_found - k):
            best = value, clustering
        if clustering.n_found == k:
            break
        coarse, fine = (value + step, fine) if clustering.n_found < k else (coarse, value - step)
        if (fine - coarse) * step < 0:
            break
        end = coarse if clustering.n_found > k else fine
        if len(tried) == TRIALS_BEFORE_THE_END and end in ends and end not in tried:
            # Otherwise ten more trials would creep up to that end, which is where many methods are slowest.
            utmost = cluster(clusterer.with_values(**{name: end}))
            best = min(best, (end, utmost), key=lambda trial: abs(trial[1].n_found - k))
            if (utmost.n_found - k) * (clustering.n_found - k) >= 0:
                break
        value = _middle(coarse, fine, whole)
    assert best is not None
    return best


def _middle(one: float, other: float, whole: bool) -> float:
    middle = math.sqrt(one * other) if min(one, other) > 0 else (one + other) / 2
    return round(middle) if whole else float(f"{middle:.5g}")
