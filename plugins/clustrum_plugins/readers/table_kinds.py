"""What a table is, from its first rows: the one place that decides, for files, sheets and frames alike."""

import re
from collections.abc import Iterator, Sequence

from clustrum_plugins.readers import shapes
from clustrum_plugins.readers.shapes import Rows
from clustrum_plugins.tables import ID, LABEL, SAMPLE_ROWS, is_number, is_word, plain

_RECORD_HEADINGS = re.compile(
    r"keyword|abstract|^(?:(?:document|article)?title|authors|codes|references|terms|tags|subjects|topics|doi|msc|de)$"
)


def table_kinds(
    top: Rows, more: Iterator[Sequence[str]], whole: bool, *, spaced: bool = False, headed: bool = False
) -> set[str]:
    """Return the loaders that a table is plainly for; none if it may hold records.

    `more` are the rows below `top`, which are read only to see whether names recur. `whole`: there are no others.
    """
    if not top:
        return set()
    if shapes.end_headings(top[0]) or shapes.is_vosviewer_map(top[0]):
        return {"edges"}
    if names_a_field(top):
        return set()
    if kinds := matrix_kinds(top, whole and len(top) < SAMPLE_ROWS - 1):
        return kinds
    widths = sorted(map(len, top[1:] or top))
    width = widths[len(widths) // 2]
    if spaced and 3 * widths.count(width) < 2 * len(widths):  # prose
        return set()
    cornerless = len(top[0]) == width - 1 > 1 and all(map(is_word, top[0]))
    if cornerless and (_numeric(top, width - 2) or shapes.numbers_rows(top[1:])):
        top = [["", *top[0]], *top[1:]]  # R writes no heading above the row names
    header = headed or shapes.has_header(top)
    if width in (3, 4) and not top[0][0] and shapes.numbers_rows(top[1:]):
        rest = table_kinds([row[1:] or [""] for row in top], (row[1:] for row in more), whole, headed=True)
        return rest if "edges" in rest else _point_kinds(top, header, width)
    names_rows = plain(top[0][0]) == "id" or (header and plain(top[0][0]) in ("", "x", *ID, *LABEL))
    if (width == 2 or (width == 3 and _numeric(top, 2))) and not names_rows:
        ends = [row[:2] for row in top[header:] if len(row) > 1]
        values = [shapes.rough_value(cell) for pair in ends for cell in pair]
        ends += (row[:2] for row in more if len(row) > 1)
        # In a graph, names come up again, and at either end; or they count the nodes without a gap.
        ones, others = {one for one, _ in ends}, {other for _, other in ends}
        scattered = len(nodes := ones | others) > 1.5 * len(ends)  # as a graph, mostly separate edges
        recur = nodes <= set(map(str, range(len(nodes) + 1))) or (bool(ones & others) and not scattered)
        if all(value is not None and value >= 0 and value.is_integer() for value in values):
            if recur:
                return {"edges", "points"} if header else {"edges"}
            return {"points"} if headed or (whole and scattered) else {"edges", "points"}
        named = None in values and 2 * sum(bool(value and value % 1) for value in values) < len(values)
        words = set(values) == {None} and (spaced or (width == 3 and not header) or shapes.twin_stem(top[0]))
        filled = all(shapes.column(top, index) and not _holds_lists(top, index) for index in (0, 1))
        if named and filled and (words or recur):
            return {"edges"}
    return _point_kinds(top, header, width)


def names_a_field(rows: Rows) -> bool:
    """Say whether a heading is one of records. A matrix may have such a name too, but above a column of numbers."""
    return any(
        _RECORD_HEADINGS.search(plain(cell)) and (index == 0 or len(rows[0]) < 4 or not _numeric(rows, index))
        for index, cell in enumerate(rows[0][: shapes.SAMPLE_COLUMNS])
    )


def _numeric(rows: Rows, index: int) -> bool:
    return shapes.holds_numbers(shapes.column(rows[1:] or rows, index))


def _holds_lists(rows: Rows, index: int) -> bool:
    """One name may hold a semicolon; in a column of lists, many cells do."""
    cells = shapes.column(rows, index)
    return 5 * sum(";" in cell or cell == "-" or len(cell) > 200 for cell in cells) > len(cells)


def _point_kinds(rows: Rows, header: bool, width: int) -> set[str]:
    """Points have more columns of numbers than of text. Records have years and counts too, but hardly fractions."""
    width = min(max(width, len(rows[0])), shapes.SAMPLE_COLUMNS)
    marks = {index for index, cell in enumerate(rows[0][:width]) if header and plain(cell) in ID + LABEL}
    coordinates = [index for index in range(width) if index not in marks and _numeric(rows, index)]
    texts = [index for index in range(1, width) if index not in (*marks, *coordinates) and shapes.column(rows, index)]
    values = (shapes.rough_value(cell) for index in coordinates[:20] for cell in shapes.column(rows[header:], index))
    enough = len(coordinates) >= max(min(2, width), len(texts) + 1)
    if not enough or any(_holds_lists(rows, index) for index in (0, *texts)):
        return set()
    return {"points"} if (width > 1 and not texts) or any(value and value % 1 for value in values) else set()


def matrix_kinds(rows: Rows, whole: bool) -> set[str]:
    """Return the loaders that a matrix which starts with these rows is plainly for; none if it is no matrix."""
    rows = shapes.without_count(rows)
    above, left = shapes.margins(rows)
    lines = [row[left:] for row in rows[above:]]
    cells = [cell for line in lines for cell in line[:20]]
    if len(lines) < 2 or sum(map(is_number, cells)) <= 3 * sum(map(is_word, cells)):
        return set()
    place = {name: index for index, name in enumerate(rows[0][1:])} if left and rows[0][0] != rows[1][0] else {}
    named = above and left and 2 * len(set(rows[0]) & {row[0] for row in rows[1:]}) > max(2, len(lines))
    order = [place.get(row[0], index) if named else index for index, row in enumerate(rows[above:])]
    step, width = shapes.triangle_step(lines), max(map(len, lines))
    if not (named or step or (abs(len(lines) - width) <= (width > 3) if whole else len(lines) <= width)):
        return set()

    corner = [[shapes.rough_value(line[index]) if index < len(line) else None for index in order] for line in lines]
    diagonal = [row[index] for index, row in enumerate(corner)]
    if step:
        return {"edges"} if step == 1 and len(set(diagonal)) == 1 and diagonal[0] else {"distances"}
    pairs = [(row[j], corner[j][i]) for i, row in enumerate(corner) for j in range(i)]
    values = [one or other or 0 for one, other in pairs]
    symmetric = all(one == other for one, other in pairs)
    noise = 1e-6 * sorted(map(abs, values))[len(values) // 2]
    hollow = 4 * sum(abs(value or 0) <= noise for value in diagonal) >= 3 * len(diagonal)
    named &= symmetric or not shapes.numbers_rows(rows[1:])  # pandas numbers both margins of any table
    if not (named or hollow or (symmetric and width > 2)):
        return set()
    # Distances are zero on the diagonal and hardly anywhere else; an adjacency matrix is zero where no edge is.
    zeros = values.count(0) / len(values)
    if zeros > 0.5 or (zeros and set(values) == {0, 1}):
        return {"edges"} if named or symmetric or whole else set()
    if hollow:
        return {"distances", "edges"} if zeros > 0.2 or set(values) == {1} else {"distances"}
    return {"edges"} if named else {"edges", "points"}
