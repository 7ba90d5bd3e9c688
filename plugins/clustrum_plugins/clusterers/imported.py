"""A clustering that was made elsewhere."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from clustrum import Clusterer, Clustering, Graph, Result, UserError, parameter
from clustrum.helpers import counted, labels_by_node, term_keys
from clustrum_plugins.numerics import row_names


@dataclass(frozen=True)
class Labels(Clusterer):
    """Take someone else's clusters from a file, to score, draw and compare them like any other.

    The file has a node and its cluster on each line, as in clusters.csv, or a cluster a line, as the mcl program
    writes it; for points without names, one cluster number a line will do. With no file, the dataset's reference
    labels are the clusters. A node that has no label is a singleton, and one labelled -1 is noise.
    A benchmark also takes a folder, with a file named after each dataset.
    """

    name = "labels"
    prose_name = "a given partition"

    file: str | None = parameter(None, file=True, help="The file of clusters; by default the reference labels.")
    alias: str | None = parameter(None, before=None, help="Its name in a benchmark's tables.")

    def draws_on(self) -> Literal["file", "reference"]:
        return "file" if self.file else "reference"

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        if self.file is None and graph.reference is None:
            raise UserError("clusterer=labels has no labels to take. Add clusterer.file=FILE, or dataset.labels=NAME.")
        classes, warnings = (graph.classes, []) if self.file is None else _read(self.file, graph)
        missing = classes == -1
        if missing.any():
            warnings.append(f"{missing.sum():,} of {len(graph):,} nodes have no label, and each became a singleton.")
        return Clustering(np.where(missing, len(graph) + np.arange(len(graph)), classes.clip(-1)), warnings=warnings)

    def methods_text(self, run: Result) -> str:
        origin = f"the file {Path(self.file).name}" if self.file else "the reference labels"
        return f"The clusters were not computed but taken from {origin}; a node with no label, or several, stood alone."


def _read(file: str, graph: Graph) -> tuple[np.ndarray, list[str]]:
    """Return each node's class, -1 if it has none and -2 if it is noise, and the warnings."""
    from clustrum_plugins.tables import read_labels

    rows = row_names(len(graph))
    numbered = bool(graph.nodes.is_in(rows.implode()).all())
    labels = read_labels(file, rows if numbered else graph.nodes, ordered=numbered)
    found = labels_by_node(graph, labels)
    if not found.count():
        example = f" such as {labels['node'][0]!r}" if len(labels) else ""
        raise UserError(f"{file} names nodes{example}, but none of this graph's, such as {graph.nodes[0]!r}.")
    names = term_keys(labels["node"]) if graph.node_kind == "terms" else labels["node"]
    strangers = names.n_unique() - found.count()
    warnings = [f"The graph lacks {counted(strangers, 'nodes')} of {file}."] if strangers > 0 else []
    return np.where(
        (found.cast(float, strict=False) == -1).fill_null(False), -2, graph.with_reference(found).classes
    ), warnings
