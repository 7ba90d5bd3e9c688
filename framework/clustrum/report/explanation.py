"""What lies behind one node of a run, or behind the edge between two."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from clustrum.base.errors import UserError
from clustrum.report.annotations import annotations_of
from clustrum.report.papers import describe_papers, order_in_words, reading_order
from clustrum.runs.naming import name_clusters
from clustrum.runs.result import Result
from clustrum.values.nodes import display_names


@dataclass(frozen=True)
class Explanation:
    """The evidence for one node or a pair.

    nodes: a row each: `node`, `cluster`, `cluster_name`, and where known `frequency`, `caption` and the `measured`.
    measured: the names of what analyses measured of each node, such as its stability.
    links: for one node, its neighbours, strongest first: `node`, `weight`, `cluster`.
    weight: for a pair, their edge's; 0 if they have none.
    papers: those that hold the terms, or that the nodes are, in the `order` named; None if the data are not records.
    shared: for a pair of papers, the values that both have in each field.
    """

    nodes: pl.DataFrame
    measured: list[str]
    links: pl.DataFrame | None
    weight: float | None
    papers: pl.DataFrame | None
    order: str
    shared: dict[str, list[str]]


def explain(result: Result, first: str, second: str | None = None) -> Explanation:
    """Return the cluster, the links and the papers of a node, or those that two nodes share."""
    graph, documents = result.graph, result.papers
    chosen = [find_node(result, text) for text in (first, second) if text is not None]
    if len(set(chosen)) < len(chosen):
        raise UserError(f"'{first}' and '{second}' are the same node. Give one node, or two different ones.")
    nodes = result.partition if graph.captions is None else result.partition.with_columns(caption=graph.captions)
    names = name_clusters(result).select("cluster", cluster_name="name")
    nodes = nodes[chosen].join(names, "cluster", maintain_order="left")
    measures = [each.values for each in annotations_of(nodes, result, "node")]
    nodes, measured = nodes.with_columns(measures), [each.name for each in measures]

    links = weight = None
    if second is None:
        row = graph.weights[chosen]
        links = result.partition.with_columns(node=display_names(graph))[row.indices]
        links = links.select("node", "cluster", weight=row.data).sort("weight", descending=True, maintain_order=True)
    else:
        weight = float(graph.weights[chosen[0], chosen[1]])
    if documents is None or not (graph.node_kind == "documents" or graph.has("incidence")):
        return Explanation(nodes, measured, links, weight, None, "", {})
    if graph.node_kind == "documents":
        rows = np.flatnonzero(documents["id"].is_in(nodes["node"].implode()))
    else:
        rows = np.flatnonzero(graph.incidence[:, chosen].sum(axis=1) == len(chosen))
    behind = documents[rows]
    shared = _shared_values(behind) if graph.node_kind == "documents" and second is not None else {}
    papers = describe_papers(behind, reading_order(behind))
    return Explanation(nodes, measured, links, weight, papers, order_in_words(documents), shared)


def find_node(result: Result, text: str) -> int:
    """Return the index of the node with this name or caption, as typed or else in any case."""
    graph = result.graph
    if (exact := graph.nodes.index_of(text)) is not None:
        return exact
    wanted = " ".join(text.lower().split())
    for names in (graph.nodes, graph.captions):
        found = [] if names is None else (names.str.to_lowercase() == wanted).arg_true().to_list()
        if len(found) == 1:
            return found[0]
        if found:
            raise UserError(f"'{text}' could be {_quoted(graph.nodes.gather(found[:5]).to_list())}. Give one exactly.")
    if (merges := result.tables.get("thesaurus")) is not None and {"label", "replace by"} <= set(merges.columns):
        for name in merges["replace by"].filter(merges["label"].str.to_lowercase() == wanted):
            if (merged := graph.nodes.index_of(name)) is not None:
                return merged
    choices = display_names(graph).to_list()
    nearest = process.extract(text, choices, scorer=fuzz.ratio, processor=str.lower, limit=3, score_cutoff=60)
    within = [name for name in choices if wanted and wanted in name.lower()]
    suggestions = list(dict.fromkeys([name for name, _, _ in nearest] + within))[:4]
    hint = f"Did you mean {_quoted(suggestions)}?" if suggestions else "Its clusters.csv lists them."
    rare = " A term that is too rare is left out of the graph." if graph.node_kind == "terms" else ""
    raise UserError(f"'{text}' is not a node of this run.{rare} {hint}")


def _quoted(names: list[str]) -> str:
    return " or ".join(f"'{name:.100}'" for name in names)


def _shared_values(pair: pl.DataFrame) -> dict[str, list[str]]:
    shared = {}
    for column in pair.select(pl.col(pl.List(pl.String))):
        first, second = ([value for value in values or () if value] for values in column.to_list())
        others = {value.lower() for value in second}
        if common := [value for value in first if value.lower() in others]:
            shared[column.name] = common
    return shared
