"""What clustering takes of time and memory, without what a process pays only once for imports and compiling."""

import ctypes
import re
import signal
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
    """Enter the most bytes that the block added as `clusterer`, and the process's peak as `process`. Linux only."""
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
    with around_loads(pause, resume):
        yield
    pause()
    found |= {"clusterer": most, "process": process}


def _restart() -> int | None:
    """Have Linux forget the process's peak so far, and return the bytes now resident."""
    try:
        _RESET.write_text("5")
    except OSError:
        return None
    return _resident()[0]


def _resident() -> tuple[int, int]:
    kilobytes = dict(re.findall(r"Vm(RSS|HWM):\s*(\d+)", _STATUS.read_text(errors="replace")))
    return 1024 * int(kilobytes["RSS"]), 1024 * int(kilobytes["HWM"])
