"""The Record: what run.json and sweep.json hold."""

from __future__ import annotations

import json
import time
import uuid
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from clustrum.base.errors import UserError
from clustrum.base.secrets import conceal

FORMAT = 2
# Abstracts, addresses and a user's own columns are licensed or private. They stand in this table, which stays in the
# user's folder: no page, workbook or tracking store gets it.
PRIVATE_TABLE = "corpus"
INTERRUPTED = "Interrupted."  # the error of a sweep that Ctrl-C or SIGTERM stopped


@dataclass
class Record:
    """The facts of one run or sweep. docs/run-folders.md describes each key."""

    format: int = FORMAT
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    key: str = ""
    title: str = ""
    status: Literal["running", "finished", "failed"] = "finished"
    error: str | None = None
    params: dict[str, Any] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    analysed: list[str] = field(default_factory=list)
    given: list[str] = field(default_factory=list)
    found: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    curves: dict[str, dict[int, float]] = field(default_factory=dict)
    flags: dict[str, str] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    facts: dict[str, dict[str, Any]] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    memory: dict[str, int] = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    evidence: dict[str, dict[str, Any]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    figures: list[str] = field(default_factory=list)
    captions: dict[str, str] = field(default_factory=dict)
    runs: list[str] = field(default_factory=list)
    best: str | None = None
    chapters: list[dict[str, Any]] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)
    in_memory: bool = False
    versions: dict[str, str] = field(default_factory=dict)
    imported: dict[str, str] = field(default_factory=dict)
    command: str | None = None
    skipped: list[str] = field(default_factory=list)
    lead: list[str] = field(default_factory=list)
    place: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    started: float = field(default_factory=time.time)
    ended: float | None = None
    working_folder: str = field(default_factory=lambda: str(Path.cwd()))

    @property
    def timed_out(self) -> bool:
        """Whether the job was stopped at the sweep's time limit. Its status is then "failed"."""
        return "time_limit" in self.flags

    def hide_secrets(self) -> None:
        """Take environment values and credentials out of every text, before a report or a file can show them."""
        vars(self).update(_concealed(vars(self)))

    def write(self, file: Path) -> None:
        """Write the record, with no secret in it."""
        self.hide_secrets()
        file.write_text(json.dumps(vars(self), indent=2, allow_nan=False) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, file: Path) -> Record:
        """Read a record that this or an earlier version wrote."""
        try:
            stored = json.loads(file.read_text(encoding="utf-8"))
            stored_format = stored["format"]
        except FileNotFoundError:
            raise UserError(f"{file.parent} holds no {file.name}. Give a folder that Clustrum wrote.") from None
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{file} is damaged: {error}") from None
        if stored_format not in range(1, FORMAT + 1):
            raise UserError(f"{file} has format {stored_format}, and this Clustrum reads up to {FORMAT}. Upgrade it.")
        record = cls.of(stored)
        # These become the names of files, and a folder may come from someone else.
        names = [*record.tables, *record.figures, *record.runs, record.best, record.params.get("study")]
        names += [each.get(key) for each in record.chapters for key in ("prefix", "map")]
        for name in (name for name in map(str, names) if name == ".." or {"/", "\\"} & set(name)):
            raise UserError(f"{file} is damaged: it names '{name}', which is outside its folder.")
        return record

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Record:
        """Return the record that was written as this JSON."""
        record = cls(**{each.name: stored[each.name] for each in fields(cls) if each.name in stored})
        record.curves = {name: {int(step): y for step, y in curve.items()} for name, curve in record.curves.items()}
        return record


def _concealed(value: Any) -> Any:
    if isinstance(value, dict):
        return {_concealed(key): _concealed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_concealed(item) for item in value]
    return conceal(value) if isinstance(value, str) else value
