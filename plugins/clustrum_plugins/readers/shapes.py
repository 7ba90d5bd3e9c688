"""What the first rows of a table show: whether it has a header, and whether it is a matrix."""

import re
from collections.abc import Sequence
from itertools import pairwise

from clustrum_plugins.toolkit.tables.headings import ID, LABEL, is_number, is_word, plain

Rows = Sequence[Sequence[str]]  # cells as text, without the empty ones at a row's end

ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("source", "destination"),
    ("sourceid", "targetid"),
    ("sourcenode", "targetnode"),
    ("fromnode", "tonode"),
    ("fromnodeid", "tonodeid"),
    ("node1", "node2"),
    ("nodea", "nodeb"),
    ("id1", "id2"),
    ("citing", "cited"),
    ("query", "subject"),
)


def trimmed(cells: Sequence[str | None]) -> list[str]:
    """Return a row in the form of `Rows`."""
    row = [cell or "" for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row


def column(rows: Rows, index: int) -> list[str]:
    """Return the cells of one column that are not empty."""
    return [row[index] for row in rows if index < len(row) and row[index]]


def holds_numbers(cells: Sequence[str]) -> bool:
    """Say whether these are numbers, whatever a few gaps or slips among them."""
    return sum(map(is_number, cells)) >= max(1, sum(map(is_word, cells)))


def rough_value(cell: str) -> float | None:
    """Return a cell's value well enough to tell zero, whole and equal numbers; None if it is no number."""
    try:
        return float(cell.replace(",", ".").replace("\u2212", "-")) if is_number(cell) else None
    except ValueError:
        return None


def end_headings(header: Sequence[str]) -> tuple[str, str] | None:
    """Return the headings of an edge's two ends, if they are usual ones."""
    spelt = {plain(heading): heading for heading in header}
    return next(((spelt[one], spelt[other]) for one, other in ENDS if one in spelt and other in spelt), None)


def twin_stem(header: Sequence[str]) -> str | None:
    """Return "gene" for a row that starts with `gene1, gene2` or `Gene A, Gene B`."""
    found = re.fullmatch(r"(\w{2,40})(?:1 \1[2]|a \1b)", " ".join(map(plain, header[:2])))
    return found[1] if found else None


def has_header(rows: Rows) -> bool:
    """Say whether the first row is unlike the columns of numbers below it."""
    first, body = rows[0], rows[1:]
    if not body:
        return False
    above_numbers = [cell for index, cell in enumerate(first[:500]) if holds_numbers(column(body, index))]
    words, figures = sum(map(is_word, above_numbers)), sum(map(is_number, above_numbers))
    if words > figures:  # with fewer, a word is a slip, to be refused
        return True
    corner = plain(first[0]) in ID + LABEL or (not first[0] and (_counts(first[1:]) or is_word(body[0][0])))
    if corner and first[0] not in column(body, 0) and len(column(body, 0)) == len(body):
        return True  # numbers as headings, such as years
    # pandas numbers the columns of an array.
    return _counts(first) and (len(first) > 4 or any("." in cell for cell in body[0]))


def _counts(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and list(cells) == [str(number) for number in range(len(cells))]


def triangle_step(rows: Rows) -> int:
    """Return 1 if each row is a cell longer than the one above, -1 if a cell shorter, and else 0."""
    steps = {len(below) - len(above) for above, below in pairwise(rows)}
    return steps.pop() if steps in ({1}, {-1}) and len(rows) > 2 else 0


def without_count(rows: Rows) -> Rows:
    """Return the rows without the number of objects that PHYLIP puts above a matrix."""
    counted = len(rows) > 1 and len(rows[0]) == 1 and rows[0][0].isdigit() and is_word(rows[1][0])
    return rows[1:] if counted else rows


def margins(rows: Rows) -> tuple[bool, bool]:
    """Say whether a matrix has names above it, and whether it has names at its left."""
    first, body = rows[0], rows[1:]
    left = [row[0] for row in body]
    words_left = 2 * sum(map(is_word, left or first[:1])) > len(left)
    words_above = 2 * sum(map(is_word, first)) > len(first) + words_left - (len(first) == 2 and not first[0])
    if not body:
        return words_above, words_left
    # In a symmetric matrix the first row repeats the first column too, but names are words or whole numbers.
    repeated = _same_start(first[1:], left) and (words_left or all(map(str.isdecimal, left)))
    unnamed = not first[0] and (words_left or repeated or _counts(first[1:]))
    corner = unnamed or plain(first[0]) in ID or (repeated and (words_left or is_word(first[0])))
    if corner and not first[0] and not words_left and not words_above and len(body[0]) > 2 and not body[0][1]:
        return False, False  # the corner is only part of an empty diagonal
    if corner and all(left) and len(first) > 1:
        return True, True
    if len(body[0]) == len(first) + 1 and len(first) > 1 and _same_start(first, left):
        return True, True  # as R writes it, with no corner
    return words_above or (_counts(first) and rough_value(left[0]) == 0), words_left


def _same_start(one: Sequence[str], other: Sequence[str]) -> bool:
    shared = min(len(one), len(other))
    return shared > 0 and list(one[:shared]) == list(other[:shared])


def matrix_kinds(rows: Rows, whole: bool) -> set[str]:
    """Return the loaders that a matrix which starts with these rows is plainly for; none if it is no matrix."""
    rows = without_count(rows)
    above, left = margins(rows)
    lines = [row[left:] for row in rows[above:]]
    cells = [cell for line in lines for cell in line[:20]]
    if len(lines) < 2 or sum(map(is_number, cells)) <= 3 * sum(map(is_word, cells)):
        return set()
    place = {name: index for index, name in enumerate(rows[0][1:])} if left and rows[0][0] != rows[1][0] else {}
    named = above and left and 2 * len(set(rows[0]) & {row[0] for row in rows[1:]}) > max(2, len(lines))
    order = [place.get(row[0], index) if named else index for index, row in enumerate(rows[above:])]
    step, width = triangle_step(lines), max(map(len, lines))
    if not (named or step or (abs(len(lines) - width) <= (width > 3) if whole else len(lines) <= width)):
        return set()

    corner = [[rough_value(line[index]) if index < len(line) else None for index in order] for line in lines]
    diagonal = [row[index] for index, row in enumerate(corner)]
    if step:
        return {"edges"} if step == 1 and len(set(diagonal)) == 1 and diagonal[0] else {"distances"}
    pairs = [(row[j], corner[j][i]) for i, row in enumerate(corner) for j in range(i)]
    values = [one or other or 0 for one, other in pairs]
    symmetric = all(one == other for one, other in pairs)
    noise = 1e-6 * sorted(map(abs, values))[len(values) // 2]
    hollow = 4 * sum(abs(value or 0) <= noise for value in diagonal) >= 3 * len(diagonal)
    if not (named or hollow or (symmetric and width > 2)):
        return set()
    return _by_values(values, hollow, named, named or symmetric or whole)


def _by_values(values: list[float], hollow: bool, named: bool, surely_square: bool) -> set[str]:
    """Distances are zero on the diagonal and hardly anywhere else; an adjacency matrix is zero where no edge is."""
    zeros = values.count(0) / len(values)
    if zeros > 0.5 or (zeros and set(values) == {0, 1}):
        return {"edges"} if surely_square else set()
    if hollow:
        return {"distances", "edges"} if zeros > 0.2 or set(values) == {1} else {"distances"}
    return {"edges"} if named else {"edges", "points"}
