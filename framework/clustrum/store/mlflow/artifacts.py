"""Which files of a folder a store gets, and the archives in which a large sweep's jobs travel together."""

import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from clustrum.base.files import digest_of
from clustrum.runs.record import PRIVATE_TABLE, Record
from clustrum.store.graphs import graph_files
from clustrum.store.ownership import own_files

# In a larger sweep, a folder and three requests for each job's files would cost more than most jobs.
FEW_JOBS = 20
ARCHIVES = "jobs"  # among the artifacts of the sweep's run
ARCHIVE_NAME = re.compile(rf"runs:/(\w+)/({ARCHIVES}/\w+\.zip)")
_FULL_ARCHIVE = 16_000_000  # bytes, since whoever wants one job downloads its whole archive
_PRIVATE_FILES = (f"tables/{PRIVATE_TABLE}.", f"tables/{PRIVATE_TABLE}-")  # the second stands beside an edited one


def artifacts(folder: Path, record: Record) -> list[str]:
    """Return the files that a store may have: Clustrum's own, but for those with private text."""
    private: tuple[str, ...] = _PRIVATE_FILES
    if record.format == 1 and PRIVATE_TABLE in record.tables:  # its workbook, or a run's page, repeated that table
        private += (f"{record.params.get('study')}.xlsx",) if record.chapters else ("report",)
    graphs = graph_files(folder, record)
    return [*(name for name in own_files(folder, proven=False) if not name.startswith(private)), *graphs]


def archives(jobs: Mapping[Path, Record], scratch: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Pack the jobs' folders, and yield each archive with the folders that it holds."""
    waiting = list(jobs)
    while waiting:
        file, held, size = scratch / f"{digest_of([(jobs[each].id, jobs[each].ended) for each in waiting])}.zip", [], 0
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            while waiting and size < _FULL_ARCHIVE:
                held.append(folder := waiting.pop(0))
                for name in artifacts(folder, jobs[folder]):
                    archive.write(folder / name, f"{folder.name}/{name}")
                    size += (folder / name).stat().st_size
        yield file, held
        file.unlink()
