"""What an analysis, a comparison or a study hands back."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from clustrum.plugin.component import Component
from clustrum.plugin.contract import expect, plugin_error
from clustrum.runs.chapter import Chapter, Note
from clustrum.runs.record import Record
from clustrum.runs.result import Result
from clustrum.values.arrays import Curve
from clustrum.values.clustering import Clustering

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Findings:
    """Named results. A name becomes a file name or an MLflow key, so it holds only letters, digits, `_` and `-`.

    captions: a sentence for a table or figure of that name.
    notes: conclusions in sentences, the most important first. They are printed, and lead the report. See `Note`.
    best: for a sweep, the run to use. The sweep folder gets a copy of it as `best/`.
    chapters: for a study, the parts of a page to read from top to bottom, in place of one that compares runs.
    latex: for a sweep, the LaTeX source of some of its `tables` by their names, written beside them as NAME.tex.
        Its figures are then also saved as PDF.
    lead: for a study, the tables and figures with which its page opens. That page then has no maps.
    facts: what an analysis did, as values that JSON can hold, for its `methods_text` to find in `run.facts(name)`.
    clustering: for an analysis that `gives` "clusters", the run's clusters as it has revised them.
    """

    metrics: Mapping[str, float] = field(default_factory=dict)
    curves: Mapping[str, Curve] = field(default_factory=dict)
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    figures: Mapping[str, Figure] = field(default_factory=dict)
    captions: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    best: Result | None = None
    chapters: Sequence[Chapter] = ()
    latex: Mapping[str, str] = field(default_factory=dict)
    clustering: Clustering | None = None
    facts: Mapping[str, Any] = field(default_factory=dict)
    lead: Sequence[str] = ()

    def __or__(self, other: Findings) -> Findings:
        """Join two findings. Where both name a best run, the first stands."""
        return Findings(
            {**self.metrics, **other.metrics},
            {**self.curves, **other.curves},
            {**self.tables, **other.tables},
            {**self.figures, **other.figures},
            {**self.captions, **other.captions},
            (*self.notes, *other.notes),
            (*self.warnings, *other.warnings),
            self.best or other.best,
            (*self.chapters, *other.chapters),
            {**self.latex, **other.latex},
            self.clustering or other.clustering,
            {**self.facts, **other.facts},
            (*self.lead, *other.lead),
        )

    def enter_in(self, record: Record) -> None:
        """Add to a record all of them that JSON can hold, and the names of the rest."""
        for name, value in self.metrics.items():
            if math.isfinite(value):
                record.metrics[name] = float(value)
            else:
                record.missing[name] = f"it came out as {value}"
        for name, curve in self.curves.items():
            record.curves[name] = {int(step): float(value) for step, value in curve.items() if math.isfinite(value)}
        record.tables += [name for name in self.tables if name not in record.tables]
        record.figures += [name for name in self.figures if name not in record.figures]
        record.captions |= self.captions
        record.notes += map(str, self.notes)
        record.evidence |= {str(note): vars(note) for note in self.notes if isinstance(note, Note)}
        record.warnings += self.warnings
        record.lead += self.lead
        record.chapters += [vars(each) | {"run": each.run.record.id} for each in self.chapters]

    def listed(self) -> dict[str, list[str]]:
        """Return the notes, the warnings and the names of the exhibits, for `Record.found`."""
        exhibits = [*self.figures, *self.tables]
        return {"notes": list(map(str, self.notes)), "warnings": list(self.warnings), "exhibits": exhibits}


def check_names(component: Component, returned: object) -> Findings:
    """Return a component's findings, if their names can be file names and MLflow keys."""
    findings = expect(component, returned, Findings)
    for name in (*findings.metrics, *findings.curves, *findings.tables, *findings.figures):
        if not re.fullmatch(r"[\w-]{1,100}", name, re.ASCII):
            raise plugin_error(component, f"named a result {name!r}; use only letters, digits, _ and -")
    for name in findings.latex.keys() - findings.tables.keys():
        raise plugin_error(component, f"returned LaTeX for {name!r}, which is none of its tables")
    for name, table in findings.tables.items():
        if not hasattr(table, "write_parquet"):
            raise plugin_error(component, f"returned a {type(table).__name__} as the table {name}, not a Polars frame")
    return findings
