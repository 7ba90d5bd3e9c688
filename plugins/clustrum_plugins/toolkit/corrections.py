"""Correcting p-values for the number of tests."""

import numpy as np

from clustrum.helpers import Floats


def holm(p: Floats) -> Floats:
    """Return p-values adjusted by Holm's step-down method."""
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted
