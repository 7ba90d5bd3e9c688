"""Writing report.html for a run or a sweep. The libraries that a page needs are imported when one is written."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustrum.feedback import log
from clustrum.ownership import find_own, publishing
from clustrum.registry import leading_scores, scores
from clustrum.report.methods import methods
from clustrum.report.wording import source
from clustrum.result import Result
from clustrum.sweepfolder import Sweep, run_names

if TYPE_CHECKING:
    import polars as pl

    from clustrum.report.runview import RunView

REPORT_FILE = "report.html"
LESSER_REPORT_FILE = "report-without-data.html"


def write_run_report(result: Result, *, export: bool = False) -> Path:
    """Write a saved run's page, with its map under figures/, and return its path.

    The files for other tools go under exports/ if the graph is small or `export` is set.
    """
    from clustrum.report.exhibits import curves
    from clustrum.report.runview import view_run

    assert result.folder is not None, "the run must be saved first"
    run = view_run(result, result.folder, in_sweep=False, export=export)
    content = {"methods": methods(result), "curves": curves(result.record, result.folder)}
    return _write("run.html", result.folder, run, record=result.record, source=source(result.params), **content)


def write_sweep_report(sweep: Sweep, *, export: bool = False) -> Path:
    """Write a sweep's one page, which holds the map of its best run, and return its path."""
    from clustrum.report.exhibits import curves, exhibits
    from clustrum.report.runview import view_run
    from clustrum.report.tables import leaderboard, tabulate

    record, declared = sweep.record, scores()
    finished = [result for result in sweep.results if result.finished]
    named = list(zip(run_names(sweep.results), sweep.results, strict=True))
    shown = sweep.best or next(iter(finished), None)
    run = None if shown is None else view_run(shown, sweep.folder, in_sweep=True, export=export)
    ranking = leaderboard(sweep.tables["leaderboard"], declared, record.best) if "leaderboard" in sweep.tables else None
    return _write(
        "sweep.html",
        sweep.folder,
        run,
        record=record,
        source=", ".join(list(dict.fromkeys(source(result.params) for result in sweep.results))[:4]),
        run_count=len(named),
        run_name=next((name for name, result in named if result is shown), ""),
        which="first" if sweep.best is None else "best",
        leaderboard=ranking,
        exhibits=exhibits(record, sweep.tables, sweep.folder, declared, skip=["leaderboard"])
        + curves(record, sweep.folder),
        summary=tabulate(_summary(sweep), declared, "summary.csv"),
        failures=[f"{name}: {result.record.error}" for name, result in named if not result.finished],
        run_warnings=sweep.run_warnings(),
        methods=shown and methods(shown, sweep),
    )


def _summary(sweep: Sweep) -> pl.DataFrame:
    """Return a row a run, with the flags and the most telling scores first, and without columns that say nothing."""
    summary = sweep.summary()
    mute = [column.name for column in summary if set(column.to_list()) <= {None, "", "finished"}]
    mute += [name for name in summary.columns if name.endswith("_random")]
    names = dict.fromkeys(["run", "name", "status", "flags", *leading_scores(), *summary.columns])
    return summary.select(name for name in names if name in summary.columns and name not in mute)


def _write(template: str, folder: Path, run: RunView | None, **content: Any) -> Path:
    from clustrum.report.rendering import render

    name = REPORT_FILE
    if run is not None and run.problem:
        log.warning(f"{run.problem} Without its data, the report has no edges and no papers, and nothing is exported.")
        if (folder / name).exists():  # it may hold the only record of the papers that is left
            name = LESSER_REPORT_FILE
    with publishing(folder) as draft:
        (draft / name).write_text(render(template, run=run, **content), "utf-8", errors="replace", newline="\n")
    return find_own(folder, name) or folder / name
