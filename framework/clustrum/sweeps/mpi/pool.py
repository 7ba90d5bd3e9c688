"""Handing work to whichever rank is free."""

import os
import socket
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from clustrum.base.machine import cores, limit_threads
from clustrum.sweeps.mpi.queue import Inputs, WorkQueue

if TYPE_CHECKING:
    from clustrum.sweeps.mpi.pipes import PipeWorld
    from clustrum.sweeps.mpi.world import MpiWorld

T = TypeVar("T")
R = TypeVar("R")
_QUICK_JOB = 0.25  # seconds


class Pool:
    """All ranks. Rank 0 calls `map` and then `close`; the others call `serve`."""

    def __init__(self, world: "MpiWorld | PipeWorld") -> None:
        self._world = world
        self.size = self._world.size
        self._given: dict[int, deque[int]] = {rank: deque() for rank in range(1, self.size)}
        self.is_closed = False
        self._last_inputs: dict[int, Inputs] = {}
        self._share_cores()

    def map(self, work: Callable[[T], R], items: Sequence[T], inputs: Sequence[Inputs]) -> Iterator[tuple[int, R]]:
        """Yield each item's position and result as it ends. Items with equal `inputs` tend to go to the same rank."""
        waiting = WorkQueue(inputs)

        def hand_out(rank: int, depth: int) -> None:
            while (
                len(self._given[rank]) < depth and (position := waiting.take(self._last_inputs.get(rank))) is not None
            ):
                self._given[rank].append(position)
                self._last_inputs[rank] = inputs[position]
                self._world.send((work, items[position]), rank)

        since = dict.fromkeys(self._given, time.monotonic())
        for rank in self._given:
            hand_out(rank, 1)
        while any(self._given.values()):
            rank, result = self._world.receive()
            position = self._given[rank].popleft()
            # A rank with quick jobs gets its next one ahead. Near the end, that could leave other ranks idle.
            is_quick = time.monotonic() - since[rank] < _QUICK_JOB and len(waiting) >= self.size
            since[rank] = time.monotonic()
            hand_out(rank, 2 if is_quick else 1)
            yield position, result
        self._world.flush()

    def serve(self) -> None:
        """Do what rank 0 sends until it says stop."""
        try:
            while (order := self._world.receive()[1]) is not None:
                work, item = order
                self._world.send(work(item), 0)
                self._world.flush()
        except BaseException:  # leaving quietly would hang the other ranks
            traceback.print_exc()
            self._world.abort(1)

    def close(self, status: int) -> None:
        """End the other ranks: politely if they are idle, else at once."""
        if any(self._given.values()):
            sys.stdout.flush()
            self._world.abort(status or 1)
        for rank in range(1, self.size):
            self._world.send(None, rank)
        self._world.flush()
        self.is_closed = True

    def _share_cores(self) -> None:
        """Split each core among the workers that may run on it. Rank 0 computes only while they rest."""
        mine = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(cores()))
        workers = self._world.allgather((socket.gethostname(), mine))[1:]
        if self._world.rank > 0:
            rivals = sum(host == socket.gethostname() and not mine.isdisjoint(theirs) for host, theirs in workers)
            limit_threads(max(1, len(mine) // rivals))
