"""Calling a function in a process of its own, which may be killed without ending the sweep.

The process is kept for the next call, with its imports and its graphs. It is started afresh and not forked, since
neither MPI nor the libraries' threads survive a fork.
"""

import atexit
import importlib
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from clustrum.base.machine import start_quickly
from clustrum.base.processes import leave_stopping_to_leader
from clustrum.base.secrets import Discreet


class Killed(Exception):
    """The process ended during a call. `status` is its exit status, or minus the signal's number."""

    def __init__(self, status: int) -> None:
        names = {each.value: each.name for each in signal.Signals}
        super().__init__(f"was ended by {names[-status]}" if -status in names else f"ended with status {status}")
        self.status = status


def call_in_subprocess(function: Callable[[Any], Any], argument: Any, meanwhile: Callable[[], None]) -> Any:
    """Return what the function returns in the other process, or raise Killed. `meanwhile` is called every second."""
    import cloudpickle  # also takes classes that a script or a notebook defines

    call = cloudpickle.dumps((function, argument))
    if start()[0].poll() is not None:  # it died while it was idle, which is not this call's fault
        start.cache_clear()
    process, link = start()
    try:
        link.send((str(os.getcwd()), sys.path, call))  # noqa: PTH109
        while not link.poll(1):
            if process.poll() is not None:  # a child of its own may hold the link open
                raise EOFError
            meanwhile()
        return link.recv()
    except (EOFError, OSError):
        status = process.wait()
        _discard(process)
        raise Killed(status) from None
    except BaseException:
        _discard(process)
        raise


def _discard(process: subprocess.Popen) -> None:
    """End it, with any program that it started."""
    start.cache_clear()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


@cache
def start() -> tuple[subprocess.Popen, Connection]:
    """Return the process and the link to it. Call this early, and it gets ready meanwhile."""
    ours, theirs = Pipe()
    with theirs:
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({theirs.fileno()})"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[theirs.fileno()], process_group=0)
    atexit.register(process.kill)
    return process, ours


def serve(descriptor: int) -> None:
    """Answer calls until the caller ends, which closes our standard input."""
    import fcntl

    def end_with_caller() -> None:
        os.read(0, 1)
        os._exit(0)

    leave_stopping_to_leader()
    threading.Thread(target=end_with_caller, daemon=True).start()
    # On Linux the closing then sends a fatal SIGIO too, which reaches compiled code and any program that it started.
    fcntl.fcntl(0, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
    start_quickly()
    sys.stderr = Discreet(sys.stderr)
    for library in ("polars", "scipy.sparse"):  # every job needs them
        importlib.import_module(library)
    link = Connection(descriptor)
    while True:
        try:
            folder, sys.path[:], call = link.recv()
        except EOFError:
            return
        os.chdir(folder)
        function, argument = pickle.loads(call)
        answer = function(argument)
        sys.stdout.flush()  # this process ends by a signal
        link.send(answer)
