"""The kinds of component that work on finished runs: an analysis of one, a comparison of several, and a study."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from clustrum.plugin.component import Component
from clustrum.plugin.scoring import Score
from clustrum.runs.draft import Draft
from clustrum.runs.findings import Findings
from clustrum.runs.job import Job
from clustrum.runs.result import Result
from clustrum.values.graph import Graph


@dataclass(frozen=True)
class Analysis(Component, ABC):
    """Adds scores, tables and figures about one finished run.

    `scores` describes those of its metrics that can rank runs. If `shortcut` names one of its parameters,
    NAME=VALUE on the command line turns the analysis on with that value, as in `holdout=0.2`.

    `gives` names what it adds for other analyses, which then come after it in whatever order they are listed: the
    clusters' "names", their "stability", or revised "clusters", which even the scores wait for. One whose `needs` has
    such a name is undefined without it. One is passed over if all that it gives has been given.
    """

    kind = "analysis"
    scores: ClassVar[Mapping[str, Score]] = {}
    shortcut: ClassVar[str | None] = None
    gives: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def declared_scores(cls) -> Mapping[str, Score]:
        """Return `scores`. An analysis whose scores follow from the installed metrics works them out here."""
        return cls.scores

    def check(self) -> None:
        """Raise UserError for what is wrong with a file that it will read. It is called before any work."""

    def by_default(self, graph: Graph) -> bool:
        """Say whether it runs on this graph when the user lists no analyses."""
        return False

    def in_single_run(self, result: Result) -> bool:
        """Say whether it also joins this run, which lists no analyses and is no job of a sweep."""
        return False

    @abstractmethod
    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        """Return what it found, or raise Undefined with the reason."""

    def changes_text(self, earlier: Result, run: Result, counterparts: Mapping[int, int]) -> list[str]:
        """Return sentences for `clustrum diff` on what it finds in `run` and not in an `earlier` one, or the reverse.

        counterparts: for each cluster that has neither split nor merged, its number in the earlier run.
        """
        return []


@dataclass(frozen=True)
class Comparison(Component, ABC):
    """An analysis across runs. Every registered one runs after a sweep, unless it has report=false and analyses=[].

    It is given the finished runs. If it `sees_failures`, it is given the failed ones too; check `result.finished`.
    """

    kind = "comparison"
    sees_failures: ClassVar[bool] = False

    @abstractmethod
    def compare(self, results: Sequence[Result]) -> Findings:
        """Return what it found among the runs, or raise Undefined with the reason."""


@dataclass(frozen=True)
class Study(Component, ABC):
    """Decides which jobs a sweep runs, batch by batch, and concludes from their results.

    `compared` says whether the comparisons should rank its runs afterwards. `shown` names a table for the terminal,
    in place of the list of jobs. `shortcut` names a parameter that may be typed without "study." before it,
    and that chooses the study if none is named. One that is `in_chapters` takes over the tables that its chapters
    show, so that its jobs' folders do not repeat them.
    """

    kind = "study"
    compared: ClassVar[bool] = True
    in_chapters: ClassVar[bool] = False
    shown: ClassVar[str | None] = None
    shortcut: ClassVar[str | None] = None

    def spread(self, params: dict[str, Any], typed: Collection[str]) -> Sequence[dict[str, Any]]:
        """Return the flat parameters of the jobs that one of the command's stands for, such as one for each file.

        It is called before any job is made, so a typed parameter reaches those of them that have it.
        """
        return [params]

    @abstractmethod
    def conduct(
        self, jobs: Sequence[Job], rng: np.random.Generator
    ) -> Generator[Sequence[Job], Sequence[Result], Findings]:
        """Yield batches of jobs, and return the findings.

        `jobs` is what the command line asks for: one job, or the grid of its swept values. Each `yield` is answered
        with a result for each job, in order; check `result.finished`. A job equal to an earlier one is not run again.
        """

    def manuscript(self, sweep: Any) -> Draft | None:
        """Return a draft of a paper on the finished Sweep of a study in chapters. It becomes manuscript.docx."""
        return None
