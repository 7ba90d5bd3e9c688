"""One run into its own folder, and on to MLflow."""

from pathlib import Path

from clustrum.base.errors import UserError, interruption_unmasked
from clustrum.base.feedback import announce, progress
from clustrum.base.files import RUN_FILE
from clustrum.report.pages import REPORT_FILE, write_run_report
from clustrum.runs.job import Job
from clustrum.runs.pipeline import run_job
from clustrum.runs.provenance import has_same_code, job_key, new_record
from clustrum.runs.record import Record
from clustrum.runs.result import Result
from clustrum.store.mlflow.tracker import Tracker
from clustrum.store.outfolder import claim
from clustrum.store.ownership import find_own, remove_own
from clustrum.store.runfolder import TRACEBACK_FILE, StoredResult, save_failure, save_run
from clustrum.sweeps.plan import Plan


def run_single(plan: Plan, tracker: Tracker) -> Result:
    """Run a job and save it. If `out` holds this very run already, return that; if it holds another, refuse."""
    tracker.check(wait=False)
    with claim(plan.out, RUN_FILE) as folder:
        result = _earlier_run(plan.jobs[0], folder) or _new_run(plan, folder, tracker)
        try:
            if plan.report and find_own(folder, REPORT_FILE) is None:
                progress("Writing the report")
                write_run_report(result)
        finally:
            tracker.log_run(folder)
        return result


def _earlier_run(job: Job, folder: Path) -> Result | None:
    if not (folder / RUN_FILE).exists():
        return None
    earlier = StoredResult(folder)
    if not earlier.finished:
        return None
    if earlier.record.key != job_key(job) or not has_same_code(earlier.record, job):
        what = "another run, of these settings on other data or code" if earlier.params == job.params else "another run"
        raise UserError(f"{folder} holds {what}, which is never overwritten. Choose another out.")
    announce(f"{folder} holds this run already.")
    earlier.job = job
    return earlier


def _new_run(plan: Plan, folder: Path, tracker: Tracker) -> Result:
    def in_place_of_failure(record: Record) -> Record:
        record.tags, record.command = plan.tags, plan.command
        if (folder / RUN_FILE).exists():
            failure = Record.read(folder / RUN_FILE)
            record.id = failure.id if failure.key == record.key else record.id  # one run in MLflow
            remove_own(folder)
        return record

    try:
        with interruption_unmasked():
            result = run_job(plan.jobs[0])
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        record = save_failure(in_place_of_failure(new_record(plan.jobs[0])), error, folder)
        tracker.log_run(folder)
        raise UserError(f"The run failed. {record.error}\nSee {folder / TRACEBACK_FILE}") from error
    in_place_of_failure(result.record)
    save_run(result, folder)
    return result
