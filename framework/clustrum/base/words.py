"""Numbers and lists as readers see them."""

import math
import re
from collections.abc import Iterable, Sequence
from string import ascii_lowercase


def number(value: float) -> str:
    """Return a whole or large number in full, and any other to three decimals or three digits."""
    if not math.isfinite(value):
        return str(value)
    if abs(value) < 1e15 and (value == int(value) or abs(value) >= 1000):
        return f"{value:z,.0f}"
    return f"{value:.3f}" if 0.01 <= abs(value) < 10 else f"{value:.{4 if abs(value) >= 10 else 3}g}"


def counted(count: int, plural: str) -> str:
    """Return "1 cluster" or "1,200 clusters"."""
    return f"{count:,} {re.sub('ries$', 'ry', plural).removesuffix('s') if count == 1 else plural}"


def listing(names: Iterable[str], most: int | None = 3) -> str:
    """Join names as in a sentence, "a, b and c". If two or more follow the first `most`, they are only counted."""
    shown = list(names)
    if most is not None and len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def abridged(items: Sequence[object], shown: int) -> str:
    """Return the first items and a count of the rest, as in "a, b, c and 1,200 more"."""
    more = f" and {len(items) - shown:,} more" if len(items) > shown else ""
    return ", ".join(map(str, items[:shown])) + more


def letters(number: int) -> str:
    """Count a, b, ..., z, aa, from 0."""
    return (letters(number // 26 - 1) if number >= 26 else "") + ascii_lowercase[number % 26]
