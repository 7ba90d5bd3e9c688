"""The names that people give to columns, and telling numbers from words."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from clustrum.helpers import unknown

# Each in the form that `plain` gives, and the likeliest first.
ID = ("id", "node", "name", "nodeid", "index", "unnamed0", "rownames", "vertex", "term", "sample", "gene", "object")
LABEL = ("label", "labels", "class", "cluster", "community", "group", "category", "species", "target", "truth")
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-")
COMMENT = r"[#%](?=[ #%\n])"  # with no space after it, it may start a name such as #python

_NUMBER = re.compile(r"[-+\u2212]?(?:[.,]?\d[\d.,]*(?:\s\d{3}[\d.,]*)*(?:e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)


@lru_cache(maxsize=4096)
def plain(heading: str) -> str:
    """Return a heading without case, spaces or punctuation, so that `Node 1` is `node1`."""
    if heading.isascii() and heading.isalnum():
        return heading.lower()
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def inert(heading: str) -> str:
    """Return a heading that Polars does not take for a pattern of column names."""
    return f"{heading} " if heading == "*" or (heading.startswith("^") and heading.endswith("$")) else heading


def is_number(cell: str | None) -> bool:
    """Say whether a cell is a number in any country's spelling."""
    return cell is not None and len(cell) < 400 and _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell)) is not None


def is_word(cell: str | None) -> bool:
    """Say whether a cell is neither a number nor a mark for a missing one."""
    return cell is not None and not is_number(cell) and cell.lower() not in MISSING


def find_heading(headings: Iterable[str], wanted: Iterable[str]) -> str | None:
    """Return the heading that spells the earliest of the wanted names, or None."""
    spelt = {plain(heading): heading for heading in reversed(list(headings))}
    return next((spelt[name] for name in wanted if name in spelt), None)


def named_heading(headings: Iterable[str], name: str, what: str) -> str:
    """Return the heading that the user named, in any case, or refuse with the nearest."""
    headings = list(headings)
    if found := name if name in headings else find_heading(headings, [plain(name)]):
        return found
    raise unknown(what, name, headings[:40])
