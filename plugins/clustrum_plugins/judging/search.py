"""Searching the range that a method declares for the granularity at which it scores best."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from clustrum import Clusterer
from clustrum_plugins.evaluation import Search

STEPS = 16  # across the whole range, on a log scale


@dataclass(frozen=True)
class Trial:
    """What a method made of one value. `flaws` are its flags that count against the score."""

    clusters: float
    score: float
    flaws: frozenset[str] = frozenset()

    @property
    def merit(self) -> tuple[bool, float]:
        """What orders trials: a sound one comes before any other."""
        return not self.flaws, round(self.score, 9)


Attempt = Callable[[Any], Search[Trial | None]]


@dataclass(frozen=True)
class Effort:
    """steps: the most of a walk. patience: the falls in a row that end it. refinements: the trials near the best."""

    steps: int
    patience: int
    refinements: int


def search(
    clusterer: Clusterer, nodes: int, attempt: Attempt, effort: Effort
) -> Search[tuple[float | None, dict[float | None, Trial]]]:
    """Return the best value of the granularity parameter, and all trials. `attempt` gives None for a failed one.

    It walks from the method's own value towards both ends, since the ends are often slow and seldom good.
    """
    scale = _Scale.of(clusterer, nodes)
    own = clusterer.flat_values()[scale.parameter]
    tried = {own: (yield from attempt(own))}
    if (first := tried[own]) is None:
        return own, {}

    def trial(value: float) -> Search[Trial | None]:
        if value not in tried:
            tried[value] = yield from attempt(value)
        return tried[value]

    start = scale.within(own if own is not None else first.clusters if scale.counts else scale.middle(*scale.ends))
    for end in scale.ends:
        yield from _walk(scale, start, end, trial, effort)
    for _ in range(effort.refinements):
        if (value := _between(scale, tried)) is None:
            break
        yield from trial(value)
    trials = {value: each for value, each in tried.items() if each}
    best = _best(trials)
    return (own if own in best else best[len(best) // 2]), trials  # the middle of a plateau is safest for other seeds


@dataclass(frozen=True)
class _Scale:
    """A parameter's range, coarsest end first. It `counts` if it is the number of clusters itself."""

    parameter: str
    ends: tuple[float, float]
    whole: bool
    counts: bool

    @classmethod
    def of(cls, clusterer: Clusterer, nodes: int) -> "_Scale":
        assert clusterer.granularity is not None
        name, coarse, fine = (getattr(clusterer.granularity, each) for each in ("parameter", "coarsest", "finest"))
        if coarse is None or fine is None:
            return cls(name, (min(2, nodes), max(min(2, nodes), nodes // 2)), whole=True, counts=True)
        whole = isinstance(coarse, int) and isinstance(fine, int) and clusterer.declared(name).type is not float
        return cls(name, (coarse, fine), whole, counts=False)

    def within(self, value: float) -> float:
        return min(max(round(value) if self.whole else float(f"{value:.3g}"), min(self.ends)), max(self.ends))

    def middle(self, one: float, other: float) -> float:
        return self._at((self._place(one) + self._place(other)) / 2)

    def span(self, one: float, other: float) -> float:
        return self._place(other) - self._place(one)

    def towards(self, value: float, end: float) -> float:
        step = math.copysign(self.span(*self.ends), end - value) / STEPS
        if (moved := self._at(self._place(value) + step)) != value:
            return moved
        return self.within(value + math.copysign(1, step)) if self.whole else end

    def _place(self, value: float) -> float:
        return math.log(value) if min(self.ends) > 0 else math.asinh(value)

    def _at(self, place: float) -> float:
        return self.within(math.exp(place) if min(self.ends) > 0 else math.sinh(place))


def _walk(scale: _Scale, value: float, end: float, trial: Attempt, effort: Effort) -> Search[None]:
    """Step towards an end until the score keeps falling, or the clusters have degenerated as they will there."""
    is_coarsening = end == scale.ends[0]
    last, falls = (yield from trial(value)), 0
    for _ in range(effort.steps):
        if last is None or value == end or falls == effort.patience:
            return
        if last.clusters <= 1 if is_coarsening else "singletons" in last.flaws:
            return
        value = scale.towards(value, end)
        now = yield from trial(value)
        if now and now != last:
            falls = falls + 1 if now.merit <= last.merit and (is_coarsening or "giant" not in now.flaws) else 0
        elif is_coarsening:  # towards the fine end, a method may stand still until it passes the graph's parts
            falls += 1
        last = now


def _best(trials: Mapping[Any, Trial]) -> list:
    top = max(each.merit for each in trials.values())
    return sorted((value for value, each in trials.items() if each.merit == top), key=lambda value: value or 0)


def _between(scale: _Scale, tried: dict[float | None, Trial | None]) -> float | None:
    """Return a new value beside the best, in the widest leap of the number of clusters; None if it leaps nowhere."""
    trials = {value: each for value, each in tried.items() if each and value is not None}
    if not trials:
        return None
    values, best = sorted(trials), _best(trials)
    counts = {value: max(each.clusters, 1) for value, each in trials.items()}  # all may be noise
    leaps = {
        scale.middle(one, other): abs(math.log(counts[one] / counts[other]) * scale.span(one, other))
        for one, other in pairwise(values)
        if one in best or other in best
    }
    return max((value for value in leaps if leaps[value] and value not in tried), key=leaps.__getitem__, default=None)
