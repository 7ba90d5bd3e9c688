"""How much of this machine one process may use."""

import atexit
import ctypes
import gc
import os
import platform
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from clustrum.base.errors import UserError

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS")
# Containers and Slurm set their quotas in Linux's control groups.
OWN_GROUPS, ALL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_GROUP_FILES = {  # by controller, which version 2 leaves unnamed: the limit, the use, and a prefix in memory.stat
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}
_UNLIMITED = 2**60
_MALLOC_OPTIONS = {-3: 2**22, -8: 2}  # M_MMAP_THRESHOLD and M_ARENA_MAX


def cores() -> int:
    """Return the number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    """Return the number of threads that a component should use: this rank's share of the cores."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(limit)) if limit.isdigit() else cores()


def limit_threads(count: int) -> None:
    """Hold every numerical library to `count` threads, unless the user has set its variable."""
    from threadpoolctl import threadpool_limits

    os.environ.setdefault("OMP_NUM_THREADS", str(count))
    for variable in THREAD_VARIABLES:
        os.environ.setdefault(variable, str(threads()))
    threadpool_limits(threads())  # NumPy's BLAS is loaded already and reads no variable now


def require_memory(n_bytes: int, what: str, mend: str, addresses: int = 0) -> None:
    """Refuse, before it is allocated, something that would take most of the free memory.

    `addresses` are the bytes that it reserves, if more than it fills. Only `ulimit -v` counts those.
    """
    import psutil

    in_quota = " within this job's memory quota"
    rooms = [(n_bytes, psutil.virtual_memory().available, "")]
    rooms += [(n_bytes, max(0, limit - used), in_quota) for limit, used in _group_quotas()]
    rooms += [(max(n_bytes, addresses), max(0, limit - used), in_quota) for limit, used in _address_quotas()]
    for needed, free, where in sorted(rooms, key=lambda room: room[1]):
        if needed > 0.8 * free:
            spare = ", of which a fifth is kept spare" if needed <= free else ""
            raise UserError(
                f"{what} needs {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free{where}{spare}. {mend}"
            )


def release_freed_memory() -> None:
    """From now on, have glibc give large freed blocks back to the system. It costs about a tenth more time.

    Left alone, it keeps them for each thread, and long work on large arrays then holds a quarter more than it uses.
    """
    if platform.libc_ver()[0] == "glibc":
        for option, value in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, value)


def memory_in_use() -> float:
    """Return the share that is in use of the machine's memory, or of a quota if that is fuller."""
    import psutil

    quotas = [*_group_quotas(), *_address_quotas()]
    return max([psutil.virtual_memory().percent / 100, *(used / limit for limit, used in quotas)])


def _group_quotas() -> list[tuple[int, int]]:
    """Return the bytes allowed and in use under each control group's quota."""
    quotas = []
    for group, limit, controller in _limited_groups():
        _, usage, prefix = _GROUP_FILES[controller]
        with suppress(OSError):
            counts = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
            cached = sum(int(counts.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
            quotas.append((limit, int((group / usage).read_text()) - cached))  # cached files give way
    return quotas


def _address_quotas() -> list[tuple[int, int]]:
    """Return the same for `ulimit -v`, if it is set."""
    import psutil

    if hasattr(psutil, "RLIMIT_AS") and 0 < (limit := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) < _UNLIMITED:
        return [(limit, psutil.Process().memory_info().vms)]
    return []


@cache
def _limited_groups() -> list[tuple[Path, int, str]]:
    """Look upwards too: Slurm limits the job above its tasks, and a container sees its own group as the root."""
    found = []
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents) if controller in _GROUP_FILES else ():
            folder = ALL_GROUPS / controller / group
            with suppress(OSError, ValueError):  # no such group here, or its limit is "max"
                if 0 < (limit := int((folder / _GROUP_FILES[controller][0]).read_text())) < _UNLIMITED:
                    found.append((folder, limit, controller))
    return found


def start_quickly() -> None:
    """Pause the garbage collector for a process's first seconds, in which imports make many objects and no garbage."""

    def resume() -> None:
        gc.freeze()
        gc.set_threshold(50_000)  # from 700, at which a review spends a twentieth of its time collecting
        gc.enable()

    os.environ.setdefault("_RJEM_MALLOC_CONF", "muzzy_decay_ms:0")  # what Polars frees then counts as free at once
    gc.disable()
    timer = threading.Timer(3, resume)
    timer.daemon = True
    timer.start()
    atexit.register(gc.freeze)  # spares a last collection of all that was imported
