"""The study that compares every method on the user's data."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clustrum import (
    Findings,
    Graph,
    Job,
    Result,
    Study,
    Sweep,
    UserError,
    announce,
    build_graph,
    components,
    create,
    load_dataset,
    parameter,
)
from clustrum.helpers import listing
from clustrum_plugins.evaluation import default_method, in_fixed_order, together
from clustrum_plugins.judging.chance import Chance
from clustrum_plugins.judging.cloud import Cloud
from clustrum_plugins.judging.criteria import Criterion
from clustrum_plugins.judging.entries import DRAW, SEEDS, grouped, without
from clustrum_plugins.judging.gaps import MOST_SCALES, SEPARATION
from clustrum_plugins.judging.granularity import at_its_best, can_choose, criterion_for, metric_of
from clustrum_plugins.judging.holdout import Holdout
from clustrum_plugins.judging.methods import is_free, is_large, methods_for

RUNS, RUNS_IF_LARGE = 5, 3
TRIALS = "choice_of_k"
_ALWAYS_SCORED = ("n_clusters", "largest_share", "singleton_share")


@dataclass(frozen=True)
class Compare(Study):
    """Run every method that applies, each at its own best granularity and with several seeds.

    Records are ranked on held-out documents or words. Other data are ranked by their reference labels, at the number
    of classes, or failing those by separation (points) or compression (graphs). On points, the default method
    stands unless gaps speak for another result. match_k=N sets one number of clusters for all,
    and match_k=null leaves each method at its defaults. A list such as clusterer=mcl,leiden limits the
    methods. Otherwise those that would take many minutes are left out, and named.
    """

    name = "compare"

    seeds: int | None = parameter(None, minimum=1, maximum=1000, help="Runs of each method: 5, or 3 on a large graph.")
    rank_by: str | None = parameter(None, before=None, help="The score that ranks; set by the command's rank_by.")

    def conduct(
        self, jobs: Sequence[Job], rng: np.random.Generator
    ) -> Generator[Sequence[Job], Sequence[Result], Findings]:
        series: list[list[Job]] = []  # for each method and setting, a job a seed
        searches: dict[str, list[dict[str, Any]]] = {}  # the trials, by the score that they followed
        warnings: list[str] = []
        for replicates in grouped(in_fixed_order(jobs), lambda job: without(job.params, *SEEDS)):
            graph = _graph_of(replicates[0])
            criterion = criterion_for(replicates[0], graph, self.rank_by)
            job = _with_scores(replicates[0], graph, criterion)
            is_open = job.match_k is None and "match_k" not in job.typed
            # A search by the labels would flatter the score against them, so they give only their number of classes.
            by_labels = is_open and criterion and criterion.declared.evidence == "labels" and graph.has("reference")
            if by_labels:
                job = replace(job, match_k=_classes(graph))
                announce(f"The methods are compared at {job.match_k:,} clusters, the number of reference classes.")
            guide = criterion if is_open and not by_labels and criterion and can_choose(criterion, job, graph) else None
            if guide and guide.name not in searches:
                announce(f"Each method enters at the granularity that gives its best {guide.words}.")
            methods, reasons = methods_for(job, graph)
            warnings += reasons
            if guide:
                plain = list(methods)
                free = [method for method in methods if is_free(method)]
                found = yield from together([at_its_best(method, graph, guide) for method in free])
                for method, (best, trials) in zip(free, found, strict=True):
                    methods[methods.index(method)] = best
                    warnings += _cut_short(best, trials, graph, guide.name)
                    searches.setdefault(guide.name, []).extend(trials)
                if guide.name == SEPARATION and not self.rank_by:
                    methods = _for_gaps(methods, plain, graph, [trial for _, trials in found for trial in trials])
            series += [self._repeats(method, replicates, graph, by_labels=bool(by_labels)) for method in methods]
        if not series:
            raise UserError(f"No method can run on these data. {' '.join(warnings)}")

        firsts = yield [each[0] for each in series]  # so that a method that fails, fails once
        if rest := [job for each, first in zip(series, firsts, strict=True) if first.finished for job in each[1:]]:
            yield rest
        return _findings(searches) | Findings(warnings=list(dict.fromkeys(warnings)))

    def _repeats(self, method: Job, replicates: Sequence[Job], graph: Graph, *, by_labels: bool) -> list[Job]:
        """Return the method's job for each draw of the data and each seed."""
        jobs = []
        for seeded in grouped(replicates, lambda job: job.params.get(DRAW)):
            k = _classes(_graph_of(seeded[0])) if by_labels and method.match_k else method.match_k
            seeds = [each.seed for each in seeded] if len(seeded) > 1 else self._seeds(method, graph)
            jobs += [replace(method, dataset=seeded[0].dataset, seed=seed, match_k=k) for seed in seeds]
        return jobs

    def _seeds(self, job: Job, graph: Graph) -> Sequence[int]:
        declared = (score for each in (*job.extras, *(job.analyses or ())) for score in each.declared_scores().values())
        if not job.clusterer.seeded and not any(score.split for score in declared):  # no seed would change anything
            return [job.seed]
        return range(job.seed, job.seed + (self.seeds or (RUNS_IF_LARGE if is_large(graph) else RUNS)))

    def methods_text(self, run: Sweep) -> str:
        if aims := sorted({aim for result in run.results if (aim := result.params.get("match_k"))}):
            return f"Methods with a parameter for it aimed at {listing(f'{aim:,}' for aim in aims)} clusters."
        if TRIALS in run.tables:
            return _how_chosen(run.tables[TRIALS].columns[-2])
        return "Methods ran with their defaults, apart from any settings named."


def _graph_of(job: Job) -> Graph:
    return build_graph(job.graph, load_dataset(job.dataset))


def _classes(graph: Graph) -> int:
    return int(graph.classes.max()) + 1


def _for_gaps(
    at_their_best: Sequence[Job], plain: Sequence[Job], graph: Graph, trials: Sequence[dict[str, Any]]
) -> list[Job]:
    """Add the default method, as it is and at other scales that gaps may support. Test all against clouds."""
    from clustrum_plugins.numerics import parts

    jobs = list(at_their_best)
    for default in (job for job in plain if job.clusterer.name == default_method() and is_free(job)):
        own = [trial for trial in trials if trial["method"] == default_method()]
        best = {trial["clusters"]: trial for trial in sorted(own, key=lambda trial: trial[SEPARATION])}
        heights = [best[count][SEPARATION] for count in sorted(best)]
        peaks = [
            best[count]
            for place, count in enumerate(sorted(best))
            if 0 < heights[place] == max(heights[max(0, place - 1) : place + 2])
        ]
        values = [trial["value"] for trial in sorted(peaks, key=lambda trial: -trial[SEPARATION])[1:MOST_SCALES]]
        steered = default.clusterer.granularity
        assert steered is not None
        if 1 < parts(graph).max() + 1 < min(best, default=0):  # the search stopped short of the widest gaps
            values.append(steered.coarsest)
        jobs += [default, *(default.with_params({f"clusterer.{steered.parameter}": value}) for value in values)]
    distinct = {repr(job.clusterer): job for job in jobs}.values()
    return [
        replace(job, analyses=(*(each for each in job.analyses or () if each != Cloud()), Cloud())) for job in distinct
    ]


def _cut_short(job: Job, trials: Sequence[dict[str, Any]], graph: Graph, score: str) -> list[str]:
    """Warn if the short search of a large graph ended while the method's score was still rising."""
    if not is_large(graph) or len(trials) < 2 or not trials[-1]["chosen"] or trials[-1][score] == trials[-2][score]:
        return []
    if job.clusterer.granularity and trials[-1]["value"] == job.clusterer.granularity.finest:
        return []
    key = f"clusterer.{trials[-1]['parameter']}"
    return [f"{job.clusterer.name} did best at the finest {key} that was tried. A sweep over it may find better."]


def _with_scores(job: Job, graph: Graph, criterion: Criterion | None) -> Job:
    """Make every run give the ranking score, and spare it the analyses that only describe a method."""
    metric = criterion and metric_of(criterion, job)
    if criterion and criterion.name in Holdout.scores:
        asked = any(isinstance(each, Holdout) for each in (*job.extras, *(job.analyses or ())))
        job = job if asked else job.with_params({Holdout.name: Holdout().share})
    elif job.metrics is None and metric and (is_large(graph) or not metric.by_default(graph)):
        leading = (each() for each in components("metric") if each.judged_as.preference and not is_large(graph))
        others = [each for each in leading if all(map(graph.has, each.needs)) and each.by_default(graph)]
        job = replace(job, metrics=(*(create("metric", name) for name in _ALWAYS_SCORED), metric, *others))
    return replace(job, analyses=(Chance(),)) if job.analyses is None else job


def _findings(searches: dict[str, list[dict[str, Any]]]) -> Findings:
    """Return the searches' tables. The study has no notes, so that the leaderboard's verdict leads the report."""
    import polars as pl

    from clustrum_plugins.judging.figures import search_figure

    tables, figures, captions = {}, {}, {}
    for number, score in enumerate((score for score in searches if searches[score]), 1):
        name, words = TRIALS + (f"_{number}" if number > 1 else ""), Criterion.named(score).words
        tables[name] = pl.DataFrame(searches[score], infer_schema_length=None)
        figures[name] = search_figure(words, score, searches[score])
        captions[name] = _how_chosen(score)
    return Findings(tables=tables, figures=figures, captions=captions)


def _how_chosen(score: str) -> str:
    return (
        "Each method with a parameter for its granularity ran at the value that gave its best "
        f"{Criterion.named(score).words} in a search with seeds other than those that ranked the methods."
    )
