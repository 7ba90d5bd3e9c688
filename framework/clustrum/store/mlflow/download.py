"""Making a run in MLflow a folder again. It runs as a process of its own, which keeps MLflow out of the user's."""

import json
import os
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Run

from clustrum.base.errors import UserError
from clustrum.base.files import RUN_FILE, SWEEP_FILE, digest_of
from clustrum.runs.record import Record
from clustrum.store.graphs import graph_names
from clustrum.store.mlflow.access import search
from clustrum.store.mlflow.artifacts import ARCHIVE_NAME, ARCHIVES
from clustrum.store.mlflow.entities import ARCHIVE, FOLDER, ID, PARENT, SWEEPS, jobs_of
from clustrum.store.mlflow.failures import explained, http_status
from clustrum.store.mlflow.store import Tracking, follow_move, is_blank
from clustrum.store.ownership import copy_own, publishing
from clustrum.store.sweepfolder import folder_name, folder_number


def download(tracking: Tracking, run_id: str, cache: Path) -> Path:
    """Return a folder with the run or the sweep. A job gets as much of its sweep around it as it needs."""
    if tracking.file:
        if is_blank(tracking.file):
            raise UserError("There is no such store. Name yours in MLFLOW_TRACKING_URI or tracking.uri.")
        follow_move(tracking.file)
    client = MlflowClient(tracking.uri)
    run = client.get_run(run_id)
    if ID not in run.data.tags:
        raise UserError("Clustrum did not make that run.")
    is_job = PARENT in run.data.tags
    top = client.get_run(run.data.tags[PARENT]) if is_job else run
    jobs = [run] if is_job else []
    if not is_job and "study" in run.data.params:
        experiment = [run.info.experiment_id]
        jobs = list(search(client, experiment, jobs_of(run.data.tags[ID])))
        jobs += [job for job in search(client, experiment, f"tags.`{PARENT}` = '{run.info.run_id}'") if _is_first(job)]
        jobs = [job for job in jobs if job.info.status in ("FINISHED", "FAILED")]
    state = digest_of([(each.info.run_id, each.info.status, each.info.end_time) for each in (top, *jobs)])
    folder = cache / f"{run.info.run_id}-{state[:8]}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            _Download(client, Path(scratch)).fill(draft := Path(scratch) / "draft", top, jobs, is_whole=not is_job)
            if not folder.exists():  # another command may have been first
                draft.rename(folder)
    return next(folder.glob(f"*/{RUN_FILE}")).parent if is_job else folder


def _is_first(job: Run) -> bool:
    """The first release tied a job to its sweep by the parent alone."""
    return SWEEPS not in job.data.tags


class _Download:
    def __init__(self, client: MlflowClient, scratch: Path) -> None:
        self._client, self._scratch = client, scratch

    def fill(self, folder: Path, top: Run, jobs: Sequence[Run], *, is_whole: bool) -> None:
        """Lay out the files as they were, but for the private ones that MLflow never had."""
        names = list(self._names(top))
        if is_whole and not {RUN_FILE, SWEEP_FILE} & set(names):
            raise UserError(f"Its files are not in {top.info.artifact_uri}, or you cannot read them there.")
        self._publish(top, [name for name in names if is_whole or name == SWEEP_FILE], folder)
        sweep = Record.read(folder / SWEEP_FILE) if SWEEP_FILE in names else Record()
        places = _places(jobs, sweep.runs)
        archived: dict[str, list[str]] = {}
        for job in jobs:
            if archive := job.data.tags.get(ARCHIVE):
                archived.setdefault(archive, []).append(places[job.info.run_id])
            else:
                self._publish(job, list(self._names(job)), folder / places[job.info.run_id])
            if not archive and not (folder / places[job.info.run_id] / RUN_FILE).exists():
                raise UserError(f"Its files are not in {job.info.artifact_uri}, or you cannot read them there.")
        for archive, held in archived.items():
            self._unpack(archive, held, folder)
        if not is_whole:
            graphs = graph_names(Record.read(folder / places[jobs[0].info.run_id] / RUN_FILE))
            needed = [name for name in names if name in graphs or (sweep.chapters and name.startswith("tables/"))]
            self._publish(top, needed, folder)
        elif sweep.best in places.values():
            copy_own(folder / str(sweep.best), folder / "best")

    def _names(self, run: Run, below: str | None = None) -> Iterator[str]:
        for file in self._client.list_artifacts(run.info.run_id, below):
            if not file.is_dir:
                yield file.path
            elif file.path != ARCHIVES:
                yield from self._names(run, file.path)

    def _publish(self, run: Run, names: Sequence[str], folder: Path) -> None:
        with publishing(folder) as draft, ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda name: self._client.download_artifacts(run.info.run_id, name, str(draft)), names))

    def _unpack(self, archive: str, jobs: Sequence[str], folder: Path) -> None:
        if not (named := ARCHIVE_NAME.fullmatch(archive)):
            raise UserError(f"Its tag {ARCHIVE} has been changed.")
        with zipfile.ZipFile(self._client.download_artifacts(named[1], named[2], str(self._scratch))) as packed:
            wanted = [name for name in packed.namelist() if name.partition("/")[0] in jobs]
            packed.extractall(self._scratch / "unpacked", wanted)
        for job in jobs:
            with publishing(folder / job) as draft:
                shutil.copytree(self._scratch / "unpacked" / job, draft, dirs_exist_ok=True)


def _places(jobs: Sequence[Run], listed: Sequence[str]) -> dict[str, str]:
    """Return the name of each job's folder. Earlier releases logged none, but made it from the run's name."""
    places = {job.info.run_id: name for job in jobs if _is_job_folder(name := job.data.tags.get(FOLDER, ""))}
    free = sorted(set(filter(_is_job_folder, listed)) - set(places.values()))
    # Of two attempts at a job, the later one finished.
    others = [job for job in jobs if job.info.run_id not in places]
    for number, job in enumerate(sorted(others, key=lambda job: (job.info.status != "FINISHED", job.info.start_time))):
        named = (each for each in free if each == folder_name(folder_number(Path(each)), job.info.run_name))
        places[job.info.run_id] = name = next(named, folder_name(len(listed) + len(jobs) + number, job.info.run_name))
        if name in free:
            free.remove(name)
    return places


def _is_job_folder(name: str) -> bool:
    """The name comes from whoever wrote the run, so it must lead nowhere else."""
    return Path(name).name == name and folder_number(Path(name)) >= 0


def main() -> None:
    """Read the store, the id and the cache from standard input, and answer with the folder or the problem."""
    uri, run_id, cache = json.load(sys.stdin)
    answer, sys.stdout = sys.stdout, sys.stderr
    try:
        said = [str(download(Tracking.resolve(uri), run_id, Path(cache))), None]
    except Exception as error:
        said = [None, "It has no run of that id." if http_status(error) == 404 else explained(error)]
    print(json.dumps(said), file=answer, flush=True)
    os._exit(0)  # unloading MLflow would keep the user waiting
