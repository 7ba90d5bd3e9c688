"""Handing work to whichever rank is free, and going on without a rank that has died."""

import os
import socket
import sys
import time
import traceback
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from clustrum.base.errors import UserError
from clustrum.base.feedback import log
from clustrum.base.machine import cores, limit_threads
from clustrum.base.processes import has_ended, this_process
from clustrum.sweeps.mpi.queue import Inputs, WorkQueue

if TYPE_CHECKING:
    from clustrum.sweeps.mpi.pipes import PipeWorld
    from clustrum.sweeps.mpi.world import MpiWorld

T = TypeVar("T")
R = TypeVar("R")
_QUICK_JOB, _SLOW_DISK = 0.25, 300  # seconds
SILENT_TOO_LONG = 30  # seconds in which rank 0 listened, so that a suspended job loses no rank
# Rank 0 sends (work, item), None as its last, or a status with which to end at once.
_ALIVE = ()  # the others send this, (result,), or None as their last


@dataclass(frozen=True)
class Lost:
    """In place of a result: the rank that had the item died."""

    rank: int
    host: str


class Pool:
    """All ranks. Rank 0 calls `map` and then `close`; the others call `serve`.

    MPI does not report a death. That of a process on the same host is seen at once, and any other by its silence.
    """

    def __init__(self, world: "MpiWorld | PipeWorld") -> None:
        self._world = world
        self.size = self._world.size
        self._given: dict[int, deque[int]] = {rank: deque() for rank in range(1, self.size)}  # of the living ranks
        self._silence: Counter[int] = Counter()
        self._next_look = 0.0
        self._orders: deque[Any] = deque()
        self.is_closed = False
        self._last_inputs: dict[int, Inputs] = {}
        mine = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(cores()))
        ranks = world.allgather((socket.gethostname(), this_process(), mine))
        self.hosts, self._processes, allowed = zip(*ranks, strict=True)
        if world.rank > 0:  # rank 0 computes only while the others rest
            others = zip(self.hosts[1:], allowed[1:], strict=True)
            rivals = sum(host == socket.gethostname() and not mine.isdisjoint(theirs) for host, theirs in others)
            limit_threads(max(1, len(mine) // rivals))

    def map(
        self, work: Callable[[T], R], items: Sequence[T], inputs: Sequence[Inputs], *, beats: bool
    ) -> Iterator[tuple[int, R | Lost]]:
        """Yield each item's position and result as it ends. Items with equal `inputs` tend to go to the same rank.

        `beats` promises that the work calls `beat` every second, so that a long silence means death.
        """
        waiting, returned = WorkQueue(inputs), deque[int]()

        def hand_out(rank: int, depth: int) -> None:
            while len(self._given[rank]) < depth and (returned or waiting):
                position = returned.popleft() if returned else waiting.take(self._last_inputs.get(rank))
                assert position is not None
                self._last_inputs[rank] = inputs[position]
                self._give(rank, position, (work, items[position]))

        for rank in [rank for rank in self._given if has_ended(self._processes[rank])]:
            self._drop(rank)
        since = dict.fromkeys(self._given, time.monotonic())
        for rank in self._given:
            hand_out(rank, 1)
        while any(self._given.values()):
            rank, result = self._next_result(beats)
            position = self._given[rank].popleft()
            if isinstance(result, Lost):
                returned += self._given.pop(rank)  # what it had not begun
                for other in self._given:
                    hand_out(other, 1)
            else:
                # A rank with quick jobs gets its next one ahead. Near the end, that could leave other ranks idle.
                is_quick = time.monotonic() - since[rank] < _QUICK_JOB and len(waiting) >= self.size
                since[rank] = time.monotonic()
                hand_out(rank, 2 if is_quick else 1)
            yield position, result
        if returned or waiting:
            raise UserError("All computing ranks have died.")

    def ask_all(self, work: Callable[[T], R], item: T) -> dict[int, R]:
        """Return what each living rank answers."""
        for rank in self._given:
            self._give(rank, 0, (work, item))
        answers = {}
        while any(self._given.values()):
            rank, answer = self._next_result(beats=True, patience=_SLOW_DISK)
            self._given[rank].clear()
            if isinstance(answer, Lost):
                self._drop(rank)
            else:
                answers[rank] = answer
        return answers

    def serve(self) -> None:
        """Do what rank 0 sends until it says stop."""
        try:
            while (order := self._next_order()) is not None:
                work, item = order
                self._tell((work(item),))
            self._tell(None)
        except BaseException:  # leaving quietly would hang the other ranks
            traceback.print_exc()
            self._world.abort(1)

    def beat(self) -> None:
        """As a rank that is at work, show that it is alive."""
        self._listen(0)
        self._world.send(_ALIVE, 0)

    def close(self, status: int) -> None:
        """End the other ranks: politely if all are idle and alive, else at once. MPI would wait for a dead one."""
        sys.stdout.flush()
        if any(self._given.values()):
            self._end_all(status or 1)
        is_whole = len(self._given) == self.size - 1
        for rank in self._given if is_whole else ():
            self._give(rank, 0, None)
        while is_whole and any(self._given.values()):
            rank, answer = self._next_result(beats=True)
            self._given[rank].clear()
            is_whole = not isinstance(answer, Lost)
        if not is_whole:
            self._end_all(status)
        self._world.flush(1)
        self.is_closed = True

    def _drop(self, rank: int) -> None:
        log.warning(f"Rank {rank} on {self.hosts[rank]} has died while it had no job.")
        del self._given[rank]

    def _give(self, rank: int, position: int, order: Any) -> None:
        self._given[rank].append(position)
        self._world.send(order, rank)

    def _next_result(self, beats: bool, patience: int = 0) -> tuple[int, Any]:
        """Wait for a busy rank to answer or to die. Deaths are looked for only when no message is waiting."""
        while True:
            if received := self._world.receive(max(0, self._next_look - time.monotonic())):
                rank, message = received
                self._silence[rank] = 0
                if message != _ALIVE and rank in self._given:
                    return rank, message and message[0]
                continue
            self._next_look = time.monotonic() + 1
            for rank in (rank for rank, given in self._given.items() if given):
                self._silence[rank] += beats
                if self._silence[rank] > SILENT_TOO_LONG + patience or has_ended(self._processes[rank]):
                    return rank, Lost(rank, self.hosts[rank])

    def _next_order(self) -> Any:
        while not self._orders:
            self._listen(1)
        return self._orders.popleft()

    def _tell(self, message: Any) -> None:
        self._world.send(message, 0)
        while not self._world.flush(1):
            self._listen(0)

    def _listen(self, patience: float) -> None:
        """Take an order, if one comes. End if told to, or if rank 0 has died."""
        if received := self._world.receive(patience):
            if isinstance(order := received[1], int):
                self._world.abort(order)
            self._orders.append(order)
        elif has_ended(self._processes[0]):
            print("Rank 0 has died. What has finished is kept: to go on, repeat the command.", file=sys.stderr)
            self._end_all(1)

    def _end_all(self, status: int) -> None:
        """Under srun, MPI's abort ends only the rank that calls it."""
        for rank in set(range(1, self.size)) - {self._world.rank}:  # one that was given up may be alive
            self._world.send(status, rank)
        self._world.flush(1)
        self._world.abort(status)
