"""Turning the user's file arguments into files, and telling whether their content has changed."""

import glob
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from clustrum.base.errors import UserError

_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx", "mlruns")
RUN_FILE, SWEEP_FILE = "run.json", "sweep.json"
EARLIER_JOBS = "earlier/jobs"  # in a sweep's folder: the jobs of commands that ran there before
MANIFEST, LOCK_FILE = ".clustrum.json", ".clustrum.lock"
_RESULTS = (RUN_FILE, SWEEP_FILE, MANIFEST, LOCK_FILE)


def expand_paths(arguments: Iterable[str | Path]) -> list[Path]:
    """Return the files that paths, folders and globs stand for: sorted, each once.

    A folder stands for all files below it, except hidden ones and Clustrum's own results.
    """
    files: dict[Path, Path] = {}
    for argument in arguments:
        path = from_home(argument)
        matches = [path] if path.exists() else [Path(match) for match in glob.glob(str(path), recursive=True)]  # noqa: PTH207
        if not matches:
            raise UserError(f"No such file or folder: {argument}")
        found = [file for match in matches for file in (_files_under(match) if match.is_dir() else [match])]
        if not found:
            raise UserError(f"The folder {argument} holds no file.")
        for file in found:
            if not file.is_file():
                raise UserError(f"{file} is not a regular file. Save its content to one, and give that.")
            files.setdefault(file.resolve(), file)
    return sorted(files.values())


def from_home(argument: str | Path) -> Path:
    """Return a path with `~` expanded, which the shell does not do after KEY=. A file called `~a` stays itself."""
    return Path(os.path.expanduser(argument))  # noqa: PTH111


def _files_under(folder: Path) -> list[Path]:
    files = []
    for path in folder.iterdir():
        if path.name.startswith((".", "~$", "mlflow.db")) or path.name.lower() in _CLUTTER:
            continue
        if path.is_file():
            files.append(path)
        elif path.is_dir() and not path.is_symlink() and not any((path / name).exists() for name in _RESULTS):
            files += _files_under(path)
    return files


def digest_files(files: Iterable[Path]) -> str:
    """Return a digest of the files' content, whatever their names and order."""
    stamped = ((file.resolve(), file.stat()) for file in files)
    return digest_of(sorted(_digest(file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stamped))


@lru_cache(maxsize=4096)
def _digest(file: Path, *_stamp: int) -> str:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from None


def digest_of(value: Any) -> str:
    """Return a digest of plain data, short enough for MLflow."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=repr).encode()).hexdigest()[:32]


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Yield where to write a file, so that a kill leaves either the old or the new."""
    (draft := file.with_name(f".{file.name}.partial")).unlink(missing_ok=True)
    yield draft
    draft.replace(file)
