"""Handing the tables and figures of a study's jobs over to its own folder, and back."""

import re
import shutil
from pathlib import Path

from clustrum.runs.chapter import Chapter
from clustrum.runs.record import Record
from clustrum.store.ownership import own_files, publishing
from clustrum.store.runfolder import StoredResult, save_exhibits
from clustrum.store.sweepfolder import Sweep


def copy_exhibits(chapter: Chapter, record: Record, folder: Path) -> None:
    """Copy a chapter's tables and figures from its run to a study's folder and record."""
    run = chapter.run
    assert run.folder is not None
    for name in chapter.exhibits:
        record.captions[chapter.prefix + name] = run.record.captions.get(name, "")
        for kind in (kind for kind in ("tables", "figures") if name in getattr(run.record, kind)):
            (folder / kind).mkdir(exist_ok=True)
            copy = _hand_over if kind == "tables" else shutil.copyfile
            for file in (run.folder / kind).glob(f"{name}.*"):
                copy(file, folder / kind / (chapter.prefix + file.name))
            if chapter.prefix + name not in getattr(record, kind):
                getattr(record, kind).append(chapter.prefix + name)


def _hand_over(file: Path, target: Path) -> None:
    """The job's name for the file will be dropped, so its content need not be written again."""
    target.unlink(missing_ok=True)  # two chapters may name one table
    try:
        target.hardlink_to(file)
    except OSError:  # not every file system has links
        shutil.copyfile(file, target)


def drop_handed_over(sweep: Sweep) -> None:
    """Delete the jobs' copies of the tables that the study's folder has. The jobs then read them there."""
    for chapter in sweep.chapters:
        assert chapter.run.folder is not None
        tables = "|".join(rf"tables/{re.escape(name)}\.\w+" for name in chapter.exhibits)
        for name in own_files(chapter.run.folder, matching=tables):
            (chapter.run.folder / name).unlink()


def take_back(run: StoredResult) -> None:
    """Give a job its own copies again, before its study's folder is written anew."""
    files = {name: run.tables.file(name) for name in run.tables}
    if away := [name for name, file in files.items() if file.exists() and not file.is_relative_to(run.folder)]:
        with publishing(run.folder) as draft:
            save_exhibits({name: run.tables[name] for name in away}, {}, draft)
