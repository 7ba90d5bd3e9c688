"""Writing run folders into one MLflow experiment, each exactly once."""

import getpass
import socket
import tempfile
import uuid
from pathlib import Path
from typing import Self

from filelock import BaseFileLock, FileLock, Timeout
from mlflow import VERSION, MlflowClient
from mlflow.entities import Run, RunTag, ViewType

from clustrum.base.errors import UserError
from clustrum.runs.record import PRIVATE_TABLE, Record
from clustrum.store.graphs import graph_files
from clustrum.store.mlflow import entities
from clustrum.store.mlflow.bulk import Bulk
from clustrum.store.mlflow.store import (
    ARTIFACTS,
    Tracking,
    create_store,
    experiment_names,
    follow_move,
    is_blank,
    runs_page,
)
from clustrum.store.mlflow.watch import Watch
from clustrum.store.ownership import own_files
from clustrum.store.runfolder import RUN_FILE
from clustrum.store.sweepfolder import SWEEP_FILE, describe

_SWEEPS = "clustrum.sweeps"  # a run has one parent, but later sweeps of its folder may reuse it
_PRIVATE_FILES = (f"tables/{PRIVATE_TABLE}.", f"tables/{PRIVATE_TABLE}-")  # the second stands beside an edited one
_STATUS = {"finished": "FINISHED", "failed": "FAILED", "running": "RUNNING"}


class Experiment:
    """An open experiment. A run's `clustrum.id` tag ties it to its folder, wherever that has been copied."""

    def __init__(self, tracking: Tracking, watch: Watch) -> None:
        if tracking.refusal:
            raise UserError(tracking.refusal)
        if tracking.uri.startswith(("postgresql", "mysql", "mssql")):
            from sqlalchemy import create_engine

            watch.over(create_engine(tracking.uri)).connect().close()  # MLflow would try for minutes
        if tracking.file is not None:
            if is_blank(tracking.file):
                create_store(tracking.file, MlflowClient, VERSION)
            follow_move(tracking.file)
        self._tracking = tracking
        client = MlflowClient(tracking.uri)
        self._client = client if tracking.file else watch.over(client)
        self._id = self._open(tracking.experiment)
        artifacts = self._client.get_experiment(self._id).artifact_location
        self._bulk = tracking.file and Bulk.of(tracking.file, self._id, artifacts)
        self._parents: dict[Path, Run] = {}
        self._unfinished: set[str] = set()
        self._lock: BaseFileLock | None = None
        self._owner = ""
        self._close_abandoned()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        try:
            self.flush()
            for run_id in self._unfinished:
                self._client.set_terminated(run_id, "KILLED")
        finally:
            self._let_go()

    def flush(self) -> None:
        """Write the runs that wait to be written together."""
        if self._bulk:
            self._bulk.flush()

    def log_sweep(self, folder: Path, *, is_live: bool = False) -> None:
        """Start a sweep's parent run, or bring it up to date. If it was deleted, only running it again restores it."""
        record = Record.read(folder / SWEEP_FILE)
        self.flush()
        self._hold(record.id)
        run = self._find(record) or self._create(record, f"{record.params.get('study')} {record.title}", {})
        if is_live and _is_deleted(run):
            self._client.restore_run(run.info.run_id)
            run = self._client.get_run(run.info.run_id)
        self._parents[folder] = run
        if _is_deleted(run) or (not is_live and record.ended and run.info.end_time == int(record.ended * 1000)):
            return
        jobs = runs_page(self._id, f"tags.`{_SWEEPS}` LIKE '%{uuid.UUID(record.id).hex}%'")
        jobs += "&orderByKey=tags.%60mlflow.runName%60&orderByAsc=true"  # by date, they would be folded under a parent
        self._fill(run, record, link=f"[The jobs of this sweep]({jobs})")
        if record.status == "running":
            self._client.update_run(run.info.run_id, "RUNNING")
            self._unfinished.add(run.info.run_id)
        else:
            self._finish(run, record, folder)
            self._unfinished.discard(run.info.run_id)

    def log_run(self, folder: Path, name: str, *, is_new: bool, sweep: Path | None = None) -> bool:
        """Log a run, as a child of a sweep: by default, of any whose folder it is in. Say whether it was added."""
        record = Record.read(folder / RUN_FILE)
        sweep = sweep or folder.parent
        if sweep not in self._parents and (sweep / SWEEP_FILE).exists():
            self.log_sweep(sweep)
        parent = self._parents.get(sweep)
        if parent is None:
            self._hold(record.id)
        run = None if is_new else self._find(record)
        if any(each is not None and _is_deleted(each) for each in (run, parent)):
            return False
        if run is not None and parent is not None:
            self._enrol(run, parent)
        if run is not None and run.info.status == _STATUS[record.status]:
            return False
        name = name or record.title or describe(record.params, ["clusterer", "dataset.files"])
        family = {"mlflow.parentRunId": parent.info.run_id, _SWEEPS: parent.data.tags["clustrum.id"]} if parent else {}
        inputs = [entities.dataset(record, digest)] if (digest := record.digests.get("dataset")) else []
        if self._bulk and parent and run is None:
            facts = (
                entities.text(name)[:250],
                _STATUS[record.status],
                int(record.started * 1000),
                entities.end(record),
            )
            tags = family | self._tags(record) | entities.remarks(record)
            files = {name: folder / name for name in _artifacts(folder, record)}
            self._bulk.add(facts, tags, entities.params(record), entities.metrics(record), inputs, files)
            return True
        run = run or self._create(record, name, family)
        self._fill(run, record)
        if inputs:
            self._client.log_inputs(run.info.run_id, inputs)
        self._finish(run, record, folder)
        return True

    def _enrol(self, run: Run, parent: Run) -> None:
        sweeps, sweep = run.data.tags.get(_SWEEPS, ""), parent.data.tags["clustrum.id"]
        if sweep not in sweeps:
            self._client.set_tag(run.info.run_id, _SWEEPS, f"{sweeps} {sweep}".strip()[-entities.LONGEST_VALUE :])

    def _open(self, name: str) -> str:
        names = experiment_names(name)
        while (found := self._client.get_experiment_by_name(name := next(names))) is not None:
            if found.lifecycle_stage == "active":
                return found.experiment_id
        file = self._tracking.file
        location = (file.parent / ARTIFACTS / f"clustrum-{uuid.uuid4().hex[:8]}").as_uri() if file else None
        try:  # the tag tells the UI that these are ordinary runs
            return self._client.create_experiment(name, location, {"mlflow.experimentKind": "custom_model_development"})
        except Exception:
            if (found := self._client.get_experiment_by_name(name)) is None:
                raise
            return found.experiment_id  # another command was first

    def _find(self, record: Record) -> Run | None:
        self.flush()
        query = f"tags.`clustrum.id` = '{uuid.UUID(record.id).hex}'"
        return next(iter(self._client.search_runs([self._id], query, ViewType.ALL, max_results=1)), None)

    def _tags(self, record: Record) -> dict[str, str]:
        own = {"clustrum.id": record.id, "clustrum.owner": self._owner, "clustrum.host": socket.gethostname()}
        return own | {"mlflow.source.name": "clustrum", "mlflow.source.type": "LOCAL", "mlflow.user": _user()}

    def _create(self, record: Record, name: str, tags: dict[str, str]) -> Run:
        tags = tags | self._tags(record)
        return self._client.create_run(self._id, int(record.started * 1000), tags, entities.text(name)[:250])

    def _fill(self, run: Run, record: Record, link: str = "") -> None:
        # MLflow's parameters cannot change, and a run that was resumed has them already.
        params = [param for param in entities.params(record) if param.key not in run.data.params]
        tags = [RunTag(*tag) for tag in entities.remarks(record, link).items()]
        self._client.log_batch(run.info.run_id, entities.metrics(record), params, tags)

    def _finish(self, run: Run, record: Record, folder: Path) -> None:
        for name in _artifacts(folder, record):
            self._client.log_artifact(run.info.run_id, str(folder / name), name.rpartition("/")[0] or None)
        self._client.set_terminated(run.info.run_id, _STATUS[record.status], entities.end(record))

    def _hold(self, owner: str) -> None:
        """Be the only writer of a run or sweep: that of a killed command may still be finishing."""
        if owner != self._owner:
            self._let_go()
            self._owner, self._lock = owner, _lock_of(owner)
            self._lock.acquire()

    def _let_go(self) -> None:
        if self._lock is not None:
            Path(self._lock.lock_file).unlink(missing_ok=True)
            self._lock.release()

    def _close_abandoned(self) -> None:
        """Mark as killed what a writer left running when it died. On a server, other hosts' runs may be alive."""
        experiments = [self._id]  # a server may hold thousands of other people's
        if self._tracking.file:
            experiments = [experiment.experiment_id for experiment in self._client.search_experiments()]
        for run in self._client.search_runs(experiments, "attributes.status = 'RUNNING'"):
            tags = run.data.tags
            if "clustrum.owner" in tags and (self._tracking.file or tags["clustrum.host"] == socket.gethostname()):
                try:
                    with _lock_of(tags["clustrum.owner"]).acquire(blocking=False):
                        self._client.set_terminated(run.info.run_id, "KILLED")
                except (Timeout, PermissionError):
                    continue


def _artifacts(folder: Path, record: Record) -> list[str]:
    """Return the files that a store may have: Clustrum's own, but for those with private text."""
    private: tuple[str, ...] = _PRIVATE_FILES
    if record.format == 1 and PRIVATE_TABLE in record.tables:  # its workbook, or a run's page, repeated that table
        private += (f"{record.params.get('study')}.xlsx",) if record.chapters else ("report",)
    graphs = graph_files(folder, record)
    return [*(name for name in own_files(folder, proven=False) if not name.startswith(private)), *graphs]


def _is_deleted(run: Run) -> bool:
    return run.info.lifecycle_stage == "deleted"


def _lock_of(owner: str) -> BaseFileLock:
    return FileLock(Path(tempfile.gettempdir()) / f"clustrum-{uuid.UUID(owner).hex}.lock")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
