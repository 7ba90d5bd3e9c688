"""Writing report.html for a run or a sweep. The libraries that a page needs are imported when one is written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustrum.base.feedback import log
from clustrum.drawing.settings import figures_as_in
from clustrum.plugin.scoring import scores
from clustrum.report.labels import source
from clustrum.report.methods import methods
from clustrum.report.privacy import folder_remover
from clustrum.runs.chapter import notes_of
from clustrum.runs.record import Record
from clustrum.runs.result import Result
from clustrum.store.ownership import find_own, publishing
from clustrum.store.sweepfolder import Sweep, run_names

if TYPE_CHECKING:
    from clustrum.report.runview import RunView

REPORT_FILE = "report.html"
LESSER_REPORT_FILE = "report-without-data.html"


def write_run_report(result: Result, *, export: bool = False) -> Path:
    """Write a saved run's page, with its map under figures/, and return its path.

    The files for other tools go under exports/ if the graph is small or `export` is set.
    """
    from clustrum.report.exhibits import curves
    from clustrum.report.literature import literature_data
    from clustrum.report.runview import view_run

    assert result.folder is not None, "the run must be saved first"
    notes = notes_of(result.record)
    with figures_as_in(result.params):
        run = view_run(result, result.folder, in_sweep=False, export=export, notes=notes)
        content = {"notes": notes, "methods": methods(result), "curves": curves(result.record, result.folder)}
    content |= {"record": result.record, "source": source(result.params)}
    content["literature"] = literature_data(result, result.tables, run.explorer)
    return _write("run.html", result.folder, {"": run}, [result.record], **content)


def write_sweep_report(sweep: Sweep, *, export: bool = False) -> Path:
    """Write a sweep's one page, which holds the maps of its leading runs, and return its path."""
    with figures_as_in(sweep.results[0].params if sweep.results else {}):
        return _write_chapters(sweep) if sweep.chapters else _write_comparison(sweep, export)


def _write_comparison(sweep: Sweep, export: bool) -> Path:
    from clustrum.report.exhibits import curves, exhibits
    from clustrum.report.sweepview import all_runs, leading_runs, view_runs
    from clustrum.report.tables import leaderboard

    record, declared = sweep.record, scores()
    named = list(zip(run_names(sweep.results), sweep.results, strict=True))
    runs = {} if record.lead else view_runs(sweep, export=export)
    found = exhibits(record, sweep.tables, sweep.folder, declared, skip=["leaderboard"]) + curves(record, sweep.folder)
    shown = next(iter(leading_runs(sweep)), None)
    if export and sweep.best is None:
        log.warning("This sweep names no best run, so nothing is exported. Give one of the run folders in it.")
    ranking = leaderboard(sweep.tables["leaderboard"], declared, record.best) if "leaderboard" in sweep.tables else None
    return _write(
        "sweep.html",
        sweep.folder,
        runs,
        [result.record for result in sweep.results],
        record=record,
        source=", ".join(list(dict.fromkeys(source(result.params) for result in sweep.results))[:4]),
        run_count=len(named),
        names={result.folder.name: name for name, result in named if result.folder},
        leaderboard=ranking,
        lead=[replace(each, wide=True) for name in record.lead for each in found if each.name == name],
        exhibits=[each for each in found if each.name not in record.lead],
        summary=all_runs(sweep),
        failures=[f"{name}: {result.record.error}" for name, result in named if not result.finished],
        run_warnings=sweep.run_warnings(),
        methods=shown and methods(shown, sweep),
    )


def _write_chapters(sweep: Sweep) -> Path:
    from clustrum.report.chapterview import view_chapters

    first, records = sweep.chapters[0].run, [result.record for result in sweep.results]
    runs, content = view_chapters(sweep, folder_remover(records, sweep.folder))
    content |= {"record": sweep.record, "notes": notes_of(sweep.record), "inputs": first.record.inputs}
    return _write("chapters.html", sweep.folder, runs, records, source=source(first.params), **content)


def _write(template: str, folder: Path, runs: dict[str, RunView], records: Sequence[Record], **content: Any) -> Path:
    from clustrum.report.rendering import render

    name, run = REPORT_FILE, next(iter(runs.values()), None)
    if run is not None and run.problem:
        log.warning(f"{run.problem} Without its data, the report has no edges and no papers, and nothing is exported.")
    if not records and content["record"].runs:
        mend = "If they are in MLflow, give runs:/ID with the sweep's id."
        log.warning(f"{folder} has none of its jobs' folders, so the report has no maps. {mend}")
    if ((run and run.problem) or not records) and (folder / name).exists():  # it may be the only record that is left
        name = LESSER_REPORT_FILE
    content.setdefault("literature", None)
    page = render(template, folder_remover(records, folder), run=run, runs=runs, **content)
    with publishing(folder) as draft:
        (draft / name).write_text(page, "utf-8", errors="replace", newline="\n")
    return find_own(folder, name) or folder / name
