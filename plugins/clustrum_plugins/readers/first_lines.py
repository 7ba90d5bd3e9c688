"""The first lines of a table of numbers or edges, as rows. Recognising a file and reading it both start here."""

import re

from clustrum_plugins.readers import shapes
from clustrum_plugins.readers.shapes import Rows
from clustrum_plugins.toolkit.tables.headings import COMMENT, is_number, is_word
from clustrum_plugins.toolkit.tables.layout import SAMPLE_ROWS, SEPARATORS, Layout, find_layout


def first_rows(start: str) -> tuple[Rows, Layout]:
    """Return a table's first rows and its layout. The short rows at the top of a triangle are data, and no titles."""
    start = re.sub(rf"(?m)^{COMMENT}.*", "", start) if "#" in start or "%" in start else start
    layout = find_layout(start, _separators(start))
    every = [shapes.trimmed(row.cells) for row in layout.titles + layout.rows]
    gaps = any(len(row.cells) == layout.width and not any(map(is_word, row.cells)) for row in layout.titles)
    if gaps or shapes.triangle_step(every[1:]) or shapes.triangle_step(every):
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
