"""Ranks on one machine that pipes join, for where MPI could not start them without opening a network port."""

import os
import pickle
import queue
import socket
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any

RANK, SIZE, _PIPES = "CLUSTRUM_RANK", "CLUSTRUM_RANKS", "CLUSTRUM_PIPES"
_LAST = pickle.dumps(None)


def spawn(command: Sequence[str], size: int, environment: Mapping[str, str], **options: Any) -> list[subprocess.Popen]:
    """Start the ranks, with a pipe between rank 0 and each of the others."""
    with ExitStack() as opened:
        pairs = [[opened.enter_context(end).fileno() for end in socket.socketpair()] for _ in range(1, size)]
        ranks = []
        for rank, ends in enumerate([[near for near, _ in pairs], *([far] for _, far in pairs)]):
            place = {RANK: str(rank), SIZE: str(size), _PIPES: " ".join(map(str, ends))}
            ranks.append(subprocess.Popen(command, env={**environment, **place}, pass_fds=ends, **options))
        return ranks


class PipeWorld:
    """All ranks that `spawn` started. They all end when rank 0 does."""

    def __init__(self) -> None:
        from multiprocessing.connection import Connection  # slow enough to show in `--help`

        self.rank, self.size = int(os.environ[RANK]), int(os.environ[SIZE])
        self._is_joined = False
        self._pipes: dict[int, Connection] = {}
        self._messages: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()
        for rank, end in enumerate(map(int, os.environ[_PIPES].split()), int(self.rank == 0)):
            os.set_inheritable(end, False)
            self._pipes[rank] = Connection(end)
            threading.Thread(target=self._listen, args=(rank,), daemon=True).start()

    def allgather(self, value: Any) -> list[Any]:
        """Return every rank's value."""
        if self.rank > 0:
            self.send(value, 0)
            return pickle.loads(self._messages.get()[1])
        values = [value, *(pickle.loads(theirs) for _, theirs in sorted(self._messages.get() for _ in self._pipes))]
        for rank in self._pipes:
            self.send(values, rank)
        self._is_joined = True
        return values

    def send(self, message: Any, rank: int) -> None:
        """Send a message. None is the last."""
        with suppress(ConnectionError, KeyError):  # it has died, or only rank 0 can reach it
            self._pipes[rank].send_bytes(pickle.dumps(message))

    def flush(self, patience: float) -> bool:
        """Say that all is sent, since nothing waits to be."""
        return True

    def receive(self, patience: float) -> tuple[int, Any] | None:
        """Return the next message's sender and the message, or None if none comes within these seconds."""
        try:
            rank, pickled = self._messages.get(timeout=patience)
        except queue.Empty:
            return None
        return rank, pickle.loads(pickled)

    def abort(self, status: int) -> None:
        """End this rank at once. If it is rank 0, that ends all."""
        os._exit(status)

    def _listen(self, rank: int) -> None:
        """Read ahead, so that two ranks that send to each other never wait for each other."""
        with suppress(EOFError, OSError):
            while True:
                self._messages.put((rank, pickled := self._pipes[rank].recv_bytes()))
                if pickled == _LAST:
                    return
        if not self._is_joined:  # after that, rank 0 goes on without it
            os._exit(1)
