"""The ranks as MPI joins them."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from mpi4py import MPI

_LONGEST_NAP = 0.004  # seconds; a blocking receive would spin on a core that another rank needs


class MpiWorld:
    """All ranks that `mpiexec` or `srun` started."""

    def __init__(self) -> None:
        self._world = MPI.COMM_WORLD
        self.rank, self.size = self._world.rank, self._world.size
        self._sending: list[MPI.Request] = []
        self._world.barrier()
        _unlink_shared_memory()

    def allgather(self, value: Any) -> list[Any]:
        """Return every rank's value."""
        return self._world.allgather(value)

    def send(self, message: Any, rank: int) -> None:
        """Start to send, without waiting for a rank that is busy."""
        if len(self._sending) > 2 * self.size:
            self.flush(0)
        with suppress(MPI.Exception):  # it has died, which the pool will see
            self._sending.append(self._world.isend(message, rank))

    def flush(self, patience: float) -> bool:
        """Wait at most these seconds until all is sent, and say whether it is."""

        def is_sent() -> bool:
            self._sending = [request for request in self._sending if not _has_ended(request)]
            return not self._sending

        return _wait_until(is_sent, patience)

    def receive(self, patience: float) -> tuple[int, Any] | None:
        """Return the next message's sender and the message, or None if none comes within these seconds."""
        status = MPI.Status()
        # The first probe may only fetch what has arrived.
        if not _wait_until(lambda: any(self._world.iprobe(status=status) for _ in range(2)), patience):
            return None
        return status.source, self._world.recv(source=status.source)

    def abort(self, status: int) -> None:
        """End this rank at once and, under mpiexec, all."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # MPI's own notice would only alarm
        self._world.Abort(status)


def _has_ended(request: MPI.Request) -> bool:
    try:
        return request.Test()
    except MPI.Exception:  # its rank has died
        return True


def _wait_until(condition: Callable[[], bool], patience: float) -> bool:
    deadline, nap = time.monotonic() + patience, _LONGEST_NAP / 64
    while not condition():
        if time.monotonic() >= deadline:
            return False
        time.sleep(nap)
        nap = min(nap * 1.5, _LONGEST_NAP)
    return True


def _unlink_shared_memory() -> None:
    """MPICH removes its files only at a clean end. All ranks have them open now, so their names can go."""
    if sys.platform == "linux":
        for mapping in Path("/proc/self/maps").read_bytes().splitlines():
            if (file := mapping.split()[-1]).startswith(b"/dev/shm/mpich_"):
                Path(os.fsdecode(file)).unlink(missing_ok=True)
