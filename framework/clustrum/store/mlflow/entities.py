"""A record as MLflow's parameters, metrics, tags and dataset."""

import json
import uuid
from pathlib import Path
from typing import Any

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param

from clustrum.runs.job import files_of
from clustrum.runs.record import INTERRUPTED, Record

LONGEST_VALUE = 6000
ID, PARENT = "clustrum.id", "mlflow.parentRunId"  # the first ties a run to its folder, wherever that has been copied
SWEEPS = "clustrum.sweeps"  # a run has one parent, but later sweeps of its folder may reuse it
FOLDER, ARCHIVE = "clustrum.folder", "clustrum.archive"  # a job's name in its sweep, and where its files are


def params(record: Record) -> list[Param]:
    """Return the parameters, as they are typed."""
    return [Param(key, text(value)) for key, value in record.params.items()]


def metrics(record: Record) -> list[Metric]:
    """Return the scores, counts, times and curves."""
    when = int((record.ended or record.started) * 1000)
    values = record.metrics | {f"counts/{name}": count for name, count in record.counts.items()}
    values |= {f"seconds/{stage}": seconds for stage, seconds in record.seconds.items()}
    found = [Metric(name, value, when, 0) for name, value in values.items()]
    for name, curve in record.curves.items():
        key = f"{name}_curve" if name in values else name
        found += [Metric(key, value, when, step) for step, value in curve.items()]
    return found


def best_scores(best: Record) -> list[Metric]:
    """Return the scores of a sweep's best job, for the sweep's own run."""
    return [Metric(f"best/{name}", value, end(best) or 0, 0) for name, value in best.metrics.items()]


def jobs_of(sweep: str) -> str:
    """Return the query that finds the jobs of the sweep whose record has this id."""
    return f"tags.`{SWEEPS}` LIKE '%{uuid.UUID(sweep).hex}%'"


def remarks(record: Record, link: str = "") -> dict[str, str]:
    """Return the tags that hold its flags, its description and where it ran."""
    notes = [*filter(None, [record.error]), *record.notes, *record.flags.values(), *record.warnings]
    description = "\n\n".join(filter(None, [link, _as_markdown(notes)]))
    tags = {"flags": ", ".join(record.flags), "mlflow.note.content": description}
    tags |= {f"clustrum.{name}": value for name, value in record.place.items()}
    return {key: text(value) for key, value in tags.items() if value}


def status(record: Record) -> str:
    """Return MLflow's word for how it ended."""
    return "KILLED" if record.error == INTERRUPTED else record.status.upper()


def end(record: Record) -> int | None:
    """Return when it ended, in milliseconds."""
    return int((record.ended or 0) * 1000) or None


def text(value: Any) -> str:
    """Return a value as text that MLflow takes."""
    shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return shown.encode(errors="replace").decode()[:LONGEST_VALUE]  # a file's name need not be UTF-8


def _as_markdown(sentences: list[str]) -> str:
    """The UI renders a description as Markdown, and users' text must stay text."""
    escaped = ("".join(f"&#{ord(sign)};" if sign in "<>[]*_`&!#|\\" else sign for sign in line) for line in sentences)
    return "\n\n".join(escaped)


def dataset(record: Record, digest: str) -> DatasetInput:
    """Return its data, by name and content."""
    files = files_of(record.params)
    name = (
        Path(files[0]).name + (f" and {len(files) - 1} more" if files[1:] else "")
        if files
        else record.params["dataset"]
    )
    source = json.dumps({"uri": files[0] if files else name})
    profile = json.dumps({key: record.counts[key] for key in ("records_read", "documents") if key in record.counts})
    data = Dataset(text(name)[:250] or "data", digest, "local", source, profile=profile)
    return DatasetInput(data, [InputTag("mlflow.data.context", "clustering")])
