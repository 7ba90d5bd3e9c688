"""The writer process. It reads orders from standard input, a line each, and keeps them through an outage."""

import json
import logging
import math
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from clustrum.base.feedback import announce, log, progress
from clustrum.base.words import counted
from clustrum.store.mlflow.failures import explained, may_pass
from clustrum.store.mlflow.store import IMPATIENT, OFFLINE, TIMEOUT, Tracking
from clustrum.store.mlflow.tracker import RunOrder, SweepOrder
from clustrum.store.mlflow.watch import Watch

if TYPE_CHECKING:
    from clustrum.store.mlflow.experiment import Experiment

T = TypeVar("T")
Order = RunOrder | SweepOrder
# Seconds that a finished command waits for a store that it has never reached, and for one that may be restarting.
_PATIENCE, _PATIENCE_ONCE_REACHED = 8.0, 120.0
_GRACE, _LAST_MOMENT = 5.0, 8.0  # seconds after SIGTERM; Slurm's SIGKILL follows after 30 by default
_LARGEST_BATCH, _ENOUGH_REFUSALS = 200, 20


class Writer:
    """One thread takes orders, one watches the clock, and the main one logs."""

    def __init__(self, tracking: Tracking, tags: dict[str, str], patience: float | None) -> None:
        self._tracking, self._tags, self._patience = tracking, tags, patience
        self._waiting: deque[Order] = deque()
        self._refused: list[Order] = []
        self._experiment: Experiment | None = None
        self._watch = Watch()
        self._has_work = self._has_all_orders = self._had_outage = self._has_warned = False
        self._stopped_at = self._down_since = math.inf
        self._cause = ""  # of the outage
        self._problem: str | None = None

    def run(self) -> NoReturn:
        """Log what is ordered until the input ends, which it also does when the command is killed."""
        signal.signal(signal.SIGTERM, self._stop)
        threading.Thread(target=self._take_orders, daemon=True).start()
        threading.Thread(target=self._keep_time, daemon=True).start()
        try:
            self._log_all()
        except Exception as error:
            self._end(explained(error))
        except SystemExit:
            os._exit(1)  # Python's own exit would wait for the thread that reads the input
        self._end(self._problem)

    def _log_all(self) -> None:
        from clustrum.store.mlflow import liveness
        from clustrum.store.mlflow.access import Access
        from clustrum.store.mlflow.experiment import Experiment

        access = self._persist(lambda _: Access(self._tracking, self._watch))
        experiment = self._experiment = self._persist(lambda _: Experiment(access, self._tags))
        _say("ready", None)
        while batch := self._next_batch(experiment):
            self._log(experiment, batch)
        refused, self._refused, self._problem = self._refused, [], None
        for order in refused:  # a right may have been granted, or a proxy have refused during a restart
            if len(self._refused) < _ENOUGH_REFUSALS:
                self._log(experiment, [_in_doubt(order)])
        if experiment.stop.is_set():
            self._problem = "The command was stopped before all were logged."
        self._persist(lambda _: experiment.end_running())
        if self._had_outage and not self._problem:
            self._persist(lambda _: liveness.delete_strays(access))

    def _next_batch(self, experiment: "Experiment") -> list[Order]:
        """Return a sweep's order, or those of the jobs that have just ended. Return none at the end."""
        waiting, due = self._waiting, time.monotonic() + (1 if self._tracking.file else 0.2)
        while not experiment.stop.is_set():
            experiment.beat()
            if self._stopped_at < math.inf:  # first of all, leave no sweep running
                self._persist(lambda _: experiment.end_running())
                if sweep := next((order for order in list(waiting) if isinstance(order, SweepOrder)), None):
                    waiting.remove(sweep)
                    return [sweep]
            is_all = self._has_all_orders
            if waiting and (is_all or len(waiting) >= _LARGEST_BATCH or time.monotonic() > due):
                progress(f"Recording in MLflow: {counted(len(waiting), 'runs')} to go")
                batch = [waiting.popleft()]
                while waiting and len(batch) < _LARGEST_BATCH and _are_siblings(batch[0], waiting[0]):
                    batch.append(waiting.popleft())
                return batch
            if is_all:
                break
            time.sleep(0.02)
        return []

    def _log(self, experiment: "Experiment", batch: list[Any]) -> None:
        """What the store refuses is set aside, so that one run does not hold up the others."""

        def attempt(is_again: bool) -> None:
            if isinstance(first := batch[0], SweepOrder):
                experiment.log_sweep(Path(first.folder), is_live=first.is_live)
            else:
                experiment.log_runs([_in_doubt(order) if is_again else order for order in batch])

        try:
            self._persist(attempt)
        except Exception as error:
            if batch[1:]:
                for order in batch:
                    self._log(experiment, [_in_doubt(order)])
                return
            if not self._problem and not self._has_all_orders:
                log.warning(f"MLflow refused {Path(batch[0].folder).name}. {explained(error)}")
            self._problem = explained(error)
            self._refused += batch

    def _persist(self, attempt: Callable[[bool], T]) -> T:
        """Repeat a call, which is told whether it is a repeat, for as long as the store is down."""
        is_again = False
        while True:
            try:
                value = attempt(is_again)
            except Exception as error:
                if self._tracking.file or not may_pass(error):
                    self._down_since = math.inf
                    raise
                self._down_since, self._cause = min(self._down_since, time.monotonic()), explained(error)
                self._had_outage = is_again = True
                self._warn(self._cause)
                time.sleep(1)
            else:
                if self._has_warned:
                    announce("MLflow answers again.")
                self._down_since, self._has_warned = math.inf, False
                return value

    def _warn(self, cause: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            log.warning(f"MLflow does not answer. {cause} The work goes on, and is logged when it is back.")
            _say("ready", None)

    def _take_orders(self) -> None:
        with suppress(ValueError):  # a command that was killed may have written half a line
            for kind, *order in map(json.loads, sys.stdin):
                self._has_work = True
                self._waiting.append(RunOrder(*order) if kind == "run" else SweepOrder(*order))
        self._has_all_orders = True

    def _stop(self, *_: object) -> None:
        if not self._has_work:
            sys.exit(1)  # so that a half-made store is cleared away
        self._stopped_at = min(self._stopped_at, time.monotonic())

    def _keep_time(self) -> None:
        """Give up on a store once the user is waiting for nothing else, or time has run out."""
        while True:
            time.sleep(0.1)
            now, silence = time.monotonic(), self._watch.silence()
            if silence > (self._patience or _PATIENCE):
                self._warn(f"It has been silent for {silence:.0f} s.")
            is_expected = self._experiment or "SLURM_JOB_ID" in os.environ  # nobody waits at a batch job
            patience = self._patience or (_PATIENCE_ONCE_REACHED if is_expected else _PATIENCE)
            outage = now - max(self._down_since, self._watch.last_run)
            if self._has_all_orders and max(silence, outage) > patience:
                cause = "" if self._down_since == math.inf else f"{self._cause} "
                self._end(f"The store gave no answer in {patience:g} s. {cause}To wait longer, set {TIMEOUT}.")
            if now - self._stopped_at > _GRACE and self._experiment:
                self._experiment.stop.set()
            if now - self._stopped_at > _LAST_MOMENT:
                self._end("The command was stopped before all were logged.")

    def _end(self, problem: str | None) -> NoReturn:
        if experiment := self._experiment:
            experiment.let_go()
        _say("end", [len(experiment.added), experiment.latest, problem] if experiment else [0, None, problem])
        os._exit(0)  # unloading MLflow would keep the user waiting


class _ToTracker(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say(record.levelno, record.getMessage())


def _say(kind: str | int, said: Any) -> None:
    with suppress(BrokenPipeError):  # the command was killed
        os.write(1, json.dumps([kind, said]).encode() + b"\n")


def _are_siblings(one: Order, other: Order) -> bool:
    return isinstance(one, RunOrder) and isinstance(other, RunOrder) and one.among > 1 and one.sweep == other.sweep


def _in_doubt(order: Any) -> Any:
    """A request that failed may still have created its run."""
    return order._replace(is_new=False) if isinstance(order, RunOrder) else order


def main() -> None:
    """Read which store to use, and log to it."""
    patience = float(os.environ[TIMEOUT]) if TIMEOUT in os.environ else None
    # MLflow would repeat a request that creates a run without looking whether the first had done so.
    os.environ.update(IMPATIENT | os.environ | OFFLINE | {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"})
    sys.stdout = sys.stderr  # what libraries print is no answer
    log.addHandler(_ToTracker())
    log.setLevel(logging.DEBUG)
    uri, experiment, tags = json.loads(sys.stdin.readline())
    Writer(Tracking.resolve(uri, experiment), tags, patience).run()
