"""What a map can show besides the clusters: the years and citations behind its nodes, and names for its regions."""

import re

import numpy as np
import polars as pl

from clustrum.drawing.scene import Scene
from clustrum.runs.result import Result
from clustrum.values.graph import Graph

MEASURES = ("year", "citations")
LEAST_SHARE, MOST_REGIONS = 0.005, 200  # of the nodes, for a cluster to be named on the map


def documents_of_nodes(documents: pl.DataFrame, graph: Graph) -> pl.DataFrame:
    """Return the documents in the order of a graph whose nodes they are."""
    return graph.nodes.alias("id").to_frame().join(documents.unique("id"), "id", "left", maintain_order="left")


def measures(documents: pl.DataFrame | None, graph: Graph) -> pl.DataFrame:
    """Return each paper's year and citations, or for each term their means over its papers, where these are known."""
    known = {} if documents is None else documents.schema
    names = [name for name in MEASURES if name in known and known[name].is_numeric() and documents[name].count()]  # type: ignore[index]
    if documents is None or not names or not (graph.node_kind == "documents" or graph.has("incidence")):
        return pl.DataFrame()
    if graph.node_kind == "documents":
        return documents_of_nodes(documents.select("id", *names), graph).drop("id")
    values = documents.select(names).cast(pl.Float64).to_numpy()
    with np.errstate(invalid="ignore"):
        means = (graph.incidence.T @ np.nan_to_num(values)) / (graph.incidence.T @ np.isfinite(values).astype(float))
    return pl.DataFrame(means.round(1), [f"mean {name}" for name in names], orient="row").fill_nan(None)


def regions(result: Result, graph: Graph, scene: Scene, clusters: pl.DataFrame) -> list[tuple[int, str, int]]:
    """Name the clusters of papers, whose titles a map has no room for, and the parts in the run's table `part_name`.

    Each has the place in the scene of the node at its heart, a short name, and a depth of 0 or 1.
    """
    if scene.labelled or graph.node_kind != "documents":
        return []
    large = clusters.filter(pl.col("size") > LEAST_SHARE * len(graph)).select("cluster", "name")
    given = result.tables.get("cluster_name", pl.DataFrame())
    short = dict(given.select("cluster", "short_name").iter_rows()) if "short_name" in given.columns else {}
    found = [
        (_heart(scene, np.flatnonzero(scene.groups == cluster)), short.get(cluster) or _first_part(name), 0)
        for cluster, name in large.iter_rows()
    ]
    if (parts := result.tables.get("part_name")) is not None:
        drawn = graph.nodes.gather(scene.nodes).to_frame().with_columns(cluster=scene.groups).with_row_index("place")
        named = drawn.join(parts.select("node", "name").drop_nulls(), "node").group_by("cluster", "name").agg("place")
        by_size = named.sort(-pl.col("place").list.len().cast(int), "name").head(MOST_REGIONS)
        found += [(_heart(scene, np.sort(places)), _first_part(name), 1) for _, name, places in by_size.iter_rows()]
    return found


def _first_part(name: str) -> str:
    return re.split(", | · ", name)[0]


def _heart(scene: Scene, places: np.ndarray) -> int:
    """Return the member with most others close by. The mean of a cluster that lies in two regions is in neither."""
    points = (scene.positions[places, 0] + 1j * scene.positions[places, 1])[:: len(places) // 400 + 1]
    apart = np.abs(points[:, None] - points)
    return int(
        places[:: len(places) // 400 + 1][np.exp(-((apart / (np.median(apart) or 1)) ** 2)).sum(axis=1).argmax()]
    )
