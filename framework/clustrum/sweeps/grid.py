"""The study that `-m` runs."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustrum.plugin.hooks import hookimpl
from clustrum.runs.analysis import Study
from clustrum.runs.findings import Findings
from clustrum.runs.job import Job
from clustrum.runs.result import Result


@dataclass(frozen=True)
class Grid(Study):
    """Run every combination of the swept values. This is what -m does."""

    name = "grid"

    def conduct(
        self, jobs: Sequence[Job], rng: np.random.Generator
    ) -> Generator[Sequence[Job], Sequence[Result], Findings]:
        yield jobs
        return Findings()

    def methods_text(self, run: Any) -> str:
        return ""  # every sweep's paragraph says what varied


@hookimpl
def clustrum_studies() -> list[type[Study]]:
    return [Grid]
