"""Turning any frame into the cells of a page's table."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from clustrum.base.words import number
from clustrum.drawing.style import PALETTE, shorten
from clustrum.plugin.scoring import Score
from clustrum.report.annotations import tones

MAX_ROWS, MAX_CELLS, MAX_COLUMNS = 300, 6000, 40
FIRST_ROWS = 10
_WRAPPED = 34  # characters that a column of long text takes at least
_SHARES = re.compile(r"(?:^|_)share$|^(?:growth|paths|fit|shared_.*|usual_.*)$")
_LONGEST_LINE, _LONGEST_CELL = 40, 300
_IDENTIFIERS = ("id", "doi")
_UNGROUPED = ("cluster", "year", "seed")  # numbers that count nothing


@dataclass
class Cell:
    """`value` is what a column of numbers sorts by, `bar` a length from 0 to 1, and `tone` a grade's colour."""

    text: str
    value: float | None = None
    interval: str = ""
    bar: float | None = None
    flags: Sequence[str] = ()
    advice: str = ""
    tone: str = ""


@dataclass
class Column:
    """`kind` is text, long (text that wraps), name, number or cluster. `better` is a score's direction."""

    name: str
    kind: str
    better: str | None
    cells: list[Cell]
    has_intervals: bool = False
    is_extra: bool = False  # shown only when asked for

    @property
    def characters(self) -> int:
        """A width for text that wraps, at which a usual cell takes three lines."""
        return min(60, max(25, sum(len(cell.text) for cell in self.cells) // max(1, 3 * len(self.cells)) + 12))


@dataclass
class Table:
    """The first rows and columns of a frame.

    `rows` has each row's place in the frame. Where that is cut, those after the first `height` are the leaders of
    its columns of numbers, so that sorting finds the true ones.
    `note` says what is left out, `marked` is the best run's row, and `runs` names the folder of each row's run.
    """

    columns: list[Column]
    height: int
    rows: Sequence[int]
    is_cut: bool
    note: str = ""
    marked: int | None = None
    first_rows: int = FIRST_ROWS
    runs: Sequence[str | None] = ()
    palette: Sequence[str] = PALETTE

    @property
    def is_wide(self) -> bool:
        """Whether it needs the whole width of a page."""
        return sum(max([8, *(len(cell.text) for cell in column.cells)]) + 4 for column in self.columns) > 85

    def narrow(self, characters: int) -> None:
        """Fold away the later columns that do not fit a width."""
        for column in self.columns:
            texts = [*column.name.split("_"), *(cell.text + cell.interval for cell in column.cells)]
            needed = 4 + (_WRAPPED if column.kind == "long" else max(map(len, texts)))
            column.is_extra = needed > characters
            characters -= 0 if column.is_extra else needed


def tabulate(frame: pl.DataFrame, scores: Mapping[str, Score], file: str, rows: int = MAX_ROWS) -> Table:
    """Return a frame's table. `file` names where all of it is. NAME_low and NAME_high become NAME's interval."""
    bounded = [name for name in frame.columns if {f"{name}_low", f"{name}_high"} <= set(frame.columns)]
    bounds = {f"{name}_{end}" for name in bounded for end in ("low", "high")}
    names = [name for name in frame.columns if name not in bounds]
    names.sort(key=lambda name: name in _IDENTIFIERS and "title" in frame.columns)  # readers know a paper by its title
    height = min(len(frame), rows, MAX_CELLS // max(1, min(len(names), MAX_COLUMNS)))
    places = list(
        dict.fromkeys([*range(height), *(_leaders(frame, names[:MAX_COLUMNS]) if height < len(frame) else ())])
    )
    shown = frame[places]
    columns = []
    for name in names[:MAX_COLUMNS]:
        column = _column(shown[name], scores[name].better if name in scores else None)
        if name in bounded and column.kind == "number":
            show = _number_format(shown[name])
            for cell, low, high in zip(column.cells, shown[f"{name}_low"], shown[f"{name}_high"], strict=True):
                cell.interval = f"{show(low)} to {show(high)}" if None not in (low, high) and low < high else ""
            column.has_intervals = any(cell.interval for cell in column.cells)
        columns.append(column)
    cut = [f"{height:,} of {len(frame):,} rows"] if height < len(frame) else []
    cut += [f"{MAX_COLUMNS} of {len(names):,} columns"] if len(names) > MAX_COLUMNS else []
    note = f"This page holds {' and '.join(cut)}; see {file} for the rest." if cut else ""
    # Folding away a few rows would save little, and might hide the one that matters.
    first_rows = FIRST_ROWS if height >= 2 * FIRST_ROWS else height
    return Table(columns, height, places, height < len(frame), note, first_rows=first_rows)


def _leaders(frame: pl.DataFrame, names: Sequence[str]) -> Iterator[int]:
    for column in (frame[name] for name in names if frame.schema[name].is_numeric()):
        values = column.cast(pl.Float64).fill_nan(None).to_frame("value").with_row_index()
        for descending in (True, False):
            yield from values.sort("value", descending=descending, nulls_last=True, maintain_order=True)["index"][
                :FIRST_ROWS
            ]


def leaderboard(frame: pl.DataFrame, scores: Mapping[str, Score], best: str | None) -> Table:
    """Return the table of a sweep's ranking, with flags beside the names, the best run marked, and bars for a score."""
    first = [name for name in ("group", "rank", "name") if name in frame.columns]
    table = tabulate(frame.select(*first, pl.exclude("run", *first)), scores, "tables/leaderboard.csv")
    table.runs = list(frame.get_column("run", default=[]))
    columns = {column.name: column for column in table.columns}
    if best is not None:
        table.marked = frame["run"].index_of(best) if "run" in frame.columns else 0
    if names := columns.get("name"):
        names.kind = "name"
        for name, group in zip(names.cells, columns["group"].cells if "group" in columns else (), strict=False):
            own = [word for word in name.text.split() if word not in group.text.split()]
            name.text = " ".join(own) or name.text  # what its group says need not be said again
        if flags := columns.get("flags"):
            table.columns.remove(flags)
            for name, flagged in zip(names.cells, flags.cells, strict=True):
                name.flags = flagged.flags
        if advice := columns.get("advice"):
            table.columns.remove(advice)
            for name, advised in zip(names.cells, advice.cells, strict=True):
                name.advice = advised.text
    ranking = next((column for column in table.columns if column.better), None)
    if ranking is not None and ranking.better == "higher":
        # Scores of different groups, such as datasets, are not on one scale.
        groups = [cell.text for cell in columns["group"].cells] if "group" in columns else [""] * len(table.rows)
        values = pl.DataFrame({"group": groups, "value": [cell.value for cell in ranking.cells]})
        value = pl.col("value").cast(pl.Float64).clip(0)
        bars = values.select((value / value.max().over("group")).fill_nan(0)).to_series()
        for cell, bar in zip(ranking.cells, bars, strict=True):
            cell.bar = bar
    return table


def _column(series: pl.Series, better: str | None) -> Column:
    name = series.name
    if not series.dtype.is_numeric():
        cells = [Cell(shorten(_text(value), _LONGEST_CELL)) for value in series.to_list()]
        if name == "flags":
            cells = [Cell("", flags=re.findall(r"[^,;\s][^,;]*", cell.text)) for cell in cells]
        if series.dtype == pl.Enum and name.endswith("grade"):
            cells = [replace(cell, tone=tone) for cell, tone in zip(cells, tones(series), strict=True)]
        wraps = any(len(cell.text) > _LONGEST_LINE for cell in cells)
        return Column(name, "long" if wraps else "text", better, cells)
    values = series.cast(pl.Float64).fill_nan(None).to_list()
    show = _number_format(series)
    cells = [Cell("" if value is None else show(value), value) for value in values]
    return Column(name, "cluster" if name == "cluster" and series.dtype.is_integer() else "number", better, cells)


def as_in_a_table(value: float, name: str) -> str:
    """Return a number as a column of this name would show it."""
    return _number_format(pl.Series(name, [value], pl.Float64))(value)


def _number_format(series: pl.Series) -> Callable[[float], str]:
    if series.name == "mean_year" or (series.name.endswith(_UNGROUPED) and series.dtype.is_integer()):
        return "{:.0f}".format if series.dtype.is_integer() else "{:.1f}".format
    if series.name == "p" or series.name.startswith("p_") or series.name.endswith("_p"):
        return lambda p: "<0.001" if 0 <= p < 0.001 else f"{p:.3f}"
    sizes = [abs(value) for value in series.cast(pl.Float64).fill_nan(None) if value]
    if _SHARES.search(series.name) and series.dtype.is_float():
        return "{:z.1%}".format
    if sizes and 0.02 <= max(sizes) < 100 and any(size % 1 for size in sizes):
        # The same decimals all the way down. A large mean that was rounded gets no false ones.
        most = 3 if max(sizes) <= 1 else 2 if max(sizes) < 10 else 1
        decimals = next((n for n in (1, 2) if n < most < 3 and all(round(size, n) == size for size in sizes)), most)
        return f"{{:z.{decimals}f}}".format
    return lambda value: f"{value:z.3g}" if 0.01 <= abs(value) < 100 else number(value)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_text, value[:_LONGEST_CELL]))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else number(value) if isinstance(value, float) else str(value)
