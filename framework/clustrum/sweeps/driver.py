"""Conducting a study: its batches go to an executor, and its findings into the sweep folder."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from clustrum.base.errors import Undefined, UserError, is_interruption, unknown
from clustrum.base.feedback import log, progress
from clustrum.base.files import SWEEP_FILE, digest_of
from clustrum.base.processes import finishing, this_place
from clustrum.drawing.settings import figures_as_in
from clustrum.plugin.contract import calling, plugin_error
from clustrum.plugin.kinds import GraphBuilder
from clustrum.plugin.registry import components
from clustrum.plugin.scoring import scores
from clustrum.report import write_sweep_report
from clustrum.runs.analysis import Comparison, Study
from clustrum.runs.findings import Findings, check_names
from clustrum.runs.imports import imported_versions
from clustrum.runs.inputs import KEPT_DATASETS, build_graph, load_dataset
from clustrum.runs.job import Job
from clustrum.runs.pipeline import account_of, check_analyses, random_stream
from clustrum.runs.provenance import digest_code, job_key, versions
from clustrum.runs.record import INTERRUPTED, Record
from clustrum.store.chapters import copy_exhibits, drop_handed_over, take_back
from clustrum.store.figures import USUAL_FORMATS, WITH_PDF
from clustrum.store.mlflow.tracker import Tracker
from clustrum.store.outfolder import claim
from clustrum.store.ownership import copy_own, move_own, publishing, remove_own
from clustrum.store.runfolder import StoredResult, save_exhibits
from clustrum.store.spreadsheet import write_csv
from clustrum.store.steps import keeping_steps
from clustrum.store.sweepfolder import Sweep, cell, run_folders
from clustrum.sweeps.grid import Grid
from clustrum.sweeps.ledger import Ledger
from clustrum.sweeps.mpi import local, ranks
from clustrum.sweeps.mpi.allocation import check_shared_files, unused_tasks
from clustrum.sweeps.plan import Plan
from clustrum.sweeps.tasks import Executor, run_tasks

T = TypeVar("T", Study, Comparison)


def run_sweep(plan: Plan, tracker: Tracker, execute: Executor = run_tasks) -> Sweep:
    """Run a plan's study to its end. Runs that its folder holds already are used again where nothing has changed."""
    assert plan.study is not None
    study, jobs, report = _told(plan.study, plan.rank_by), plan.jobs, plan.report
    if plan.rank_by and study.compared:
        _check_score(plan.rank_by)
        jobs = jobs if "rank_by" in study.parameters() else _scored_by(plan.rank_by, jobs)
    _check_against_data(jobs)
    tracker.check()
    with claim(plan.out, SWEEP_FILE) as folder, figures_as_in(jobs[0].params):
        if execute is run_tasks:
            _check_allocation(plan, folder)
        earlier = Record.read(folder / SWEEP_FILE) if (folder / SWEEP_FILE).exists() else None
        has_died = earlier is not None and earlier.status == "running"
        at_once = not study.in_chapters
        ledger = Ledger(folder, execute, tracker, plan.time_limit, logs_at_once=at_once, has_died=has_died)
        record = _begin(replace(plan, study=study, jobs=jobs), folder, earlier)
        try:
            tracker.log_sweep(folder)
            with keeping_steps(folder, jobs[0]) if study.in_chapters else nullcontext():
                findings = _conduct(study, jobs, ledger)
                sweep = Sweep(folder, record, ledger.results())
                if study.compared and (report or any(job.analyses != () for job in jobs)):
                    compared = _compare(sweep, plan.rank_by)
                    findings |= compared if report else replace(compared, figures={})
                _conclude(sweep, _shared_account(jobs, sweep, findings), report)
            record.error = _failures(sweep)
            ledger.set_others_aside()
        except BaseException as error:
            record.error = INTERRUPTED if is_interruption(error) else str(error) or repr(error)
            if ledger.results():
                log.warning(f"The sweep stopped. What has finished is kept: to go on, repeat it with out={folder}")
            raise
        finally:
            with finishing():
                _end(Sweep(folder, record, ledger.results()), study, ledger, tracker)
    return sweep


def _end(sweep: Sweep, study: Study, ledger: Ledger, tracker: Tracker) -> None:
    """Record how the sweep ended, well or not."""
    record = sweep.record
    record.status, record.ended = "failed" if record.error else "finished", time.time()
    record.runs = [run.folder.name for run in sweep.results if run.folder and run.folder.exists()]
    record.counts = ledger.counts()
    record.imported = {name: version for run in sweep.results for name, version in run.record.imported.items()}
    record.imported = dict(sorted((imported_versions() | record.imported).items()))
    with publishing(sweep.folder) as draft:
        record.write(draft / SWEEP_FILE)
        write_csv(sweep.summary(), draft / "summary.csv")
    if study.in_chapters:
        drop_handed_over(sweep)
    ledger.log_waiting()
    tracker.log_sweep(sweep.folder)
    ledger.clear_marks()


def _told(component: T, rank_by: str | None) -> T:
    """Hand the command's `rank_by` to a study or a comparison that has a parameter of that name."""
    return component.with_values(rank_by=rank_by) if rank_by and "rank_by" in component.parameters() else component


def _check_score(name: str) -> None:
    if name not in (ranking := [each for each, score in scores().items() if score.better and score.ranks]):
        if name in scores():
            raise UserError(f"{name} only describes a run, so rank_by cannot take it. Use {', '.join(ranking)}.")
        raise unknown("score", name, ranking)


def _scored_by(name: str, jobs: tuple[Job, ...]) -> tuple[Job, ...]:
    """Add the ranking metric to jobs that would not compute it. The first job's graph shows the defaults."""
    metrics = {each.name: each() for each in components("metric")}
    if name not in metrics:
        return jobs
    usual = [metrics[name]]
    if jobs[0].metrics is None:
        with suppress(UserError):  # its job will report it
            graph = build_graph(jobs[0].graph, load_dataset(jobs[0].dataset))
            usual = [each for each in metrics.values() if all(map(graph.has, each.needs)) and each.by_default(graph)]
    return tuple(
        job if any(each.name == name for each in own) else replace(job, metrics=(*own, metrics[name]))
        for job in jobs
        for own in [usual if job.metrics is None else job.metrics]
    )


def _shared_account(jobs: Sequence[Job], sweep: Sweep, findings: Findings) -> Findings:
    """Add the tables of the documents that all jobs read, unless the study has its own of those names."""
    loader = jobs[0].dataset
    is_shared = loader.holds == "documents" and all(job.dataset == loader for job in jobs)
    if not is_shared or not any(result.finished for result in sweep.results):
        return findings
    return (
        findings
        | account_of(loader, load_dataset(loader))
        | Findings(tables=findings.tables, captions=findings.captions)
    )


def _failures(sweep: Sweep) -> str | None:
    causes = Counter(
        result.record.error for result in sweep.results if not (result.finished or result.record.timed_out)
    )
    if not causes:
        return None
    commonest = " ".join(f"{count:,} with: {cause}" for cause, count in causes.most_common(3))
    return f"{causes.total():,} of {len(sweep.results):,} jobs failed. {commonest}"


def _check_against_data(jobs: Sequence[Job]) -> None:
    """Refuse a wrong file or field before any job runs, unless that would mean reading many datasets twice."""
    for job in {repr((job.analyses, job.extras)): job for job in jobs}.values():
        check_analyses(job)
    checked = [job for job in jobs if type(job.graph).check is not GraphBuilder.check]
    if len({repr(job.dataset) for job in checked}) <= KEPT_DATASETS:
        for job in {repr((job.dataset, job.graph)): job for job in checked}.values():
            job.graph.check(load_dataset(job.dataset))


def _check_allocation(plan: Plan, folder: Path) -> None:
    if ranks.launched():
        check_shared_files(plan.jobs, folder)
    if unused := unused_tasks(len(plan.jobs) if isinstance(plan.study, Grid) else None, is_local=local.is_started()):
        log.warning(unused)


def _begin(plan: Plan, folder: Path, earlier: Record | None) -> Record:
    study, jobs = plan.study, plan.jobs
    assert study is not None
    own = {"study": study.name} | {f"study.{name}": value for name, value in study.values().items()}
    params = own | _ranges([job.params for job in jobs])
    key = digest_of([params, [job_key(job) for job in jobs]])
    code = digest_of(sorted({digest_code(job) for job in jobs}))
    record = Record(key=key, title=folder.absolute().name, status="running", versions=versions(jobs[0]))
    record.params, record.digests = params, {"code": code}
    record.params |= {"time_limit": plan.time_limit} if plan.time_limit else {}
    record.place, record.tags = this_place(), dict(plan.tags)
    record.command, record.skipped = plan.command, list(plan.skipped)
    if earlier:
        for run in run_folders(folder) if earlier.chapters else ():
            take_back(StoredResult(run))
        if earlier.key == key and earlier.digests.get("code") == code:
            record.id, record.started = earlier.id, earlier.started  # one parent run in MLflow
            record.tags = earlier.tags | record.tags
        else:
            _set_aside(folder, earlier)
    with publishing(folder) as draft:
        record.write(draft / SWEEP_FILE)
    return record


def _ranges(params: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Return each key's one value, or its values as they would be typed for a sweep."""
    ranges = {}
    for key in dict.fromkeys(key for each in params for key in each):
        values = list({repr(each[key]): each[key] for each in params if key in each}.values())
        ranges[key] = values[0] if len(values) == 1 else ",".join(str(cell(value)) for value in values)
    return ranges


def _set_aside(folder: Path, earlier: Record) -> None:
    """Keep the conclusions of a different command."""
    aside = folder / "earlier" / f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{earlier.key[:6]}"
    move_own(folder, aside)
    move_own(folder / "best", aside / "best")


def _conduct(study: Study, jobs: Sequence[Job], ledger: Ledger) -> Findings:
    batches = study.conduct(jobs, random_stream(min(job.seed for job in jobs), study.name))
    results: Any = None
    while True:
        with calling(study):
            try:
                batch = batches.send(results)
            except StopIteration as end:
                return check_names(study, Findings() if end.value is None else end.value)
        if not isinstance(batch, Sequence) or not all(isinstance(job, Job) for job in batch):
            raise plugin_error(study, "yielded something other than a list of jobs")
        results = ledger.run(batch)


def _compare(sweep: Sweep, rank_by: str | None) -> Findings:
    findings = Findings()
    finished = [result for result in sweep.results if result.finished]
    for comparison in (_told(each(), rank_by) for each in components("comparison") if finished):
        runs = sweep.results if comparison.sees_failures else finished
        if len(runs) < 2:
            continue
        progress(f"Comparing {len(finished):,} runs")
        try:
            with calling(comparison):
                findings |= check_names(comparison, comparison.compare(runs))
        except Undefined as reason:
            findings |= Findings(notes=[f"No {comparison.name}: {reason}"])
    return findings


def _conclude(sweep: Sweep, findings: Findings, report: bool) -> None:
    findings.enter_in(sweep.record)
    with publishing(sweep.folder) as draft:
        save_exhibits(findings.tables, findings.figures, draft, WITH_PDF if findings.latex else USUAL_FORMATS)
        for name, source in findings.latex.items():
            (draft / "tables" / f"{name}.tex").write_text(source, encoding="utf-8")
        for chapter in findings.chapters:
            copy_exhibits(chapter, sweep.record, draft)
    sweep.record.hide_secrets()
    if findings.best is not None and findings.best.folder is not None:
        sweep.record.best = findings.best.folder.name
        copy_own(findings.best.folder, sweep.folder / "best")
    else:
        remove_own(sweep.folder / "best")
    if report:
        progress("Writing the report")
        write_sweep_report(sweep)
