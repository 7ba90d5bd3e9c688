"""What a graph says of its nodes: their text, their place and which of them lead."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING

import numpy as np

from clustrum.values.arrays import Floats
from clustrum.values.clustering import Clustering
from clustrum.values.graph import Graph

if TYPE_CHECKING:
    import polars as pl

_ENTITY = r"&#?\w+;"


def prominence(graph: Graph, clustering: Clustering) -> Floats:
    """Return how much each node leads: a term by frequency, a point by closeness to its centre, others by weight."""
    if graph.frequency is not None:
        return graph.frequency.astype(np.float64)
    if (vectors := graph.coordinates) is None:
        standing = graph.weights.sum(axis=1)
    else:  # the neighbour graph of many points costs more than most methods that cluster them
        labels = clustering.labels
        offsets = (axis - (np.bincount(labels, axis) / clustering.sizes)[labels] for axis in vectors.T)
        standing = -sum(offset**2 for offset in offsets)
    if clustering.representatives is not None:
        standing[clustering.representatives] = np.inf
    return standing


def ranks_within(groups: np.ndarray, standing: np.ndarray) -> np.ndarray:
    """Return each item's place in its group, from 0, by falling standing and then by position."""
    order = _stable_order(np.unique(-standing, return_inverse=True)[1])
    order = order[_stable_order(groups[order])]
    sizes = np.bincount(groups)
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks


def _stable_order(numbers: np.ndarray) -> np.ndarray:
    """Sort each small number together with its position, which is several times as fast as a stable argsort."""
    return np.sort(numbers.astype(np.int64) << 32 | np.arange(len(numbers))) & 0xFFFFFFFF


def display_names(graph: Graph) -> pl.Series:
    """Return the text that stands for each node: its name, but a document's title rather than its id."""
    if graph.node_kind == "documents" and graph.captions is not None:
        return without_markup(graph.captions).fill_null(graph.nodes)
    return graph.nodes


def without_markup(titles: pl.Series) -> pl.Series:
    """Return titles as they are read: databases leave HTML's entities, italics and subscripts in them."""
    entities = titles.str.extract_all(_ENTITY).explode().drop_nulls().unique().to_list()
    titles = titles.str.replace_many(entities, list(map(html.unescape, entities))) if entities else titles
    return titles.str.replace_all(r"(?i)</?(i|em|sub|sup|inf|scp)>", "")
