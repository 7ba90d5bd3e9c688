"""A run's graph and clusters as files for Gephi, VOSviewer and Pajek."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from clustrum.report.vosviewer import vosviewer_json
from clustrum.runs.result import Result
from clustrum.values.nodes import display_names

FILES = {
    "exports/graph.graphml": "Gephi and Cytoscape",
    "exports/vosviewer.json": "VOSviewer",
    "exports/pajek.net": "Pajek: the network",
    "exports/pajek.clu": "Pajek: the partition",
}
DEFAULT_UP_TO = 60_000  # nodes and edges together; a larger graph is exported on request
_NOT_IN_XML = r"[\p{Cc}\x{FFFE}\x{FFFF}]"


def write_exports(result: Result, folder: Path) -> None:
    """Write the `FILES`. VOSviewer and Pajek number from 1, so cluster 0 is their cluster 1."""
    graphml, vosviewer, network, partition = (folder / name for name in FILES)
    graphml.parent.mkdir(exist_ok=True)
    labels = display_names(result.graph).str.replace_all(_NOT_IN_XML, " ")
    converted = result.to_igraph()
    for column in result.node_attributes().rename({"node": "name"}).select(pl.col(pl.String)):
        converted.vs[column.name] = column.str.replace_all(_NOT_IN_XML, " ").fill_null("").to_list()
    converted.vs["label"] = labels.to_list()
    with graphml.open("wb") as file:
        converted.write_graphml(file, prefixattr=False)

    lower, higher, weight = result.graph.edges()
    links = pl.DataFrame({"source_id": lower + 1, "target_id": higher + 1, "strength": weight})
    vosviewer.write_text(vosviewer_json(result, labels, links), encoding="utf-8")

    # Pajek has no way to escape a quotation mark, and reads UTF-8 only behind a byte-order mark.
    quoted = labels.str.replace_all('"', "'")
    vertices = "".join(f'{number} "{label}"\n' for number, label in enumerate(quoted, 1))
    header = f"*Vertices {len(labels)}\n"
    edges = links.write_csv(separator=" ", include_header=False, float_scientific=False)
    encoding = "ascii" if vertices.isascii() else "utf-8-sig"
    network.write_text(f"{header}{vertices}*Edges\n{edges}", encoding=encoding, newline="\r\n")
    numbers = result.clusters.select(pl.col("cluster") + 1).write_csv(include_header=False)
    partition.write_text(header + numbers, encoding="ascii", newline="\r\n")
