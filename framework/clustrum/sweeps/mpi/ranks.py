"""This process's place among MPI ranks. Rank 0 runs the command, and the others serve it."""

import atexit
import os
import sys
from functools import cache

from clustrum.base.errors import UserError
from clustrum.base.processes import leave_stopping_to_leader
from clustrum.sweeps import subprocess_worker
from clustrum.sweeps.mpi import local, pipes
from clustrum.sweeps.mpi.pool import Pool

# As set by `ranks=N`, by Open MPI, by MPICH and Intel MPI, by MVAPICH and by Slurm's srun.
_PMI, _SLURM = ("PMI_RANK", "PMI_SIZE"), ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")
_RANK_AND_SIZE = (
    (pipes.RANK, pipes.SIZE),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    _PMI,
    ("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"),
    _SLURM,
)


def _launcher() -> tuple[str, str] | None:
    """Find its variables in the environment, so that a command outside MPI never loads it."""
    inherited = []
    if _is_typed_in_slurm_shell():  # srun may set PMI's variables too; MPICH's mpiexec sets one more
        inherited = [_SLURM] if "MPI_LOCALRANKID" in os.environ else [_SLURM, _PMI]
    return next((pair for pair in _RANK_AND_SIZE if pair not in inherited and all(map(os.getenv, pair))), None)


def _is_slurm_task() -> bool:
    return os.environ.get("SLURM_TASK_PID") == str(os.getpid())


def _is_typed_in_slurm_shell() -> bool:
    """After `srun -n 4 --pty bash`, no other task runs this command. The tasks of a further srun have no terminal."""
    if "SLURM_PTY_PORT" not in os.environ or _is_slurm_task():
        return False
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True


def _rank_and_size() -> tuple[int, int]:
    names = _launcher()
    return (int(os.environ[names[0]]), int(os.environ[names[1]])) if names else (0, 1)


def launched() -> bool:
    """Say whether `mpiexec` or `srun` started several ranks."""
    return _rank_and_size()[1] > 1


def rank() -> int:
    """Return this rank's number, which is 0 without MPI."""
    return _rank_and_size()[0]


def is_worker() -> bool:
    """Say whether this is one of the ranks that serve rank 0."""
    return rank() > 0


@cache
def pool() -> Pool:
    """Join the other ranks. Every rank must come here."""
    if pipes.RANK in os.environ:
        return Pool(pipes.PipeWorld())
    # mpi4py would prefer the bundled MPICH, which knows neither Open MPI's mpiexec nor PMIx.
    is_pmix = "PMIX_RANK" in os.environ and _launcher() == _SLURM and local.bundled_mpiexec()
    if ("OMPI_COMM_WORLD_SIZE" in os.environ or is_pmix) and sys.platform == "linux":
        os.environ.setdefault("MPI4PY_LIBMPI", "libmpi.so.40")
    try:
        from clustrum.sweeps.mpi.world import MpiWorld
    except (ImportError, RuntimeError) as error:
        raise UserError(f"No MPI library could be loaded ({str(error).splitlines()[0]}). {local.INSTALL}") from None
    world = MpiWorld()
    if world.size != _rank_and_size()[1]:
        mend = "Use the mpiexec of the MPI library that mpi4py loads, or name the library in MPI4PY_LIBMPI."
        if _is_slurm_task():
            mend = "Give srun the --mpi= that the library needs, such as pmix; `srun --mpi=list` shows the choices."
        raise UserError(f"{_rank_and_size()[1]} ranks were started, but MPI sees {world.size}. {mend}")
    return Pool(world)


def lead() -> str | None:
    """As rank 0, join the other ranks if there are any, so that they can get ready meanwhile.

    Slurm's variables may only be inherited from a shell. If no ranks answer, go on alone and return a notice.
    """
    if launched():
        try:
            pool()
        except UserError:
            if _launcher() != _SLURM or _is_slurm_task():
                raise
            if mpi := sys.modules.get("mpi4py.MPI"):
                mpi.Finalize()  # closes any port that it has opened
            return f"Slurm has {os.environ.pop(_SLURM[1])} tasks here, but MPI joins none: this command runs by itself."
    return None


def serve(*, runs_tasks: bool = True) -> None:
    """Work for rank 0 until it is done."""
    leave_stopping_to_leader()
    try:
        joined = pool()
    except UserError:
        return  # rank 0 meets the same error, and reports it once
    if runs_tasks and sys.platform != "win32":
        subprocess_worker.start()  # while rank 0 is still planning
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


def take_part(*, runs_tasks: bool = True) -> None:
    """In a program that every rank runs, only rank 0 goes on from here. The others serve it, and end with it."""
    if is_worker():
        serve(runs_tasks=runs_tasks)
        sys.exit(0)
    lead()
    atexit.register(release, 0)
