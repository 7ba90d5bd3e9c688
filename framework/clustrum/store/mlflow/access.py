"""Opening an experiment that this user may write to, and creating runs and files in it."""

import getpass
import os
import re
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mlflow import VERSION, MlflowClient
from mlflow.entities import Experiment, Run, RunInfo, ViewType
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from sqlalchemy import create_engine, text

from clustrum.base.errors import UserError
from clustrum.base.feedback import announce
from clustrum.store.mlflow.failures import explained, http_status, may_pass
from clustrum.store.mlflow.store import ARTIFACTS, Tracking, create_store, experiment_names, follow_move, is_blank
from clustrum.store.mlflow.watch import Watch

# Where MLflow puts a database's artifacts by default: in the working folder of whoever made the experiment.
_SOMEONES_FOLDER = re.compile(rf"(file://)?/.*/{ARTIFACTS}/\d+")
_ORDINARY_RUNS = {"mlflow.experimentKind": "custom_model_development"}  # else the UI expects a language model's


class Access:
    """A client, and the experiment to which it has shown that it can write runs and files."""

    def __init__(self, tracking: Tracking, watch: Watch) -> None:
        self.file, self._uri, self._watch = tracking.file, tracking.uri, watch
        self._database = create_engine(tracking.uri, pool_pre_ping=True) if tracking.is_database else None
        if self._database:
            watch.over(self._database).connect().close()  # MLflow would try for minutes
        if self.file:
            if is_blank(self.file):
                create_store(self.file, MlflowClient, VERSION)
            follow_move(self.file)
        client = MlflowClient(tracking.uri)
        self.client = client if self.file else watch.over(client)
        experiment = self._writable(tracking)
        self.experiment, self.artifacts = experiment.experiment_id, experiment.artifact_location
        self._keeps_files_here = bool(self._database and _SOMEONES_FOLDER.fullmatch(self.artifacts))
        if self._keeps_files_here:
            own = Path.cwd() / ARTIFACTS / self.experiment
            if str(own) != self.artifacts.removeprefix("file://"):
                announce(f"MLflow's files go to {own}, not to {self.artifacts}, which may be another user's folder.")
            self.artifacts = own.as_uri()
        if not self.file and not tracking.uri.startswith("databricks"):  # which takes files only within a run
            self._check_files()

    def create_run(self, name: str, started: int, tags: dict[str, str]) -> Run:
        """Start a run."""
        run = self.client.create_run(self.experiment, started, tags, name)
        if self._database and self._keeps_files_here:  # MLflow has no call for it
            change = {"run": run.info.run_id, "place": f"{self.artifacts}/{run.info.run_id}/artifacts"}
            with self._watch.over(self._database).connect() as link:
                link.execute(text("UPDATE runs SET artifact_uri = :place WHERE run_uuid = :run"), change)
                link.commit()
        return run

    def delete_file(self, run: RunInfo, name: str) -> None:
        """Delete one of a run's files, if it has it and this user may."""
        with suppress(Exception):  # each kind of storage has errors of its own
            self._watch.over(get_artifact_repository(run.artifact_uri, self._uri)).delete_artifacts(name)

    def search(self, query: str) -> Iterator[Run]:
        """Yield the experiment's runs that a query finds, the deleted ones too."""
        return search(self.client, [self.experiment], query, ViewType.ALL)

    def _writable(self, tracking: Tracking) -> Experiment:
        """On a server with accounts, an experiment belongs to its first user."""
        own = f"{tracking.experiment}-{user()}"
        for name in [tracking.named] if tracking.named else [tracking.experiment, own]:
            try:
                experiment = self._open(name)
                if not self.file:  # it takes the same right as a new run, and leaves less behind
                    self.client.set_experiment_tag(experiment.experiment_id, "mlflow.source.name", "clustrum")
            except MlflowException as error:
                if http_status(error) != 403:
                    raise
                refusal = explained(error)
            else:
                if name == own:
                    announce(f"The MLflow experiment {tracking.experiment} is another user's, so yours is {own}.")
                return experiment
        mend = "Ask its owner for the right to edit it, or name another with tracking.experiment=NAME."
        raise UserError(f"You may not write to the experiment {name}. {mend} The server said: {refusal}")

    def _open(self, name: str) -> Experiment:
        names = experiment_names(name)
        while (found := self.client.get_experiment_by_name(name := next(names))) is not None:
            if found.lifecycle_stage == "active":
                return found
        place = (self.file.parent / ARTIFACTS / f"clustrum-{uuid.uuid4().hex[:8]}").as_uri() if self.file else None
        try:
            return self.client.get_experiment(self.client.create_experiment(name, place, _ORDINARY_RUNS))
        except MlflowException:
            if (found := self.client.get_experiment_by_name(name)) is None:
                raise
            return found  # another command was first

    def _check_files(self) -> None:
        """They may go to another service, such as S3, with a driver and rights of its own."""
        with tempfile.TemporaryDirectory() as folder:
            (probe := Path(folder) / f".clustrum-{re.sub(r'[^A-Za-z0-9]', '', user())}").write_text("Writable.\n")
            try:
                self._watch.over(get_artifact_repository(self.artifacts, self._uri)).log_artifact(probe)
            except Exception as error:
                if may_pass(error) and not self._database:
                    raise
                raise UserError(f"Its files go to {self.artifacts}, which takes none. {explained(error)}") from None


def search(client: MlflowClient, experiments: list[str], query: str, view: int = ViewType.ACTIVE_ONLY) -> Iterator[Run]:
    """Yield all the runs that a query finds, page after page."""
    token = None
    while True:
        yield from (page := client.search_runs(experiments, query, view, max_results=500, page_token=token))
        if not (token := page.token):
            return


def user() -> str:
    """Return the name under which this user's runs are listed."""
    try:
        return os.environ.get("MLFLOW_TRACKING_USERNAME") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
