"""The first rows of a table of numbers or edges, and what they show: a header, or the names around a matrix."""

import re
from collections.abc import Sequence
from itertools import pairwise

from clustrum_plugins.tables import (
    COMMENT,
    ID,
    LABEL,
    SAMPLE_ROWS,
    SEPARATORS,
    Layout,
    find_layout,
    is_number,
    is_word,
    plain,
)

Rows = Sequence[Sequence[str]]  # cells as text, without the empty ones at a row's end

SAMPLE_COLUMNS = 100
_ENDS = [("source", "target"), ("from", "to"), ("src", "dst"), ("source", "destination")]
_ENDS += [(one + noun, other + noun) for noun in ("id", "node", "nodeid") for one, other in _ENDS[:2]]
_ENDS += [("node1", "node2"), ("nodea", "nodeb"), ("id1", "id2"), ("citing", "cited"), ("query", "subject")]


def first_rows(start: str) -> tuple[Rows, Layout]:
    """Return a table's first rows and its layout. The short rows at the top of a triangle are data, and no titles."""
    start = re.sub(rf"(?m)^{COMMENT}.*", "", start) if "#" in start or "%" in start else start
    layout = find_layout(start, _separators(start))
    every = [trimmed(row.cells) for row in layout.titles + layout.rows]
    gaps = any(len(row.cells) == layout.width and not any(map(is_word, row.cells)) for row in layout.titles)
    if gaps or triangle_step(every[1:]) or triangle_step(every):
        return every, Layout(layout.separator, [], layout.titles + layout.rows)
    return every[len(layout.titles) :], layout


def _separators(start: str) -> str:
    """Return the separators to try. In "a b 0,5" the comma is a decimal mark, though it splits every line evenly."""
    lines = [line.split() for line in start.splitlines()[:SAMPLE_ROWS] if line.strip()]
    commas = [word for words in lines for word in words if "," in word]
    decimal = commas and all(word.count(",") == 1 and word[-1] != "," and is_number(word) for word in commas)
    spaced = all(len(words) > 1 for words in lines[1:]) and len({len(words) for words in lines[-5:]}) == 1
    return SEPARATORS.replace(",", "") + " " if decimal and spaced else SEPARATORS + " "


def without_dictionaries(text: str) -> str:
    """Rewrite NetworkX's `a b {'weight': 2}` as `a b 2`."""
    if not re.match(r"(?:#.*\n)*.*[ \t,]\{(?:'.*)?\}(?:\n|$)", text[: 2**16]):
        return text
    return re.sub(r"(?m)([ \t,])\{(?:[^{\n]*'weight': (?:np\.\w+\()?([^,})]*))?.*", r"\1\2", text)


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
    if not is_number(cell):
        return None
    try:  # of several marks, all but the last part thousands
        return float(re.sub(r"\s|[.,](?=.*[.,])", "", cell).replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None


def end_headings(header: Sequence[str]) -> tuple[str, str] | None:
    """Return the headings of an edge's two ends, if they are usual ones."""
    spelt = {plain(heading): heading for heading in header[:SAMPLE_COLUMNS]}
    return next(((spelt[one], spelt[other]) for one, other in _ENDS if one in spelt and other in spelt), None)


def twin_stem(header: Sequence[str]) -> str | None:
    """Return "gene" for a row that starts with `gene1, gene2` or `Gene A, Gene B`."""
    found = re.fullmatch(r"(\w{2,40})(?:1 \1[2]|a \1b)", " ".join(map(plain, header[:2])))
    return found[1] if found else None


def is_vosviewer_map(header: Sequence[str]) -> bool:
    """Say whether these are the headings of the file in which VOSviewer keeps a network's items."""
    measured = any(name.startswith(("weight<", "score<")) for name in header)
    return measured or {"id", "label", "x", "y", "cluster", "weight"} <= set(header)


def has_header(rows: Rows) -> bool:
    """Say whether the first row is unlike the columns of numbers below it."""
    first, *body = (row[:SAMPLE_COLUMNS] for row in rows)
    if not body:
        return False
    numeric = [index for index in range(len(first)) if holds_numbers(column(body, index))]
    above = [first[index] for index in numeric]
    if sum(map(is_word, above)) > sum(map(is_number, above)):  # with fewer, a word is a slip, to be refused
        return True
    corner = plain(first[0]) in ID + LABEL or (not first[0] and (counts(first[1:]) or is_word(body[0][0])))
    if corner and first[0] not in column(body, 0) and len(column(body, 0)) == len(body):
        return True
    if counts(first):  # pandas numbers the columns of an array
        return len(first) > 4 or any("." in cell for cell in body[0])
    return _is_scale(first) and not any(map(_is_scale, body))


def _is_scale(row: Sequence[str]) -> bool:
    """Say whether a row's numbers are years in order, or five or more in even steps, such as wavelengths."""
    numbers = [value for cell in row if (value := rough_value(cell)) is not None]
    steps = {after - before for before, after in pairwise(numbers)}
    years = all(1800 <= number <= 2100 and number.is_integer() for number in numbers)
    return bool(steps) and (min(steps) > 0 or max(steps) < 0) and (years or (len(steps) == 1 and len(numbers) > 4))


def numbers_rows(rows: Rows) -> bool:
    """Say whether the first column counts the rows, as pandas does from 0 and R from 1."""
    left = [row[0] for row in rows]
    return counts(left) or counts(["0", *left])


def counts(cells: Sequence[str]) -> bool:
    """Say whether cells count from 0."""
    return len(cells) > 1 and all(cell == str(number) for number, cell in enumerate(cells))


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
    left, top = [row[0] for row in body], first[:SAMPLE_COLUMNS]
    words_left = 2 * sum(map(is_word, left or first[:1])) > len(left)
    words_above = 2 * sum(map(is_word, top)) > len(top) + words_left - (len(first) == 2 and not first[0])
    if not body:
        return words_above, words_left
    # In a symmetric matrix the first row repeats the first column too, but names are words or whole numbers.
    repeated = _same_start(first[1:], left) and (words_left or all(map(str.isdecimal, left)))
    numbered = words_above and len(body) > 2 and numbers_rows(body)
    unnamed = not first[0] and (words_left or repeated or numbered or counts(first[1:]))
    corner = unnamed or plain(first[0]) in ID or (repeated and (words_left or is_word(first[0])))
    if corner and not first[0] and not words_left and not words_above and len(body[0]) > 2 and not body[0][1]:
        return False, False  # the corner is only part of an empty diagonal
    if corner and all(left) and len(first) > 1:
        return True, True
    if len(body[0]) == len(first) + 1 and len(first) > 1 and (numbered or _same_start(first, left)):
        return True, True  # as R writes it, with no corner
    return words_above or (counts(first) and rough_value(left[0]) == 0), words_left


def _same_start(one: Sequence[str], other: Sequence[str]) -> bool:
    return {cell == twin for cell, twin in zip(one, other, strict=False)} == {True}
