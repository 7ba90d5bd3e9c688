"""The app's runs. Each is the ordinary command in a process of its own, with a numbered folder under `runs/`."""

import filecmp
import json
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import psutil

from clustrum.app.folder import OWN_TABLES, Folder
from clustrum.base.errors import UserError
from clustrum.base.files import SWEEP_FILE, replacing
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
    def start(cls, folder: Folder, settings: Sequence[str], applied: Mapping[str, str] | None = None) -> "Review":
        """Review the folder's exports. The run gets its own copy of the user's tables, so that it can be repeated.

        applied: the text of some tables, which take the place of the folder's once the run has finished.
        """
        taken = [int(each.name) for each in folder.inside(RUNS).glob("*") if each.name.isdecimal()]
        review = cls(folder, max(taken, default=0) + 1)
        review.file().mkdir(parents=True)
        arguments = [*(f"./{file.name}" for file in folder.exports()), "experiment=review", *settings]
        tables = {kind: (file.suffix.lower(), file.read_bytes()) for kind, file in folder.own_tables().items()}
        tables |= {kind: (".csv", text.encode(errors="replace")) for kind, text in (applied or {}).items()}
        for kind, (suffix, content) in tables.items():
            review.file(kind + suffix).write_bytes(content)
            arguments.append(f"{OWN_TABLES[kind]}={RUNS}/{review.number}/{kind}{suffix}")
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
        was_stopped = self.file("stopped").exists() or (record and record.error == INTERRUPTED)
        return "stopped" if was_stopped or not self.error else "failed"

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
                self.file("stopped").touch()  # a library that is stopped halfway may leave a traceback in the log
                process.terminate()
                for late in psutil.wait_procs([process], PATIENCE)[1]:
                    late.kill()
                    late.wait()

    def entries(self, offered: Sequence[dict[str, Any]] = ()) -> list[dict[str, Any]]:
        """Return the steps taken and undone on its page, after adding those `offered` that are new."""
        kept = self._read("steps.json")
        if added := {entry["id"]: entry for entry in offered if entry["id"] not in kept}:
            self._write("steps.json", kept | added)
        return list((kept | added).values())

    @property
    def waiting(self) -> list[dict[str, Any]]:
        """The decisions on its page that stand, and that no finished run has applied."""
        entries = self.entries()
        done = {*self._read("applied.json").get("ids", ()), *(entry["of"] for entry in entries if "of" in entry)}
        return [entry for entry in entries if entry["id"] not in done and "of" not in entry]

    def apply(self, settings: Sequence[str], tables: Mapping[str, str]) -> "Review":
        """Start a run with the tables that its page has made, unless they would push aside what it has not seen."""
        heirs = [self.number, *self._read("applied.json").get("runs", ())]
        for kind, file in self.folder.own_tables().items():
            seen = (copy for number in heirs for copy in Review(self.folder, number).file().glob(f"{kind}.*"))
            if kind in tables and not any(filecmp.cmp(file, copy, shallow=False) for copy in seen):
                raise UserError(
                    f"The folder has a newer {file.name} than this page knows. Under Files and runs, run the review "
                    "with it: the decisions of the latest page come along. Or set it aside."
                )
        started = Review.start(self.folder, settings, tables)
        ids = [entry["id"] for entry in self.entries()]
        started._write("applies.json", {"run": self.number, "ids": ids, "tables": list(tables)})
        return started

    def hand_over(self) -> None:
        """Once a run that applies decisions has finished, make its tables the folder's, unless those are newer."""
        if not (applies := self._read("applies.json")) or self.status != "finished":
            return
        for kind in applies["tables"]:
            own = self.folder.own_tables().get(kind)
            if own is None or own.stat().st_mtime <= self.file("command.json").stat().st_mtime:
                with self.file(f"{kind}.csv").open("rb") as content:
                    self.folder.add(f"{kind}.csv", content)
        source = Review(self.folder, applies["run"])
        runs = [*source._read("applied.json").get("runs", ()), self.number]
        source._write("applied.json", {"ids": applies["ids"], "runs": runs})
        self.file("applies.json").unlink()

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
        with replacing(self.file(name)) as draft:
            draft.write_text(json.dumps(content), "utf-8")
