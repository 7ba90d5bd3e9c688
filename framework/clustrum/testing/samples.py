"""Small inputs with three planted groups, and awkward ones, made afresh for each check."""

import itertools

import numpy as np
import polars as pl
from scipy import sparse
from scipy.spatial.distance import cdist

from clustrum.values.dataset import Dataset
from clustrum.values.distances import MatrixDistances, VectorDistances
from clustrum.values.graph import Graph

GROUPS = np.repeat(np.arange(3), 10)
NAMES = sorted(["007", "1e3", "NA", "null", "1000000000000", "=1+1", *(f"node {number:02d}" for number in range(24))])


def holdings(groups: np.ndarray = GROUPS, seed: int = 0) -> np.ndarray:
    """Return which of 120 documents hold which node: mostly those of one group."""
    rng = np.random.default_rng(seed)
    topics = np.arange(120) % (groups.max() + 1)
    return rng.random((120, len(groups))) < np.where(topics[:, None] == groups, 0.4, 0.02)


def term_graph(held: np.ndarray, groups: np.ndarray | None = None) -> Graph:
    """Return the co-occurrence graph of a documents-by-nodes table."""
    incidence = sparse.csr_array(held.astype(np.int32))
    return Graph(
        NAMES[: held.shape[1]],
        incidence.T @ incidence,
        incidence=incidence,
        node_kind="terms",
        frequency=held.sum(axis=0),
        reference=None if groups is None else [str(group) for group in groups],
    )


def points() -> np.ndarray:
    """Return three blobs in the plane."""
    return np.array([[1.0, 9], [9, 9], [9, 1]])[GROUPS] + np.random.default_rng(0).normal(0, 0.5, (len(GROUPS), 2))


def point_graph(vectors: np.ndarray, *, as_matrix: bool = False) -> Graph:
    """Return points with weights that fall with distance."""
    apart = cdist(vectors, vectors)
    distances = MatrixDistances(apart) if as_matrix else VectorDistances(vectors)
    return Graph(
        NAMES[: len(vectors)], np.exp(-apart) * (apart < 9), distances=distances, reference=GROUPS.astype(str).tolist()
    )


def ordinary_graphs() -> list[Graph]:
    """Return a graph of each kind: terms, points and a distance matrix."""
    return [term_graph(holdings(), GROUPS), point_graph(points()), point_graph(points(), as_matrix=True)]


def structureless_graph() -> Graph:
    """Return a graph with no groups, on which any unseeded choice shows."""
    return term_graph(np.random.default_rng(1).random((120, len(GROUPS))) < 0.06)


def tiny_graphs() -> list[Graph]:
    """Return graphs of one node, of two linked nodes, and of nodes with no edge."""
    return [term_graph(np.ones((2, 1), bool)), term_graph(np.ones((2, 2), bool)), term_graph(np.eye(4, dtype=bool))]


def tied_graphs() -> list[Graph]:
    """Return graphs in which all weights tie, and in which points coincide."""
    return [term_graph(np.ones((3, 12), bool)), point_graph(points()[GROUPS * 10])]


def dataset(form: str, *, shuffled: bool = False) -> Dataset:
    """Return a dataset of this form. `shuffled` lists the same records or edges in another order."""
    rng = np.random.default_rng(2)
    held = holdings()
    if form == "documents":
        terms = [list(itertools.compress(NAMES, row)) for row in held]
        documents = pl.DataFrame({"id": [f"d{number:03d}" for number in range(len(terms))]}).with_columns(
            **dict.fromkeys(("keywords", "authors", "codes", "references"), pl.Series(terms)),
            **dict.fromkeys(("title", "abstract"), pl.Series([" ".join(row) for row in terms])),
            year=2000 + pl.int_range(pl.len()) % 5,
            doi="10.1000/" + pl.col("id"),
        )
        # Each paper cites some of its own topic, and the first two cite one of the next.
        own = np.arange(len(terms))[:, None]
        cited = own % 3 + 3 * rng.integers(len(terms) // 3, size=(len(terms), 6))
        cited[:2, 0] = 1, 2
        dois = pl.Series([[f"10.1000/d{number:03d}" for number in row] for row in cited])
        documents = documents.with_columns(pl.col("references").list.concat(dois))
        return Dataset(documents=documents[rng.permutation(len(terms))] if shuffled else documents)
    if form == "edges":
        edges = sparse.coo_array(np.triu(held.T.astype(float) @ held, 1))
        order = rng.permutation(edges.nnz) if shuffled else np.arange(edges.nnz)
        listed = sparse.coo_array((edges.data[order], (edges.row[order], edges.col[order])), edges.shape)
        return Dataset(edges=listed, names=pl.Series(NAMES))
    if form == "vectors":
        return Dataset(vectors=points(), names=pl.Series(NAMES))
    return Dataset(distances=cdist(points(), points()), names=pl.Series(NAMES))
