"""Disjoint sets of places numbered from 0, joined many pairs at a time."""

import numpy as np

from clustrum.helpers import Integers
from clustrum_plugins.numerics.kernels.jit import kernel


class Sets:
    """At first each of n places is a set by itself."""

    def __init__(self, n: int) -> None:
        self._parent = np.arange(n, dtype=np.int32)

    def join(self, one: Integers, other: Integers) -> np.ndarray:
        """Join pairs in turn, and say of each whether it was apart until then. An `other` of -1 is skipped."""
        merged = np.zeros(len(one), np.bool_)
        _join(self._parent, one, np.ascontiguousarray(other), merged)
        return merged

    def numbers(self) -> Integers:
        """Return the number of each place's set. They count from 0, in the order of the sets' first places."""
        numbers = np.empty_like(self._parent)
        _number(self._parent, numbers)
        return numbers


@kernel()
def _join(parent: Integers, one: Integers, other: Integers, merged: np.ndarray) -> None:
    for pair in range(len(one)):
        if other[pair] < 0:
            continue
        this, that = one[pair], other[pair]
        while parent[this] != parent[that]:  # Rem's algorithm: climb on the side of the later parent, and splice
            if parent[this] < parent[that]:
                this, that = that, this
            above = parent[this]
            parent[this] = parent[that]
            merged[pair] = above == this
            this = above


@kernel()
def _number(parent: Integers, numbers: Integers) -> None:
    count = 0
    for place in range(len(parent)):
        is_first = parent[place] == place
        numbers[place] = count if is_first else numbers[parent[place]]  # a parent always stands before its child
        count += is_first
