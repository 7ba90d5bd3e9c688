"""Telling whether another process has ended, and ending this one tidily when asked to."""

import os
import signal
import socket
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

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Slurm and mpiexec each send one, and tidying takes a moment
        raise KeyboardInterrupt

    is_free = threading.current_thread() is threading.main_thread() and not signal.getsignal(signal.SIGTERM)
    if is_free:
        signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        if is_free:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
