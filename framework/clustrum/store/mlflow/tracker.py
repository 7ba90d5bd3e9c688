"""Handing run folders to the writer, a process that imports MLflow while this one computes."""

import json
import logging
import os
import queue
import subprocess
import threading
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

from clustrum.base.errors import UserError
from clustrum.base.feedback import log, progress
from clustrum.base.secrets import conceal
from clustrum.store.mlflow.store import OFFLINE, Tracking


class RunOrder(NamedTuple):
    """See `Tracker.log_run`."""

    folder: str
    name: str
    is_new: bool
    sweep: str
    among: int


class SweepOrder(NamedTuple):
    """See `Tracker.log_sweep`."""

    folder: str
    is_live: bool


class Tracker:
    """Logs folders to a store, or with no store does nothing. Only `check` ever fails the work.

    Afterwards, `problem` says why anything is missing in the store, and `run` is MLflow's id for the run or sweep.
    `tags` are added to the folders' own.
    """

    def __init__(self, tracking: Tracking | None, tags: dict[str, str] | None = None) -> None:
        self.tracking = tracking
        self.problem: str | None = None
        self.run: str | None = None
        self.added = 0
        self._has_work = self._is_checked = self._is_closing = self._has_answered = False
        self._heard = threading.Event()
        self._writer = None
        if tracking is not None:
            if tracking.refusal:
                raise UserError(tracking.refusal)
            self._writer = subprocess.Popen(
                tracking.command("clustrum.store.mlflow.writer"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | OFFLINE,
                text=True,
                start_new_session=True,  # Ctrl-C must not stop it from closing the runs
            )
            # The pipe holds only so much, and jobs must not wait for a slow store.
            self._orders: queue.SimpleQueue[Any] = queue.SimpleQueue()
            threading.Thread(target=self._feed, args=(self._writer.stdin,), daemon=True).start()
            self._listener = threading.Thread(target=self._listen, args=(self._writer.stdout,), daemon=True)
            self._listener.start()
            self._orders.put([*astuple(tracking), {name: conceal(value) for name, value in (tags or {}).items()}])

    def check(self, *, wait: bool = True) -> None:
        """Refuse a store that will never take the results. One that is only down is tried until the work has ended.

        With `wait`, a server or a database is asked first, which takes the seconds that MLflow needs to load.
        """
        if self.tracking is None:
            return
        if file := self.tracking.file:
            self.problem = self.problem or _why_unwritable(file)
        elif wait:
            progress("Checking the MLflow store")
            self._heard.wait()
        if self.problem:
            raise UserError(f"MLflow cannot use {conceal(self.tracking.uri)}. {self.problem}")
        self._is_checked = True

    def log_run(
        self, folder: Path, name: str = "", *, is_new: bool = False, sweep: Path | None = None, among: int = 1
    ) -> None:
        """Log a run folder, unless the store has it. `is_new` spares the search for it.

        `sweep` is the folder of its sweep's record, if that is not the folder that it is in; `among` counts its jobs.
        """
        within = (sweep or folder.absolute().parent).absolute()
        self._order("run", RunOrder(str(folder.absolute()), name, is_new, str(within), among))

    def log_sweep(self, folder: Path, *, is_live: bool = True) -> None:
        """Start or update the parent run of a sweep folder: one that is running, unless `is_live` is false."""
        self._order("sweep", SweepOrder(str(folder.absolute()), is_live))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._writer is None:
            return
        self._is_closing = True
        self._orders.put(None)
        if not self._has_work or error is KeyboardInterrupt:
            self._writer.terminate()  # it then has a few seconds
        progress("Recording in MLflow")
        try:
            self._writer.wait()
        except KeyboardInterrupt:
            self._writer.terminate()
            self._writer.wait()
            raise
        finally:
            self._listener.join(1)
            if self._has_work and not self._has_answered:
                self.problem = f"The writer ended with status {self._writer.returncode}."
            if self._has_work and self.problem:
                mend = "All results are kept in their folder. Repeat the command, or run `clustrum sync FOLDER`."
                log.warning(f"MLflow has not taken all the results. {self.problem}\n{mend}")

    def _order(self, kind: str, order: RunOrder | SweepOrder) -> None:
        if self._writer is not None:
            self._has_work = True
            self._orders.put([kind, *order])

    def _feed(self, pipe: IO[str]) -> None:
        with suppress(BrokenPipeError), pipe:  # the writer gave up, and says why
            for order in iter(self._orders.get, None):
                print(json.dumps(order), file=pipe, flush=True)

    def _listen(self, pipe: IO[str]) -> None:
        with pipe:
            for kind, said in map(json.loads, pipe):
                if kind == "end":
                    self.added, self.run, self.problem = said
                    self._has_answered = True
                    if self.problem and self._is_checked and not self._is_closing:
                        log.warning(f"MLflow takes no more results. {self.problem}")
                elif kind == "ready":
                    self._heard.set()
                elif kind > logging.DEBUG or self._is_closing:
                    log.log(kind, said)
        self._heard.set()


def _why_unwritable(file: Path) -> str | None:
    """SQLite writes beside the file too."""
    folder = next(each for each in file.parents if os.path.exists(each))  # noqa: PTH110
    for place in (folder, *([file] if os.path.exists(file) else [])):  # noqa: PTH110
        if not os.access(place, os.W_OK) or (place == folder) != place.is_dir():
            return f"{place} cannot be written. Set tracking.uri to another place, or tracking=none."
    return None
