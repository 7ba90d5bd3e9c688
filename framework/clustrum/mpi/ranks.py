"""This process's place among MPI ranks. Rank 0 runs the command, and the others serve it."""

import atexit
import importlib
import os
import signal
import sys
from functools import cache
from typing import TYPE_CHECKING

from clustrum.errors import UserError
from clustrum.mpi import local

if TYPE_CHECKING:
    from clustrum.mpi.pool import Pool

# As set by Open MPI, by MPICH and Intel MPI, by MVAPICH and by Slurm's srun.
_RANK_AND_SIZE = (
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
)


def _rank_and_size() -> tuple[int, int]:
    """Read them from the environment, so that a command outside MPI never loads it."""
    for rank, size in _RANK_AND_SIZE:
        if rank in os.environ and size in os.environ:
            return int(os.environ[rank]), int(os.environ[size])
    return 0, 1


def launched() -> bool:
    """Say whether `mpiexec` or `srun` started several ranks."""
    return _rank_and_size()[1] > 1


def is_worker() -> bool:
    """Say whether this is one of the ranks that serve rank 0."""
    return _rank_and_size()[0] > 0


@cache
def pool() -> "Pool":
    """Join the other ranks. Every rank must come here."""
    if "OMPI_COMM_WORLD_SIZE" in os.environ and sys.platform == "linux":
        os.environ.setdefault("MPI4PY_LIBMPI", "libmpi.so.40")  # not the bundled MPICH, which mpi4py would prefer
    try:
        from clustrum.mpi.pool import Pool
    except (ImportError, RuntimeError) as error:
        raise UserError(f"No MPI library could be loaded ({str(error).splitlines()[0]}). {local.INSTALL}") from None
    joined = Pool()
    if joined.size != _rank_and_size()[1]:
        mend = "Use the mpiexec of the MPI library that mpi4py loads, or name the library in MPI4PY_LIBMPI."
        raise UserError(f"{_rank_and_size()[1]} ranks were started, but MPI sees {joined.size}. {mend}")
    return joined


def lead() -> None:
    """As rank 0, join the other ranks if there are any, so that they can get ready meanwhile."""
    if launched():
        pool()


def serve() -> None:
    """Work for rank 0 until it is done."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # rank 0 closes the sweep first, and then ends the others
    try:
        joined = pool()
    except UserError:
        return  # rank 0 meets the same error, and reports it once
    for library in ("polars", "scipy.sparse"):  # every job needs them, and rank 0 is still planning
        importlib.import_module(library)
    joined.serve()


def release(status: int) -> None:
    """Let the other ranks go, however rank 0 ended: they would wait for ever."""
    if launched() and not is_worker():
        try:
            joined = pool()
        except UserError:
            local.report_status(status)
            return
        if not joined.is_closed:
            local.report_status(status)
            joined.close(status)


def take_part() -> None:
    """In a program that every rank runs, only rank 0 goes on from here. The others serve it, and end with it."""
    if is_worker():
        serve()
        sys.exit(0)
    lead()
    atexit.register(release, 0)
