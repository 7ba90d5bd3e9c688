"""Doing slow work in plain Python, such as saving figures, on the cores that would stand idle."""

import gc
import logging
import os
import pickle
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from logging.handlers import BufferingHandler
from typing import IO, NamedTuple, NoReturn, Self

from clustrum.base.feedback import log
from clustrum.base.machine import threads

Work = Callable[[], object]
STUCK_AFTER = 3  # seconds in which a copy has used no processor


class _Child(NamedTuple):
    process: int
    work: Work
    warned: IO[bytes]


class Background:
    """Runs work that writes files, in forked copies of this process. Leaving the block waits for all of it.

    A copy needs neither imports nor pickled arguments, but it has none of this process's threads. So the work must
    not call Polars, MPI or `in_threads`. If a copy gets stuck all the same, as on a plugin's figure, its work is done
    here. Where forking is unsafe or gains nothing, the work is done at once.
    """

    def __init__(self) -> None:
        self._children: list[_Child] = []

    def start(self, work: Work) -> None:
        """Begin the work."""
        if threads() == 1 or sys.platform != "linux" or signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
            work()
            return
        warned = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # that there are threads
                process = os.fork()
        except OSError:  # no memory or processes to spare
            warned.close()
            work()
            return
        if not process:
            _work_and_exit(work, warned)
        self._children.append(_Child(process, partial(copy_context().run, work), warned))

    def share(self, works: Sequence[Work]) -> None:
        """Begin many pieces of work, in one copy for each core. A copy costs about as much as a figure."""
        for first in range(min(threads(), len(works))):
            self.start(partial(_in_turn, works[first :: threads()]))

    def is_done(self) -> bool:
        """Say whether `wait` would return at once."""
        return all(_has_ended(each.process) for each in self._children)

    def wait(self) -> None:
        """Return when all the work so far is done, and repeat its warnings here."""
        while self._children:
            self._wait_for_oldest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            if error is None:
                self.wait()
        finally:
            for child in self._children:
                os.kill(child.process, signal.SIGKILL)
                os.waitpid(child.process, 0)
                child.warned.close()

    def _wait_for_oldest(self) -> None:
        _end_if_stuck(self._children[0].process)
        status = os.waitpid(self._children[0].process, 0)[1]
        child = self._children.pop(0)
        with child.warned:
            if status:  # done here, it either succeeds or raises its error with a whole traceback
                child.work()
                return
            child.warned.seek(0)
            raised, logged = pickle.load(child.warned)
        for warning in raised:
            warnings.warn_explicit(*warning)
        for record in logged:
            logging.getLogger(record.name).handle(record)


def _in_turn(works: Sequence[Work]) -> None:
    for work in works:
        work()


def _has_ended(process: int) -> bool:
    return bool(os.waitid(os.P_PID, process, os.WEXITED | os.WNOHANG | os.WNOWAIT))


def _end_if_stuck(process: int) -> None:
    """Return when a copy has ended, or has been killed for standing still."""
    import psutil

    times, used, since = psutil.Process(process).cpu_times, None, time.monotonic()
    while not _has_ended(process):
        time.sleep(0.005)
        if (now := times()) != used:
            used, since = now, time.monotonic()
        elif time.monotonic() - since > STUCK_AFTER:
            os.kill(process, signal.SIGKILL)
            return


def _work_and_exit(work: Work, warned: IO[bytes]) -> NoReturn:
    """Print nothing: a thread of the parent may have held the terminal's lock at the fork."""
    try:
        gc.disable()  # it would touch, and so copy, all that the parent holds
        os.nice(5)  # the parent's own steps cannot be shared out, so they go first
        log.handlers, log.propagate = [], True
        logging.root.handlers = [logged := BufferingHandler(sys.maxsize)]
        with warnings.catch_warnings(record=True) as caught:
            work()
        raised = [(str(each.message), each.category, each.filename, each.lineno) for each in caught]
        pickle.dump((raised, logged.buffer), warned)
        warned.flush()
        os._exit(0)
    finally:
        os._exit(1)
