"""From the paths that a loader is given to its edges, points or matrix, through archives and workbooks."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from clustrum import Dataset, UserError
from clustrum.helpers import abridged, counted, expand_paths
from clustrum_plugins.numerics import row_names
from clustrum_plugins.readers import edge_table, grid, matrix, networks, point_table, shapes
from clustrum_plugins.readers.choices import Choices
from clustrum_plugins.readers.graph_formats import graph_format
from clustrum_plugins.readers.recognition import part_kinds
from clustrum_plugins.tables import Part, first_table, is_array, parts_of, read_array, require_room_to_read

_BYTES_A_BYTE = {"edges": 8, "points": 2, "distances": 2}  # of memory, at the peak of reading


def read_edges(paths: list[Path], choices: Choices) -> Dataset:
    """Make one graph of all the files."""
    tables, grids, notes = [], [], list[str]()
    for source in _sources(paths, "edges", notes):
        if isinstance(source, Path):
            tables.append(edge_table.from_array(read_array(source), str(source), choices))
        elif source.is_parquet:
            grids.append(grid.read_grid(source, None))
        else:
            content, decoding = source.text(choices.encoding)
            notes += decoding
            if kind := graph_format(content[: 2**16].decode(errors="ignore")):
                tables.append(networks.from_file(source.path, content, kind, choices))
            else:
                grids.append(grid.from_text(source.path, content, ()))
    if items := next((each for each in grids if shapes.is_vosviewer_map(each.first_rows(1)[0])), None):
        tables.append(networks.from_vosviewer_files(items, [each for each in grids if each is not items], choices))
    else:
        tables += [edge_table.from_grid(each, choices) for each in grids]
    return edge_table.as_dataset([replace(tables[0], notes=(*tables[0].notes, *notes)), *tables[1:]], choices)


def add_features(dataset: Dataset, file: str, encoding: str | None) -> Dataset:
    """Give the nodes the rows of a table of points, by their names or else in order."""
    if dataset.features is not None:
        raise UserError("Give the features once: as dataset.features, or as dataset.feature_file.")
    table = read_points(expand_paths([file]), Choices(encoding=encoding))
    assert table.vectors is not None
    rows = dataset.names.replace_strict(table.names, np.arange(len(table)), default=-1).to_numpy()
    if table.names.equals(row_names(len(dataset))) and dataset.ordered:
        rows = np.arange(len(dataset))
    if rows.min() < 0:
        lacking = dataset.names[int(rows.argmin())]
        raise UserError(
            f"{file} has no row for the node {lacking!r}. Give it one, and name the nodes in a column `id`."
        )
    note = f"{file}: read as {counted(table.vectors.shape[1], 'features')} of each node."
    return replace(dataset, features=table.vectors[rows], notes=(*dataset.notes, note))


def read_points(paths: list[Path], choices: Choices) -> Dataset:
    """Make one set of points of all the files."""
    notes = list[str]()
    typed = choices.decimal != "comma" and choices.header is None and choices.id is None
    first, *others = [
        point_table.from_array(read_array(source), str(source), choices)
        if isinstance(source, Path)
        else point_table.from_grid(grid.read_grid(source, choices.encoding, typed=typed), choices)
        for source in _sources(paths, "points", notes)
    ]
    return point_table.as_dataset([replace(first, notes=(*first.notes, *notes)), *others], choices)


def read_matrix(paths: list[Path], choices: Choices) -> matrix.Matrix:
    """Read the one matrix that the paths hold."""
    notes = list[str]()
    source, *others = _sources(paths, "distances", notes)
    if others:
        raise UserError(f"dataset=distances reads one matrix, and {len(others) + 1} files were given.")
    if isinstance(source, Path):
        return matrix.from_array(read_array(source), str(source))
    cells = grid.read_grid(source, choices.encoding, typed=choices.decimal != "comma")
    return matrix.from_grid(replace(cells, notes=(*cells.notes, *notes)), choices.decimal)


def _sources(paths: list[Path], kind: str, notes: list[str]) -> Iterator[Path | Part]:
    """Yield the paths of arrays, a workbook's first table, and an archive's members of this kind."""
    for path in paths:
        if is_array(path):
            yield path
            continue
        first = first_table(parts := parts_of(path), path)
        members = [first] if first.is_sheet and first.path.parent == path.parent else [first, *parts]
        if len(members) > 1:
            fitting = [member for member in members if kind in part_kinds(member)]
            fitting = fitting or [max(members, key=lambda member: len(member.content))]
            if others := [member.path.name for member in members if member not in fitting]:
                notes.append(f"{path.name}: left out, as they hold no {kind}: {abridged(others, 8)}.")
            members = fitting
        for member in members:
            require_room_to_read(member.path, _BYTES_A_BYTE[kind] * len(member.content))
            yield member
