"""Building the graph of direct citations."""

from functools import partial

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Dataset, Graph, UserError
from clustrum.helpers import counted
from clustrum_plugins.corpus import Corpus
from clustrum_plugins.graphs.neighbourhoods import neighbourhood_distances
from clustrum_plugins.numerics import distinct_rows, largest_part


def citation_graph(dataset: Dataset, only_largest: bool, is_directed: bool) -> Graph:
    """Return the documents, linked where one cites the other."""
    assert dataset.documents is not None
    citations = Corpus(dataset).local_citations()
    if citations.is_empty():
        raise UserError(
            "No document cites another of this corpus. graph=coupling links those that cite the same works."
        )
    rows = distinct_rows(dataset.names)
    ids, n = dataset.names.gather(rows), len(rows)
    citing, cited = (end.replace_strict(ids, np.arange(n)).to_numpy() for end in citations)
    directed = sparse.csr_array((np.ones(len(citing)), (citing, cited)), (n, n))
    weights = (directed + directed.T).sign()
    notes = [f"There are {counted(directed.nnz, 'citations')} among the {n:,} documents."]
    if only_largest:
        inside = largest_part(weights)
        rows, weights, directed = rows[inside], weights[inside][:, inside], directed[inside][:, inside]
        notes.append(f"The largest connected component has {len(rows):,} of them, and only it is kept.")
    titles = dataset.documents["title"].gather(rows) if dataset.documents.schema.get("title") == pl.String else None
    distances = partial(neighbourhood_distances, weights, "Use a clusterer that needs only the edges, such as leiden.")
    return Graph(
        dataset.names.gather(rows),
        weights,
        distances=distances,
        node_kind="documents",
        captions=titles,
        notes=notes,
        arcs=directed.sign() if is_directed else None,
    )
