"""The results of a review's slow steps, kept so that a corrected review repeats only what the correction touches.

They lie in `steps/`, each under the digest of all that made it. Nothing else needs them.
"""

from __future__ import annotations

import hashlib
import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from clustrum.base.files import SWEEP_FILE, digest_of, replacing
from clustrum.plugin.sources import digest_source
from clustrum.runs.inputs import fingerprint, load_dataset
from clustrum.runs.job import Job
from clustrum.runs.provenance import digest_code, digest_edges, versions
from clustrum.runs.result import Result
from clustrum.values.dataset import Dataset

if TYPE_CHECKING:
    import polars as pl

STEPS = "steps"
CORRECTIONS = ("dataset.decisions", "groups")
MOST_EARLIER = 5


class _Kept(NamedTuple):
    folder: Path
    earlier: list[Path]
    dataset: str  # the digest of the review's dataset, which changes with any decision
    papers: str  # that of its papers, their settings and the code, which of all decisions only an exclusion changes


_kept: ContextVar[_Kept | None] = ContextVar("kept steps", default=None)


@contextmanager
def keeping_steps(folder: Path, job: Job) -> Iterator[None]:
    """Keep the steps of a study of this job's records in its folder. A correction also looks in earlier ones."""
    kept = None
    if job.dataset.holds == "documents":
        dataset = load_dataset(job.dataset)
        earlier = _earlier(folder.absolute()) if any(map(job.params.get, CORRECTIONS)) else []
        kept = _Kept(folder.absolute() / STEPS, earlier, dataset.digest, _digest_papers(job, dataset))
    token = _kept.set(kept)
    try:
        yield
    finally:
        _kept.reset(token)


def reused(source: Dataset | Result, step: tuple, compute: Callable[[], list[pl.DataFrame]]) -> list[pl.DataFrame]:
    """Return the tables that `compute` gives, or that it gave before the review was corrected.

    It may depend on the documents of the `source`, and on a run's graph, clusterer and clusters, but on no decision.
    `step` has a name, and any other plain values or arrays that it depends on. Outside a review it is just computed.
    """
    import polars as pl

    if (kept := _kept.get()) is None:
        return compute()
    dataset = source.record.digests["dataset"] if isinstance(source, Result) else source.digest
    if dataset != kept.dataset:  # a sample of it, or other data
        return compute()
    run = _digest_run(source) if isinstance(source, Result) else None
    values = json.dumps(step, default=_digest_array)
    computed: list[pl.DataFrame] = []

    def as_bytes() -> list[bytes]:
        computed.extend(compute())
        return [table.write_ipc_stream(None, compression="zstd").getvalue() for table in computed]

    parts = reused_bytes([kept.papers, run, values], as_bytes)
    return computed or [pl.read_ipc_stream(part) for part in parts]


def reused_array(source: Dataset | Result, step: tuple, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """The same for one array."""
    import polars as pl

    [table] = reused(source, step, lambda: [pl.DataFrame({"values": compute()})])
    return table["values"].to_numpy(writable=True)


def reused_bytes(made_from: object, compute: Callable[[], list[bytes]]) -> list[bytes]:
    """The same for the content of files, which must follow from plain values alone."""
    if (kept := _kept.get()) is None:
        return compute()
    file = kept.folder / f"{digest_of(made_from)}.zip"
    for folder in (kept.folder, *kept.earlier):
        # It may be missing or damaged, which an archive notices.
        with suppress(OSError, EOFError, zipfile.BadZipFile), zipfile.ZipFile(folder / file.name) as archive:
            parts = [archive.read(name) for name in archive.namelist()]
            return parts if folder == kept.folder else _write(parts, file)
    return _write(compute(), file)


def _earlier(folder: Path) -> list[Path]:
    """Return the user's latest steps beside a folder: of `first` for `second`, and of `1/review` for `2/review`."""
    is_numbered = folder.parent.name.isdecimal()
    found = folder.parents[1].glob(f"[0-9]*/*/{STEPS}") if is_numbered else folder.parent.glob(f"*/{STEPS}")
    times = {}
    for steps in found:
        with suppress(OSError):
            if (status := steps.stat()).st_uid == folder.stat().st_uid and (steps.parent / SWEEP_FILE).exists():
                times[steps] = status.st_mtime
    return sorted(times, key=times.__getitem__, reverse=True)[:MOST_EARLIER]


def _digest_papers(job: Job, dataset: Dataset) -> str:
    assert dataset.documents is not None
    rows = _digest_array(dataset.documents.hash_rows().to_numpy())
    read = dataset.digest if job.dataset._held else fingerprint(job.dataset, {"decisions": None})
    return digest_of([read, rows, versions(job), digest_code(job), digest_source(Job, is_registered=True)])


def _digest_run(result: Result) -> str:
    def digest() -> str:
        job = result.job
        stages = (job.graph, job.wrapped(job.clusterer))
        classes = [type(part).__qualname__ for stage in stages for part in stage.parts()]
        return digest_of([*map(fingerprint, stages), classes, job.seed, job.match_k, digest_edges(result.graph)])

    return result.graph.memo(("steps", result.record.id), digest) + result.record.digests["clusters"]


def _digest_array(array: np.ndarray) -> str:
    if not isinstance(array, np.ndarray | np.generic) or array.dtype == object:
        raise TypeError(f"A step is named by plain values and arrays of them, and not by a {type(array).__name__}")
    return f"{array.shape} {array.dtype} {hashlib.sha256(array.tobytes()).hexdigest()}"


def _write(parts: list[bytes], file: Path) -> list[bytes]:
    with suppress(OSError):  # the review can do without
        file.parent.mkdir(exist_ok=True)
        with replacing(file) as draft, zipfile.ZipFile(draft, "w") as archive:
            for number, part in enumerate(parts):
                archive.writestr(str(number), part)
    return parts
