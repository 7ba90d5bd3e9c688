"""Which jobs were running when a whole command died, as when Slurm ends all ranks for one's memory."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".clustrum.running."


@contextmanager
def marked(sweep: Path, key: str) -> Iterator[None]:
    """Leave a mark for as long as a job runs. Each attempt that never ends adds its host."""
    with suppress(OSError), (sweep / f"{_PREFIX}{key}").open("a", encoding="utf-8") as mark:  # the disk may be full
        print(socket.gethostname(), file=mark)
    try:
        yield
    finally:
        clear(sweep, key)


def find(sweep: Path) -> dict[str, list[str]]:
    """Return for each marked job, by its key, the hosts of those attempts."""
    return {mark.name.removeprefix(_PREFIX): mark.read_text("utf-8").split() for mark in sweep.glob(f"{_PREFIX}*")}


def clear(sweep: Path, key: str) -> None:
    """Remove a job's mark."""
    with suppress(OSError):
        (sweep / f"{_PREFIX}{key}").unlink()
