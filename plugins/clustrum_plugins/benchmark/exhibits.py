"""What a methods paper shows of a benchmark: the table, the tests, the diagram, the curves and the costs."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.stats import rankdata

from clustrum import Findings, Result
from clustrum.helpers import counted, listing
from clustrum_plugins.benchmark import figures
from clustrum_plugins.benchmark.design import Entry, Name
from clustrum_plugins.benchmark.grid import DECIMALS, Cell, Grid, frame
from clustrum_plugins.benchmark.latex import results_table
from clustrum_plugins.evaluation import LEVEL, critical_difference, datasets_needed, wilcoxon_holm

LATEX = " For a paper, tables/results.tex has it as LaTeX."


def exhibits(
    entries: Sequence[Entry],
    results: Sequence[Result],
    score: str,
    against: str | None,
    setting: str,
    defaults: Sequence[Result] = (),
) -> Findings:
    """Return them all. `setting` says how the methods ran; `defaults` are their results before tuning."""
    grid, before = Grid(entries, results, score), Grid(entries, defaults, score) if defaults else None
    caption = "Each run behind the results, with the seconds and the megabytes that clustering took, without imports."
    jobs = Findings(tables={"jobs": grid.jobs}, captions={"jobs": caption})
    lead = Findings(lead=["scores", "critical_difference"])
    return lead | _standing(grid, before, against) | _table(grid, before, setting) | _curves(grid) | jobs


def _mean_ranks(grid: Grid) -> dict[Name, float]:
    named = {str(name): name for name in grid.methods}
    return {named[name]: rank for name, rank in grid.ranks.means().items()}


def _table(grid: Grid, before: Grid | None, setting: str) -> Findings:
    rows = [
        {"dataset": str(dataset), "method": str(method), "mean": cell.mean, "sd": cell.sd}
        | ({"default_mean": (own := before.cells[dataset, method]).mean, "default_sd": own.sd} if before else {})
        | {"runs": len(cell.runs), "best": method in grid.best(dataset), "status": cell.status}
        | {"seconds": _median(cell.seconds), "peak_mb": cell.peak_mb}
        | {key: value for key, value in dataset.settings + method.settings if key in figures.swept_numbers(grid)}
        for (dataset, method), cell in grid.cells.items()
    ]
    counts = sorted({len(cell.runs) for cell in grid.cells.values()} - {1})
    runs = f"{counts[0]} to {counts[-1]}" if counts[1:] else counts and counts[0]
    caption = f"Scores by {grid.title} ({'higher' if grid.sign > 0 else 'lower'} is better)"
    caption += (
        f": mean ± standard deviation over {runs} runs, which differ in their seed or their draw of the data."
        if counts
        else " of one run each."
    )
    if counts and any(len(cell.runs) == 1 for cell in grid.cells.values()):
        caption += " A method that no seed changes ran once on fixed data."
    caption += f" {setting}"
    key = " The best of each row is bold."
    if len(grid.cells) < len(grid.datasets) * len(grid.methods):
        key += " A dash: not run, and so not ranked."
    grids = {"default": before, "tuned": grid} if before else {"": grid}
    if any(not cell.values for each in grids.values() for cell in each.cells.values()):
        key += " A cell without a score ranks last."
    ranks = {kind: _mean_ranks(each) if each.scored[1:] else {} for kind, each in grids.items()}
    return Findings(
        tables={"scores": _by_method(grid, ranks["tuned" if before else ""]), "results": frame(rows)},
        captions={"scores": caption + key.replace("is bold", "has a star") + LATEX, "results": caption},
        latex={"results": results_table(grids, ranks, caption + key)},
    )


def _by_method(grid: Grid, ranks: dict[Name, float]) -> pl.DataFrame:
    """Return the paper's table as text: a row a dataset and a column a method, the best method first."""

    def text(dataset: Name, method: Name) -> str:
        if (cell := grid.cells.get((dataset, method))) is None or cell.mean is None:
            return cell.status if cell else "\N{EN DASH}"
        spread = f" ± {cell.sd:.{DECIMALS}f}" if len(cell.values) > 1 else ""
        return f"{cell.mean:z.{DECIMALS}f}{spread}{' *' if method in grid.best(dataset) else ''}"

    methods = sorted(grid.methods, key=lambda name: ranks.get(name, math.inf))
    rows = [
        {"dataset": str(dataset)} | {str(name): text(dataset, name) for name in methods} for dataset in grid.datasets
    ]
    last = {"dataset": "Mean rank"} | {str(name): f"{rank:.2f}" for name, rank in ranks.items()}
    return pl.DataFrame([*rows, *([last] if ranks else [])])


def _median(values: Sequence[float]) -> float | None:
    return float(np.median(values)) if values else None


def _mean_score(grid: Grid, method: Name) -> float | None:
    means = [grid.cells[dataset, method].mean for dataset in grid.scored]
    return None if None in means or not means else float(np.mean(np.array(means)))


def _standing(grid: Grid, before: Grid | None, against: str | None) -> Findings:
    warnings = []
    if unscored := [str(name) for name in grid.datasets if name not in grid.scored]:
        run = next(run for (name, _), cell in grid.cells.items() if name not in grid.scored for run in cell.runs)
        reason = run.record.error or next(iter(run.record.missing.values()), "it was not computed")
        warnings.append(f"No method has a {grid.title} on {listing(unscored)}: {reason}")
    if not (ranks := _mean_ranks(grid)):
        return Findings(warnings=warnings)
    order = list(ranks)
    rows = [
        {"method": str(name), "mean_rank": ranks[name], "mean": _mean_score(grid, name)}
        | ({"default_mean": _mean_score(before, name)} if before else {})
        | {"times_best": sum(name in grid.best(dataset) for dataset in grid.scored)}
        | {"seconds": _median([each for cell in cells for each in cell.seconds])}
        | {"peak_mb": max((cell.peak_mb for cell in cells if cell.peak_mb is not None), default=None)}
        for name in order
        for cells in [[grid.cells[dataset, name] for dataset in grid.scored]]
    ]
    lead, tests = grid.ranks.findings(grid.title), Findings()
    if "friedman_p" in lead.metrics:
        tests = _diagram(grid, ranks, lead.metrics["friedman_p"]) | _duels(grid, order[0], against)
    caption = f"Mean rank and mean {grid.title} over the datasets; median seconds of clustering; most megabytes added."
    table = Findings(tables={"mean_ranks": frame(rows)}, captions={"mean_ranks": caption}, warnings=warnings)
    return lead | table | tests | grid.ranks.remarks()


def _diagram(grid: Grid, ranks: dict[Name, float], p: float) -> Findings:
    difference = critical_difference(len(ranks), len(grid.scored))
    test = f"Friedman's test by permutation, p = {p:.2g}"
    caption = (
        f"Methods were ranked by mean {grid.title} on each of {len(grid.scored)} datasets ({test}); in the diagram of "
        f"mean ranks, bars join those that do not differ significantly by Nemenyi's test at 5% "
        f"(critical difference {difference:.2f})."
    )
    notes = []
    if len({name.family for name in grid.scored}) == 1:
        notes.append(f"All datasets are variants of {grid.scored[0].family}, so the tests speak of no other data.")
    return Findings(
        {"critical_difference": difference},
        figures={"critical_difference": figures.difference_diagram(ranks, difference, p < LEVEL)},
        captions={"critical_difference": caption},
        notes=notes,
    )


def _duels(grid: Grid, leader: Name, against: str | None) -> Findings:
    names, merits = grid.ranks.methods, grid.ranks.merits
    if against and against not in names:
        return Findings(warnings=[f"No tests against {against}, which did not run on every dataset."])
    control = names.index(against or str(leader))
    rows, ahead, behind = [], list[str](), list[str]()
    for other, (p, adjusted) in wilcoxon_holm(merits, control, all_pairs=not against).items():
        gaps = merits[:, control] - merits[:, other]
        tally = {"wins": int((gaps > 0).sum()), "ties": int((gaps == 0).sum()), "losses": int((gaps < 0).sum())}
        rows.append({"method": names[control], "against": names[other], **tally, "p": p, "p_holm": adjusted})
        if adjusted < LEVEL:
            leads = np.sign(gaps) @ rankdata(np.abs(gaps)) > 0
            (ahead if leads else behind).append(names[other])
    tests = len(names) - 1 if against else math.comb(len(names), 2)
    told = [f"{word} than {listing(own, None)}" for word, own in (("better", ahead), ("worse", behind)) if own]
    verdict = f"significantly {', and '.join(told)}" if told else "not significantly different from any other method"
    note = f"By Wilcoxon-Holm tests at 5%, {names[control]} is {verdict}."
    if len(merits) < (needed := datasets_needed(tests)):
        note += f" With {counted(tests, 'tests')} a significant difference needs {needed} datasets or more."
        note += "" if against or tests == 1 else " Naming your method beforehand, as study.against=NAME, makes fewer."
    caption = (
        f"The method {names[control]} was compared with each other method by Wilcoxon's two-sided signed-rank test "
        f"on the datasets' means, with Holm's correction for {counted(tests, 'tests')}"
    )
    caption += "." if against else " (all pairs, since it was picked for its rank)."
    return Findings(
        tables={"tests": frame(rows).sort("p", maintain_order=True)}, captions={"tests": caption}, notes=[note]
    )


def _score_band(cell: Cell) -> figures.Band | None:
    return None if cell.mean is None else (cell.mean, cell.mean - (cell.sd or 0), cell.mean + (cell.sd or 0))


def _time_band(cell: Cell) -> figures.Band | None:
    seconds = np.maximum(cell.seconds, 1e-4)
    return (float(np.median(seconds)), seconds.min(), seconds.max()) if cell.values else None


def _curves(grid: Grid) -> Findings:
    drawn, captions = {}, {}
    keys = figures.swept_numbers(grid)
    ends = [key.rpartition(".")[2] for key in keys]
    for key, end in zip(keys, ends, strict=True):
        name = end if ends.count(end) == 1 else key.replace(".", "_")
        drawn[f"curve_{name}"] = figures.curves(grid, key, _score_band, grid.title)
        captions[f"curve_{name}"] = f"Mean {grid.title} against {end}, with a band of one standard deviation."
        along = (cell for (dataset, _), cell in grid.cells.items() if key in dict(dataset.settings))
        sizes = [run.record.counts["nodes"] for cell in along for run in cell.runs if run.finished]
        if sizes and max(sizes) > 1.5 * min(sizes):
            drawn[f"seconds_{name}"] = figures.curves(grid, key, _time_band, "seconds", log=True)
            captions[f"seconds_{name}"] = f"Median time of clustering against {end}, with a band from least to most."
            if any(cell.status == "time limit" for cell in grid.cells.values()):
                captions[f"seconds_{name}"] += " A cross marks a method that was stopped at the time limit."
    return Findings(figures=drawn, captions=captions)
