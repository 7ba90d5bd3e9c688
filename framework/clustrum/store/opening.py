"""Opening the folder that a user names, or the run in MLflow that stands for one."""

import json
import os
import re
import subprocess
from pathlib import Path

from clustrum.base.errors import UserError
from clustrum.base.feedback import progress
from clustrum.base.files import from_home
from clustrum.base.secrets import conceal
from clustrum.runs.result import Result
from clustrum.store.mlflow.store import IMPATIENT, OFFLINE, Tracking
from clustrum.store.runfolder import RUN_FILE, StoredResult
from clustrum.store.sweepfolder import SWEEP_FILE, Sweep, run_folders


def locate(given: str | os.PathLike[str], store: str | None = None) -> Path:
    """Return a folder's path. `runs:/ID` is downloaded from an MLflow store into the user's cache."""
    if not str(given).startswith("runs:/"):
        return from_home(Path(given))
    if not (named := re.fullmatch(r"runs:/+([0-9a-f]{32})/?", str(given).lower())):
        raise UserError(f"{given} names no run. Write runs:/ and the 32 characters of the Run ID that MLflow shows.")
    tracking, cache = Tracking.resolve(store), _downloads()
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    progress(f"Downloading {given}")
    done = subprocess.run(
        tracking.command("clustrum.store.mlflow.download"),
        input=json.dumps([tracking.uri, named[1], str(cache)]),
        env=IMPATIENT | os.environ | OFFLINE,
        capture_output=True,
        text=True,
    )
    folder, problem = json.loads(done.stdout) if done.stdout else (None, f"It ended with status {done.returncode}.")
    if not folder:
        raise UserError(conceal(f"Cannot get {given} from {tracking.uri}. {problem}"))
    return Path(folder)


def _downloads() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("clustrum") / "runs"


def open_folder(given: str, store: str | None = None) -> Result | Sweep:
    """Return the run or the sweep in a folder. A file of it, such as its report.html, stands for the folder."""
    path = locate(given, store)
    if not path.exists():
        raise UserError(f"No such folder: {given}")
    folder = path if path.is_dir() else path.parent
    if (folder / SWEEP_FILE).exists():
        if folder.absolute().parent.name == "earlier" and not run_folders(folder):
            raise UserError(f"{given} has only what an earlier command concluded. Repeat it to bring its jobs back.")
        return Sweep(folder)
    if (folder / RUN_FILE).exists():
        return StoredResult(folder)
    inside = [record.parent for name in (RUN_FILE, SWEEP_FILE) for record in path.glob(f"*/{name}")]
    mend = f"one of those in it, such as {max(inside)}" if inside else "a folder that Clustrum wrote"
    raise UserError(f"{given} is not the folder of a run or a sweep. Give {mend}.")


def open_run(given: str, store: str | None = None) -> Result:
    """Return the run in a folder, or the best run of the sweep in it, or that of a study's first chapter."""
    opened = open_folder(given, store)
    if isinstance(opened, Result):
        return opened
    if opened.best is None and opened.chapters:
        return opened.chapters[0].run
    if opened.best is None:
        raise UserError(f"The sweep in {given} names no best run. Give one of its jobs.")
    return opened.best
