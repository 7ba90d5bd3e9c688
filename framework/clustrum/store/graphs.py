"""The graph of a run, its layout and its papers' details, kept so that the run stands without its data.

They lie in `graphs/`, under the digest of all that made them, so the jobs of a sweep share them in the sweep's folder.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from clustrum.base.files import RUN_FILE, SWEEP_FILE, digest_of
from clustrum.runs.record import Record
from clustrum.runs.result import Result
from clustrum.values.arrays import Floats
from clustrum.values.graph import Graph

if TYPE_CHECKING:
    import polars as pl

GRAPHS, _ASIDE = "graphs", "earlier/graphs"
_PARTS = ("nodes", "edges", "arcs", "holdings", "overlaps", "papers", "layout")
_FILES = f"{'[0-9a-f]' * 16}.*.parquet"
MOST_ROWS, MOST_PAPERS = 2_000_000, 200_000  # of nodes, edges, coordinates or holdings; and of documents
# What pages and `explain` show. Abstracts, addresses and a user's own columns are private.
_DETAILS = (
    *("id", "title", "authors", "year", "venue", "doi", "citations"),
    *("keywords", "index_terms", "codes", "references", "institutions", "countries"),
)
_read_papers: WeakValueDictionary[Path, pl.DataFrame] = WeakValueDictionary()
_written_papers: WeakValueDictionary[Path, pl.DataFrame] = WeakValueDictionary()  # while their dataset lives


class GraphFiles:
    """The files of one run's graph, for a run in `folder`."""

    def __init__(self, folder: Path, record: Record) -> None:
        sweep = folder.parents[2] if folder.parent.parent.name == "earlier" else folder.parent
        is_job = not (folder / GRAPHS).is_dir() and (sweep / SWEEP_FILE).exists()
        self._home, self._record = sweep if is_job else folder, record

    def path(self, part: str) -> Path:
        """Return where a part is, or would be."""
        file, aside = (self._home / place / _name(self._record, part) for place in (GRAPHS, _ASIDE))
        return aside if aside.exists() and not file.exists() else file

    def read(self, part: str) -> pl.DataFrame | None:
        """Return a part, or None if it was not kept."""
        import polars as pl

        return pl.read_parquet(self.path(part), glob=False) if self.path(part).exists() else None

    def papers(self) -> pl.DataFrame | None:
        """Return that part. It is the largest, so all the runs of one dataset share it in memory."""
        if not (file := self.path("papers")).exists():
            return None
        if (documents := _written_papers.get(file)) is not None:
            return _details(documents)
        if (papers := _read_papers.get(file)) is None and (papers := self.read("papers")) is not None:
            _read_papers[file] = papers
        return papers

    def keep(self, result: Result, layout: Floats | None = None) -> None:
        """Write those parts that are not there yet, are not too large, and cost no more than the writing."""
        import polars as pl

        graph, counts = result.graph, self._record.counts
        if self._record.format == 1 or len(graph) > MOST_ROWS or counts.get("documents", 0) > MOST_PAPERS:
            return
        if not self.path("nodes").exists():
            if graph.coordinates is not None and graph.coordinates.size > MOST_ROWS:
                return
            if (papers := result.papers) is not None:
                self._write("papers", lambda: _details(papers))
                _written_papers[self.path("papers")] = papers
            if graph.has("incidence"):
                if graph.incidence.nnz > MOST_ROWS:
                    return
                self._write("holdings", lambda: pl.DataFrame(list(graph.incidence.nonzero()), ["paper", "node"]))
            if graph.arcs is not None and (arcs := graph.arcs.tocoo()).nnz <= MOST_ROWS:
                self._write("arcs", lambda: pl.DataFrame([*arcs.coords, arcs.data], ["source", "target", "weight"]))
            if graph.overlaps is not None:
                self._write("overlaps", lambda: graph.overlaps)
            self._write("nodes", lambda: _nodes(graph))  # last, as it shows that the others are there
        if graph.is_ready("weights") and graph.weights.nnz <= 2 * MOST_ROWS:
            self._write("edges", lambda: pl.DataFrame(list(graph.edges()), ["lower", "higher", "weight"]))
        if layout is not None:
            self._write("layout", lambda: pl.DataFrame(layout, ["x", "y"], orient="row"))

    def _write(self, part: str, make: Callable[[], Any]) -> None:
        """Ranks may write the same file at once, so each has a draft of its own."""
        if not (file := self.path(part)).exists():
            file.parent.mkdir(exist_ok=True)
            draft = file.with_name(f".{uuid.uuid4().hex}.partial")
            make().write_parquet(draft, compression="lz4" if part == "edges" else "zstd", statistics=False)
            draft.replace(file)


def graph_files(folder: Path, record: Record) -> list[str]:
    """Return the files in `graphs/` that belong to a run, or to the jobs that a sweep lists."""
    jobs = (Record.read(folder / run / RUN_FILE) for run in record.runs if (folder / run / RUN_FILE).exists())
    needed = {name for each in (record, *jobs) for name in graph_names(each)}
    return [name for file in (folder / GRAPHS).glob(_FILES) if (name := f"{GRAPHS}/{file.name}") in needed]


def graph_names(record: Record) -> list[str]:
    """Return the names that the files of a run's graph would have."""
    return [f"{GRAPHS}/{_name(record, part)}" for part in _PARTS]


def set_graphs_aside(sweep: Path, records: Sequence[Record]) -> None:
    """Leave in `graphs/` just what these jobs need. Other commands' data must not travel with this one's results."""
    needed = {_name(record, part) for record in records for part in _PARTS}
    for file in [*(sweep / GRAPHS).glob(_FILES), *(sweep / _ASIDE).glob(_FILES)]:
        place = sweep / (GRAPHS if file.name in needed else _ASIDE)
        place.mkdir(parents=True, exist_ok=True)
        file.replace(place / file.name)


def _name(record: Record, part: str) -> str:
    made_from = {"papers": ["dataset"], "layout": ["graph", "clusters"]}.get(part, ["graph"])
    return f"{digest_of([record.digests.get(name) for name in (*made_from, 'code')])[:16]}.{part}.parquet"


def _details(documents: pl.DataFrame) -> pl.DataFrame:
    return documents.select(name for name in _DETAILS if name in documents.columns)


def _nodes(graph: Graph) -> pl.DataFrame:
    import polars as pl

    known = {"caption": graph.captions, "reference": graph.reference, "frequency": graph.frequency}
    known |= {"coordinates": graph.coordinates, "side": graph.sides}
    columns = [pl.Series(name, values) for name, values in known.items() if values is not None]
    return graph.nodes.to_frame().with_columns(*columns, kind=pl.lit(graph.node_kind))


class StoredGraph(Graph):
    """A graph read from its files. What they lack, such as the distances, comes from the one that is `rebuilt`."""

    def __init__(self, nodes: pl.DataFrame, files: GraphFiles, record: Record, rebuilt: Callable[[], Graph]) -> None:
        from scipy import sparse

        def weights() -> Any:
            if (edges := files.read("edges")) is None:
                return rebuilt().weights
            lower, higher, weight = (column.to_numpy() for column in edges)
            upper = sparse.csr_array((weight, (lower, higher)), (len(nodes),) * 2)
            return upper + upper.T

        def arcs() -> Any:
            if (kept := files.read("arcs")) is None:
                return rebuilt().arcs
            source, target, weight = (column.to_numpy() for column in kept)
            return sparse.csr_array((weight, (source, target)), (len(nodes),) * 2)

        def incidence() -> Any:
            paper, node = (column.to_numpy() for column in holdings)  # type: ignore[union-attr]
            shape = record.counts["documents"], len(nodes)
            return sparse.csr_array((np.ones(len(paper), np.int32), (paper, node)), shape)

        holdings, self._vectors = files.read("holdings"), nodes.get_column("coordinates", default=None)
        super().__init__(
            nodes["node"],
            weights,
            distances=lambda: rebuilt().distances,
            incidence=None if holdings is None else incidence,
            node_kind=nodes["kind"][0],
            facts=record.facts.get("graph"),
            frequency=nodes.get_column("frequency", default=None),
            reference=nodes.get_column("reference", default=None),
            captions=nodes.get_column("caption", default=None),
            arcs=arcs if "arcs" in record.counts else None,
            sides=nodes.get_column("side", default=None),
            features=(lambda: rebuilt().features) if "features" in record.counts else None,
        )
        self.overlaps = files.read("overlaps")

    @property
    def coordinates(self) -> Floats | None:
        return None if self._vectors is None else self._vectors.to_numpy()
