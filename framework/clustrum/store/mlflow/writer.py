"""The writer process: reads orders from standard input, a line each, and answers once, at the end."""

import json
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from clustrum.base.machine import start_quickly
from clustrum.base.secrets import conceal
from clustrum.store.mlflow.store import OFFLINE, Tracking
from clustrum.store.mlflow.watch import PATIENCE, Watch

_TIMEOUT = "MLFLOW_HTTP_REQUEST_TIMEOUT"
# A server that is down should cost seconds, not MLflow's default of minutes.
_IMPATIENT = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2", "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1", _TIMEOUT: "20"}


def main() -> None:
    """Log what is ordered until the input ends, which it also does when the command is killed."""
    patience = float(os.environ.get(_TIMEOUT, PATIENCE))
    os.environ.update(_IMPATIENT | os.environ | OFFLINE)
    start_quickly()
    added, problem, watch = 0, None, Watch(patience)
    orders: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def take_orders() -> None:
        for line in sys.stdin:
            orders.put(json.loads(line))
        orders.put(None)
        watch.wait_for_silence()  # from now on, the user is waiting
        _answer(added, f"the store gave no answer in {patience:g} s. To wait longer, set {_TIMEOUT}.")

    threading.Thread(target=take_orders, daemon=True).start()
    try:
        from clustrum.store.mlflow.experiment import Experiment

        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that a half-made store is cleared away
        with Experiment(Tracking.resolve(**orders.get()), watch) as experiment:
            for order in _flushing(orders, experiment.flush):
                sweep = Path(order["sweep"]) if order["sweep"] else None
                if "run" in order:
                    added += experiment.log_run(Path(order["run"]), order["name"], is_new=order["is_new"], sweep=sweep)
                else:
                    experiment.log_sweep(Path(order["sweep"]), is_live=order["is_live"])
    except Exception as error:
        problem = conceal(str(error)).strip().partition("\n")[0][:300] or type(error).__name__
    except SystemExit:
        os._exit(1)  # Python's own exit would wait for the thread that reads the input
    _answer(added, problem)


def _flushing(orders: queue.SimpleQueue[Any], flush: Callable[[], None]) -> Iterator[Any]:
    """Yield the orders, and see that no run waits for more than a second to be written."""
    while True:
        due = time.monotonic() + 1
        with suppress(queue.Empty):
            while (left := due - time.monotonic()) > 0:
                if (order := orders.get(timeout=left)) is None:
                    return
                yield order
        flush()


def _answer(added: int, problem: str | None) -> None:
    with suppress(BrokenPipeError):  # the command was killed
        print(json.dumps([added, problem]), flush=True)
    os._exit(0)  # unloading MLflow would keep the user waiting


if __name__ == "__main__":
    main()
