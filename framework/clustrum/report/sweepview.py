"""Which runs a sweep's page can show, and its table of all runs."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from clustrum.plugin.scoring import leading_scores, scores
from clustrum.report.runview import RunView, view_run
from clustrum.report.tables import Table, tabulate
from clustrum.runs.result import Result
from clustrum.store.sweepfolder import Sweep

MAX_RUNS = 10
OTHER_RUNS_BYTES = 3_000_000
OTHER_RUNS_SIZE = 1_000_000  # documents, nodes and edges, which must be read and built again
_SHARED = ("papers", "holdings", "links")


def leading_runs(sweep: Sweep) -> list[Result]:
    """Return the best run and those of the leaderboard's first rows, or else the first that finished."""
    finished = {result.folder.name: result for result in sweep.results if result.finished and result.folder}
    ranking = sweep.tables.get("leaderboard")
    ranked = [] if ranking is None else list(ranking.get_column("run", default=[]))
    leading = [finished[name] for name in dict.fromkeys([sweep.record.best, *ranked]) if name in finished]
    return (leading or list(finished.values()))[:MAX_RUNS]


def view_runs(sweep: Sweep, *, export: bool) -> dict[str, RunView]:
    """Return the leading runs that fit the page, by their folders' names. Only a best run is saved and exported."""

    def affordable() -> Iterator[tuple[str, RunView]]:
        work = OTHER_RUNS_SIZE
        for place, result in enumerate(leading_runs(sweep)):
            assert result.folder is not None
            work -= sum(result.record.counts.get(name, 0) for name in ("documents", "nodes", "edges")) if place else 0
            if work < 0:
                return
            is_best = result is sweep.best
            yield result.folder.name, view_run(result, sweep.folder, in_sweep=True, export=export, chosen=is_best)

    return fitting(affordable())


def fitting(named: Iterable[tuple[str, RunView]]) -> dict[str, RunView]:
    """Return the first runs, as many as fit a page.

    A part of a map's data that an earlier run has too, as its papers often are, is replaced by that run's name.
    """
    views: dict[str, RunView] = {}
    room = OTHER_RUNS_BYTES
    for folder, view in named:
        if views:
            same = {
                part: name
                for name, earlier in views.items()
                for part in _SHARED
                if view.explorer[part] and view.explorer[part] == earlier.explorer[part]
            }
            view = replace(view, explorer=view.explorer | same)
            if (room := room - len(json.dumps(view.explorer, separators=(",", ":")))) < 0:
                break
        views[folder] = view
    return views


def all_runs(sweep: Sweep) -> Table:
    """Return a row a run, the best first, with the flags and the scores before the parameters."""
    declared, summary = scores(), sweep.summary()
    is_best = pl.col("run").cast(pl.String).eq_missing(sweep.record.best or "")
    job = pl.col("run").cast(pl.String).str.extract(r"^\d+", 0)
    summary = summary.with_columns(job=job).sort(is_best, descending=True, maintain_order=True)
    mute = [column.name for column in summary if set(column.to_list()) <= {None, "", "finished"}]
    mute += [name for name in summary.columns if name.endswith("_random")]
    # A search scores its winner alone in full, and those scores have a section of their own.
    others = summary.filter(~is_best)
    mute += [name for name in declared if name in summary.columns and len(others) > 1 and not others[name].count()]
    ranking = [name for name in summary.columns if name in declared and declared[name].better]
    names = dict.fromkeys(["job", "name", "status", "flags", *leading_scores(), *ranking, *summary.columns])
    shown = summary.select(name for name in names if name in summary.columns and name not in (*mute, "run"))
    table = tabulate(shown, declared, "summary.csv")
    table.runs, table.marked = summary["run"].to_list(), None if sweep.best is None else 0
    for column in table.columns:
        column.kind = "name" if column.name == "name" else column.kind
    return table
