"""Adding a sweep's new jobs to a SQLite store many at a time.

MLflow's client takes seven transactions and about 20 ms for a run, several times the cost of a small job. So these
rows are written directly, but only into the schema on which a test shows that they equal the client's.
"""

import shutil
import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import url2pathname

SCHEMA = "a8f7c2d654e9"  # MLflow 3.19
_INSERTS = {
    "runs": "INSERT INTO runs VALUES (?, ?, 'UNKNOWN', '', '', ?, ?, ?, ?, '', 'active', ?, ?, NULL)",
    "tags": "INSERT INTO tags VALUES (?, ?, ?)",
    "params": "INSERT INTO params VALUES (?, ?, ?)",
    "metrics": "INSERT OR IGNORE INTO metrics VALUES (?, ?, ?, ?, ?, 0)",
    "latest": "INSERT OR REPLACE INTO latest_metrics VALUES (?, ?, ?, ?, 0, ?)",
    "datasets": "INSERT OR IGNORE INTO datasets VALUES (?, ?, ?, ?, ?, ?, NULL, ?)",
    "inputs": "INSERT INTO inputs SELECT ?, 'DATASET', dataset_uuid, 'RUN', ?, 0 FROM datasets "
    "WHERE experiment_id = ? AND name = ? AND digest = ?",
    "input tags": "INSERT INTO input_tags VALUES (?, ?, ?)",
}


class Bulk:
    """The runs that are added within a `with` are written at its end, all or none."""

    def __init__(self, file: Path, experiment: str, artifacts: str) -> None:
        self._file, self._experiment, self._artifacts = file, int(experiment), artifacts
        self._rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)

    @classmethod
    def of(cls, file: Path, experiment: str, artifacts: str) -> Self | None:
        """Return the writer for an experiment, or None if only the client may write to it."""
        with closing(sqlite3.connect(file, timeout=60)) as store:
            is_known = store.execute("SELECT version_num FROM alembic_version").fetchall() == [(SCHEMA,)]
        return cls(file, experiment, artifacts) if is_known and artifacts.startswith("file:///") else None

    def add(
        self,
        facts: tuple[str, str, int, int | None],
        tags: Mapping[str, str],
        params: Sequence[Any],
        metrics: Sequence[Any],
        inputs: Sequence[Any],
        files: Mapping[str, Path],
    ) -> None:
        """Take a run: its name, status, start and end; MLflow's entities; and its files, which are copied now."""
        run, rows, (name, *course) = uuid.uuid4().hex, self._rows, facts
        artifacts = f"{self._artifacts}/{run}/artifacts"
        for place, file in files.items():
            (copy := Path(url2pathname(urlsplit(artifacts).path), place)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        rows["runs"].append((run, name, tags["mlflow.user"], *course, artifacts, self._experiment))
        rows["tags"] += [(key, value, run) for key, value in {**tags, "mlflow.runName": name}.items()]
        rows["params"] += [(param.key, param.value, run) for param in params]
        for metric in sorted(metrics, key=lambda metric: metric.step):
            rows["metrics"].append((metric.key, metric.value, metric.timestamp, run, metric.step))
            rows["latest"].append((metric.key, metric.value, metric.timestamp, metric.step, run))
        for each in inputs:
            data, link = each.dataset, uuid.uuid4().hex
            which = (self._experiment, data.name, data.digest)
            rows["datasets"].append((uuid.uuid4().hex, *which, data.source_type, data.source, data.profile))
            rows["inputs"].append((link, run, *which))
            rows["input tags"] += [(link, tag.key, tag.value) for tag in each.tags]

    def __enter__(self) -> None:
        self._rows.clear()

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            with closing(sqlite3.connect(self._file, timeout=60)) as store, store:
                for table, statement in _INSERTS.items():
                    store.executemany(statement, self._rows[table])
