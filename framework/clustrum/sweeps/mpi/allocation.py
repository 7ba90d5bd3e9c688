"""What to check before ranks get their first job: that they see the same files, and that all will be used."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from clustrum.base.errors import UserError
from clustrum.base.files import expand_paths, from_home
from clustrum.base.words import counted, listing
from clustrum.plugin.registry import registry
from clustrum.runs.job import Job
from clustrum.sweeps.mpi import ranks

Sizes = dict[str, list[int] | None]  # for a path as it was typed, the sizes of its files


def check_shared_files(jobs: Sequence[Job], folder: Path) -> None:
    """Refuse a sweep whose data, plugins or folder some rank does not see as rank 0 does."""
    sizes = _sizes(list(dict.fromkeys([*registry().files, *(path for job in jobs for path in _paths(job))])))
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".clustrum-") as mark:
        answers = ranks.pool().ask_all(_what_differs, (sizes, Path(mark.name).absolute()))
    if problem := next(filter(None, answers.values()), None):
        hosts = listing(sorted({ranks.pool().hosts[rank] for rank, each in answers.items() if each == problem}))
        raise UserError(f"The ranks on {hosts} {problem}. Use a disk that all nodes share, under the same path.")


def _paths(job: Job) -> list[str]:
    paths: list[str] = []
    for component in job.components():
        for value in component.file_values().values():
            if isinstance(value, tuple):
                paths += value
            elif from_home(value).is_file():  # else it names a column
                paths.append(value)
    return paths


def _sizes(paths: Sequence[str]) -> Sizes:
    sizes: Sizes = {}
    for path in paths:
        try:
            sizes[path] = [file.stat().st_size for file in expand_paths([path]) if os.access(file, os.R_OK)]
        except (UserError, OSError):
            sizes[path] = None
    return sizes


def _what_differs(seen: tuple[Sizes, Path]) -> str | None:
    sizes, mark = seen
    if not os.access(mark, os.F_OK):
        return f"do not see the folder {mark.parent}"
    if not os.access(mark.parent, os.W_OK):
        return f"cannot write to {mark.parent}"
    for path, own in _sizes(list(sizes)).items():
        if own != sizes[path]:
            return f"see other content in {path}" if own else f"do not see {path}"
    return None


def unused_tasks(jobs: int | None, *, is_local: bool) -> str | None:
    """Say what of an allocation will be idle. `jobs` is None if a study decides it; `is_local` is for `ranks=N`."""
    size = ranks.pool().size if ranks.launched() else 1
    nodes = _slurms("SLURM_JOB_NUM_NODES")
    tasks = _slurms("SLURM_NTASKS") or nodes
    if jobs == 1 and (idle := max(size, tasks) - 1):
        return f"One run uses one process, so the {counted(idle, 'other tasks')} will idle. Give it CPUs, not tasks."
    mend = "Start it with `srun --mpi=pmix` to use them all."
    if is_local and nodes > 1:
        return f"Slurm gave this job {nodes} nodes, and ranks=N uses one. {mend}"
    if tasks > size:
        return f"Slurm gave this job {tasks} tasks, and this command uses {size}. {mend}"
    if jobs and jobs < size - 1 and not is_local:
        return f"This sweep has only {jobs} jobs for its {size - 1} computing ranks. {jobs + 1} tasks would do."
    return None


def _slurms(variable: str) -> int:
    return int(value) if (value := os.environ.get(variable, "")).isdigit() else 0
