"""Timing what a process pays only once, so that it can be left out of a stage's time: imports and Numba's compiler."""

import importlib
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


class _Clock:
    """Runs while anything is being loaded. Loads nest, and several threads may wait for the same one."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._loads, self._since = 0, 0.0
        self._lock = threading.RLock()
        self.watchers: list[tuple[Callable[[], None], Callable[[], None]]] = []

    def count(self, change: int) -> None:
        with self._lock:
            now = time.perf_counter()
            if self._loads:
                self.seconds += now - self._since
            was_loading, self._loads, self._since = bool(self._loads), max(0, self._loads + change), now
            for start, end in self.watchers if was_loading != bool(self._loads) else ():
                (end if was_loading else start)()


_clock = _Clock()
# Python has no public hook for the end of an import. Every way to import a module that is not loaded yet calls
# `_find_and_load` here, and no other import does.
_machinery: Any = importlib._bootstrap


@contextmanager
def warm_up(*, imports: bool = True) -> Iterator[Callable[[], float]]:
    """Yield a function that gives the seconds spent inside on importing, and on compiling or loading kernels.

    Timing `imports` takes a patch of `importlib`, so it is only for timings that will be compared.
    """
    find_and_load = _machinery._find_and_load

    def timed(*arguments: Any) -> Any:
        _clock.count(+1)
        try:
            return find_and_load(*arguments)
        finally:
            _clock.count(-1)
            if arguments[0] == "numba" and "numba" in sys.modules:
                _listen_to_numba()

    if "numba" in sys.modules:
        _listen_to_numba()
    before = _clock.seconds
    is_outermost = imports and find_and_load.__module__ != __name__
    if is_outermost:
        _machinery._find_and_load = timed
    try:
        yield lambda: _clock.seconds - before
    finally:
        if is_outermost:
            _machinery._find_and_load = find_and_load


@contextmanager
def around_loads(start: Callable[[], None], end: Callable[[], None]) -> Iterator[None]:
    """Inside `warm_up`, call these when the process starts to import or compile, and when it has done."""
    _clock.watchers.append((start, end))
    try:
        yield
    finally:
        _clock.watchers.pop()


@cache
def _listen_to_numba() -> None:
    """Numba holds its compiler's lock both to compile and to read its cache."""
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, _event: Any) -> None:
            _clock.count(+1)

        def on_end(self, _event: Any) -> None:
            _clock.count(-1)

    event.register("numba:compiler_lock", Listener())
