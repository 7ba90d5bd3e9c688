"""The study that compares every method on the user's data."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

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
    create,
    load_dataset,
    parameter,
)
from clustrum.helpers import listing
from clustrum_plugins.judging.chance import Chance
from clustrum_plugins.judging.criteria import Criterion, vocabulary_of
from clustrum_plugins.judging.entries import grouped, without
from clustrum_plugins.judging.holdout import HELD_OUT_GAIN
from clustrum_plugins.judging.methods import is_large, methods_for
from clustrum_plugins.judging.pilot import Choice, choose_k, criterion_for
from clustrum_plugins.toolkit.job_order import in_fixed_order
from clustrum_plugins.toolkit.wording import noted

HELD_OUT_SHARE = 0.2
SEEDS, SEEDS_IF_LARGE = 5, 3
_ALWAYS_SCORED = ("n_clusters", "largest_share", "singleton_share")


@dataclass(frozen=True)
class Compare(Study):
    """Run every method that applies, at one number of clusters and with several seeds.

    Graphs of terms are ranked on held-out documents. Other data are ranked by their reference labels, or failing
    those by the silhouette or modularity. The number of clusters is the one at which Leiden does best by that score,
    or the number of reference classes; match_k=N sets it, and match_k=null leaves each method to itself. A list such
    as clusterer=mcl,leiden limits the methods. Otherwise those that would take many minutes are left out, and named.
    """

    name = "compare"

    seeds: int | None = parameter(None, minimum=1, maximum=1000, help="Runs of each method: 5, or 3 on a large graph.")

    def conduct(
        self, jobs: Sequence[Job], rng: np.random.Generator
    ) -> Generator[Sequence[Job], Sequence[Result], Findings]:
        choices: dict[str, Choice] = {}
        series: list[list[Job]] = []  # for each method and setting, a job a seed
        left_out: list[str] = []
        for seeded in grouped(in_fixed_order(jobs), lambda job: without(job.params, "seed")):
            graph = build_graph(seeded[0].graph, load_dataset(seeded[0].dataset))
            criterion = criterion_for(seeded[0], graph)
            job = _with_scores(seeded[0], graph, criterion)
            if job.match_k is None and "match_k" not in job.typed:
                # Weights and thresholds share one number, so that a sweep over them changes one thing at a time.
                data = repr([job.dataset, vocabulary_of(job.params)])
                if data not in choices:
                    choices[data] = choose_k(job, graph, criterion)
                    announce(choices[data].reason)
                job = replace(job, match_k=(k := choices[data].k) and min(k, len(graph)))
            methods, reasons = methods_for(job, graph)
            left_out += reasons
            for method in methods:
                seeds = [each.seed for each in seeded] if len(seeded) > 1 else self._seeds(method, graph)
                series.append([replace(method, seed=seed) for seed in seeds])
        if not series:
            raise UserError(f"No method can run on these data. {' '.join(left_out)}")

        firsts = yield [each[0] for each in series]  # so that a method that fails, fails once
        if rest := [job for each, first in zip(series, firsts, strict=True) if first.finished for job in each[1:]]:
            yield rest
        return _findings(list(choices.values())) | Findings(warnings=list(dict.fromkeys(left_out)))

    def _seeds(self, job: Job, graph: Graph) -> Sequence[int]:
        declared = (score for each in (*job.extras, *(job.analyses or ())) for score in each.declared_scores().values())
        if not job.clusterer.seeded and not any(score.split for score in declared):  # no seed would change anything
            return [job.seed]
        return range(job.seed, job.seed + (self.seeds or (SEEDS_IF_LARGE if is_large(graph) else SEEDS)))

    def methods_text(self, run: Sweep) -> str:
        reasons = [text for name, text in run.record.captions.items() if name.startswith("choice_of_k")]
        aims = sorted({aim for result in run.results if (aim := result.params.get("match_k"))})
        if not aims:
            return "Each method chose its own number of clusters."
        text = f"Methods with a parameter for it aimed at {listing(f'{aim:,}' for aim in aims)} clusters"
        for trial in noted(reasons, "where a trial with Leiden had its best (.+)[.]")[:1]:
            text += f", the number at which a trial with the Leiden algorithm had its best {trial[1]}"
        return f"{text}."


def _with_scores(job: Job, graph: Graph, criterion: Criterion) -> Job:
    """Make every run give the ranking score, and spare it the analyses that only describe a method."""
    if criterion.name == HELD_OUT_GAIN:
        asked = any(each.name == "holdout" for each in (*job.extras, *(job.analyses or ())))
        job = job if asked else job.with_params({"holdout": HELD_OUT_SHARE})
    elif job.metrics is None and (is_large(graph) or not create("metric", criterion.name).by_default(graph)):
        job = replace(job, metrics=tuple(create("metric", name) for name in (*_ALWAYS_SCORED, criterion.name)))
    return replace(job, analyses=(Chance(),)) if job.analyses is None else job


def _findings(choices: Sequence[Choice]) -> Findings:
    """Return the pilots' tables. The study has no notes, so that the leaderboard's verdict leads the report."""
    import polars as pl

    from clustrum_plugins.judging.figures import pilot_figure

    tables, figures, captions = {}, {}, {}
    for number, choice in enumerate(choices, 1):
        if choice.k and len(choice.trials) > 1:
            name = "choice_of_k" + (f"_{number}" if number > 1 else "")
            tables[name], captions[name] = pl.DataFrame(choice.trials), choice.reason
            _, clusters, scores = (column.to_list() for column in tables[name])
            figures[name] = pilot_figure(choice.score, clusters, scores, choice.k)
    return Findings(tables=tables, figures=figures, captions=captions)
