"""An Entry: the runs that differ only in their seeds, which make one row of a leaderboard."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from clustrum import Clusterer, Result, UserError, components, create
from clustrum.helpers import run_names, varying

T = TypeVar("T")
Replicate = tuple[int | None, int | None]  # the seed of generated data, and the run's own
DRAW = "dataset.seed"
SEEDS = ("seed", DRAW)
GIVEN = "given"
_WHY_GIVEN = {
    "reference": "These clusters draw on the reference labels themselves.",
    "file": "These clusters come from a file, which may have seen any data that were held out.",
}


@dataclass(frozen=True, eq=False)
class Entry:
    """`name` holds the choices made within a dataset, so the same entry has the same name on every dataset.

    `runs` are the finished ones that count, and may be none.
    """

    name: str
    dataset: str  # what identifies the data
    runs: Sequence[Result]
    failed: Sequence[Result] = ()

    @property
    def params(self) -> Mapping[str, Any]:
        """The parameters of the first run."""
        return (self.runs or self.failed)[0].params

    @property
    def is_replicated(self) -> bool:
        """Whether its runs are on several draws of generated data."""
        return len({run.params.get(DRAW) for run in self.runs}) > 1

    @cached_property
    def clusterer(self) -> Clusterer | None:
        """The method, to ask what it declares. None if it is not installed."""
        values = {key.partition(".")[2]: value for key, value in self.params.items() if key.startswith("clusterer.")}
        try:
            return create("clusterer", self.params["clusterer"], **values)
        except UserError:
            return None

    @property
    def draws_on(self) -> str | None:
        """What the method knows beyond the graph."""
        return self.clusterer.draws_on() if self.clusterer else None

    @cached_property
    def flags(self) -> dict[str, str]:
        """What is degenerate or unfair about any of the runs."""
        found = {name: why for run in reversed(self.runs) for name, why in run.record.flags.items()}
        return found | ({GIVEN: _WHY_GIVEN[self.draws_on]} if self.draws_on else {})

    @cached_property
    def typical(self) -> Result:
        """The first run whose clusters most seeds gave."""
        votes = Counter(run.record.digests["clusters"] for run in self.runs)
        return max(self.runs, key=lambda run: votes[run.record.digests["clusters"]])

    def by_seed(self, score: str) -> dict[Replicate, float]:
        """Return a score for each seed at which it is defined."""
        return {replicate_of(run): run.metrics[score] for run in self.runs if score in run.metrics}

    def by_draw(self, score: str) -> dict[int | None, float]:
        """Return a score's mean on each draw of the data."""
        draws = grouped(self.by_seed(score).items(), lambda item: item[0][0])
        return {items[0][0][0]: float(np.mean([value for _, value in items])) for items in draws}

    def mean(self, score: str) -> float | None:
        """Return a score's mean over the seeds, or None if it is defined for none."""
        values = list(self.by_seed(score).values())
        return round(float(np.mean(values)), 12) if values else None


def replicate_of(run: Result) -> Replicate:
    """Return what tells a run from the others of its entry."""
    return run.params.get(DRAW), run.params["seed"]


def data_of(run: Result) -> str:
    """Return what identifies a finished run's data. All draws from one generator with one setting are one dataset."""
    return _data_params(run) if DRAW in run.params else run.record.digests["dataset"]


def _data_params(run: Result) -> str:
    return repr([item for item in run.params.items() if item[0].partition(".")[0] == "dataset" and item[0] != DRAW])


def entries_of(results: Sequence[Result]) -> list[Entry]:
    """Gather the runs by all but their seeds. The failed ones count for the names, which say what was swept."""
    digests = {_data_params(run): data_of(run) for run in results if run.finished}

    def data(run: Result) -> str:
        return data_of(run) if run.finished else digests.get(_data_params(run), _data_params(run))

    # A study may aim at each draw's own number of classes, which makes no other entry.
    aims = grouped(results, lambda run: [data(run), without(run.params, "seed", "match_k")])
    follows = ("match_k",) if all(len({run.params["match_k"] for run in runs}) == 1 for runs in aims) else ()
    groups = grouped(results, lambda run: [data(run), without(run.params, *SEEDS, *follows)])
    firsts = [runs[0] for runs in groups]
    # A key that only follows from the dataset or the method, as match_k may, tells no two entries apart.
    alike = grouped(firsts, lambda run: [data(run), run.params["clusterer"]])
    keys = {"clusterer", *(key for runs in alike for key in varying([run.params for run in runs]))} - {*SEEDS}
    if len(set(digests.values())) == 1 < len({data(run) for run in firsts}):  # no group will name the one that ran
        keys |= {key for key in varying([run.params for run in firsts]) if key.startswith("dataset")} - {DRAW}
    return [
        Entry(name, data(runs[0]), [run for run in runs if run.finished], [run for run in runs if not run.finished])
        for name, runs in zip(names_by(firsts, keys, titled=True), groups, strict=True)
    ]


def has_terms(result: Result) -> bool:
    """Say whether a run's nodes are terms that documents hold."""
    return any(each.name == result.params["graph"] and "incidence" in each.provides for each in components("graph"))


def names_by(results: Sequence[Result], keys: Iterable[str], *, titled: bool = False) -> list[str]:
    """Name runs by those of these parameters in which they differ or, if `titled`, by a study's titles for them."""
    keys = {"clusterer", *keys} if titled else set(keys)

    def reduced(run: Result) -> Result:
        title = re.sub(rf"(.*) seed={run.params['seed']}\b", r"\1", run.record.title) if titled else ""
        return Result(replace(run.record, title=title, params={k: v for k, v in run.params.items() if k in keys}))

    return run_names([reduced(run) for run in results])


def grouped(items: Iterable[T], key: Callable[[T], Any]) -> list[list[T]]:
    """Return the items in groups whose keys print alike, in order of first appearance."""
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(repr(key(item)), []).append(item)
    return list(groups.values())


def without(params: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    """Return the parameters less these keys, and less the parameters of the components that they choose."""
    return {key: value for key, value in params.items() if key not in keys and key.partition(".")[0] not in keys}
