"""Dealing tasks into a few shares, which processes on any host run and answer through files."""

import json
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Self

from clustrum.runs.record import Record
from clustrum.sweeps.tasks import Task, run_task


class _Ended(Exception):
    """The command that dealt the shares has ended."""


class Shares:
    """The files of one batch. They go when its command ends, or the next begins, and that stops whoever runs them."""

    def __init__(self, tasks: Sequence[Task], most: int, home: Path) -> None:
        for earlier in home.glob("shares-*"):
            shutil.rmtree(earlier, ignore_errors=True)
        self.folder = home / f"shares-{uuid.uuid4().hex[:8]}"
        self.folder.mkdir(parents=True)
        self._read = [0] * min(most, len(tasks))  # bytes of each share's answers
        # Dealt like cards, since neighbours take about as long.
        order = sorted(range(len(tasks)), key=lambda position: tasks[position].inputs)
        for number in range(len(self)):
            share = [(position, asdict(tasks[position])) for position in order[number :: len(self)]]
            (self.folder / f"{number}.json").write_text(json.dumps(share), encoding="utf-8")
            (self.folder / f"{number}.done").touch()

    def __len__(self) -> int:
        return len(self._read)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def new_records(self) -> Iterator[tuple[int, Record]]:
        """Yield the position and the record of each task that has ended since the last call."""
        for number in range(len(self)):
            with (self.folder / f"{number}.done").open("rb") as answers:
                answers.seek(self._read[number])
                lines = [line for line in answers if line.endswith(b"\n")]
            self._read[number] += sum(map(len, lines))
            for position, record in map(json.loads, lines):
                yield position, Record.of(record)


def run_share(folder: Path, number: int) -> None:
    """Run a share's tasks. If it was requeued, go on where it was."""
    orders, answers = folder / f"{number}.json", folder / f"{number}.done"

    def end_with_command() -> None:
        if not orders.exists():  # the next command may be running the same job
            raise _Ended

    with suppress(_Ended, FileNotFoundError):
        done = answers.read_bytes().count(b"\n")
        for position, task in json.loads(orders.read_bytes())[done:]:
            record = run_task(replace(Task(**task), is_guarded=True), end_with_command)
            with answers.open("a", encoding="utf-8") as file:
                file.write(json.dumps([position, vars(record)]) + "\n")
