"""Numbers and names as the review's sentences show them."""

from collections.abc import Iterable

from clustrum.helpers import listing, shorten


def percent(share: float) -> str:
    """Return "17%", or "0.6%" below a tenth."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def quoted(name: str) -> str:
    """Return a name or a title in quotation marks."""
    return f"“{shorten(name, 200)}”"


def with_counts(rows: Iterable[tuple[str, int]], unit: str) -> str:
    """Return "a (12 papers), b (9) and c (4)"."""
    shown = [f"{name} ({count:,}{'' if place else ' ' + unit})" for place, (name, count) in enumerate(rows)]
    return listing(shown, None)
