"""The loaders of graphs, points and distances. The reading itself is in modules that load on first use."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from clustrum import Dataset, FileLoader, Result, parameter
from clustrum.helpers import counted, listing
from clustrum_plugins.readers.choices import Choices
from clustrum_plugins.readers.objects import library_of

if TYPE_CHECKING:
    from clustrum_plugins.readers.matrix import Matrix

HEADER_HELP = "Whether the first row names the columns; by default its content decides."
STANDARDISE_HELP = "Scale each coordinate to mean 0 and variance 1, as is right when their units differ."
STANDARDISED = " Each coordinate was scaled to mean 0 and variance 1."


@dataclass(frozen=True)
class TableLoader(FileLoader):
    """A loader of numbers."""

    decimal: Literal["auto", "point", "comma"] = parameter(
        "auto", help="The decimal mark. It needs saying only where 1,234 could be read both ways."
    )
    noise_label: str | None = field(
        default=None,
        kw_only=True,
        metadata={"help": "The reference label, such as 0, of objects that no score is to count.", "before": None},
    )

    @classmethod
    def recognises(cls, data: Path | Any) -> bool:
        from clustrum_plugins.readers.recognition import kinds_of

        return cls.name in kinds_of(data)

    def _choices(self) -> Choices:
        return Choices(**{each.name: getattr(self, each.name) for each in fields(Choices) if hasattr(self, each.name)})

    def _origin(self) -> str:
        names = [Path(file).name for file in self.files]
        return f"from {listing(names)}" if names else "given in Python"


@dataclass(frozen=True)
class Edges(TableLoader):
    """A graph: an edge list, GML, GraphML, GEXF, Pajek, VOSviewer's files, Matrix Market, or a matrix of weights.

    A list has two nodes on each line, and perhaps a weight and a header. Names are text: 007 and 7 are two nodes.
    A larger weight means closer, and none may be negative or missing. Several files make one graph.
    In Python it takes a frame, a NumPy or SciPy matrix, and igraph and NetworkX graphs.
    """

    name = "edges"
    holds = "edges"
    default_graph = "given"

    weight: str | None = parameter(
        None, help="The column or attribute of the weights, or none; by default `weight`, or a third column."
    )
    header: bool | None = parameter(None, help=HEADER_HELP)
    directed: bool | None = parameter(
        None, before=None, help="Whether edges lead from the first node to the second. By default, if the source says."
    )
    sides: str | None = parameter(
        None, before=None, help="What parts a bipartite graph: a node attribute, or `columns` for a table's two ends."
    )
    features: tuple[str, ...] = parameter((), before=(), help="Node attributes, of numbers, for the clusterer.")
    feature_file: str | None = parameter(None, file=True, before=None, help="The same as a table, a row a node.")

    def load(self) -> Dataset:
        from clustrum_plugins.readers.files import read_edges

        return self._with_features(read_edges(self.paths(), self._choices()))

    def _with_features(self, dataset: Dataset) -> Dataset:
        from clustrum_plugins.readers.files import add_features

        return add_features(dataset, self.feature_file, self.encoding) if self.feature_file else dataset

    def convert(self, data: Any) -> Dataset:
        from clustrum_plugins.readers import edge_table, grid, networks

        library, choices = library_of(data), self._choices()
        if library in ("igraph", "networkx"):
            table = (networks.from_igraph if library == "igraph" else networks.from_networkx)(data, choices)
        elif library == "scipy":
            table = edge_table.from_sparse(data, "The matrix", choices)
        elif isinstance(data, np.ndarray | list | tuple):
            table = edge_table.from_array(data, "The array", choices)
        else:
            table = edge_table.from_grid(grid.from_frame(data), choices)
        return self._with_features(edge_table.as_dataset([table], choices))

    def methods_text(self, run: Result) -> str:
        counts = run.record.counts
        edges = counted(counts["edges_read"], "edges") if "edges_read" in counts else "edges"
        columns = run.facts("dataset").get("weights", ())
        weights = "".join(f", weighted by '{column}'" if column else ", unweighted" for column in columns)
        return f"We read a {'directed ' if 'arcs' in counts else ''}network of {edges} {self._origin()}{weights}."


@dataclass(frozen=True)
class Points(TableLoader):
    """Points, one a row: CSV, TSV, text with spaces, a workbook, Parquet or .npy.

    Columns of numbers are coordinates. A column such as `id` or `name`, or one of unique text, names the points;
    otherwise they are numbered from 0. One such as `label` or `class`, or the only other column of text, gives the
    reference labels. No coordinate may be missing. In Python it takes a frame, or a NumPy or SciPy matrix.
    """

    name = "points"
    holds = "vectors"
    default_graph = "neighbours"

    columns: tuple[str, ...] = parameter((), help="The coordinates' columns; by default all that hold numbers.")
    id: str | None = parameter(None, help="The column that names the points.")
    standardise: bool = parameter(False, help=STANDARDISE_HELP)
    header: bool | None = parameter(None, help=HEADER_HELP)

    def load(self) -> Dataset:
        from clustrum_plugins.readers.files import read_points

        return read_points(self.paths(), self._choices())

    def convert(self, data: Any) -> Dataset:
        from clustrum_plugins.readers import grid, point_table

        choices = self._choices()
        if isinstance(data, np.ndarray | list | tuple) or library_of(data) == "scipy":
            return point_table.as_dataset([point_table.from_array(data, "The array", choices)], choices)
        return point_table.as_dataset([point_table.from_grid(grid.from_frame(data), choices)], choices)

    def methods_text(self, run: Result) -> str:
        columns = f", with the coordinates {listing(self.columns, None)}" if self.columns else ""
        return f"We read points {self._origin()}{columns}.{STANDARDISED if self.standardise else ''}"


@dataclass(frozen=True)
class DistanceMatrix(TableLoader):
    """The distances between all objects: a square or triangular table, with or without names, or .npy.

    Smaller means closer. A matrix that is asymmetric, negative, ragged or has gaps is refused with the cell's name.
    It takes 8 n^2 bytes, and several times that while a text is read. In Python it takes a frame, a square array,
    or what SciPy's `pdist` returns.
    """

    name = "distances"
    holds = "distances"
    default_graph = "neighbours"

    def load(self) -> Dataset:
        from clustrum_plugins.readers.files import read_matrix

        return self._dataset(read_matrix(self.paths(), self._choices()))

    def convert(self, data: Any) -> Dataset:
        from clustrum_plugins.readers import grid, matrix

        if isinstance(data, np.ndarray | list | tuple):
            return self._dataset(matrix.from_array(data, "The array"))
        return self._dataset(matrix.from_grid(grid.from_frame(data), self.decimal))

    def _dataset(self, square: Matrix) -> Dataset:
        from clustrum_plugins.readers.matrix import completed
        from clustrum_plugins.tables import reference_labels

        square = completed(square, "distance")
        dataset = Dataset(distances=square.values, names=square.names)  # type: ignore[arg-type]
        reference = reference_labels(self.labels, dataset.names, {}, encoding=self.encoding).without(self.noise_label)
        note = (
            f"{square.source}: read as the distances between {counted(len(dataset), 'objects')}, "
            "where smaller means closer. For similarities, use dataset=edges."
        )
        notes = (note, *square.notes, *reference.notes)
        return replace(dataset, labels=reference.labels, notes=notes, warnings=reference.warnings)

    def methods_text(self, run: Result) -> str:
        return f"We read a matrix of distances {self._origin()}."
