"""Which MLflow store to use, and keeping the embedded one sound when it is created or moved.

All SQL on MLflow's own tables is here. MLflow has no call that changes where a store keeps its artifacts, and
importing it only to look up an experiment would delay `clustrum ui` by seconds.
"""

import itertools
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from clustrum.base.files import from_home
from clustrum.base.secrets import confide

ARTIFACTS = "mlruns"
_SQLITE = "sqlite:///"
_TABLES = "SELECT name FROM sqlite_master"
_OWN_FOLDER = re.compile(rf"file://.*/{ARTIFACTS}/(clustrum-[0-9a-f]+)")

# MLflow's telemetry starts at import, so these are set before any process imports it.
OFFLINE = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": "", "MLFLOW_DISABLE_AGENT_HINT": "1"}


@dataclass(frozen=True)
class Tracking:
    """An MLflow store, with any local path absolute, and an experiment in it."""

    uri: str
    experiment: str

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
        return cls(uri, experiment or os.environ.get("MLFLOW_EXPERIMENT_NAME") or "clustrum")

    @property
    def file(self) -> Path | None:
        """The database, if the store is a SQLite file."""
        return Path(unquote(self.uri.removeprefix(_SQLITE).partition("?")[0])) if self.uri.startswith(_SQLITE) else None

    @property
    def refusal(self) -> str | None:
        """Why this store cannot be used, where that is known beforehand."""
        if self.uri.startswith("file:") and os.environ.get("MLFLOW_ALLOW_FILE_STORE", "").lower() not in ("true", "1"):
            return (
                f"{self.uri} is a store of plain files, which MLflow has retired. "
                "Set tracking.uri to a .db file, or MLFLOW_ALLOW_FILE_STORE=true to go on using it."
            )
        return None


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
