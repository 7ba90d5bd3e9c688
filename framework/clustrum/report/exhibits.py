"""The tables and figures of analyses and studies, as a page embeds them."""

import base64
import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from os.path import relpath
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from clustrum.drawing.settings import figure_width
from clustrum.drawing.style import cluster_colour, style_axes
from clustrum.plugin.scoring import Score
from clustrum.report.tables import MAX_ROWS, Table, tabulate
from clustrum.runs.record import PRIVATE_TABLE, Record
from clustrum.store.runfolder import StoredTables, save_exhibits

LARGEST_SVG = 250_000  # bytes, past which the PNG is embedded if it is smaller
WIDE_POINTS = 612  # 8.5 inches
WIDTH = 135  # characters across a page
FIGURE_BYTES = 2_500_000  # for all figures of one run or sweep


@dataclass(frozen=True)
class Exhibit:
    """A figure, a table, or both where they share a name. `image` is a data URI."""

    name: str
    caption: str
    image: str | None
    table: Table | None
    files: list[str]
    wide: bool = False  # too wide for half the page


def exhibits(
    record: Record,
    tables: Mapping[str, pl.DataFrame],
    folder: Path,
    scores: Mapping[str, Score],
    *,
    skip: Collection[str] = (),
    shown_as: str = "",
    rows: int = MAX_ROWS,
) -> list[Exhibit]:
    """Return a folder's figures and tables, figures first. `shown_as` is the folder's path from the page."""
    found, budget = [], FIGURE_BYTES
    for name in dict.fromkeys([*record.figures, *record.tables]):
        image, table, files = None, None, []
        if name in record.figures and (file := _lightest(folder / "figures", name)):
            files.append(f"{shown_as}figures/{name}.svg")
            if (size := file.stat().st_size) <= budget:
                image, budget = _data_uri(file), budget - size
        if name in record.tables and name not in skip:
            file = tables.file(name) if isinstance(tables, StoredTables) else folder / "tables" / f"{name}.parquet"
            files.append(posixpath.normpath(shown_as + Path(relpath(file.with_suffix(".csv"), folder)).as_posix()))
            table = None if name == PRIVATE_TABLE else tabulate(tables[name], scores, files[-1], rows)
            if table and name in record.lead:
                table.first_rows = table.height
            elif table:
                table.narrow(WIDTH)
            files += [f"{shown_as}tables/{name}.tex"] if file.with_suffix(".tex").exists() else []
        if files:
            wide = _is_wide(folder / "figures" / f"{name}.svg") if image else bool(table and table.is_wide)
            found.append(Exhibit(name, record.captions.get(name, ""), image, table, files, wide))
    return found


def curves(record: Record, folder: Path) -> list[Exhibit]:
    """Draw and save, side by side, the curves that have no figure of their own."""
    lines = {name: curve for name, curve in record.curves.items() if len(curve) > 1 and name not in record.figures}
    if not lines or "curves" in record.figures:
        return []
    columns = min(len(lines), 3, int(figure_width(10) / 2.9))
    rows = -(-len(lines) // columns)
    figure = Figure(figsize=(figure_width(3.2 * columns + 1), 2.8 * rows), layout="constrained")
    for place, (name, curve) in enumerate(lines.items(), 1):
        axes = style_axes(figure.add_subplot(rows, columns, place, xlabel="step"), name.replace("_", " "))
        axes.locator_params("x", integer=True)
        axes.plot(*zip(*sorted(curve.items()), strict=True), ".-", color=cluster_colour(0))
    save_exhibits({}, {"curves": figure}, folder)
    image = _data_uri(folder / "figures" / "curves.svg")
    return [Exhibit("curves", "How the search went, step by step.", image, None, ["figures/curves.svg"])]


def _lightest(folder: Path, name: str) -> Path | None:
    files = [file for file in (folder / f"{name}.svg", folder / f"{name}.png") if file.exists()]
    return min(files, key=lambda file: max(file.stat().st_size, LARGEST_SVG), default=None)


def _is_wide(svg: Path) -> bool:
    width = re.search(rb'<svg [^>]*?width="([0-9.]+)pt"', svg.read_bytes()) if svg.exists() else None
    return width is not None and float(width[1]) > WIDE_POINTS


def _data_uri(file: Path) -> str:
    kind = "svg+xml" if file.suffix == ".svg" else "png"
    return f"data:image/{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"
