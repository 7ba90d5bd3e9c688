"""Lists as messages show them."""

from collections.abc import Sequence
from string import ascii_lowercase

EXPORTING_REFERENCES = (
    "To get the references, export 'Full Record and Cited References' from Web of Science, or tick "
    "'Include references' in Scopus."
)


def abridged(items: Sequence[object], shown: int) -> str:
    """Return the first items and a count of the rest, as in "a, b, c and 1,200 more"."""
    more = f" and {len(items) - shown:,} more" if len(items) > shown else ""
    return ", ".join(map(str, items[:shown])) + more


def letters(number: int) -> str:
    """Count a, b, ..., z, aa, from 0."""
    return (letters(number // 26 - 1) if number >= 26 else "") + ascii_lowercase[number % 26]
