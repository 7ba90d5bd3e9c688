"""Writing a run's folder, and reading it again."""

from __future__ import annotations

import os
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from clustrum.base.background import Background
from clustrum.base.errors import UserError
from clustrum.base.files import RUN_FILE, SWEEP_FILE, digest_of
from clustrum.base.secrets import conceal
from clustrum.drawing.settings import figures_as_in
from clustrum.plugin.component import Component
from clustrum.runs.imports import imported_versions
from clustrum.runs.inputs import build_graph, fingerprint, graph_in_memory, load_dataset
from clustrum.runs.job import STAGES, Job
from clustrum.runs.provenance import digest_edges
from clustrum.runs.record import PRIVATE_TABLE, Record
from clustrum.runs.result import Result
from clustrum.store.figures import USUAL_FORMATS, WITH_PDF, start_figures
from clustrum.store.graphs import GraphFiles, StoredGraph
from clustrum.store.migration import as_today, retired_values, with_earlier_values
from clustrum.store.ownership import publishing
from clustrum.store.spreadsheet import write_csv
from clustrum.values.clustering import Clustering
from clustrum.values.dataset import Dataset
from clustrum.values.graph import Graph

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

TRACEBACK_FILE = "traceback.txt"
_SMALL_FILE = 200_000  # bytes


def save_run(result: Result, folder: Path) -> None:
    """Write a finished run: all of it or nothing, so a folder that has its run.json is whole."""
    with saving_run(result, folder, WITH_PDF):
        pass


@contextmanager
def saving_run(result: Result, folder: Path, formats: Sequence[str]) -> Iterator[Background]:
    """The same, but its figures are drawn in the background until the block is left."""
    import polars as pl

    clustering, result.record.imported = result.clustering, imported_versions()
    with publishing(folder) as draft, Background() as background:
        with figures_as_in(result.params):
            start_figures(background, result.figures, draft / "figures", formats)
        save_table(result.clusters, draft / "clusters")
        if clustering.levels:
            levels = {f"level_{number}": labels for number, labels in enumerate(clustering.levels)}
            result.clusters.select("node").hstack(pl.DataFrame(levels)).write_parquet(draft / "levels.parquet")
        if clustering.representatives is not None:
            indices = clustering.representatives
            result.clusters[indices].with_columns(index=indices).write_parquet(draft / "representatives.parquet")
        if clustering.memberships is not None:
            held = clustering.memberships.tocoo()
            rows = {"node": result.clusters["node"].gather(held.row), "cluster": held.col, "strength": held.data}
            save_table(pl.DataFrame(rows | {"index": held.row}), draft / "memberships")
        save_exhibits(result.tables, {}, draft)
        result.record.write(draft / RUN_FILE)
        yield background
    result.folder = folder
    GraphFiles(folder, result.record).keep(result)


def save_failure(record: Record, error: BaseException, folder: Path | str | None) -> Record:
    """Record why a run failed, with the traceback unless it was the user's mistake."""
    record.status, record.ended = "failed", time.time()
    cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    record.error = conceal(cause + "".join(f" ({note[:-1]})" for note in getattr(error, "__notes__", ())[:1]))
    if folder is None:
        return record
    with suppress(OSError), publishing(Path(folder)) as draft:  # on a full disk it still reaches the closing table
        if not isinstance(error, UserError):
            (draft / TRACEBACK_FILE).write_text(conceal("".join(traceback.format_exception(error))), encoding="utf-8")
        record.write(draft / RUN_FILE)
    return record


def save_table(table: pl.DataFrame, stem: Path) -> None:
    """Write a table exactly, as Parquet, and for spreadsheets, as CSV."""
    table.write_parquet(stem.with_suffix(".parquet"))
    write_csv(table, stem.with_suffix(".csv"))


def save_exhibits(
    tables: Mapping[str, pl.DataFrame],
    figures: Mapping[str, Figure],
    folder: Path,
    formats: Sequence[str] = USUAL_FORMATS,
) -> None:
    """Write tables under `tables/` and figures under `figures/`."""
    with Background() as background:
        start_figures(background, figures, folder / "figures", formats)
        for name, table in tables.items():
            (folder / "tables").mkdir(exist_ok=True)
            save_table(table, folder / "tables" / name)


class StoredTables(Mapping[str, "pl.DataFrame"]):
    """The tables of a run or sweep folder, each read when it is asked for."""

    def __init__(self, folder: Path, names: list[str], run: str | None = None) -> None:
        self._folder, self._names, self._run = folder, names, run

    def file(self, name: str) -> Path:
        """Return where a table is. The job with the id `run` may have handed it over to its study."""
        own = self._folder / "tables" / f"{name}.parquet"
        if own.exists() or not self._run or not (self._folder.parent / SWEEP_FILE).exists():
            return own
        chapters = Record.read(self._folder.parent / SWEEP_FILE).chapters
        prefixes = (each["prefix"] for each in chapters if each["run"] == self._run)
        return self._folder.parent / "tables" / f"{next(prefixes, '')}{name}.parquet"

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._names:
            raise KeyError(name)
        if not (file := self.file(name)).exists():
            why = "It never goes to MLflow." if name == PRIVATE_TABLE else "A review's job needs the review's folder."
            raise UserError(f"{file} is missing. {why}")
        return _read(file)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class StoredResult(Result):
    """A result read from its folder."""

    folder: Path
    tables: StoredTables

    def __init__(self, folder: Path, record: Record | None = None) -> None:
        super().__init__(record or with_earlier_values(Record.read(folder / RUN_FILE)), folder.absolute())
        self.tables = StoredTables(self.folder, self.record.tables, self.record.id)

    @cached_property
    def job(self) -> Job:  # type: ignore[override]
        """Its job, but for any command of the shell's: a folder may come from anyone."""
        return Job.from_params(as_today(self.params)).disarmed()

    @property
    def clusters(self) -> pl.DataFrame:  # type: ignore[override]
        if not self.finished:
            raise UserError(f"The run in {self.folder} failed, so it has no clusters. {self.record.error}")
        return _read(self.folder / "clusters.parquet")

    @cached_property
    def clustering(self) -> Clustering:  # type: ignore[override]
        levels, chosen = self.folder / "levels.parquet", self.folder / "representatives.parquet"
        # In this order, ties in size are numbered as they were, whatever the order of the rows.
        order = np.argsort(np.where(self.labels < 0, len(self.labels), self.labels), kind="stable")
        places, held = np.argsort(order), self._memberships()
        found = Clustering(
            self.labels[order],
            memberships=None if held is None else held[order],
            representatives=places[_read(chosen)["index"]] if chosen.exists() else None,
            curves=self.record.curves,
        ).in_order(places)
        found.levels = tuple(level.to_numpy() for level in _read(levels).drop("node")) if levels.exists() else ()
        return found

    @cached_property
    def dataset(self) -> Dataset:  # type: ignore[override]
        loader = self._inputs.dataset
        if self.record.in_memory and loader._held is None:
            raise UserError(f"The run in {self.folder} was made from data given in Python, which it does not hold.")
        with self.where_it_ran():
            dataset = load_dataset(loader)
            is_same = self.record.digests["dataset"] in (dataset.digest, self.fingerprint(loader))
        if not is_same:
            raise UserError(f"The data have changed since the run in {self.folder}. Restore them, or run it anew.")
        return dataset

    @cached_property
    def papers(self) -> pl.DataFrame | None:
        if "documents" not in self.record.counts:
            return None
        kept = GraphFiles(self.folder, self.record).papers()
        return self.dataset.documents if kept is None else kept

    @cached_property
    def graph(self) -> Graph:  # type: ignore[override]
        names, files = self.clusters["node"], GraphFiles(self.folder, self.record)
        if (nodes := files.read("nodes")) is None or not nodes["node"].equals(names):
            return self._rebuilt
        in_memory = graph_in_memory(self.record.digests["graph"])
        if in_memory is not None and self._is_its_graph(in_memory):
            return in_memory
        stored = StoredGraph(nodes, files, self.record, lambda: self._rebuilt)
        return stored if files.path("edges").exists() or stored.coordinates is not None else self._rebuilt

    @cached_property
    def _rebuilt(self) -> Graph:
        builder, dataset, record = self._inputs.graph, self.dataset, self.record
        with self.where_it_ran():
            if digest_of([record.digests["dataset"], self.fingerprint(builder)]) != record.digests["graph"]:
                values, declared = builder.values(), builder.parameters()
                files = " or ".join(str(value) for name, value in values.items() if value and declared[name].file)
                changed = files or f"What graph={builder.name} depends on"
                raise UserError(f"{changed} has changed since the run in {self.folder}. Restore it, or run it anew.")
            graph = build_graph(builder, dataset)
        if not self._is_its_graph(graph):
            raise UserError(f"The data of the run in {self.folder} give another graph today. Run it anew.")
        return graph

    def _is_its_graph(self, graph: Graph) -> bool:
        counts, same = self.record.counts, graph.nodes.equals(self.clusters["node"])
        if same and "edges" in counts and graph.coordinates is None:  # the edges of points cost a search
            same = graph.weights.nnz // 2 == counts["edges"]
            same &= self.record.digests.get("edges") in (None, digest_edges(graph))
        return same

    def fingerprint(self, component: Component) -> str:
        """Return a component's fingerprint as the version that made this run took it."""
        return fingerprint(component, retired_values(component, self.params))

    def _memberships(self) -> Any:
        if not (file := self.folder / "memberships.parquet").exists():
            return None
        from scipy import sparse

        strength, node, cluster = (column.to_numpy() for column in _read(file).select("strength", "index", "cluster"))
        found = self.labels[node] >= 0  # noise gets its columns anew
        return sparse.csr_array((strength[found], (node[found], cluster[found])), (len(self.labels), cluster.max() + 1))

    def where_it_ran(self) -> chdir[Path]:
        """Enter the folder that relative paths start from: the run's own if it is still there, else the present one."""
        original = Path(self.record.working_folder)  # it may be another user's, and closed to this one
        if not self.record.working_folder:  # a pack, whose files are named from its top
            original = self.folder.parent if (self.folder.parent / SWEEP_FILE).exists() else self.folder
        return chdir(original if os.access(original, os.X_OK) and original.is_dir() else Path.cwd())

    @property
    def _inputs(self) -> Job:
        """The job's first two stages, which can be rebuilt even if its clusterer is not installed."""
        if "job" in vars(self) and not self.job.is_named:  # it holds objects that no parameter can name
            return self.job
        return Job.from_params(as_today({k: v for k, v in self.params.items() if k.split(".")[0] in STAGES[:2]}))


def _read(file: Path) -> pl.DataFrame:
    import polars as pl

    if (status := file.stat()).st_size > _SMALL_FILE:
        return pl.read_parquet(file, glob=False)
    return _read_small(file, status.st_ino, status.st_size, status.st_ctime_ns).clone()


@lru_cache(maxsize=16)
def _read_small(file: Path, *_stamp: int) -> pl.DataFrame:
    """A page asks for a run's clusters and their names dozens of times."""
    import polars as pl

    return pl.read_parquet(file, glob=False)
