"""Writing run folders into one MLflow experiment, each exactly once. Any call may be repeated after an error."""

import tempfile
import threading
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from mlflow.entities import DatasetInput, Run, RunInfo, RunTag
from mlflow.exceptions import MlflowException

from clustrum.base.feedback import announce
from clustrum.base.files import RUN_FILE, SWEEP_FILE
from clustrum.runs.record import Record
from clustrum.store.mlflow import entities, liveness
from clustrum.store.mlflow.access import Access, user
from clustrum.store.mlflow.artifacts import ARCHIVES, FEW_JOBS, archives, artifacts
from clustrum.store.mlflow.bulk import Bulk
from clustrum.store.mlflow.entities import ARCHIVE, FOLDER, ID, PARENT, SWEEPS
from clustrum.store.mlflow.store import runs_page
from clustrum.store.mlflow.tracker import RunOrder
from clustrum.store.runfolder import TRACEBACK_FILE
from clustrum.store.sweepfolder import describe

_AT_ONCE = 4  # requests to a server or a database
_MOST_DATASETS = 20  # on a sweep's own run
_LOCK_FILE = ".clustrum.mlflow.lock"


@dataclass
class _Logged:
    """What matters of a run that the store has. A sweep may have 100,000."""

    info: RunInfo
    tags: dict[str, str]

    @classmethod
    def of(cls, run: Run) -> "_Logged":
        return cls(run.info, run.data.tags)

    @property
    def is_deleted(self) -> bool:
        return self.info.lifecycle_stage == "deleted"

    def is_behind(self, record: Record) -> bool:
        """Say whether it was left half-written, or is a failure that has been tried again since."""
        if self.info.status == "FAILED":
            return record.status == "finished" or (entities.end(record) or 0) > (self.info.end_time or 0)
        return self.info.status != "FINISHED" and not self.is_deleted


@dataclass
class _Parent:
    """A sweep's own run. `jobs` are those that it had before, by their records' ids."""

    run: _Logged
    record: Record
    jobs: dict[str, _Logged]
    datasets: set[str] = field(default_factory=set)


@dataclass
class _Job:
    """A run that is to be written."""

    order: RunOrder
    record: Record
    tags: dict[str, str]
    logged: _Logged | None


class Experiment:
    """An open experiment.

    added: the ids of the records that were written. latest: MLflow's id for the last sweep or single run.
    stop: set it to leave the rest of a batch unwritten.
    """

    def __init__(self, access: Access, tags: dict[str, str]) -> None:
        self.added: set[str] = set()
        self.latest: str | None = None
        self.stop = threading.Event()
        self._access, self._client, self._own_tags = access, access.client, tags
        self._bulk = access.file and Bulk.of(access.file, access.experiment, access.artifacts)
        self._parents: dict[Path, _Parent] = {}
        self._running: set[str] = set()
        self._last_beat = time.monotonic()
        self._lock: BaseFileLock | None = None
        liveness.close_abandoned(access)

    def log_sweep(self, folder: Path, *, is_live: bool = False) -> None:
        """Start a sweep's parent run, or bring it up to date. If it was deleted, only running it again restores it."""
        record = Record.read(folder / SWEEP_FILE)
        self._hold(folder)
        run = self._find(record) or self._create(record, f"{record.params.get('study')} {record.title}", {})
        logged, run_id = _Logged.of(run), run.info.run_id
        if is_live and logged.is_deleted:
            self._client.restore_run(run_id)
            logged = _Logged.of(self._client.get_run(run_id))
        if folder not in self._parents or self._parents[folder].run.is_deleted:
            jobs: dict[str, _Logged] = {}
            for job in self._access.search(entities.jobs_of(record.id)):
                if job.data.params:  # any other is looked for again, since it may be a stray copy
                    jobs[job.data.tags.get(ID, "")] = _Logged.of(job)
            self._parents[folder] = _Parent(logged, record, jobs)
        self.latest = run_id
        if logged.is_deleted:
            return
        if not is_live and record.ended and run.info.end_time == entities.end(record):
            self._retag(logged, self._users_tags(record))
            return
        jobs_page = runs_page(self._access.experiment, entities.jobs_of(record.id))
        jobs_page += "&orderByKey=tags.%60mlflow.runName%60&orderByAsc=true"  # by date, they fold under a parent
        tags = entities.remarks(record, f"[The jobs of this sweep]({jobs_page})") | self._users_tags(record)
        tags[liveness.WRITER] = liveness.sign_of_life()
        scores = entities.metrics(record)
        if record.best and (folder / "best" / RUN_FILE).exists():
            scores += entities.best_scores(Record.read(folder / "best" / RUN_FILE))
            tags["clustrum.best"] = record.best
        # MLflow's parameters cannot change, and a sweep that was resumed has them already.
        params = [param for param in entities.params(record) if param.key not in run.data.params]
        self._client.log_batch(run_id, scores, params, [RunTag(*tag) for tag in tags.items()])
        if record.status == "running":
            self._running.add(run_id)
            self._client.update_run(run_id, "RUNNING")
            self._client.log_artifact(run_id, folder / SWEEP_FILE)
        else:
            self._upload(run_id, folder, record)
            self._client.set_terminated(run_id, entities.status(record), entities.end(record))
            self._running.discard(run_id)

    def log_runs(self, orders: Sequence[RunOrder]) -> None:
        """Log one run by itself, or runs that belong to one sweep."""
        sweep = Path(orders[0].sweep)
        if sweep not in self._parents and (sweep / SWEEP_FILE).exists():
            self.log_sweep(sweep)
        if (parent := self._parents.get(sweep)) is None:
            self._hold(Path(orders[0].folder))
        elif parent.run.is_deleted:
            return
        with ThreadPoolExecutor(1 if self._access.file else _AT_ONCE) as pool:
            due = [job for job in pool.map(lambda order: self._due(order, parent), orders) if job]
            if parent:
                self._link_datasets(parent, due)
                self._pack(parent, [job for job in due if job.order.among > FEW_JOBS])
            in_bulk = [job for job in due if self._bulk and parent and not job.logged]
            list(pool.map(lambda job: self._write(job, parent), [job for job in due if job.logged] if in_bulk else due))
        if self._bulk and in_bulk:
            self._write_in_bulk(self._bulk, in_bulk)

    def beat(self) -> None:
        """Show now and then that the running sweeps are alive, even if an outage made them look dead."""
        if time.monotonic() - self._last_beat > liveness.HEARTBEAT:
            self._last_beat = time.monotonic()
            for run_id in self._running:
                with suppress(MlflowException):  # the next beat may do better
                    self._client.set_tag(run_id, liveness.WRITER, liveness.sign_of_life())
                    self._client.update_run(run_id, "RUNNING")

    def end_running(self) -> None:
        """Mark the sweeps that have not ended as killed."""
        for run_id in list(self._running):
            self._client.set_terminated(run_id, "KILLED")
            self._running.discard(run_id)

    def let_go(self) -> None:
        """Let other commands log the folder."""
        if self._lock is not None:
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
            self._lock.release()
            self._lock = None

    def _due(self, order: RunOrder, parent: _Parent | None) -> _Job | None:
        """Return what is to be written of a run. One that the store has gets only its new tags."""
        record = Record.read(Path(order.folder) / RUN_FILE)
        logged = parent.jobs.pop(record.id, None) if parent else None  # after an error, the store is asked again
        if logged is None and not order.is_new and (run := self._find(record)):
            logged = _Logged.of(run)
        tags = self._users_tags(parent.record if parent else record)
        if parent:
            sweeps = logged.tags.get(SWEEPS, "").replace(parent.record.id, "").split() if logged else []
            tags[SWEEPS] = " ".join(sorted([*sweeps[-100:], parent.record.id]))
        elif logged:
            self.latest = logged.info.run_id
        if logged and not logged.is_behind(record):
            self._retag(logged, tags)
            return None
        if parent:
            tags |= {PARENT: parent.run.info.run_id, FOLDER: Path(order.folder).name}
        return _Job(order, record, tags | entities.remarks(record), logged)

    def _link_datasets(self, parent: _Parent, jobs: Sequence[_Job]) -> None:
        for data in (data for job in jobs for data in _inputs(job.record)):
            if data.dataset.digest not in parent.datasets and len(parent.datasets) < _MOST_DATASETS:
                self._client.log_inputs(parent.run.info.run_id, [data])
                parent.datasets.add(data.dataset.digest)

    def _pack(self, parent: _Parent, jobs: Sequence[_Job]) -> None:
        """Upload the files before the runs, so that any job that MLflow lists can be opened."""
        by_folder, run_id = {Path(job.order.folder): job for job in jobs}, parent.run.info.run_id
        with tempfile.TemporaryDirectory() as scratch:
            for file, held in archives({folder: job.record for folder, job in by_folder.items()}, Path(scratch)):
                self._client.log_artifact(run_id, file, ARCHIVES)
                for folder in held:
                    by_folder[folder].tags[ARCHIVE] = f"runs:/{run_id}/{ARCHIVES}/{file.name}"

    def _write(self, job: _Job, parent: _Parent | None) -> None:
        if self.stop.is_set():
            return
        record, is_packed = job.record, ARCHIVE in job.tags
        if job.logged:
            run_id = job.logged.info.run_id
            self._clear(job.logged, job.tags)
        else:
            run_id = self._create(record, _name(job), job.tags).info.run_id
        self._client.log_batch(run_id, entities.metrics(record), entities.params(record))
        # A fourth request would say of each job only what its sweep's run says.
        is_implied = is_packed and parent is not None and _has_the_data_of(record, parent.record)
        if (inputs := _inputs(record)) and not is_implied:
            self._client.log_inputs(run_id, inputs)
        if not is_packed:
            self._upload(run_id, Path(job.order.folder), record)
        self._client.set_terminated(run_id, entities.status(record), entities.end(record))
        self.added.add(record.id)
        self.latest = self.latest if parent else run_id

    def _write_in_bulk(self, bulk: Bulk, jobs: Sequence[_Job]) -> None:
        with bulk:
            for job in jobs:
                record, folder = job.record, Path(job.order.folder)
                facts = _name(job), entities.status(record), int(record.started * 1000), entities.end(record)
                files = {} if ARCHIVE in job.tags else {name: folder / name for name in artifacts(folder, record)}
                tags = job.tags | _identity(record)
                bulk.add(facts, tags, entities.params(record), entities.metrics(record), _inputs(record), files)
        self.added.update(job.record.id for job in jobs)

    def _clear(self, logged: _Logged, tags: dict[str, str]) -> None:
        """Let a new attempt take the place of a failure. It keeps the run, since not all who may write may delete."""
        run_id = logged.info.run_id
        if logged.is_deleted:
            self._client.restore_run(run_id)
        for key in logged.tags.keys() & {"flags", "mlflow.note.content", "clustrum.slurm_job", ARCHIVE} - tags.keys():
            self._client.set_tag(run_id, key, "")
        self._client.log_batch(run_id, tags=[RunTag(*tag) for tag in tags.items()])
        if logged.info.status == "FAILED" and not logged.tags.get(ARCHIVE):
            self._access.delete_file(logged.info, TRACEBACK_FILE)

    def _retag(self, logged: _Logged, tags: dict[str, str]) -> None:
        if not logged.is_deleted and (new := [RunTag(*tag) for tag in tags.items() - logged.tags.items()]):
            self._client.log_batch(logged.info.run_id, tags=new)

    def _users_tags(self, record: Record) -> dict[str, str]:
        return {name: entities.text(value) for name, value in (record.tags | self._own_tags).items()}

    def _find(self, record: Record) -> Run | None:
        found = self._access.search(f"tags.`{ID}` = '{uuid.UUID(record.id).hex}'")
        # Of a run and a stray copy of it, the run.
        return min(found, key=lambda run: (not run.data.params, run.info.lifecycle_stage), default=None)

    def _create(self, record: Record, name: str, tags: dict[str, str]) -> Run:
        tags = tags | _identity(record) | {liveness.WRITER: liveness.sign_of_life()}
        return self._access.create_run(entities.text(name)[:250], int(record.started * 1000), tags)

    def _upload(self, run_id: str, folder: Path, record: Record) -> None:
        for name in artifacts(folder, record):
            self._client.log_artifact(run_id, folder / name, name.rpartition("/")[0] or None)

    def _hold(self, folder: Path) -> None:
        """Be the only writer of a run or sweep: that of a killed command may still be finishing."""
        if self._lock is None or Path(self._lock.lock_file).parent != folder:
            self.let_go()
            lock = FileLock(folder / _LOCK_FILE, thread_local=False)
            with suppress(OSError):  # a folder that nobody can write to has no command running in it
                try:
                    lock.acquire(timeout=2)
                except Timeout:
                    announce(f"Another command is logging {folder}. Waiting for it.")
                    lock.acquire()
                self._lock = lock


def _name(job: _Job) -> str:
    name = job.order.name or job.record.title or describe(job.record.params, ["clusterer", "dataset.files"])
    return entities.text(name)[:250]


def _identity(record: Record) -> dict[str, str]:
    return {ID: record.id, "mlflow.source.name": "clustrum", "mlflow.source.type": "LOCAL", "mlflow.user": user()}


def _inputs(record: Record) -> list[DatasetInput]:
    return [entities.dataset(record, digest)] if (digest := record.digests.get("dataset")) else []


def _has_the_data_of(job: Record, sweep: Record) -> bool:
    return all(sweep.params.get(key) == value for key, value in job.params.items() if key.startswith("dataset"))
