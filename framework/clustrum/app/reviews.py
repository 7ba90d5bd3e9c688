"""The app's runs. Each is the ordinary command in a process of its own, with a numbered folder under `runs/`."""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import psutil

from clustrum.app.folder import OWN_TABLES, Folder, write_whole
from clustrum.base.errors import UserError
from clustrum.base.files import SWEEP_FILE
from clustrum.report.pages import REPORT_FILE
from clustrum.runs.record import INTERRUPTED, Record

RUNS = "runs"
PATIENCE = 5  # seconds that a run has to stop by itself
# Without -P, a file in the folder could stand in for one of Python's modules.
_PROGRAM = (sys.executable, "-P", "-m", "clustrum")


class Review:
    """Its folder has the results in `review/`, the tables that it was given, its log, and its page's decisions."""

    def __init__(self, folder: Folder, number: int) -> None:
        self.folder, self.number = folder, number

    @classmethod
    def all_in(cls, folder: Folder) -> list["Review"]:
        """Return them, the latest first."""
        started = folder.inside(RUNS).glob("*/command.json")
        numbers = sorted((int(file.parent.name) for file in started if file.parent.name.isdecimal()), reverse=True)
        return [cls(folder, number) for number in numbers]

    @classmethod
    def start(cls, folder: Folder, settings: Sequence[str]) -> "Review":
        """Review the folder's exports. The run gets its own copy of the user's tables, so that it can be repeated."""
        taken = [int(each.name) for each in folder.inside(RUNS).glob("*") if each.name.isdecimal()]
        review = cls(folder, max(taken, default=0) + 1)
        review.file().mkdir(parents=True)
        arguments = [*(f"./{file.name}" for file in folder.exports()), "experiment=review", *settings]
        for kind, file in folder.own_tables().items():
            copy = shutil.copyfile(file, review.file(kind + file.suffix.lower()))
            arguments.append(f"{OWN_TABLES[kind]}={copy.relative_to(folder.path).as_posix()}")
        arguments += ["tracking=none", f"out={RUNS}/{review.number}/review"]
        with review.file("log.txt").open("wb") as log:
            # In a session of its own, it outlasts the app.
            process = psutil.Popen(
                [*_PROGRAM, *arguments],
                cwd=folder.path,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )
        review._write(
            "command.json", {"arguments": arguments, "process": process.pid, "started": process.create_time()}
        )
        return review

    def file(self, *parts: str) -> Path:
        """Return a place in its folder."""
        return self.folder.inside(RUNS, str(self.number), *parts)

    @property
    def command(self) -> str:
        """What does the same in a terminal, from the app's folder."""
        return shlex.join(["clustrum", *self._read("command.json")["arguments"]])

    @property
    def started(self) -> float:
        return self._read("command.json")["started"]

    @property
    def record(self) -> Record | None:
        return Record.read(file) if (file := self.file("review", SWEEP_FILE)).exists() else None

    @property
    def status(self) -> Literal["running", "finished", "stopped", "failed"]:
        if self._process():
            return "running"
        if self.file("review", REPORT_FILE).exists():  # even if a part has failed, which the page says
            return "finished"
        record = self.record
        return "stopped" if (record and record.error == INTERRUPTED) or not self.error else "failed"

    @property
    def step(self) -> str:
        """What it said last of its progress."""
        return next((line for line in self._log()[::-1] if not line.startswith("Warning")), "Starting")

    @property
    def error(self) -> str:
        """Why it failed."""
        lines = self._log()
        first = next((at for at, line in enumerate(lines) if line.startswith(("Error: ", "Traceback"))), len(lines))
        return " ".join(lines[first:][-6:]).removeprefix("Error: ")

    def stop(self) -> None:
        """End it, and wait until it has."""
        with suppress(psutil.NoSuchProcess):
            if process := self._process():
                process.terminate()
                for late in psutil.wait_procs([process], PATIENCE)[1]:
                    late.kill()
                    late.wait()

    def steps(self, offered: dict[str, Any] | None = None) -> dict[str, Any]:
        """Return the decisions made on its page, after taking those `offered` if they are of a later revision."""
        kept = self._read("steps.json") or {"revision": 0, "steps": []}
        if offered is None or offered["revision"] <= kept["revision"]:
            return kept
        self._write("steps.json", offered)
        return offered

    @property
    def waiting(self) -> int:
        """How many decisions its page has, if they have changed since they were applied."""
        steps = self.steps()
        return 0 if steps["revision"] == self._read("applied.json").get("revision") else len(steps["steps"])

    def mark_applied(self) -> None:
        """Note that a later run has the decisions of its page."""
        self._write("applied.json", {"revision": self.steps()["revision"]})

    def pack(self) -> Path:
        """Return its pack, which is made when it is first asked for."""
        if not (file := self.file("pack.zip")).exists():
            command = [*_PROGRAM, "pack", str(self.file("review")), "--out", str(file)]
            done = subprocess.run(command, cwd=self.folder.path, capture_output=True, text=True)
            if done.returncode:
                raise UserError(done.stderr.strip().removeprefix("Error: "))
        return file

    def _process(self) -> psutil.Process | None:
        """Its number may since have gone to another process."""
        known = self._read("command.json")
        with suppress(psutil.Error):
            process = psutil.Process(known["process"])
            if abs(process.create_time() - known["started"]) < 2 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def _log(self) -> list[str]:
        return self.file("log.txt").read_text("utf-8", errors="replace").splitlines()

    def _read(self, name: str) -> dict[str, Any]:
        return json.loads(file.read_bytes()) if (file := self.file(name)).exists() else {}

    def _write(self, name: str, content: dict[str, Any]) -> None:
        write_whole(self.file(name), json.dumps(content))
