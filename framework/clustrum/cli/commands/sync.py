"""Fill an MLflow store from run folders. Runs that it has already are left as they are."""

import argparse
import math
from itertools import pairwise
from pathlib import Path

from clustrum.base.errors import UserError
from clustrum.cli.console import messages, say
from clustrum.cli.tracking import read_tracking
from clustrum.runs.record import Record
from clustrum.store.mlflow.store import TAGS, read_tags
from clustrum.store.mlflow.tracker import Tracker
from clustrum.store.runfolder import RUN_FILE, StoredResult
from clustrum.store.sweepfolder import SWEEP_FILE, every_run_folder, run_names


def main(arguments: list[str]) -> int:
    """Log every run and sweep below the folders, and return the exit status."""
    parser = argparse.ArgumentParser(
        "clustrum sync", description=__doc__, epilog="Settings: tracking.uri, .experiment and .tags.NAME"
    )
    parser.add_argument("words", nargs="+", metavar="DIR", help="a run, a sweep, or a folder of them such as outputs")
    words = parser.parse_args(arguments).words
    settings = [word for word in words if "=" in word and not Path(word).exists()]
    tags = read_tags(dict(setting.split("=", 1) for setting in settings))
    tracking = read_tracking([setting for setting in settings if not setting.startswith(f"{TAGS}.")])
    found = [folder for word in words if word not in settings for folder in _recorded(Path(word))]
    if not found:
        raise UserError("No run folder was found there. Give a folder that Clustrum wrote, such as outputs.")
    runs = 0
    with messages(), Tracker(tracking, tags) as tracker:
        tracker.check()
        for folder in found:
            if (folder / SWEEP_FILE).exists():
                runs += _log_sweeps(folder, tracker)
            else:
                tracker.log_run(folder)
                runs += 1
    if not tracker.problem:
        others = " The others are already there, or were deleted there." if tracker.added < runs else ""
        say(f"{tracker.added:,} of {runs:,} runs were added to {tracking.uri}.{others}")
    return int(tracker.problem is not None)


def _log_sweeps(folder: Path, tracker: Tracker) -> int:
    """Log a folder's earlier sweeps and its present one, each with its own jobs. Return the number of jobs."""
    files = [*sorted(folder.glob(f"earlier/*/{SWEEP_FILE}")), folder / SWEEP_FILE]
    # Records that share an id are one run in MLflow, which the latest stands for.
    latest = {record.id: (record, file.parent) for file in files for record in [Record.read(file)]}
    sweeps = sorted(latest.values(), key=lambda sweep: sweep[0].started)
    results = [StoredResult(run) for run in every_run_folder(folder)]
    starts = [-math.inf, *(record.started for record, _ in sweeps[1:]), math.inf]
    for (record, place), (start, end) in zip(sweeps, pairwise(starts), strict=True):
        listed = set(record.runs)  # empty if it was killed
        own = [
            job
            for job in results
            if job.record.started < end and (job.record.started >= start or job.folder.name in listed)
        ]
        tracker.log_sweep(place, is_live=False)
        for job, name in zip(own, run_names(own), strict=True):
            tracker.log_run(job.folder, name, sweep=place, among=len(own))
    return len(results)


def _recorded(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise UserError(f"No such folder: {folder}")
    if (folder / SWEEP_FILE).exists() or (folder / RUN_FILE).exists():
        return [folder]
    inside = (path for path in sorted(folder.iterdir()) if path.is_dir() and not path.is_symlink())
    return [found for path in inside if path.name != "mlruns" and path.name[0] != "." for found in _recorded(path)]
