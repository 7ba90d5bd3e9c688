"""A period of years as users type it, as in `dataset.years`."""

import re

from clustrum import UserError

Years = str | tuple[int, ...] | None
YEARS_HELP = (
    "Keep one period: 2020, 2015-2019, 2015- or -2019. Sweep periods with -m dataset.years=2010-2014,2015-2019."
)
LAST_YEAR = 9999


def period(years: Years, name: str = "dataset.years") -> tuple[int, int] | None:
    """Return the first and the last year meant. `name` is the parameter, for a message."""
    if years is None:
        return None
    text = as_typed(years)
    match = re.fullmatch(r"(\d{4})?\s*(-|\N{EN DASH}|\.\.|:)?\s*(\d{4})?", text.strip())
    if match and (match[1] or match[3]) and (match[2] or not match[3]):
        first = int(match[1] or 0)
        last = int(match[3] or LAST_YEAR) if match[2] else first
        if first <= last:
            return first, last
    raise UserError(f"{name} must be a year or a period, such as 2020, 2015-2019, 2015- or -2019; got {text!r}.")


def as_typed(years: Years) -> str:
    """Return the parameter's value as text."""
    return "-".join(map(str, years)) if isinstance(years, tuple) else str(years)
