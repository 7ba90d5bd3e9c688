"""The inner loops of FRiS-Tax, on a symmetric float32 matrix of distances."""

import numpy as np
from numpy.typing import NDArray

from clustrum.helpers import Floats, Integers
from clustrum_plugins.numerics import kernel

Matrix = NDArray[np.float32]


@kernel()
def update_losses(
    matrix: Matrix, rival: float, moved: Integers, before: Floats, after: Floats, start: int, losses: Floats
) -> None:
    """Correct the losses of the candidates from `start` on, for the nodes whose nearest pillar has moved.

    Against the virtual rival, a node at distance d from its pillar has the similarity 1 - 2 d / (d + rival). Call
    d / (d + rival) its loss. A candidate's loss is the sum of all nodes' losses, were it made a pillar too.
    """
    for node in moved:
        row, old, new = matrix[node, start : start + len(losses)], before[node], after[node]
        for candidate in range(len(losses)):
            distance = np.float64(row[candidate])
            loss = distance / (distance + rival)
            losses[candidate] += min(loss, new) - min(loss, old)


@kernel()
def two_nearest(matrix: Matrix, pillars: Integers) -> tuple[Integers, Matrix, Matrix]:
    """Return each node's nearest pillar (the earlier on a tie), its distance to that, and to the second nearest."""
    n = len(matrix)
    cluster, first, second = np.empty(n, np.int32), np.empty(n, np.float32), np.empty(n, np.float32)
    for node in range(n):
        cluster[node], first[node], second[node] = 0, np.inf, np.inf
    for number in range(len(pillars)):
        row = matrix[pillars[number]]
        for node in range(n):
            distance, nearest = row[node], first[node]
            cluster[node] = number if distance < nearest else cluster[node]
            second[node] = min(second[node], max(distance, nearest))
            first[node] = min(distance, nearest)
    for number in range(len(pillars)):
        cluster[pillars[number]] = number
    return cluster, first, second


@kernel()
def nearest_rivals(matrix: Matrix, pillars: Integers, own: int, members: Integers) -> Matrix:
    """Return each member's distance to the nearest pillar other than number `own`."""
    rivals = np.empty(len(members), np.float32)
    for position in range(len(members)):
        rivals[position] = np.inf
    for number in range(len(pillars)):
        if number != own:
            row = matrix[pillars[number]]
            for position in range(len(members)):
                rivals[position] = min(rivals[position], row[members[position]])
    return rivals


@kernel(fastmath={"reassoc"})
def support(matrix: Matrix, members: Integers, rivals: Matrix, share: int, shares: int) -> Floats:
    """Return one share of each member's support: the members' total rival similarity if it were their pillar.

    Reading the matrix is what costs, so each pair's distance is read once and serves both of them.
    """
    totals, gathered = np.zeros(len(members)), np.empty(len(members), np.float32)
    for index in range(share, len(members), shares):
        row, its_rival = matrix[members[index]], np.float64(rivals[index])
        for other in range(index):  # a loop of its own, so that the next one is vectorised
            gathered[other] = row[np.uint32(members[other])]
        total = 1.0 if its_rival > 0 else 0.0  # from itself
        for other in range(index):
            distance, rival = np.float64(gathered[other]), np.float64(rivals[other])
            total += (rival - distance) / max(rival + distance, 1e-300)
            totals[other] += (its_rival - distance) / max(its_rival + distance, 1e-300)
        totals[index] += total
    return totals


@kernel()
def subtract(distances: Matrix, weight: np.float32, scores: NDArray[np.float32 | np.bool]) -> None:
    """Take weighted scores off the distances in one pass, where NumPy needs two."""
    for cell in range(len(distances)):
        distances[cell] -= weight * np.float32(scores[cell])
