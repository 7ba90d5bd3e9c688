"""The tests for methods over several datasets that Demšar (2006) recommends. A row of merits is one dataset's."""

import math
from itertools import combinations

import numpy as np
from scipy import stats

from clustrum.helpers import Floats
from clustrum_plugins.toolkit.corrections import holm

LEVEL = 0.05


def ranks_of(merits: Floats) -> Floats:
    """Return each dataset's ranks, from 1 for the highest merit. Ties share their mean."""
    return stats.rankdata(-merits, axis=1)


def critical_difference(methods: int, datasets: int) -> float:
    """Return the gap between two mean ranks that Nemenyi's test calls significant."""
    return float(stats.studentized_range.ppf(1 - LEVEL, methods, np.inf)) * math.sqrt(
        methods * (methods + 1) / (12 * datasets)
    )


def wilcoxon_holm(merits: Floats, control: int, *, all_pairs: bool) -> dict[int, tuple[float, float]]:
    """Return for each other method the two-sided p-value against the control, and that value after Holm's correction.

    A control that was picked for its results could have been any, so then `all_pairs` are corrected for.
    """
    pairs = [pair for pair in combinations(range(merits.shape[1]), 2) if all_pairs or control in pair]
    p = np.array([_signed_rank(merits[:, one] - merits[:, other]) for one, other in pairs])
    found = zip(pairs, p.tolist(), holm(p).tolist(), strict=True)
    return {sum(pair) - control: (raw, adjusted) for pair, raw, adjusted in found if control in pair}


def _signed_rank(gaps: Floats) -> float:
    gaps = gaps[gaps != 0]
    return float(stats.wilcoxon(gaps).pvalue) if len(gaps) > 1 else 1.0


def datasets_needed(tests: int) -> int:
    """Return the fewest datasets on which a method that always wins is significant, among so many tests."""
    return math.floor(math.log2(2 * tests / LEVEL)) + 1
