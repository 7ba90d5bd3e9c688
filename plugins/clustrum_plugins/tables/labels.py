"""Labels of nodes, from a column of the data or from a file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from clustrum import UserError
from clustrum.helpers import counted, expand_paths, from_home
from clustrum_plugins.numerics import row_names
from clustrum_plugins.tables import headings
from clustrum_plugins.tables.binary import is_array, is_parquet, read_array, read_parquet, refusing_damage
from clustrum_plugins.tables.delimited import Table, read_table, table_text
from clustrum_plugins.tables.layout import SEPARATORS

_ONE_A_LINE = "Give one label a line for every object, in order, or a node and its label on each line."
_FILE_NAME = re.compile(r"(?i)^(?:\.{0,2}|~)/|\.(?:csv|tsv|txt|xlsx?|ods|parquet|npy|gz)$")
_SEVERAL = "only scores for overlapping clusters count the objects that have several."


@dataclass(frozen=True)
class Reference:
    """What a loader passes to its Dataset: `labels`, the `column` that they came from, and what to tell the user."""

    labels: pl.DataFrame | None = None
    column: str | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def without(self, noise: str | None) -> Reference:
        """Take the label that marks noise off its objects."""
        if noise is None or self.labels is None:
            return self
        kept = self.labels.filter(pl.col("label") != noise)
        note = f"No score counts the {counted(len(self.labels) - len(kept), 'objects')} with the label {noise}."
        return replace(self, labels=kept, notes=(*self.notes, note))


def reference_labels(
    source: str | None,
    names: pl.Series,
    columns: Mapping[str, pl.Series] | pl.DataFrame,
    *,
    ordered: bool = True,
    encoding: str | None = None,
) -> Reference:
    """Resolve `dataset.labels`, which names one of `columns` or else a file.

    `names` are the objects in the order in which they were read, and each column has a value for each of them.
    If that order is not the user's own (`ordered`), a file must name its nodes.
    """
    if source is None:
        return Reference()
    known = columns.columns if isinstance(columns, pl.DataFrame) else list(columns)
    path = from_home(source)
    if source not in known and (path.is_file() or (len(path.parts) > 1 and not _spelt(known, source))):
        labels, by_order = _read(source, names, ordered, encoding)
        how = f", in order from {names[0]!r} to {names[-1]!r}" if by_order else ""
        strangers = labels["node"].filter(~labels["node"].is_in(names.implode()))
        how_many = counted(len(strangers), "nodes")
        stray = f"{path.name} labels {how_many} that the data lack, such as {strangers.first()!r}."
        # If all are strangers, they may be terms.
        warnings: tuple[str, ...] = (stray,) if 0 < len(strangers) < len(labels) else ()
        warnings += lookalikes(labels["label"].unique(), "labels")
        if twice := _two_labels(path, labels):
            warnings += (f"{twice} The labels are taken to overlap: {_SEVERAL}",)
        return Reference(labels, None, (f"Read {len(labels):,} reference labels from {path.name}{how}.",), warnings)
    column = headings.named_heading(known, source, "file or column for dataset.labels:")
    values, notes = columns[column], [f"The reference labels are those of '{column}'."]
    if values.dtype == pl.String and values.str.contains("\n", literal=True).any():  # a value a line
        values = values.str.strip_chars().str.split("\n")
    if isinstance(values.dtype, pl.List):
        if several := (values.list.len() > 1).sum():
            notes.append(f"{several:,} objects have several values of '{column}': {_SEVERAL}")
        pairs = pl.DataFrame({"node": names, "label": values}).explode("label")
        names, values = pairs["node"], pairs["label"]
    labels = label_each(values, names)
    return Reference(labels, column, tuple(notes), lookalikes(labels["label"].unique(), "labels"))


def check_labels(source: str, encoding: str | None = None) -> None:
    """Refuse what is wrong with a file of labels whatever the data are. A column's name must wait for them."""
    path = from_home(source)
    if not path.is_file():
        if _FILE_NAME.search(source):
            raise UserError(f"dataset.labels: no such file: {source}")
    elif not is_parquet(path) and not is_array(path):
        table = read_table(path, header=False, comments=headings.COMMENT, content=table_text(path, encoding))
        first = [cell for cell in table.cells.row(0) if cell]
        # With tabs and no heading of ids, each line may be a group of nodes.
        is_table = table.layout.separator != "\t" or headings.find_heading(first, headings.ID)
        if (
            is_table
            and sum(column.count() > 1 for column in table.cells) > 2
            and not headings.find_heading(first, headings.LABEL)
        ):
            raise _unlabelled(path, table.cells.width)


def _unlabelled(path: Path, width: int) -> UserError:
    return UserError(f"{path} has {width} columns. Name one `label`, or keep only the node and its label.")


def label_each(values: np.ndarray | pl.Series, names: pl.Series | None = None) -> pl.DataFrame:
    """Return the frame of `node` and `label` for one value an object. By default the objects are numbered from 0."""
    labels = as_text(pl.Series(values))
    nodes = row_names(len(labels)) if names is None else names
    distinct = labels.unique().drop_nulls()
    is_gap = distinct.str.to_lowercase().is_in(headings.MISSING)
    if is_gap.any() and all(map(headings.is_number, distinct.filter(~is_gap))):  # among words, NA may be North America
        labels = labels.replace(distinct.filter(is_gap).to_list(), None)
    return pl.DataFrame({"node": nodes, "label": labels}).filter(pl.col("label") != "")


def as_text(values: pl.Series) -> pl.Series:
    """Return names or labels as text, with one spelling for those that look the same.

    Accents are composed, a no-break space is a space, and whole numbers that were held as floats lose their `.0`.
    """
    if values.dtype.is_nested() or values.dtype in (pl.Object, pl.Binary, pl.Duration):
        raise UserError(f"'{values.name}' holds {values.dtype}, and a name or label must be text or a number.")
    if values.dtype.is_float():
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    text = values.cast(pl.String)
    if text.str.len_bytes().sum() == text.str.len_chars().sum():
        return text
    return text.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)


def lookalikes(values: pl.Series, what: str) -> tuple[str, ...]:
    """Return a warning if some of these distinct texts differ only in case, width or a final stop."""
    folded = values.str.normalize("NFKC").str.to_lowercase().str.strip_suffix(".")
    if folded.n_unique() == len(values):
        return ()
    one, other = values.filter(folded == folded.filter(folded.is_duplicated()).min()).sort()[:2]
    return (f"Some {what} differ only slightly, such as {one!r} and {other!r}. They were kept apart.",)


def read_labels(file: str, names: pl.Series, *, ordered: bool = True) -> pl.DataFrame:
    """Return the frame of `node` and `label` that a file holds.

    It may have a node and its label on each line, a group of nodes on each line as `mcl` writes them, or, if the
    order of `names` is the user's own (`ordered`), one label a line.
    """
    labels = _read(file, names, ordered)[0]
    if twice := _two_labels(expand_paths([file])[0], labels):
        raise UserError(f"{twice} Keep one.")
    return labels


def _two_labels(path: Path, labels: pl.DataFrame) -> str | None:
    if not len(twice := labels.filter(pl.col("node").is_duplicated())):
        return None
    one, other = twice.filter(node=(name := twice["node"][0]))["label"][:2]
    return f"{path.name} gives the node {name!r} two labels, {one!r} and {other!r}."


def _read(file: str, names: pl.Series, ordered: bool, encoding: str | None = None) -> tuple[pl.DataFrame, bool]:
    """Return the labels, and whether they were matched to the nodes by their order."""
    path = expand_paths([file])[0]
    if is_parquet(path) or is_array(path):
        with refusing_damage(path, ".npy"):
            cells = read_parquet(path) if is_parquet(path) else pl.DataFrame(np.array(read_array(path)))
        if cells.width == 1:
            return _in_order(path, cells.to_series(), names, ordered), True
        return _by_node(path, cells, names), False
    content = table_text(path, encoding)
    if not content.strip():
        raise UserError(f"{path} is empty.")
    lines = pl.Series(content.decode().split("\n")).str.strip_chars()
    lines = lines.filter((lines != "") & ~lines.str.contains("^[#%][ #%]"))
    if b"\t" in content and (groups := _as_groups(lines, names)) is not None:
        return groups, False
    table = read_table(path, header=False, separators=SEPARATORS + " ", comments=headings.COMMENT, content=content)
    if table.cells.width == 1:
        return _in_order(path, table.cells.to_series(), names, ordered), True
    if table.layout.separator == " " and 2 * table.cells.to_series().n_unique() <= len(table.cells) + 1:
        return _in_order(path, lines, names, ordered), True  # labels with spaces, such as "Iris setosa"
    return _by_node(path, _under_header(table, names), names), False


def _spelt(known: list[str], source: str) -> bool:
    return headings.find_heading(known, [headings.plain(source)]) is not None


def _in_order(path: Path, values: pl.Series, names: pl.Series, ordered: bool) -> pl.DataFrame:
    if not ordered:
        raise UserError(f"{path} names no nodes, and their order is unknown. Give a node and its label on each line.")
    first = str(values.first())
    if len(values) == len(names) + 1 and headings.is_word(first) and (values == first).sum() == 1:
        values = values[1:]  # a header
    elif headings.plain(first) in headings.LABEL and (values == first).sum() == 1:
        values = values[1:]
    if len(values) != len(names):
        raise UserError(
            f"{path} has {counted(len(values), 'labels')} for {counted(len(names), 'objects')}. {_ONE_A_LINE}"
        )
    return label_each(values, names)


def _as_groups(lines: pl.Series, names: pl.Series) -> pl.DataFrame | None:
    """In a list of groups, every cell is a node. Unless groups differ in size, a repeated one shows a table."""
    members = pl.DataFrame({"node": lines.str.split("\t")}).with_row_index("label").explode("node")
    nodes = members["node"]
    could_be_table = members["label"].unique_counts().n_unique() == 1 or members["label"].unique_counts().max() == 2
    if (could_be_table and nodes.is_duplicated().any()) or nodes.is_in(names.implode()).sum() < 0.9 * len(nodes):
        return None
    return members.select("node", pl.col("label").cast(pl.String))


def _under_header(table: Table, names: pl.Series) -> pl.DataFrame:
    """Return the rows, under the file's own headings if it has them."""
    cells = table.cells
    if table.layout.separator == " " and cells.width > 2 and cells[:, -1].has_nulls():  # a label of several words
        cells = cells.select(pl.first(), label=pl.concat_str(cells.columns[1:], separator=" ", ignore_nulls=True))
    first = [cell or "" for cell in cells.row(0)]
    known = [column[1:].is_in(names.implode()).sum() for column in cells]
    node = 0 if known[0] else known.index(max(known))
    usual = not first[0] or headings.find_heading(first, headings.ID + headings.LABEL)
    # Headings that are not the usual ones show by naming no node, and no label, of the rows below.
    unlike = known[node] == len(cells) - 1 > 0 and not any(cell in cells[1:, i] for i, cell in enumerate(first))
    if first[node] in names or not (usual or unlike):
        return cells
    return cells[1:].rename(
        {old: headings.inert(new) for old, new in zip(cells.columns, first, strict=True) if first.count(new) == 1}
    )


def _by_node(path: Path, cells: pl.DataFrame, names: pl.Series) -> pl.DataFrame:
    cells = cells.select(as_text(column) for column in cells if column.count() and not column.dtype.is_nested())
    if cells.width < 2:
        raise UserError(f"{path} holds no labels. {_ONE_A_LINE}")
    node = headings.find_heading(cells.columns, headings.ID) or cells.columns[0]
    matches = {column.name: column.unique().is_in(names.implode()).sum() for column in cells}
    if max(matches.values()) > 2 * matches[node]:
        node = max(matches, key=matches.__getitem__)
    others = [name for name in cells.columns if name != node]
    label = others[0] if len(others) == 1 else headings.find_heading(others, ("cluster", *headings.LABEL))
    if label is None:
        raise _unlabelled(path, cells.width)
    nodes = cells[node]
    unguarded = nodes.str.replace(r"^'([=+\-@])", "$1")  # as clusters.csv guards them for spreadsheets
    labels = label_each(cells[label], nodes.zip_with(nodes.is_in(names.implode()), unguarded)).drop_nulls()
    return labels.unique(maintain_order=True)
