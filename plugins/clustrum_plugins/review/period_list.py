"""The periods that a user asks for."""

from itertools import pairwise

from clustrum import UserError
from clustrum_plugins.corpus import period

MOST_PERIODS = 8


def parse_periods(asked: int | tuple[str | int, ...]) -> int | list[tuple[int, int]]:
    """Return the number of periods, or the first and last year of each, in order."""
    name = "analysis.periods.periods"
    if not 2 <= (asked if isinstance(asked, int) else len(asked)) <= MOST_PERIODS:
        raise UserError(f"{name} takes 2 to {MOST_PERIODS} periods: their number, or a list as in [-2015,2016-].")
    if isinstance(asked, int):
        return asked
    periods = sorted(limits for each in asked if (limits := period(str(each), name)))
    if any(earlier[1] >= later[0] for earlier, later in pairwise(periods)):
        raise UserError(f"The periods of {name} overlap. Give each year to one, as in [2011-2015,2016-2020].")
    return periods
