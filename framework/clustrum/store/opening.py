"""Opening the folder that a user names."""

from clustrum.base.errors import UserError
from clustrum.base.files import from_home
from clustrum.runs.result import Result
from clustrum.store.runfolder import RUN_FILE, StoredResult
from clustrum.store.sweepfolder import SWEEP_FILE, Sweep, run_folders


def open_folder(given: str) -> Result | Sweep:
    """Return the run or the sweep in a folder. A file of it, such as its report.html, stands for the folder."""
    path = from_home(given)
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


def open_run(given: str) -> Result:
    """Return the run in a folder, or the best run of the sweep in it."""
    opened = open_folder(given)
    if isinstance(opened, Result):
        return opened
    if opened.best is None:
        raise UserError(f"The sweep in {given} names no best run. Give one of the run folders in it.")
    return opened.best
