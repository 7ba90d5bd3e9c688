"""The tables and the map of the graph of clusters."""

import numpy as np
import polars as pl

from clustrum import Findings, Graph, Result, draw_map
from clustrum.helpers import display_names
from clustrum_plugins.papers.coword.measures import path_sources, vertex_measures
from clustrum_plugins.papers.coword.reduction import path_order, reduce_graph


def describe_clusters(result: Result) -> Findings:
    """Return the clusters with their labels and ordered members, and their links."""
    graph, clustering = result.graph, result.clustering
    reduction = reduce_graph(graph, clustering, result.job.seed)
    reduced, order = reduction.graph, path_order(graph, clustering)
    members = pl.DataFrame({"cluster": clustering.labels[order], "members": display_names(graph).gather(order)})
    clusters = members.group_by("cluster", maintain_order=True).agg("members", size=pl.len())
    lower, higher, weight = reduced.edges()
    links = pl.DataFrame(
        {
            "cluster": lower,
            "label": reduced.nodes.gather(lower),
            "other_cluster": higher,
            "other_label": reduced.nodes.gather(higher),
            "weight": weight,
        }
    )
    tables = {
        "cluster_members": clusters.select("cluster", reduced.nodes.alias("label"), "size", "members"),
        "cluster_links": links.sort("weight", descending=True, maintain_order=True),
    }
    captions = {
        "cluster_members": "Each cluster is labelled by its member of highest betweenness, and its members are "
        "listed along its strongest path.",
        "cluster_links": "Two clusters are linked by the strongest edge between their members.",
    }
    notes = reduction.sources.caveat("The betweenness that labels the clusters")
    return Findings(tables=tables, captions=captions, notes=notes, facts=reduction.sources.facts)


def map_clusters(result: Result, most: int) -> Findings:
    """Return the map of the leading clusters, each under its label."""
    reduced = reduce_graph(result.graph, result.clustering, result.job.seed).graph
    shown = _leading_clusters(reduced, most)
    regions = np.array(shown.to_igraph().community_fastgreedy("weight").as_clustering().membership)
    figure = draw_map(shown, regions, max_labels=most, max_edges=3 * len(shown), seed=result.job.seed)
    sized_by = "their members" if result.graph.frequency is None else "how often their members occur"
    caption = (
        f"{len(shown):,} of the {len(reduced):,} clusters under their labels, sized by {sized_by}. "
        "Colours mark regions of linked clusters."
    )
    return Findings(figures={"cluster_map": figure}, captions={"cluster_map": caption})


def _leading_clusters(reduced: Graph, most: int) -> Graph:
    """Return the graph of the clusters with the most links and members."""
    assert reduced.frequency is not None
    standing = (np.diff(reduced.weights.indptr) + 1) * reduced.frequency
    chosen = np.sort(np.argsort(-standing, kind="stable")[:most])
    return Graph(reduced.nodes.gather(chosen), reduced.weights[chosen][:, chosen], frequency=reduced.frequency[chosen])


def measure_vertices(result: Result, most_sources: int | None) -> Findings:
    """Return the five measures of each node and each cluster, by falling betweenness."""
    graph, clustering, seed = result.graph, result.clustering, result.job.seed
    reduced = reduce_graph(graph, clustering, seed).graph
    node_sources, cluster_sources = path_sources(graph, seed, most_sources), path_sources(reduced, seed, most_sources)
    nodes = result.partition.hstack(vertex_measures(graph, node_sources))
    clusters = pl.DataFrame({"cluster": np.arange(len(reduced)), "label": reduced.nodes, "size": clustering.sizes})
    clusters = clusters.hstack(vertex_measures(reduced, cluster_sources))
    tables = {"node_measures": nodes, "cluster_measures": clusters}
    return Findings(
        tables={
            name: table.sort("betweenness", descending=True, maintain_order=True) for name, table in tables.items()
        },
        captions={
            "node_measures": "Nodes by falling betweenness, which marks the crossroads of the graph. Centrality sums "
            "a node's weights, and density is the share of its pairs of neighbours that are linked.",
            "cluster_measures": "The same five measures in the graph of clusters.",
        },
        notes=[*node_sources.caveat("Betweenness"), *cluster_sources.caveat("Betweenness in the graph of clusters")],
        facts=node_sources.facts,
    )
