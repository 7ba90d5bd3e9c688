"""The matrix of flows between rounds: how it starts, how it is put together, and which columns are final."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from clustrum_plugins.numerics import kernel


class Piece(NamedTuple):
    """Some columns of the matrix, with their entries end to end."""

    columns: np.ndarray
    lengths: np.ndarray
    rows: np.ndarray
    values: np.ndarray


class Flow(NamedTuple):
    """A sparse matrix whose column j says where the flow from node j goes. Columns and entries are in any order."""

    starts: np.ndarray
    lengths: np.ndarray
    rows: np.ndarray  # unsigned, which spares Numba's check for negative indices
    values: np.ndarray
    peaks: np.ndarray  # each column's largest value
    leaders: np.ndarray  # the other node that gets most of its flow
    even_rows: np.ndarray  # a hash of its rows if all its values are equal, or else 0

    def piece(self, columns: np.ndarray) -> Piece:
        """Return a copy of some columns."""
        lengths = self.lengths[columns]
        entries = np.repeat(self.starts[columns] - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
        return Piece(columns, lengths, self.rows[entries], self.values[entries])


def first_piece(weights: csr_array, loop: float | None) -> Piece:
    """Add loops to the weights and scale each column to sum 1. With None, a loop is as strong as its node's edges."""
    n = weights.shape[0]
    rows, values = np.empty(weights.nnz + n, np.uint32), np.empty(weights.nnz + n, np.float32)
    _add_loops(weights.indptr, weights.indices, weights.data, loop or 0.0, rows, values)
    return Piece(np.arange(n), np.diff(weights.indptr) + np.int32(1), rows, values)


def assemble(pieces: list[Piece], n: int) -> Flow:
    """Join pieces that together hold every column. The list is emptied on the way, to free their memory."""
    size = sum(len(piece.rows) for piece in pieces)
    flow = Flow(
        starts=np.empty(n, np.int64),
        lengths=np.empty(n, np.int32),
        rows=np.empty(size, np.uint32),
        values=np.empty(size, np.float32),
        peaks=np.empty(n, np.float32),
        leaders=np.empty(n, np.int64),
        even_rows=np.empty(n, np.uint64),
    )
    end = 0
    while pieces:
        end = _append(flow, pieces.pop(), end)
    return flow


def merge(pieces: Sequence[Piece]) -> Piece:
    """Return several pieces as one."""
    return Piece(*map(np.concatenate, zip(*pieces, strict=True)))


def similar_together(flow: Flow, columns: np.ndarray) -> np.ndarray:
    """Order columns by where their strongest flows lead, so that neighbours in the order share most of their rows."""
    ends = flow.leaders
    for _ in range(3):
        ends = ends[ends]
    ends = np.minimum(ends, flow.leaders[ends])  # a chain of leaders ends in two nodes that lead to each other
    return columns[np.argsort(ends[columns] * len(ends) + flow.leaders[columns])]


def are_final(flow: Flow, columns: np.ndarray) -> np.ndarray:
    """Mark the columns that can never change: they flow evenly to nodes that all have that very column."""
    final = np.empty(len(columns), np.bool_)
    _mark_final(flow, columns, final)
    return final


@kernel(_nrt=False)
def _add_loops(
    starts: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, loop: float, rows: np.ndarray, values: np.ndarray
) -> None:
    for node in range(len(starts) - 1):
        edges = range(np.uint64(starts[node]), np.uint64(starts[node + 1]))
        top = loop
        for edge in edges:
            top = max(top, weights[edge])
        own = loop / top if loop else 1.0  # in units of the largest weight, so that the total cannot overflow
        total = own
        for edge in edges:
            total += weights[edge] / top
        for edge in edges:
            rows[edge + np.uint64(node)], values[edge + np.uint64(node)] = neighbours[edge], weights[edge] / top / total
        rows[starts[node + 1] + node], values[starts[node + 1] + node] = node, own / total


@kernel(_nrt=False)
def _append(flow: Flow, piece: Piece, end: int) -> int:
    start = 0
    for place in range(len(piece.columns)):
        node, length = piece.columns[place], piece.lengths[place]
        rows, values = piece.rows[start : start + length], piece.values[start : start + length]
        to_rows, to_values = flow.rows[end:], flow.values[end:]
        # The bits of a positive float sort as it does, and integers let these loops be vectorised.
        bits, lowest, highest, leading = values.view(np.int32), 2**31, 0, node
        for entry in range(len(rows)):
            to_rows[entry], to_values[entry] = rows[entry], values[entry]
        for entry in range(len(rows)):
            lowest, highest = min(lowest, bits[entry]), max(highest, bits[entry])
            leading = max(leading, (np.int64(bits[entry]) << 32 | np.int64(rows[entry])) * (rows[entry] != node))
        digest = np.uint64(0)
        if lowest == highest:
            for entry in range(len(rows)):
                mixed = (np.uint64(rows[entry]) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
                digest += (mixed ^ mixed >> np.uint64(32)) * mixed
        flow.starts[node], flow.lengths[node], flow.even_rows[node] = end, length, digest
        flow.peaks[node], flow.leaders[node] = np.int32(highest).view(np.float32), leading & 0xFFFFFFFF
        start, end = start + length, end + length
    return end


@kernel(_nrt=False)
def _mark_final(flow: Flow, columns: np.ndarray, final: np.ndarray) -> None:
    for place in range(len(columns)):
        node = columns[place]
        entry, stop = flow.starts[node], flow.starts[node] + flow.lengths[node]
        while entry < stop and flow.even_rows[flow.rows[entry]] == flow.even_rows[node] != 0:
            entry += 1
        final[place] = entry == stop
