"""What clustering takes of time and memory, without what a process pays only once for imports and compiling."""

import ctypes
import os
import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from clustrum.base.warmup import around_loads

_STATUS, _RESET = Path("/proc/self/status"), Path("/proc/self/clear_refs")


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """End this process by SIGALRM if the block takes longer. The kernel does it, so compiled code is stopped too."""
    left = seconds

    def pause() -> None:
        nonlocal left
        left = signal.setitimer(signal.ITIMER_REAL, 0)[0] or left

    def resume() -> None:
        signal.setitimer(signal.ITIMER_REAL, left)

    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    resume()
    try:
        with around_loads(pause, resume):
            yield
    finally:
        pause()


@contextmanager
def peak_memory(found: dict[str, int]) -> Iterator[None]:
    """Enter the most bytes that the block added as `clusterer`, and the process's peak as `process`. Linux only.

    The first includes the programs that the block starts.
    """
    if (base := _restart()) is None:
        yield
        return
    most = held = process = 0

    def pause() -> None:
        nonlocal most, held, process
        now, peak = _resident()
        most, held, process = max(most, peak - (base or 0)), now - (base or 0), max(process, peak)

    def resume() -> None:
        nonlocal base
        base = (_restart() or 0) - held

    with suppress(AttributeError):  # or memory that an earlier job freed would be used again unseen
        ctypes.CDLL(None).malloc_trim(0)
    resume()
    with around_loads(pause, resume), _programs_peak() as programs:
        yield
    pause()
    found |= {"clusterer": most + max(programs), "process": process}


@contextmanager
def _programs_peak() -> Iterator[list[int]]:
    """Keep looking at the peaks of new programs. The kernel's own account of a child includes its parent's memory."""
    peaks, has_ended, earlier = [0], threading.Event(), set(_children("self"))

    def look() -> None:
        pause = 0.004
        while not has_ended.wait(pause := min(1.2 * pause, 0.05)):
            peaks[0] = max(peaks[0], sum(map(_peak_of_family, set(_children("self")) - earlier)))

    (looking := threading.Thread(target=look, daemon=True)).start()
    try:
        yield peaks
    finally:
        has_ended.set()
        looking.join()


def _children(process: str) -> list[str]:
    with suppress(OSError):  # it has ended
        return (
            Path(f"/proc/{process}/task/{os.getpid() if process == 'self' else process}/children").read_text().split()
        )
    return []


def _peak_of_family(process: str) -> int:
    own = 0
    with suppress(OSError, KeyError):
        if Path(f"/proc/{process}/cmdline").read_bytes() != Path("/proc/self/cmdline").read_bytes():  # else a fork
            own = _resident(Path(f"/proc/{process}/status"))[1]
    return own + sum(map(_peak_of_family, _children(process)))


def _restart() -> int | None:
    """Have Linux forget the process's peak so far, and return the bytes now resident."""
    try:
        _RESET.write_text("5")
    except OSError:
        return None
    return _resident()[0]


def _resident(status: Path = _STATUS) -> tuple[int, int]:
    kilobytes = dict(re.findall(r"Vm(RSS|HWM):\s*(\d+)", status.read_text(errors="replace")))
    return 1024 * int(kilobytes["RSS"]), 1024 * int(kilobytes["HWM"])
