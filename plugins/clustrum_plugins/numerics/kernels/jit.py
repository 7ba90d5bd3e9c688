"""Compiling kernels with Numba, and running them on this rank's threads."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event

import clustrum
from clustrum_plugins.numerics.kernels.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
_NAME = "clustrum-kernels"


def kernel(*, inner: bool = False, **options: Any) -> Callable[[F], F]:
    """Compile a function on first use, keep it on disk and release the GIL while it runs.

    Numba does not notice a change to a kernel that is called from another file, so a kernel's helpers stay beside it.
    An `inner` kernel compiles sooner, and only other kernels may call it.
    """
    usual: Any = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": inner}

    def compile_lazily(function: F) -> F:
        compiled: Any = numba.njit(function, **usual | options)
        with suppress(RuntimeError):  # neither the package nor the home folder can hold the cache
            compiled._cache = KernelCache(function)
        return compiled

    return compile_lazily


def free_threads() -> int:
    """Return how many threads `in_threads` would use here. Waiting for the pool from inside it would never end."""
    return 1 if threading.current_thread().name.startswith(_NAME) else clustrum.threads()


def in_threads(work: Callable[[Any], T], parts: Iterable[Any]) -> list[T]:
    """Return `work(part)` for each part, in order, computed on this rank's threads."""
    parts = list(parts)
    if len(parts) < 2 or free_threads() == 1:
        return [work(part) for part in parts]
    return list(_pool(clustrum.threads(), os.getpid()).map(work, parts))


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    """A forked child has none of its parent's threads, so each process has its own pool."""
    return ThreadPoolExecutor(threads, _NAME)


@cache
def _say_compiling() -> None:
    clustrum.announce("Compiling kernels for this machine. This happens once, and takes some seconds.")


class _CompileNotice(event.Listener):
    def on_start(self, started: Any) -> None:
        source = started.data["dispatcher"].py_func.__code__.co_filename
        if Path(source).is_relative_to(Path(__file__).parents[2]):
            _say_compiling()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
