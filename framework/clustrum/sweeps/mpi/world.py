"""The ranks as MPI joins them."""

import os
import sys
import time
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
        self._sending.append(self._world.isend(message, rank))

    def flush(self) -> None:
        """Wait until all is sent."""
        MPI.Request.waitall(self._sending)
        self._sending.clear()

    def receive(self) -> tuple[int, Any]:
        """Return the next message's sender, and the message."""
        status, nap = MPI.Status(), _LONGEST_NAP / 64
        while not self._world.iprobe(status=status):
            time.sleep(nap)
            nap = min(nap * 1.5, _LONGEST_NAP)
        return status.source, self._world.recv(source=status.source)

    def abort(self, status: int) -> None:
        """End every rank at once."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # MPI's own notice would only alarm
        self._world.Abort(status)


def _unlink_shared_memory() -> None:
    """MPICH removes its files only at a clean end. All ranks have them open now, so their names can go."""
    if sys.platform == "linux":
        for mapping in Path("/proc/self/maps").read_bytes().splitlines():
            if (file := mapping.split()[-1]).startswith(b"/dev/shm/mpich_"):
                Path(os.fsdecode(file)).unlink(missing_ok=True)
