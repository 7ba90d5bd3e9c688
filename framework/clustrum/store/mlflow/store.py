"""Which MLflow store to use, and keeping the embedded one sound when it is created or moved.

MLflow has no call that changes where a store keeps its artifacts, and
importing it only to look up an experiment would delay `clustrum ui` by seconds. Hence the SQL.
"""

import itertools
import os
import re
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from clustrum.base.errors import UserError
from clustrum.base.files import from_home
from clustrum.base.secrets import confide

ARTIFACTS = "mlruns"
TAGS = "tracking.tags"
_TAG_NAME = re.compile(r"\w[\w .-]{0,249}")
_SQLITE = "sqlite:///"
_TABLES = "SELECT name FROM sqlite_master"
_OWN_FOLDER = re.compile(rf"file://.*/{ARTIFACTS}/(clustrum-[0-9a-f]+)")

# MLflow's telemetry starts at import, so these are set before any process imports it.
OFFLINE = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": "", "MLFLOW_DISABLE_AGENT_HINT": "1"}
# A server that is down should cost seconds, not MLflow's default of minutes. Printing a run's address costs a request.
TIMEOUT = "MLFLOW_HTTP_REQUEST_TIMEOUT"
IMPATIENT = {TIMEOUT: "20", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2", "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true"}


@dataclass(frozen=True)
class Tracking:
    """An MLflow store, with any local path absolute, and the experiment in it that the user named, if any."""

    uri: str
    named: str | None = None

    @classmethod
    def resolve(cls, uri: str | None = None, experiment: str | None = None) -> "Tracking":
        """Fill in what the user left out. A plain path is a SQLite file, or a folder for `mlflow.db`."""
        uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or "mlflow.db"
        if uri.startswith(_SQLITE):
            path, mark, options = uri.removeprefix(_SQLITE).partition("?")
            uri = sqlite_uri(Path(unquote(path))) + mark + options
        elif uri.startswith("file:") or ("://" not in uri and uri != "databricks"):
            is_uri = uri.startswith("file:")
            place = from_home(unquote(re.sub("^file:(//(localhost)?)?", "", uri)) if is_uri else uri)
            if place.suffix in (".db", ".sqlite", ".sqlite3"):
                uri = sqlite_uri(place)
            elif not (place / "mlflow.db").exists() and (is_uri or any(place.glob("[0-9]*/meta.yaml"))):
                uri = place.absolute().as_uri()  # MLflow's old store of plain files, which it may refuse
            else:
                uri = sqlite_uri(place / "mlflow.db")
        else:
            uri = confide(uri)
        return cls(uri, experiment or os.environ.get("MLFLOW_EXPERIMENT_NAME"))

    @property
    def experiment(self) -> str:
        """The experiment's name."""
        return self.named or "clustrum"

    @property
    def is_database(self) -> bool:
        """Whether the store is a database server, with no MLflow server in front of it."""
        return self.uri.startswith(("postgresql", "mysql", "mssql"))

    @property
    def file(self) -> Path | None:
        """The database, if the store is a SQLite file."""
        return Path(unquote(self.uri.removeprefix(_SQLITE).partition("?")[0])) if self.uri.startswith(_SQLITE) else None

    def command(self, module: str) -> list[str]:
        """Return the command that starts a module's `main`, in a process that is to use this store."""
        # MLflow loads a second sooner without pandas, which it takes for optional. Another store's plugin may not.
        lean = "import sys; sys.modules['pandas'] = None; " if self.file or self.uri.startswith("http") else ""
        quick = "from clustrum.base.machine import start_quickly; start_quickly(); "
        return [sys.executable, "-P", "-c", f"{lean}{quick}from {module} import main; main()"]

    @property
    def refusal(self) -> str | None:
        """Why this store cannot be used, where that is known beforehand."""
        if self.uri.startswith("file:") and os.environ.get("MLFLOW_ALLOW_FILE_STORE", "").lower() not in ("true", "1"):
            return (
                f"{self.uri} is a store of plain files, which MLflow has retired. "
                "Set tracking.uri to a .db file, or MLFLOW_ALLOW_FILE_STORE=true to go on using it."
            )
        return None


def read_tags(settings: Mapping[str, Any]) -> dict[str, str]:
    """Return the tags among flat settings, given as `tracking.tags.NAME=VALUE` or `tracking.tags={NAME:VALUE}`."""
    if not isinstance(tags := settings.get(TAGS) or {}, dict):
        raise UserError(f"{TAGS} needs a name for each value, as in {TAGS}.project=lemurs.")
    tags = tags | {key.removeprefix(f"{TAGS}."): value for key, value in settings.items() if key.startswith(f"{TAGS}.")}
    for name in map(str, tags):
        if not _TAG_NAME.fullmatch(name):
            raise UserError(f"MLflow takes no tag called '{name}'. Use letters, digits, spaces and _ - . in its name.")
        if name.startswith(("mlflow.", "clustrum.")) or name == "flags":
            raise UserError(f"The tag {name} is set by MLflow or by Clustrum. Give yours another name.")
    return {str(name): str(value) for name, value in tags.items() if value is not None}


def is_blank(file: Path) -> bool:
    """Say whether a store has yet to be made: its file is missing or empty."""
    if not file.exists():
        return True
    with closing(sqlite3.connect(file, timeout=60)) as store:
        return not store.execute(_TABLES).fetchone()


def sqlite_uri(file: Path) -> str:
    """Return the URI of a SQLite file, in which only `%` and `?` need escaping."""
    return _SQLITE + re.sub("[%?]", lambda sign: quote(sign[0]), str(from_home(file).absolute()))


def create_store(file: Path, initialise: Callable[[str], object], version: str) -> None:
    """Create an empty store. MLflow's migrations take over a second, so their result is kept in the user's cache."""
    from platformdirs import user_cache_path

    empty = user_cache_path("clustrum") / f"empty-mlflow-{version}.db"
    with _published(file) as draft:
        if empty.exists():
            shutil.copyfile(empty, draft)
        else:
            initialise(sqlite_uri(draft))
            with suppress(OSError), _published(empty) as kept:  # the home folder may be read-only
                shutil.copyfile(draft, kept)
        with closing(sqlite3.connect(draft)) as store, store:  # MLflow's own experiment, "Default"
            store.execute("UPDATE experiments SET artifact_location = ?", [(file.parent / ARTIFACTS / "0").as_uri()])


@contextmanager
def _published(file: Path) -> Iterator[Path]:
    """Yield a private name to write to, and then publish it, so that nobody ever opens half of a store."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".mlflow-", dir=file.parent) as private:
        yield (draft := Path(private) / file.name)
        try:
            os.link(draft, file)
        except OSError:  # another command was first, or the disk is one without links, such as exFAT
            if not file.exists():
                draft.rename(file)
            elif is_blank(file):
                _copy_into(file, draft)


def _copy_into(blank: Path, draft: Path) -> None:
    """Fill an empty file in one transaction. Replacing it could replace a store that another command has just made."""
    with closing(sqlite3.connect(draft)) as source, closing(sqlite3.connect(blank, timeout=60)) as store, store:
        store.execute("BEGIN EXCLUSIVE")
        if not store.execute(_TABLES).fetchone():
            for statement in list(source.iterdump())[1:-1]:  # without its BEGIN and COMMIT
                store.execute(statement)


def follow_move(file: Path) -> None:
    """Point a store at the artifacts beside it. MLflow keeps absolute paths, which a moved folder would break."""
    with closing(sqlite3.connect(file, timeout=60)) as store, store:
        for number, old in store.execute("SELECT experiment_id, artifact_location FROM experiments").fetchall():
            own = _OWN_FOLDER.fullmatch(old or "")
            if own and (folder := file.parent / ARTIFACTS / own[1]).is_dir() and folder.as_uri() != old:
                change = {"old": old, "new": folder.as_uri(), "number": number}
                store.execute("UPDATE experiments SET artifact_location = :new WHERE experiment_id = :number", change)
                store.execute("UPDATE runs SET artifact_uri = replace(artifact_uri, :old, :new)", change)


def experiment_names(name: str) -> Iterator[str]:
    """Yield the names to try for an experiment. One that was deleted keeps its name, and takes no runs."""
    yield name
    yield from (f"{name} ({number})" for number in itertools.count(2))


def experiment_number(file: Path, name: str) -> int | None:
    """Return the id of the experiment that runs of this name go to, if it exists."""
    with closing(sqlite3.connect(file, timeout=60)) as store:
        query = "SELECT experiment_id, lifecycle_stage FROM experiments WHERE name = ?"
        found = (store.execute(query, [each]).fetchone() or (None, "active") for each in experiment_names(name))
        return next(number for number, stage in found if stage == "active")


def runs_page(experiment: int | str, search: str) -> str:
    """Return the address, within MLflow's UI, of the runs that a search finds."""
    # Without the workflow, MLflow opens on its pages for language models.
    return f"#/experiments/{experiment}/runs?workflowType=machine_learning&searchFilter={quote(search)}"
