"""The papers behind the clusters of a network, and what they are about."""

import numpy as np
import polars as pl

from clustrum import Result, Undefined, UserError
from clustrum_plugins.corpus import Namer, words_of
from clustrum_plugins.evaluation import Clusters
from clustrum_plugins.numerics import membership, places_of

MOST_CLUSTERS = 100
LEAST_PAPERS = 3


def papers_behind(result: Result, clusters: Clusters) -> list[np.ndarray]:
    """Return the rows of the papers behind each of the largest clusters of two or more, the leading ones first.

    Where the nodes are papers, the most cited lead; otherwise those that hold most of the cluster's members.
    """
    graph, documents, home = result.graph, result.dataset.documents, clusters.of_papers
    assert documents is not None
    if graph.node_kind == "documents":
        rows, standing = places_of(graph.nodes, documents["id"]), graph.weights.sum(axis=1)
        if "citations" in documents and documents["citations"].dtype.is_numeric():
            standing = documents["citations"].gather(rows).fill_null(0).cast(pl.Float64).to_numpy()
    else:
        rows = np.flatnonzero(home >= 0)
        standing = (graph.incidence[rows] @ membership(result.clustering.labels)).max(axis=1).toarray()
    rows = rows[np.argsort(-standing, kind="stable")]
    return [rows[home[rows] == cluster] for cluster in np.flatnonzero(result.clustering.sizes > 1)[:MOST_CLUSTERS]]


def subjects(result: Result) -> pl.DataFrame:
    """Return each `cluster` with the `subject` of its papers against the whole corpus, if they have one."""
    dataset, groups = result.dataset, papers_behind(result, Clusters.of(result))
    try:
        words = words_of(dataset)
    except UserError:
        raise Undefined("the records have no titles, keywords or abstracts") from None
    everyone = np.arange(len(dataset))
    namer = dataset.memo("namer of all papers", lambda: Namer(words, everyone, np.ones_like(everyone)))
    named = {cluster: papers for cluster, papers in enumerate(groups) if len(papers) >= LEAST_PAPERS}
    rest = np.setdiff1d(everyone, np.concatenate([everyone[:0], *named.values()]))
    found = namer.describe([*named.values(), *([rest] if len(rest) else [])])[: len(named)]
    names = [each.name if each.has_subject else None for each in found]
    return pl.DataFrame({"cluster": list(named), "subject": names}, {"cluster": pl.Int32, "subject": pl.String})
