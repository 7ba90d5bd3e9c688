"""What the command prints at the end: the clusters and scores of a run, or the jobs of a sweep."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.table import Table

from clustrum.base.words import counted, number
from clustrum.cli.console import complain, console, plain, say
from clustrum.plugin.registry import components
from clustrum.plugin.scoring import leading_scores, scores
from clustrum.report.annotations import annotations_of
from clustrum.report.labels import command_of, headline
from clustrum.runs.naming import given_names, name_clusters
from clustrum.runs.result import Result
from clustrum.store.mlflow.store import Tracking
from clustrum.store.mlflow.tracker import Tracker
from clustrum.store.ownership import find_own
from clustrum.store.sweepfolder import Sweep, run_names

SHOWN_CLUSTERS, SHOWN_NAMED = 10, 30
SHOWN_RUN_SCORES = 5
SHOWN_JOBS = 24
SHOWN_SCORES = 4
SHOWN_LINES = 10


def show_run(result: Result) -> None:
    """Print what was read, the largest clusters, and the scores that say most."""
    record = result.record
    _say_all(record.inputs, "dim")
    edges = f", {counted(record.counts['edges'], 'edges')}" if "edges" in record.counts else ""
    say(f"\n{record.params['clusterer']}: {headline(result)}{edges}", "bold")
    _show_clusters(result)
    shown = _shown_scores(result)
    by_chance = [record.metrics.get(f"{name}_random") for name in shown]
    columns = [shown, [record.metrics[name] for name in shown], *([by_chance] if any(by_chance) else [])]
    _print_table(("Score", "Value", "If random")[: len(columns)], list(zip(*columns, strict=True)))
    _say_all((f"No {name}: {reason}" for name, reason in record.missing.items()), "dim")
    _say_all(record.notes)
    _warn([*record.flags.values(), *record.warnings])


def _show_clusters(result: Result) -> None:
    """Show clusters by the names that they were given, or else by their leading members, and what was measured."""
    is_named = given_names(result) is not None
    clusters = name_clusters(result, top=min(SHOWN_NAMED if is_named else SHOWN_CLUSTERS, result.clustering.n_found))
    columns: dict[str, Iterable[object]] = {"Cluster": clusters["cluster"]}
    columns |= {"Name": clusters["name"]} if is_named else {}
    columns["Size"] = clusters["size"]
    for each in annotations_of(clusters, result, "cluster"):
        grades = [None] * len(clusters) if each.grades is None else each.grades
        columns[each.values.name.capitalize()] = [
            value if value is None or grade is None else f"{number(value)} {grade}"
            for value, grade in zip(each.values, grades, strict=True)
        ]
    if not is_named:
        columns["Leading members"] = ["; ".join(name[:60] for name in names) for names in clusters["leading"]]
    _print_table(list(columns), list(zip(*columns.values(), strict=True)))


def _shown_scores(result: Result) -> list[str]:
    """Return the few scores that say most, or all if the user listed the metrics."""
    names = [name for name in result.metrics if not name.endswith("_random")]
    if result.params.get("metrics") is not None:
        return names
    declared, leading = scores(), leading_scores()
    measured = {metric.name for metric in components("metric")}
    judging = [name for name in dict.fromkeys([*leading, *declared]) if name in names and declared[name].better]
    matched = [name for name in names if name.startswith("matched_")]
    # An analysis runs because it was asked for, so its scores come before the metrics that every run has.
    ordered = sorted(judging, key=lambda name: name in measured and name not in leading)
    return list(dict.fromkeys([*matched, *ordered, *names]))[:SHOWN_RUN_SCORES]


def show_sweep(sweep: Sweep, *, is_search: bool, table: str | None = None) -> None:
    """Print a row a job, and what the study concluded. Of a search's many trials, print only the best."""
    results, best = sweep.results, sweep.best
    if sweep.chapters:
        _say_all(sweep.chapters[0].run.record.inputs, "dim")
        _say_all(f"\n{note}" for note in sweep.record.notes)
    elif table and table in sweep.tables:
        _print_table(sweep.tables[table].columns, sweep.tables[table].head(SHOWN_JOBS).rows())
    elif is_search and best:
        show_run(best)
    else:
        _say_all(list(dict.fromkeys(line for result in results for line in result.record.inputs))[:SHOWN_LINES], "dim")
        if "leaderboard" in sweep.tables and len(results) > SHOWN_JOBS:
            _show_leaderboard(sweep)
        else:
            _show_jobs(sweep)
        _warn(sweep.run_warnings()[:SHOWN_LINES])
    if not sweep.chapters:
        _say_all(sweep.record.notes[:1], "bold")
        _say_all(sweep.record.notes[1:])
    if best and not sweep.chapters and (command := command_of(best)):
        say(f"\nTo run the best alone:\n{command}")
    _warn(sweep.record.warnings)
    if failed := sum(not (result.finished or result.record.timed_out) for result in results):
        mend = f"To retry them, repeat the command with out={_short(sweep.folder)}"
        complain(f"{failed:,} of {counted(len(results), 'jobs')} failed. {mend}")


def _show_leaderboard(sweep: Sweep) -> None:
    table = sweep.tables["leaderboard"]
    unshown = ("run", "flags", "advice")  # the advice follows in words
    columns = [name for name in table.columns if name not in unshown and not name.endswith(("_low", "_high"))]
    say("")
    _print_table([*columns, "flags"], table.select(*columns, "flags").head(SHOWN_JOBS).rows())
    say(f"summary.csv has all {len(sweep.results):,} jobs.", "dim")


def _show_jobs(sweep: Sweep) -> None:
    results, best = sweep.results, sweep.best
    present = dict.fromkeys(name for result in results for name in result.metrics)
    declared, leading = scores(), leading_scores()
    judged = sweep.tables["leaderboard"].columns if "leaderboard" in sweep.tables else []
    describing = [name for name in leading if not declared[name].better]
    ranking = [name for name in (*judged, *leading, *declared) if name in declared and declared[name].better]
    columns = [name for name in dict.fromkeys([*describing, *ranking]) if name in present][:SHOWN_SCORES]
    # If not all fit, failures and the best run matter most.
    shown = sorted(results, key=lambda result: (result.finished, result is not best))[:SHOWN_JOBS]
    rows = [
        (
            result.folder and result.folder.name.partition("_")[0],
            name,
            *(result.metrics.get(column) for column in columns),
            ", ".join(result.record.flags) if result.finished else "FAILED",
        )
        for name, result in zip(run_names(results), results, strict=True)
        if result in shown
    ]
    say("")
    _print_table(("Job", "Run", *columns, "Flags"), rows)
    if len(results) > SHOWN_JOBS:
        say(f"summary.csv has all {len(results):,} jobs.", "dim")


def show_places(folder: Path, tracker: Tracker) -> None:
    """Print where the results are."""
    say(f"\nResults: {_short(folder)}", "bold")
    if report := find_own(folder, "report.html"):
        say(f"Report:  {_short(report)}")
    if draft := find_own(folder, "manuscript.docx"):
        say(f"Draft:   {_short(draft)}")
    if tracker.tracking and not tracker.problem:
        uri = tracker.tracking.uri
        where = "" if uri == Tracking.resolve().uri else " " + shlex.quote(f"tracking.uri={plain(uri)}")
        say(f"MLflow:  {uri}" if uri.startswith("http") else f"MLflow:  clustrum ui{where}")
        if tracker.run:
            say(f"Run:     runs:/{tracker.run}")


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _say_all(lines: Iterable[str], style: str = "") -> None:
    for line in lines:
        say(line, style)


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        complain(f"Warning: {warning}", "yellow")


def _print_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if not rows:
        return
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for position, header in enumerate(headers):
        is_text = any(isinstance(row[position], str) for row in rows)
        table.add_column(header, justify="left" if is_text else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    console.print(table)
    console.print()


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return number(value)
    return "" if value is None else plain(value)
