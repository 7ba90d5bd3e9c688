"""Handing run folders to the writer, a process that imports MLflow while this one computes."""

import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, Self

from clustrum.base.feedback import log, progress
from clustrum.store.mlflow.store import OFFLINE, Tracking


class Tracker:
    """Logs folders to a store, or with no store does nothing. It never fails the work: see `problem` afterwards."""

    def __init__(self, tracking: Tracking | None) -> None:
        self.tracking = tracking
        self.problem: str | None = None
        self.added = 0
        self._has_work = False
        self._writer = None
        if tracking is not None:
            self._writer = subprocess.Popen(
                [sys.executable, "-P", "-m", "clustrum.store.mlflow.writer"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | OFFLINE,
                text=True,
                start_new_session=True,  # Ctrl-C must not stop it from closing the runs
            )
            # The pipe holds only so much, and jobs must not wait for a slow store.
            self._orders: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
            threading.Thread(target=self._feed, args=(self._writer.stdin,), daemon=True).start()
            self._orders.put(asdict(tracking))

    def log_run(self, folder: Path, name: str = "", *, is_new: bool = False, sweep: Path | None = None) -> None:
        """Log a run folder, unless the store has it. `is_new` spares the search for it.

        `sweep` is the folder of its sweep's record, if that is not the folder that it is in.
        """
        within = sweep and str(sweep.absolute())
        self._order({"run": str(folder.absolute()), "name": name, "is_new": is_new, "sweep": within})

    def log_sweep(self, folder: Path, *, is_live: bool = True) -> None:
        """Start or update the parent run of a sweep folder: one that is running, unless `is_live` is false."""
        self._order({"sweep": str(folder.absolute()), "is_live": is_live})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if self._writer is None:
            return
        self._orders.put(None)
        if not self._has_work:
            self._writer.terminate()
        progress("Recording in MLflow")
        assert self._writer.stdout is not None
        with self._writer.stdout as answer:
            lines = answer.read().splitlines()
        if self._writer.wait() == 0 and lines:
            self.added, self.problem = json.loads(lines[-1])
        elif self._has_work:
            self.problem = f"the writer ended with status {self._writer.returncode}"
        if self.problem and self._has_work:
            mend = "The results are kept in their folder; log them later with `clustrum sync FOLDER`."
            log.warning(f"MLflow did not take the results: {self.problem}\n{mend}")

    def _order(self, order: dict[str, Any]) -> None:
        if self._writer is not None:
            self._has_work = True
            self._orders.put(order)

    def _feed(self, pipe: IO[str]) -> None:
        with suppress(BrokenPipeError), pipe:  # the writer gave up, and says why
            for order in iter(self._orders.get, None):
                print(json.dumps(order), file=pipe, flush=True)
