"""The searches of study=tune, and the rules that keep them from the labels that they are scored on."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import optuna
import polars as pl

from clustrum import Findings, Graph, Job, Result, UserError, scores
from clustrum.helpers import listing
from clustrum_plugins.benchmark.design import Entry, Name
from clustrum_plugins.evaluation import (
    HELD_OUT,
    LABEL_SPLIT,
    Gene,
    Objective,
    Search,
    declared_genes,
    key_of,
    read_gene,
)

STEPS = 64  # the least number of values into which a range is cut
REPEATS = 3  # proposals of settings already tried, after which one is drawn at random

Setting = dict[str, Any]


@dataclass(frozen=True)
class Rule:
    """How a trial is scored for the choice, and how the chosen job is scored for the table."""

    select: str
    score: str
    held_out: float

    @property
    def splits(self) -> bool:
        return self.select == "training_labels"

    @property
    def shares_trials(self) -> bool:
        """Whether all datasets get the same trials, drawn blind: a guided search would follow their labels."""
        return self.select == "other_datasets"

    @property
    def objective(self) -> Objective:
        if self.splits:
            return Objective(self.score, self.held_out)
        return Objective(self.score if self.shares_trials else self.select)

    @property
    def reported_score(self) -> str:
        return f"{HELD_OUT}_{self.score}" if self.splits else self.score

    def reported(self, job: Job) -> Job:
        """Return the job that computes the table's score. Its seed, and so its split, is that of the trials."""
        split = {"metrics": ["n_clusters"], LABEL_SPLIT: self.held_out, f"analysis.{LABEL_SPLIT}.metrics": [self.score]}
        return job.with_params(split) if self.splits else job

    def in_words(self, trials: int) -> str:
        """Say how the methods were tuned."""
        if self.splits:
            how = f"on {1 - self.held_out:.0%} of the labels, and scored on the rest"
        elif self.shares_trials:
            how = "on the other datasets"
        else:
            how = f"by {scores()[self.select].title or self.select.replace('_', ' ')}, without labels"
            how += ", and is scored by the same" if self.select == self.score else ""
        sampler = "random" if self.shares_trials else "TPE"
        return f"Each method had up to {trials:,} distinct trials of {sampler} search; its setting was chosen {how}"


@dataclass
class Tuner:
    """The trials of one method on one draw of a dataset, with one seed."""

    entry: Entry
    genes: list[Gene]
    budget: int
    seed: int
    guided: bool
    settings: list[Setting] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    merits: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        startup = max(4, self.budget // 3) if self.guided else 10**9
        sampler = optuna.samplers.TPESampler(seed=self.seed, n_startup_trials=startup, constant_liar=True)
        self._study = optuna.create_study(sampler=sampler, direction="maximize")
        self._rng, self._open = np.random.default_rng(self.seed), list[Any]()
        self._default = {gene.key: self.entry.job.params[gene.key] for gene in self.genes}
        is_inside = all(self._default[gene.key] in gene.values for gene in self.genes)
        self.budget = min(self.budget, math.prod(len(gene.values) for gene in self.genes) + (not is_inside))

    def _ask(self, count: int) -> list[Job]:
        """Return the next jobs, none of them tried before. The first has the method's defaults."""
        start = len(self.settings)
        while len(self.settings) < min(self.budget, start + count):
            trial, setting = self._new_trial() if self.settings else (None, self._default)
            self._open.append(trial)
            self.settings.append(setting)
        job, numbered = self.entry.job, enumerate(self.settings[start:], start)
        return [replace(job, title=f"{job.title} trial={number}").with_params(setting) for number, setting in numbered]

    def _new_trial(self) -> tuple[Any, Setting]:
        for attempt in itertools.count():
            if attempt >= REPEATS:
                places = {gene.key: int(self._rng.integers(len(gene.values))) for gene in self.genes}
                if {gene.key: gene.values[places[gene.key]] for gene in self.genes} in self.settings:
                    continue
                self._study.enqueue_trial(places)
            trial = self._study.ask()
            setting = {gene.key: gene.values[_place(trial, gene)] for gene in self.genes}
            if setting not in self.settings:
                break
            self._study.tell(trial, state=optuna.trial.TrialState.FAIL)  # which the sampler ignores
        return trial, setting

    def search(self, rule: Rule, batch: int) -> Search[None]:
        """Ask for trials until the budget is spent. Shared ones are whole jobs, which the table can use again."""
        while jobs := self._ask(self.budget if rule.shares_trials else batch):
            results = yield jobs if rule.shares_trials else [rule.objective.lean(job) for job in jobs]
            for trial, result in zip(self._open, results, strict=True):
                self.results.append(result)
                self.merits.append(rule.objective.merit(result))
                if trial is not None:
                    self._study.tell(trial, self.merits[-1] if self.guided else 0)
            self._open = []


def _place(trial: Any, gene: Gene) -> int:
    if all(type(value) in (int, float) for value in gene.values):
        return int(trial.suggest_int(gene.key, 0, len(gene.values) - 1))
    return int(trial.suggest_categorical(gene.key, range(len(gene.values))))


def searches_for(
    entries: Sequence[Entry],
    graph_of: Callable[[Job], Graph],
    rule: Rule,
    ranges: Sequence[str],
    trials: int,
    rng: np.random.Generator,
) -> list[Tuner]:
    """Return a search for each entry. Shared trials take the ranges of a method's smallest graph, which fit all."""
    for key in map(key_of, ranges):
        if not any(key in entry.job.params for entry in entries):
            raise UserError(f"study.ranges names {key}, which no method has.")
    steps, seed = max(STEPS, 2 * trials), int(rng.integers(2**30))
    sized = [(len(graph := graph_of(entry.job)), _genes(entry.job, graph, ranges, steps)) for entry in entries]
    if not rule.shares_trials:
        seeds = (seed + 1000 * each.job.seed + (each.job.params.get("dataset.seed") or 0) for each in entries)
        return [
            Tuner(each, genes, trials, next(seeds) % 2**32, True)
            for each, (_, genes) in zip(entries, sized, strict=True)
        ]
    shared: dict[Name, list[Gene]] = {}
    for entry, (_, genes) in sorted(zip(entries, sized, strict=True), key=lambda pair: pair[1][0]):
        shared[entry.method] = [gene for gene in shared.get(entry.method, genes) if gene.key in entry.job.params]
    return [Tuner(entry, shared[entry.method], trials, seed, False) for entry in entries]


def _genes(job: Job, graph: Graph, ranges: Sequence[str], steps: int) -> list[Gene]:
    steered = job.match_k and job.clusterer.granularity and f"clusterer.{job.clusterer.granularity.parameter}"
    genes = {gene.key: gene for gene in declared_genes(job, graph, steps) if gene.key not in (*job.typed, steered)}
    genes |= {key_of(text): read_gene(text, job, steps) for text in ranges if key_of(text) in job.params}
    return list(genes.values())


def choose(searches: Sequence[Tuner], rule: Rule) -> list[Job]:
    """Return each search's chosen job. A tie goes to the earlier trial, and so to the default."""
    by_method: dict[Name, dict[Name, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for each in searches:
        by_method[each.entry.method][each.entry.dataset].append(each.merits)
    chosen = []
    for each in searches:
        merits: Any = each.merits
        if rule.shares_trials:  # a dataset's other draws and seeds are left out with it
            others = [
                np.mean(own, axis=0) for name, own in by_method[each.entry.method].items() if name != each.entry.dataset
            ]
            merits = np.mean(others, axis=0) if others else [0]
        chosen.append(each.entry.job.with_params(each.settings[int(np.argmax(merits))]))
    return chosen


def in_words(searches: Sequence[Tuner]) -> str:
    """Name what was tuned of each method, and the methods that have nothing to tune."""
    keys: dict[str, dict[str, None]] = {}
    for each in searches:
        keys.setdefault(str(each.entry.method), {}).update({gene.key.partition(".")[2]: None for gene in each.genes})
    tuned = [f"{method} ({', '.join(own)})" for method, own in keys.items() if own]
    fixed = [method for method, own in keys.items() if not own]
    text = f" Tuned: {listing(tuned, None)}." if tuned else ""
    return text + (f" Not tuned, for want of a parameter to search: {listing(fixed, None)}." if fixed else "")


def account(searches: Sequence[Tuner], chosen: Sequence[Job], trials: int) -> Findings:
    """Return every trial and every search's range, and name the methods that had fewer settings than trials."""
    rows, spaces = [], {}
    for each, job in zip(searches, chosen, strict=True):
        names = {"dataset": str(each.entry.dataset), "method": str(each.entry.method)}
        place = names | {"draw": job.params.get("dataset.seed"), "seed": job.seed}
        for number, (setting, result) in enumerate(zip(each.settings, each.results, strict=True)):
            merit = each.merits[number]
            rows.append(
                place
                | {
                    "trial": number,
                    "setting": " ".join(f"{key.partition('.')[2]}={value}" for key, value in setting.items()),
                    "merit": merit if math.isfinite(merit) else None,
                    "chosen": each.entry.job.with_params(setting) == job,
                    "run": result.folder and result.folder.name,
                }
            )
        for gene in each.genes:
            values = (
                f"{gene.values[0]} to {gene.values[-1]}" if len(gene.values) > 4 else ", ".join(map(str, gene.values))
            )
            spaces[*names.values(), gene.key] = names | {"parameter": gene.key, "values": values}
    fewer = {f"{each.entry.method} ({each.budget})": None for each in searches if each.genes and each.budget < trials}
    tables = {"trials": pl.DataFrame(rows, infer_schema_length=None)}
    return Findings(
        tables=tables | ({"ranges": pl.DataFrame(list(spaces.values()))} if spaces else {}),
        captions={
            "trials": "Every trial; 0 is the default. Merit is the score that chose, signed so that higher is better.",
            "ranges": "What was searched.",
        },
        notes=[f"Every setting was tried of {listing(fewer)}, in fewer than {trials:,} trials."] if fewer else [],
    )
