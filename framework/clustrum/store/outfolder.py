"""Choosing the folder for a command's results, and keeping what it already holds safe."""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from clustrum.base.errors import UserError
from clustrum.base.files import LOCK_FILE, MANIFEST, RUN_FILE, SWEEP_FILE, from_home

# A folder that holds one of these before its first use is somebody's work, with which results would be mixed up.
_RESULT_NAMES = (
    *("traceback.txt", "clusters.parquet", "clusters.csv", "levels.parquet", "representatives.parquet"),
    *("summary.csv", "report.html", "tables", "figures", "exports", "best"),
)


@contextmanager
def claim(out: str | Path | None, record_file: str) -> Iterator[Path]:
    """Hold `out`, or a new folder under outputs/, for one command. It is removed again if nothing was written."""
    from filelock import FileLock, Timeout

    folder = _new_folder() if out is None else from_home(out)
    is_new = out is None or not folder.exists()
    if folder.is_file():
        raise UserError(f"out={out} is a file. Give a folder.")
    other, holds = (SWEEP_FILE, "a sweep") if record_file == RUN_FILE else (RUN_FILE, "a single run")
    if (folder / other).exists():
        raise UserError(f"{folder} holds {holds}, which is never overwritten. Choose another out.")
    if not any((folder / name).exists() for name in (record_file, MANIFEST)):
        for name in (name for name in _RESULT_NAMES if (folder / name).exists()):
            raise UserError(f"{folder} already holds {name}, which is never overwritten. Choose another out.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK_FILE)
    try:
        lock.acquire(timeout=2)  # the ranks of a killed command take a moment to end
    except Timeout:
        raise UserError(f"Another command is writing to {folder}. Wait for it, or choose another out.") from None
    try:
        yield folder
    finally:
        (folder / LOCK_FILE).unlink(missing_ok=True)
        lock.release()
        if is_new:
            with suppress(OSError):  # it is not empty
                folder.rmdir()


def _new_folder() -> Path:
    stamp = time.strftime("%Y-%m-%d_%H-%M-%S")
    for attempt in itertools.count(1):
        folder = Path("outputs") / (stamp if attempt == 1 else f"{stamp}_{attempt}")
        folder.parent.mkdir(exist_ok=True)
        with suppress(FileExistsError):  # another command started in the same second
            folder.mkdir()
            break
    return folder
