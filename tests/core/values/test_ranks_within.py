"""Places within groups, against a plain sort."""

import numpy as np
import pytest

from clustrum.helpers import ranks_within


@pytest.mark.parametrize("count", [0, 1, 300])
def test_ties_go_by_position(rng, count):
    groups, standing = rng.integers(5, size=count), rng.choice([-np.inf, -0.0, 0.0, 0.5, 2, np.inf], count)
    order = sorted(range(count), key=lambda item: -standing[item])
    expected = [[each for each in order if groups[each] == groups[item]].index(item) for item in range(count)]
    assert ranks_within(groups, standing).tolist() == expected
