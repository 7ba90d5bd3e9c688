"""Atoms: the pieces of a graph that removing a clique cannot split, found by the search MCS-M+."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Findings, Graph
from clustrum.helpers import Integers, counted, display_names
from clustrum_plugins.numerics import kernel
from clustrum_plugins.papers.coword.measures import network

SEARCH_STEPS = 4_000_000_000  # nodes times (nodes + twice the edges), past which only a part is decomposed


@dataclass(frozen=True)
class Decomposition:
    """Atoms and clique minimal separators as ascending nodes, and the edges that a minimal triangulation adds."""

    atoms: list[list[int]]
    separators: list[list[int]]
    fill_edges: int


def decompose(weights: sparse.csr_array) -> Decomposition:
    """Split a graph at every clique minimal separator. An isolated node is an atom of its own."""
    starts, neighbours = np.array(weights.indptr, np.int32), np.array(weights.indices, np.int32)
    order, score = _search(starts, neighbours)
    turn = np.argsort(order).astype(np.int32)
    remaining = np.ones(len(order), bool)
    atoms, separators = [], set()
    # Where the score fails to rise, the node's earlier neighbours in the triangulation are a minimal separator.
    for node in order[1:][np.diff(score[order]) <= 0][::-1]:
        is_clique, side, separator = _split(starts, neighbours, turn, remaining, node)
        if is_clique:
            remaining[side] = False
            atoms.append(sorted([*side.tolist(), *separator.tolist()]))
            separators.add(tuple(sorted(separator.tolist())))
    atoms.append(np.flatnonzero(remaining).tolist())
    return Decomposition(
        sorted(atoms, key=lambda atom: (-len(atom), atom)),
        sorted((list(nodes) for nodes in separators if nodes), key=lambda nodes: (-len(nodes), nodes)),
        int(score.sum()) - weights.nnz // 2,
    )


def describe_atoms(graph: Graph, max_nodes: int | None) -> Findings:
    """Return whether the graph is chordal, and the atoms of it, or of its leading nodes if it is large."""
    kept = _leading_nodes(graph, max_nodes)
    parts = decompose(graph.weights[kept][:, kept])
    whole = len(kept) == len(graph)
    chordal = parts.fill_edges == 0 and (whole or network(graph).is_chordal())
    names = display_names(graph).gather(kept).to_list()

    def table(sets: list[list[int]]) -> pl.DataFrame:
        rows = [(len(nodes), [names[node] for node in nodes]) for nodes in sets]
        return pl.DataFrame(rows, {"size": pl.Int32, "members": pl.List(pl.String)}, orient="row")

    which = "Its" if whole else "It is too large to decompose whole (analysis.atoms.max_nodes). Its leading"
    note = (
        f"The graph is {'' if chordal else 'not '}chordal. {which} {len(kept):,} nodes form "
        f"{counted(len(parts.atoms), 'atoms')}, the largest of {len(parts.atoms[0]):,}."
    )
    return Findings(
        metrics={
            "chordal": chordal,
            "atoms": len(parts.atoms),
            "largest_atom": len(parts.atoms[0]),
            "fill_edges": parts.fill_edges,
        },
        tables={"atoms": table(parts.atoms), "separators": table(parts.separators)},
        captions={
            "atoms": "Sets of nodes that removing a clique cannot split. They overlap in their separators.",
            "separators": "The clique minimal separators: the nodes at which atoms meet.",
        },
        notes=[note],
        facts={} if whole else {"leading": len(kept)},
    )


def _leading_nodes(graph: Graph, max_nodes: int | None) -> np.ndarray:
    """Return the most frequent or best-linked nodes, by default as many as the search can afford."""
    standing = np.diff(graph.weights.indptr) if graph.frequency is None else graph.frequency
    ranked = np.argsort(-standing, kind="stable")
    if max_nodes is None:
        rank = np.argsort(ranked)
        lower, higher, _ = graph.edges()
        edges = np.cumsum(np.bincount(np.maximum(rank[lower], rank[higher]), minlength=len(graph)))
        nodes = np.arange(1, len(graph) + 1)
        max_nodes = int(np.sum(nodes * (nodes + 2 * edges) <= SEARCH_STEPS))
    return np.sort(ranked[:max_nodes])


@kernel()
def _search(starts: Integers, neighbours: Integers) -> tuple[Integers, Integers]:
    """Return the nodes in the order taken, and each one's number of earlier neighbours in the triangulation."""
    n = len(starts) - 1
    order, score = np.empty(n, np.int32), np.zeros(n, np.int32)
    reached_in = np.full(n, -1, np.int32)  # the turn in which a node was last reached; n once it is taken
    # A stack for each score, as linked lists: the nodes whose best path from the taken node rises to that score.
    top, below = np.full(n + 1, -1, np.int32), np.empty(n, np.int32)
    for turn in range(n):
        taken = -1
        for node in range(n):
            if reached_in[node] < n and (taken < 0 or score[node] > score[taken]):
                taken = node
        order[turn], reached_in[taken] = taken, n
        node, height = taken, -1
        while height <= score[taken]:
            for neighbour in neighbours[starts[node] : starts[node + 1]]:
                if reached_in[neighbour] < turn:
                    reached_in[neighbour] = turn
                    stack = max(score[neighbour], height)
                    below[neighbour], top[stack] = top[stack], neighbour
                    if score[neighbour] > height:  # all nodes on the way to it score less
                        score[neighbour] += 1
            while height < 0 or (height <= score[taken] and top[height] < 0):
                height += 1
            if height <= score[taken]:
                node = top[height]
                top[height] = below[node]
    return order, score


@kernel()
def _split(
    starts: Integers, neighbours: Integers, turn: Integers, remaining: np.ndarray, node: int
) -> tuple[bool, Integers, Integers]:
    """Return the side that `node` reaches through later nodes, its border of earlier ones, and if that is a clique."""
    n = len(turn)
    side, border = np.empty(n, np.int32), np.empty(n, np.int32)
    seen = np.zeros(n, np.bool_)
    side[0], seen[node] = node, True
    n_side, n_border, done = 1, 0, 0
    while done < n_side:
        for neighbour in neighbours[starts[side[done]] : starts[side[done] + 1]]:
            if seen[neighbour] or not remaining[neighbour]:
                continue
            seen[neighbour] = True
            if turn[neighbour] > turn[node]:
                side[n_side] = neighbour
                n_side += 1
                continue
            linked = 0
            for other in neighbours[starts[neighbour] : starts[neighbour + 1]]:
                linked += seen[other] and turn[other] < turn[node]
            if linked < n_border:
                return False, side[:0], border[:0]
            border[n_border] = neighbour
            n_border += 1
        done += 1
    return True, side[:n_side], border[:n_border]
