"""What a format's reader returns."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import polars as pl

from clustrum import threads
from clustrum.helpers import abridged
from clustrum_plugins.readers.records.dialects import Dialect


@dataclass(frozen=True)
class Batch:
    """The records of one file, under the file's own names for their fields.

    cells: columns of text, or of lists of text.
    lines: the line on which each record starts, or its number where the format has no lines.
    is_table: the columns are the user's to choose from, so those that stand for no field are kept too.
    searches: the query and date that found them, where the file says, with the matches that were not downloaded.
    exported: the day of the export, where it stands above the records.
    """

    form: str
    dialect: Dialect
    cells: pl.DataFrame
    lines: pl.Series
    is_table: bool = False
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    set_aside: int = 0
    searches: Mapping[str, int] = field(default_factory=dict)
    exported: str | None = None

    @property
    def format(self) -> str:
        """The format's name, such as "Scopus CSV"."""
        return f"{self.dialect.source} {self.form}".strip()


def for_each(names: Sequence[str], make: Callable[[str], pl.Series]) -> dict[str, pl.Series]:
    """Make columns side by side. Polars works on one column of text with one thread, and frees the others meanwhile."""
    with ThreadPoolExecutor(threads()) as pool:
        return dict(zip(names, pool.map(make, names), strict=True))


def at_lines(file: object, lines: Sequence[int], shown: int = 8) -> str:
    """Name some lines of a file, for a message."""
    return f"{file}, {'lines' if len(lines) > 1 else 'line'} {abridged(lines, shown)}"


def cut_off(file: object, line: int, kept: bool = False) -> str:
    """Return the warning about a file that ends in mid-record."""
    fate = "read as far as it goes" if kept else "set aside"
    return f"{file}, line {line}: the file is cut off in this record, which was {fate}. Export it again."
