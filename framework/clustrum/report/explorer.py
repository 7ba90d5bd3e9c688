"""The data behind the interactive map: nodes, links, clusters and papers, within limits that keep a page small."""

import json
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from clustrum.base.errors import UserError
from clustrum.drawing.scene import Scene
from clustrum.drawing.style import FAINT
from clustrum.report.annotations import annotations_of, tones
from clustrum.report.labels import finding_key, node_noun
from clustrum.report.overlays import measures, regions
from clustrum.report.papers import describe_papers, order_in_words, reading_order
from clustrum.runs.chapter import Note
from clustrum.runs.naming import clipped, member_ranks
from clustrum.runs.result import Result
from clustrum.store.graphs import StoredGraph
from clustrum.values.graph import Graph
from clustrum.values.nodes import display_names

MAX_LISTED_NODES = 20_000
MAX_LISTED_DOCUMENTS = 8000  # as nodes, each of which carries a title
MAX_LINKS, MIN_LINKS_A_NODE = 100_000, 8  # a link counts at both its ends
PAPER_BYTES = 3_500_000
_BYTES_A_TERM = 5
_LONGEST_NAME = 120


def explorer_data(
    result: Result,
    graph: Graph,
    scene: Scene,
    clusters: pl.DataFrame,
    findings: Sequence[Note],
    links: int,
    *,
    with_papers: bool,
) -> dict[str, Any]:
    """Return the MapData of payload.d.ts. Nodes are numbered by their place in its lists, in the graph's order."""
    ranks = member_ranks(result)
    listed = _listed_nodes(result, graph, scene, ranks)
    nodes = result.partition.with_columns(name=display_names(graph), rank=ranks)
    if graph.captions is not None and graph.node_kind != "documents":
        nodes = nodes.with_columns(caption=graph.captions)
    if graph.reference is not None:
        nodes = nodes.with_columns(reference=graph.reference)
    if scene.laid_out:
        nodes = nodes.with_columns(degree=np.diff(graph.weights.indptr))
    nodes = nodes[listed]
    clusters = clusters.filter(pl.col("cluster").is_in(nodes["cluster"].implode())).drop("leading")
    place = np.full(len(graph), -1)
    place[listed] = np.arange(len(listed))
    notes = [scene.note]
    if len(listed) < len(graph):
        notes.append(f"Search covers {len(listed):,} of the {len(graph):,} nodes; clusters.csv holds them all.")
    papers, holdings, ids = None, None, list[str]()
    if (documents := result.papers if with_papers else None) is not None:
        papers, holdings, ids = _papers(documents, graph, listed)
    return {
        "noun": node_noun(result.params),
        "palette": scene.palette,
        "faint": FAINT,
        "nodes": _columns(nodes.drop("node")) | _remarks(nodes, result, "node"),
        "clusters": _columns(clusters) | _remarks(clusters, result, "cluster"),
        "clusterCount": result.clustering.n_clusters,
        "map": {
            "nodes": place[scene.nodes].tolist(),  # -1 for a paper that is only a dot
            "clusters": scene.groups.tolist(),
            "places": np.column_stack([scene.positions, scene.radii]).round(2).tolist(),
            "measures": {each.name: each.gather(scene.nodes).to_list() for each in measures(documents, graph)},
            "edges": scene.ends.tolist(),
            "widths": scene.widths.round(2).tolist(),
            "emphasis": scene.emphasis.round(2).tolist(),
            "labelled": scene.labelled,
            "regions": regions(result, graph, scene, clusters),
        },
        "links": _links(graph.weights[listed][:, listed], links) if scene.laid_out else None,
        "papers": papers,
        "holdings": holdings,
        "areNodes": graph.node_kind == "documents",
        "findings": _findings(findings, ids),
        "note": " ".join(notes).strip(),
        "likeText": result.facts("graph").get("weight") == "context",
        "searchTerms": list(result.facts("graph").get("search_terms", ())),
        "variants": _variants(result, graph, nodes["node"]),
    }


def _variants(result: Result, graph: Graph, nodes: pl.Series) -> dict[str, list[str]]:
    """Return the spellings that were merged into each node. A sweep's job does not store them."""
    merges = result.tables.get("thesaurus")
    if merges is None and result.facts("graph").get("variants") and not isinstance(graph, StoredGraph):
        with suppress(UserError):  # the data are gone
            merges = result.job.graph.tables(result.dataset, graph).get("thesaurus", [None])[0]
    if merges is None or not {"label", "replace by"} <= set(merges.columns):
        return {}
    merges = merges.filter(pl.col("replace by").is_in(nodes.implode()), pl.col("label") != pl.col("replace by"))
    return dict(merges.group_by("replace by", maintain_order=True).agg("label").iter_rows())


def _listed_nodes(result: Result, graph: Graph, scene: Scene, ranks: np.ndarray) -> np.ndarray:
    clustering = result.clustering
    precedence = (ranks + 1) / clustering.sizes[clustering.labels]
    limit = MAX_LISTED_DOCUMENTS if graph.node_kind == "documents" else MAX_LISTED_NODES
    if len(scene.nodes) <= limit:
        precedence[scene.nodes] = np.arange(-len(scene.nodes), 0)
    return np.sort(np.argsort(precedence, kind="stable")[:limit])


def _columns(table: pl.DataFrame) -> dict[str, list]:
    texts, floats = pl.col(pl.String), pl.col(pl.Float32, pl.Float64)
    return table.with_columns(clipped(texts, _LONGEST_NAME), floats.fill_nan(None).round(3)).to_dict(as_series=False)


def _remarks(frame: pl.DataFrame, result: Result, key: str) -> dict[str, list]:
    """Return the columns `remark`, as in "stability 0.62", and `grade` and `tone`, where analyses gave them."""
    columns: dict[str, list] = {}
    if found := annotations_of(frame, result, key):
        texts = ([f"{each.values.name} {v:.2f}" if v is not None else "" for v in each.values] for each in found)
        columns["remark"] = [" · ".join(filter(None, row)) for row in zip(*texts, strict=True)]
    if graded := [each.grades for each in found if each.grades is not None]:
        columns |= {"grade": graded[0].to_list(), "tone": tones(graded[0])}
    return columns


def _links(weights: sparse.csr_array, room: int) -> list[list[float]]:
    """Return each node's links, strongest first, as neighbour, weight, neighbour, weight, and so on.

    Where they are too many for a page, the nodes that have most lose their weakest.
    """
    deeper = weights.shape[0] - np.cumsum(np.bincount(np.diff(weights.indptr)))  # nodes with over 0, 1, ... links
    most = max(MIN_LINKS_A_NODE, int(np.searchsorted(np.cumsum(deeper), room, "right")))
    links = []
    for start, end in pairwise(weights.indptr.tolist()):
        strongest = start + np.argsort(-weights.data[start:end], kind="stable")[:most]
        pairs = zip(weights.indices[strongest].tolist(), weights.data[strongest].tolist(), strict=True)
        links.append([value for node, weight in pairs for value in (node, float(f"{weight:.4g}"))])
    return links


def _papers(
    documents: pl.DataFrame, graph: Graph, listed: np.ndarray
) -> tuple[dict[str, Any] | None, list[list[int]] | None, list[str]]:
    """Return the papers that fit the page, the nodes that each holds or is, and their ids."""
    order = reading_order(documents)
    if graph.has("incidence") and graph.node_kind == "terms":
        holds = graph.incidence[order][:, listed]
    elif graph.node_kind == "documents":
        ids = documents["id"].gather(order)
        node = ids.replace_strict(graph.nodes.gather(listed), np.arange(len(listed)), default=-1).to_numpy()
        rows = np.flatnonzero(node >= 0)
        holds = sparse.csr_array((np.ones(len(rows)), (rows, node[rows])), (len(order), len(listed)))
    else:
        return None, None, []
    sample = describe_papers(documents, order[:: len(order) // 200 + 1], all_authors=True)
    kept = _affordable(holds, len(json.dumps(sample.rows(), ensure_ascii=False).encode()) // len(sample))
    holds = holds[kept]
    keys = documents["id"].gather(order[kept]).to_list()
    papers = {
        "columns": {"key": keys} | describe_papers(documents, order[kept], all_authors=True).to_dict(as_series=False),
        "total": len(documents),
        "order": order_in_words(documents),
    }
    holdings = [holds.indices[start:end].tolist() for start, end in pairwise(holds.indptr.tolist())]
    return papers, holdings, keys


def _findings(notes: Sequence[Note], ids: list[str]) -> dict[str, dict[str, Any]]:
    """Return the notes that have papers on the page, by `finding_key`, each with the places of these papers."""
    place = {paper: at for at, paper in enumerate(ids)}
    behind = {note: [place[paper] for paper in note.documents if paper in place] for note in notes}
    return {
        finding_key(note): {"text": str(note), "papers": papers, "total": len(note.documents)}
        for note, papers in behind.items()
        if papers
    }


def _affordable(holds: sparse.csr_array, bytes_a_paper: int) -> np.ndarray:
    """Return the rows that fit the page: every node's first paper, then its second, and so on, then those of none."""
    terms = np.diff(holds.indptr)
    if bytes_a_paper * len(terms) + _BYTES_A_TERM * holds.nnz <= PAPER_BYTES:
        return np.arange(len(terms))
    by_node = holds.tocsc()
    depth = np.diff(by_node.indptr)
    taken = np.zeros(len(terms), bool)
    budget = PAPER_BYTES
    for turn in range(depth.max(initial=0)):
        rows = np.unique(by_node.indices[by_node.indptr[:-1][depth > turn] + turn])
        rows = rows[~taken[rows]]
        costs = np.cumsum(bytes_a_paper + _BYTES_A_TERM * terms[rows])
        taken[rows[costs <= budget]] = True
        if (budget := budget - costs.max(initial=0)) < 0:
            break
    taken[np.flatnonzero(terms == 0)[: max(0, budget // bytes_a_paper)]] = True
    return np.flatnonzero(taken)
