"""Finding a delimited table's separator, title rows and header from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from clustrum import UserError

SEPARATORS = "\t;,|"  # of two that fit equally, the earlier wins: "1,5;2,5" has decimal commas
WORD = r'"[^"]*"|[^ \t]+'  # a cell, where blanks separate
MAX_COLUMNS = 100_000
_NO_SEPARATOR = "\x1f"
SAMPLE_ROWS, _SAMPLE_BYTES, _MAX_TITLE_ROWS = 60, 2**16, 20
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Row:
    """A row's cells, stripped, and the lines on which it starts and ends."""

    cells: list[str]
    line: int
    last_line: int

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Layout:
    """What the first lines show. `rows` starts at the header, or at the first data row if there is none."""

    separator: str
    titles: list[Row]
    rows: list[Row]

    @property
    def width(self) -> int:
        return max((len(row.cells) for row in self.rows), default=0)


def find_layout(
    start: str, separators: str = SEPARATORS, *, known: Callable[[str], bool] | None = None, titles: bool = True
) -> Layout:
    """Find the separator and the first row of a table, from the start of its text."""
    if hint := re.match(r'"?sep=(.)"?[\t;,]*\n', start):  # Excel's own way to name the separator
        separators, start = hint[1], start[hint.end() - 1 :]
    present = [each for each in separators if each in start] or [_NO_SEPARATOR]
    samples = {each: _sample(start, each) for each in present}
    headers = [
        (sum(map(known, row.cells)), row.filled, -index, separator)
        for separator, rows in samples.items()
        for index, row in enumerate(rows[:_MAX_TITLE_ROWS])
        if known and (not index or row.line > rows[index - 1].last_line + 1 or row.filled > rows[index - 1].filled)
    ]
    hits, _, index, separator = max(headers, key=lambda header: header[:3], default=(0, 0, 0, ""))
    if not (is_known := hits > 1 or (hits and not index)):
        separator = _best_separator(samples)
    elif len(samples[separator][-index].cells) == 1:
        separator = _NO_SEPARATOR
    rows = samples.get(separator) or _sample(start, separator)
    above = -index if is_known else _count_titles(rows) if titles and rows else 0
    return Layout(separator, rows[:above], rows[above:])


def require_width(path: Path, width: int) -> None:
    """Refuse a table with too many columns."""
    if width > MAX_COLUMNS:
        raise UserError(
            f"{path} has {width:,} columns; the limit is {MAX_COLUMNS:,}. Save it with numpy.save, "
            "or see whether its line ends are missing."
        )


def start_of(content: bytes, lines: int = _MAX_TITLE_ROWS) -> str:
    """Return enough whole lines to show the layout: at least `lines`, however long they are, and 64 kB."""
    end = sum(map(len, islice(io.BytesIO(content), lines)))
    return content[: content.find(b"\n", max(end - 1, _SAMPLE_BYTES)) + 1 or None].decode()


def parse_rows(text: str, separator: str) -> Iterator[Row]:
    """Yield the rows of a text, leniently."""
    if separator == " ":
        for number, line in enumerate(io.StringIO(text), 1):
            yield Row([word.strip('"') for word in re.findall(WORD, line.strip())], number, number)
        return
    reader, line_before = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 0
    for cells in reader:
        yield Row([cell.strip() for cell in cells], line_before + 1, reader.line_num)
        line_before = reader.line_num


def _sample(start: str, separator: str) -> list[Row]:
    return list(islice((row for row in parse_rows(start, separator) if row.filled), SAMPLE_ROWS))


def _best_separator(samples: dict[str, list[Row]]) -> str:
    def fit(separator: str) -> tuple[bool, float]:
        """Whether it splits most rows, and the share of rows that it splits into the commonest number of cells."""
        rows = samples[separator]
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        return 2 * widths.total() >= max(len(rows), 1), max(widths.values(), default=0) / max(len(rows), 1)

    # Names hold spaces, so spaces separate only where nothing else does, or where they are mixed with tabs.
    best = max(samples, key=lambda separator: (separator != " " and fit(separator)[0], fit(separator)))
    if best == "\t" and " " in samples and any(len(row.cells) == 1 for row in samples[best][1:]):
        best = max("\t ", key=fit)
    return best if fit(best)[0] else _NO_SEPARATOR


def _count_titles(rows: list[Row]) -> int:
    """Count the leading rows that are at most half as full as the table, or shorter and above an empty row."""
    usual = sorted(row.filled for row in rows)[len(rows) * 2 // 3]
    count = 0
    for index, row in enumerate(rows[: min(_MAX_TITLE_ROWS, len(rows) - 1)]):
        gap = rows[index + 1].line > row.last_line + 1
        if row.filled >= usual or (row.filled == usual - 1 > 1 and not row.cells[0]):  # a header with an empty corner
            break
        if (gap and index < len(rows) / 2) or (index == count and 2 * row.filled <= usual):
            count = index + 1
    return count
