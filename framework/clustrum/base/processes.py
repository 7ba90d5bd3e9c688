"""Telling whether another process has ended, and ending this one tidily when asked to."""

import _thread
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path


def this_process() -> str:
    """Return a name for this process that no other has, on any host or in any container."""
    return f"{_numbering()}/{os.getpid()}"


def has_ended(process: str) -> bool:
    """Say whether a process is known to have ended. Of one on another host, nothing is known."""
    import psutil

    numbering, _, number = process.rpartition("/")
    if not numbering or numbering != _numbering() or not number.isdigit():
        return False
    try:
        return psutil.Process(int(number)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error:  # /proc may hide other users' processes
        return not psutil.pid_exists(int(number))


@cache
def _numbering() -> str:
    """Processes share their numbers if they share a boot and a namespace. Equal host names prove neither."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot}/{Path('/proc/self/ns/pid').stat().st_ino}"
    except OSError:
        return ""


def this_place(rank: int = 0) -> dict[str, str]:
    """Return the host, the rank and any Slurm job, which an array's element has as `squeue` shows it."""
    array, element = os.getenv("SLURM_ARRAY_JOB_ID"), os.getenv("SLURM_ARRAY_TASK_ID")
    job = f"{array}_{element}" if array else os.getenv("SLURM_JOB_ID")
    return {"host": socket.gethostname(), "rank": str(rank)} | ({"slurm_job": job} if job else {})


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    """Take SIGTERM for Ctrl-C, unless the program has its own use for it."""
    is_free = threading.current_thread() is threading.main_thread() and not signal.getsignal(signal.SIGTERM)
    usual_hook = sys.unraisablehook

    def repeat_if_dropped(dropped: "sys.UnraisableHookArgs") -> None:
        """Python drops what is raised in a finalizer such as `__del__`, and the program would run on."""
        if dropped.exc_type is KeyboardInterrupt and signal.getsignal(signal.SIGTERM) is _outlast:
            signal.signal(signal.SIGTERM, _interrupt)
            threading.Timer(0.05, _thread.interrupt_main, [signal.SIGTERM]).start()  # once the finalizer is over
        else:
            usual_hook(dropped)

    if is_free:
        signal.signal(signal.SIGTERM, _interrupt)
        sys.unraisablehook = repeat_if_dropped
    try:
        yield
    finally:
        if is_free:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            sys.unraisablehook = usual_hook


def leave_stopping_to_leader() -> None:
    """Outlast Ctrl-C and SIGTERM, which reach every process. The leader closes the sweep first, and then ends this."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _outlast)


@contextmanager
def finishing() -> Iterator[None]:
    """Let SIGTERM wait until the block has ended."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) is not _interrupt:
        yield
        return
    came = []
    signal.signal(signal.SIGTERM, lambda *_: came.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, _interrupt)
    if came:
        signal.raise_signal(signal.SIGTERM)


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGTERM, _outlast)  # Slurm and mpiexec each send one, and tidying takes a moment
    raise KeyboardInterrupt


def _outlast(*_: object) -> None:
    """Unlike an ignored signal, this is not passed on to the programs that a plugin starts."""


def _die_of_sigterm_again() -> None:
    """`multiprocessing` ends its forked workers by SIGTERM."""
    if signal.getsignal(signal.SIGTERM) in (_interrupt, _outlast):
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_die_of_sigterm_again)
