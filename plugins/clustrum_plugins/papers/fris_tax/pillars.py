"""The FRiS-Cluster search: add a pillar against a virtual rival, then let each cluster re-select its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

import clustrum
from clustrum.helpers import Floats, Integers
from clustrum_plugins.numerics import in_threads
from clustrum_plugins.papers.fris_tax import kernels
from clustrum_plugins.papers.fris_tax.kernels import Matrix
from clustrum_plugins.papers.fris_tax.rivals import rival_similarity

TIE = 1e-12  # the relative difference below which two sums differ only by rounding
CELLS_WORTH_THREADS = 200_000
MOST_SHARES = 32


@dataclass(frozen=True)
class Step:
    """The pillars for one k, in the order of their clusters, and how well they fit."""

    pillars: Integers
    virtual_similarity: float  # the mean against the virtual rival, which no new pillar lowers
    mean_of_all: float  # the mean against the real rivals
    mean_of_members: float  # the same without the pillars, which score 1 for free


def search(matrix: Matrix, rival: float, limit: int) -> Iterator[Step]:
    """Yield the step for each k from 1 to `limit`, or until every node coincides with a pillar."""
    n = len(matrix)
    pillars, nearest = np.empty(0, np.int32), np.full(n, np.inf)
    candidates = _Candidates(matrix, rival)
    settled: dict[int, bytes] = {}
    while len(pillars) < limit and nearest.any():
        clustrum.progress(f"FRiS-Tax: pillar {len(pillars) + 1} of {limit}")
        pillars = np.append(pillars, np.int32(candidates.best(nearest)))
        if len(pillars) > 1:
            _reselect(matrix, pillars, settled)
        _, first, second = kernels.two_nearest(matrix, pillars)
        nearest = first.astype(np.float64)
        similarity = rival_similarity(first, second) if len(pillars) > 1 else np.full(n, np.nan)
        members = np.delete(similarity, pillars)
        yield Step(
            pillars,
            float(rival_similarity(first, rival).mean()),
            float(similarity.mean()),
            float(members.mean()) if len(members) else np.nan,
        )


class _Candidates:
    """What each node would be worth as one more pillar.

    A new pillar is the nearest for about n / k nodes, so only their rows of the matrix are read again.
    """

    def __init__(self, matrix: Matrix, rival: float) -> None:
        self._matrix, self._rival = matrix, rival
        self._node_losses, self._losses = np.zeros(len(matrix)), np.zeros(len(matrix))
        self._largest = 0.0

    def best(self, nearest: Floats) -> int:
        """Return the best new pillar, given each node's distance to the present ones."""
        before = self._node_losses
        after = self._node_losses = np.divide(
            nearest, nearest + self._rival, out=np.ones_like(nearest), where=nearest < np.inf
        )
        moved = np.flatnonzero(after != before).astype(np.int32)

        # Threads share out the candidates, so each sum is taken in the same order however many there are.
        def update(part: slice) -> None:
            kernels.update_losses(self._matrix, self._rival, moved, before, after, part.start, self._losses[part])

        in_threads(update, _parts(len(nearest), len(moved)))
        self._largest = max(self._largest, self._losses.max())
        return _first_of_best(np.where(nearest > 0, -self._losses, -np.inf), TIE * self._largest)


def _reselect(matrix: Matrix, pillars: Integers, settled: dict[int, bytes]) -> None:
    """Move each pillar in turn to the member that its cluster supports most.

    `settled` keeps each cluster's members and rivals from last time: if they are the same, so is its choice.
    """
    cluster = kernels.two_nearest(matrix, pillars)[0]
    order = np.argsort(cluster, kind="stable").astype(np.int32)
    for number, (start, stop) in enumerate(pairwise([0, *np.cumsum(np.bincount(cluster))])):
        members = order[start:stop]
        rivals = kernels.nearest_rivals(matrix, pillars, number, members)
        situation = members.tobytes() + rivals.tobytes()
        if settled.get(number) != situation:
            settled[number] = situation
            pillars[number] = _best_supported(matrix, members, rivals, pillars[number])


def _best_supported(matrix: Matrix, members: Integers, rivals: Matrix, present: int) -> int:
    # The shares do not follow the number of threads, so that the rounding does not either.
    shares = min(1 + len(members) ** 2 // CELLS_WORTH_THREADS, MOST_SHARES)
    support = np.sum(
        in_threads(lambda share: kernels.support(matrix, members, rivals, share, shares), range(shares)), 0
    )
    tolerance = TIE * len(members)
    if support[np.searchsorted(members, present)] >= support.max() - tolerance:
        return present
    return members[_first_of_best(support, tolerance)]


def _first_of_best(values: Floats, tolerance: float) -> int:
    return int(np.argmax(values >= values.max() - tolerance))


def _parts(count: int, cells_each: int) -> list[slice]:
    shares = clustrum.threads() if count * cells_each > CELLS_WORTH_THREADS else 1
    return [slice(count * share // shares, count * (share + 1) // shares) for share in range(shares)]
