"""The Markov process: rounds of expansion and inflation until the flow stands still."""

import threading
from typing import Any

import numpy as np
from scipy.sparse import csr_array

import clustrum
from clustrum.helpers import counted, require_memory
from clustrum_plugins.numerics import aligned_zeros, in_threads
from clustrum_plugins.papers.subject_codes.mcl.expansion import Outcome, Rules, Workspace, advance
from clustrum_plugins.papers.subject_codes.mcl.flow import (
    Flow,
    Piece,
    are_final,
    assemble,
    first_piece,
    merge,
    similar_together,
)
from clustrum_plugins.papers.subject_codes.mcl.lanes import LANES
from clustrum_plugins.papers.subject_codes.mcl.readout import read_clusters

CONVERGED = 1e-4  # the chaos below which the `mcl` program stops
MAX_FIRST_STEPS = 1e12  # the sum of the squared degrees, which no pruning lowers
PIECE_ENTRIES = 2**18
PART_ENTRIES = 4000  # less than this is not worth handing to a thread
PARTS_A_THREAD = 12


def markov_clusters(graph: clustrum.Graph, overlap: str, max_rounds: int, **rules: Any) -> clustrum.Clustering:
    """Run the process on a graph, and read off its clusters."""
    degrees = np.diff(graph.weights.indptr).astype(np.float64)
    if degrees @ degrees > MAX_FIRST_STEPS:
        raise clustrum.UserError(
            f"mcl would take too long on {len(graph):,} nodes with up to {degrees.max():,.0f} neighbours each. "
            "Use clusterer=leiden, or leave out the hubs or repeated points."
        )
    process = Process(graph.weights, **rules)
    chaos: dict[int, float] = {}
    lost: dict[int, float] = {}
    for number in range(1, max_rounds + 1):
        clustrum.progress(f"MCL round {number}: {len(process.active):,} nodes are still moving")
        chaos[number], lost[number] = process.run_round()
        if chaos[number] < CONVERGED:
            break

    warnings = []
    if chaos[number] >= CONVERGED:
        warnings.append(
            f"MCL had not converged after {counted(number, 'rounds')} (chaos {chaos[number]:.2g}), so its "
            "clusters are provisional. Raise clusterer.max_rounds or clusterer.inflation."
        )
    found = read_clusters(process.flow, split=overlap == "split")
    n_shared = len(np.unique(found.shared_nodes))
    shared = graph.nodes.gather(found.shared_nodes).to_frame().with_columns(cluster=found.shared_clusters)
    return clustrum.Clustering(
        found.labels,
        memberships=found.memberships() if n_shared else None,
        representatives=found.attractors,
        curves={"chaos": chaos, "pruned_mass": lost},
        metrics={"rounds": number, "overlapping_nodes": n_shared, "max_pruned_mass": max(lost.values())},
        tables={"overlap": shared} if n_shared else None,
        warnings=warnings,
    )


class Process:
    """The matrix of flows, and the columns of it that may still change."""

    def __init__(
        self,
        weights: csr_array,
        inflation: float,
        loops: Any,
        prune: int,
        select: int,
        recover: int,
        recover_below: float,
    ) -> None:
        n = self.n = weights.shape[0]
        loop = {"max": None, "one": 1.0}.get(loops, loops)
        select, recover = min(select, n), min(recover, n)
        longest = 2 * max(select, recover)
        cutoff = 0.99999 / prune
        self.rules = Rules(inflation, cutoff, select, recover, recover_below, longest)
        self.flow: Flow = assemble([first_piece(weights, loop)], n)
        self.active = np.arange(n)
        self._final = self.flow.piece(self.active[:0])
        self._outcome = Outcome(np.zeros(n, np.int32), np.zeros(n), np.zeros(n))
        self._thread = threading.local()
        self._new_bytes = 0

    def run_round(self) -> tuple[float, float]:
        """Square, prune and inflate. Return the largest chaos of a column, and the mean mass that pruning took."""
        final = are_final(self.flow, self.active)
        if final.any():
            self._final = merge([self._final, self.flow.piece(self.active[final])])
            self.active = self.active[~final]
        if not len(self.active):
            return 0.0, 0.0

        entries = int(self.flow.lengths[self.active].sum())
        if entries > 4 * len(self.active):
            self.active = similar_together(self.flow, self.active)
        n_parts = min(1 + entries // PART_ENTRIES, PARTS_A_THREAD * clustrum.threads())
        size = LANES * -(-len(self.active) // (LANES * n_parts))
        parts = [self.active[start : start + size] for start in range(0, len(self.active), size)]
        self._new_bytes = 0
        pieces = [self._final, *(piece for some in in_threads(self._advance, parts) for piece in some)]
        del self.flow  # so that no more than two matrices are ever held
        self.flow = assemble(pieces, self.n)
        chaos, lost = self._outcome.chaos[self.active].max(), np.sort(self._outcome.lost[self.active]).sum() / self.n
        return max(float(chaos), 0.0), max(float(lost), 0.0)

    def _advance(self, columns: np.ndarray) -> list[Piece]:
        if not hasattr(self._thread, "work"):
            self._thread.work = _workspace(self.n, self.rules)
        work, pieces = self._thread.work, []
        while len(columns):
            n_done, end = advance(self.flow, columns, self.rules, work, self._outcome)
            done, columns = columns[:n_done], columns[n_done:]
            pieces.append(Piece(done, self._outcome.lengths[done], work.rows[:end].copy(), work.values[:end].copy()))
            self._new_bytes += 8 * end
            if self._new_bytes > 2**28:
                mend = "Lower clusterer.select and clusterer.recover, or thin the graph."
                require_memory(self._new_bytes, "MCL's next matrix", mend)
        return pieces


def _workspace(n: int, rules: Rules) -> Workspace:
    """Most of these arrays are sized for the worst case, and take memory only as far as they are written."""
    return Workspace(
        sums=aligned_zeros(((n // LANES + 1) * LANES,), np.int32),
        spare=np.empty(n, np.int32),
        block_sums=aligned_zeros((n, LANES), np.int32),
        slots=np.zeros(n, np.uint32),
        sources=np.empty(n + 1, np.uint32),
        block_weights=aligned_zeros((n + 1, LANES), np.float32),
        scales=np.empty(LANES),
        floors=np.empty(LANES, np.int32),
        counts=np.empty(LANES, np.int64),
        found_rows=np.empty((LANES, n + 1), np.uint32),
        found_sums=np.empty((LANES, n + 1), np.int32),
        rows=np.empty(PIECE_ENTRIES + LANES * rules.longest, np.uint32),
        values=np.empty(PIECE_ENTRIES + LANES * rules.longest, np.float32),
    )
