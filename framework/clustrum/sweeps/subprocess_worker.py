"""Calling a function in a process of its own, which may be killed without ending the sweep.

The process is kept for the next call, with its imports and its graphs. It is started afresh and not forked, since
neither MPI nor the libraries' threads survive a fork.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import cache
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any


class Killed(Exception):
    """The process ended during a call. `status` is its exit status, or minus the signal's number."""

    def __init__(self, status: int) -> None:
        super().__init__(f"its process ended with status {status}, by a crash or for lack of memory")
        self.status = status


def call_in_subprocess(function: Callable[..., Any], *arguments: Any) -> Any:
    """Return what the function returns in the other process, or raise Killed."""
    import cloudpickle  # also takes classes that a script or a notebook defines

    process, link = _process()
    try:
        link.send((str(os.getcwd()), sys.path, cloudpickle.dumps((function, arguments))))  # noqa: PTH109
        return link.recv()
    except (EOFError, OSError):
        _process.cache_clear()
        raise Killed(process.wait()) from None
    except BaseException:
        _process.cache_clear()
        process.kill()
        raise


@cache
def _process() -> tuple[subprocess.Popen, Connection]:
    ours, theirs = Pipe()
    with theirs:
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({theirs.fileno()})"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[theirs.fileno()])
    atexit.register(process.kill)
    return process, ours


def serve(descriptor: int) -> None:
    """Answer calls until the caller ends, which closes our standard input."""

    def end_with_caller() -> None:
        os.read(0, 1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller decides
    threading.Thread(target=end_with_caller, daemon=True).start()
    link = Connection(descriptor)
    while True:
        try:
            folder, sys.path[:], call = link.recv()
        except EOFError:
            return
        os.chdir(folder)
        function, arguments = pickle.loads(call)
        link.send(function(*arguments))
