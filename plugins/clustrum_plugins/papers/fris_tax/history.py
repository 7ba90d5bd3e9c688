"""What a search has scored so far, and the findings that it ends with."""

import json
import re
import shlex
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from clustrum import Findings, Job, Result, UserError
from clustrum.helpers import Floats
from clustrum_plugins.evaluation import HELD_OUT
from clustrum_plugins.papers.fris_tax.fitness import Fitness
from clustrum_plugins.papers.fris_tax.genome import Genome

SHOWN_INDIVIDUALS = 20


class History:
    """The score of each distinct individual, and each generation's best and mean."""

    def __init__(self, fitness: Fitness, genome: Genome) -> None:
        self._fitness, self._genome = fitness, genome
        self._scores: dict[str, float] = {}
        self._scored: list[tuple[float, int, Job]] = []  # the best first, and of equals the earliest
        self._curves: dict[str, dict[int, float]] = {"best_fitness": {}, "mean_fitness": {}}
        self._generations = 0

    @property
    def best(self) -> Job:
        """The best individual of all generations."""
        return self._scored[0][2]

    @property
    def best_score(self) -> float:
        """Its score."""
        return self._scored[0][0]

    def unseen(self, individuals: Sequence[Job | None]) -> list[Job]:
        """Return the distinct individuals that have not been run."""
        distinct = {_key(job): job for job in individuals if job}
        return [job for key, job in distinct.items() if key not in self._scores]

    def add(self, individuals: Sequence[Job | None], new: Sequence[Job], results: Sequence[Result]) -> Floats:
        """Take in the results of a generation's new individuals. Return the score of each, or NaN if it has none."""
        self._generations += 1
        sign = self._fitness.sign
        for job, result in zip(new, results, strict=True):
            score = self._scores[_key(job)] = result.metrics.get(self._fitness.name, np.nan)
            if not np.isnan(score):
                self._scored.append((score, self._generations, job))
        if not self._scored:
            reasons = (reason for each in results for reason in (each.record.error, *each.record.missing.values()))
            reason = next(filter(None, reasons), "the genes give no attribute a weight")
            raise UserError(f"No individual of the first generation has a value of {self._fitness.name}: {reason}")
        self._scored.sort(key=lambda entry: -sign * entry[0])
        scores = np.array([self._scores[_key(job)] if job else np.nan for job in individuals])
        if len(known := scores[~np.isnan(scores)]):
            self._curves["best_fitness"][self._generations] = sign * (sign * known).max()
            self._curves["mean_fitness"][self._generations] = known.mean()
        return scores

    def findings(self, winner: Job, result: Result, target: float | None) -> Findings:
        """Conclude, from the winner's full run. `target` is the score that stopped the search, if one did."""
        fitness = self._fitness
        names = [f"{HELD_OUT}_{metric}" for metric in fitness.split_metrics]
        held_out = {name: result.metrics[name] for name in names if name in result.metrics}
        verdict = f"The best individual has {fitness.name} {self.best_score:.4g}."
        if held_out:
            scores = " and ".join(f"{name} {value:.3f}" for name, value in held_out.items())
            verdict += f" On the labels that the search did not see, it has {scores}."
        elif fitness.uses_labels:
            verdict += " The search saw every label, so this flatters it: study.held_out=0.5 gives a fair score."
        stop = "the limit" if target is None else f"which reached the target {target:g}"
        notes = [
            verdict,
            f"To run it again: {command(winner, [gene.key for gene in self._genome.genes])}",
            f"{len(self._scores):,} distinct individuals were run, up to generation {self._generations}, {stop}.",
        ]
        if self._genome.kept:
            notes.append(f"These genes kept the values that you set: {', '.join(self._genome.kept)}.")
        if self._genome.idle:
            notes.append(f"These genes can change nothing here and were left out: {', '.join(self._genome.idle)}.")
        counts = {"generations": self._generations, "individuals": len(self._scores)}
        fittest = self._fittest()
        captions = {
            "winner": f"The best individual's genes, and how many of the {len(fittest)} fittest have the same value. "
            "A gene that most share matters.",
            "fittest": f"The individuals with the best {fitness.name}.",
        }
        return Findings(
            {fitness.name: self.best_score, **held_out, **counts},
            self._curves,
            {"winner": self._winner(), "fittest": fittest},
            captions=captions,
            notes=notes,
            warnings=[f"The winner is degenerate. {flag}" for flag in result.record.flags.values()],
            best=result if result.finished else None,
        )

    def _winner(self) -> pl.DataFrame:
        rows = []
        for gene in self._genome.genes:
            values = [_spelt(job.params[gene.key]) for _, _, job in self._scored[:SHOWN_INDIVIDUALS]]
            rows.append({"gene": gene.key, "value": values[0], "shared_by": values.count(values[0])})
        return pl.DataFrame(rows)

    def _fittest(self) -> pl.DataFrame:
        scores, generations, jobs = zip(*self._scored[:SHOWN_INDIVIDUALS], strict=True)
        genes = {gene.key: [job.params[gene.key] for job in jobs] for gene in self._genome.genes}
        genes = {
            key: ["+".join(map(str, v)) if isinstance(v, list) else v for v in each] for key, each in genes.items()
        }
        return pl.DataFrame({self._fitness.name: scores, "generation": generations, **genes}, strict=False)


def command(job: Job, genes: Sequence[str]) -> str:
    """Return the shell command that runs a job, leaving out the values that are defaults, unless they are genes."""
    params = dict(job.params)
    words = ["clustrum", *params.pop("dataset.files", ())]
    defaults: dict[str, Any] = {"seed": 0, "match_k": None, "metrics": None, "analyses": None}
    for component in job.components():
        defaults |= {f"{component.key_prefix()}.{name}": each.default for name, each in component.parameters().items()}
    for key, value in params.items():
        if key in genes or key not in defaults or _spelt(value) != _spelt(defaults[key]):
            words.append(f"{key}={_spelt(value)}")
    return shlex.join(words)


def _spelt(value: Any) -> str:
    """Write a value in the command line's grammar."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_spelt, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(f'{key}:{_spelt(item)}' for key, item in value.items())}}}"
    if isinstance(value, str) and re.fullmatch(r"(?!(null|true|false|inf|nan)$)[a-z_/][\w./-]*", value, re.A | re.I):
        return value
    return json.dumps(value, ensure_ascii=False).removesuffix(".0")


def _key(job: Job) -> str:
    return repr(job.params)
