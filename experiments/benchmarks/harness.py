"""What all benchmarks share: timing, whole-process measurement, inputs and the row that each reports."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
DATA = SHARED / "data"
SCRATCH = ROOT / "outputs" / "benchmarks"
CLUSTRUM = str(Path(sys.executable).with_name("clustrum"))
RELEASE, RELEASE_COMMIT = "Clustrum 0.2.0", "67c7547"

# A child starts with its parent's peak memory, so a small process in between starts it and reports.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Row:
    """One comparison. `target` is the least ratio of the peer's time to ours that meets the goal."""

    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    megabytes: float | None = None
    agreement: str = ""  # how the two answers compare, as measured
    agrees: bool = True


@dataclass(frozen=True)
class Usage:
    """A command's wall time, and the peak memory of its largest process, which does not count ranks."""

    seconds: float
    megabytes: float


def timed(work: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """Return the least time of several calls, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def measured(
    *command: str | Path,
    repeats: int = 1,
    env: Mapping[str, str] | None = None,
    fails: bool = False,
    folder: Path | None = None,
) -> Usage:
    """Run a command in `folder` or an empty one, and return its fastest run."""
    usages = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as empty:
            arguments = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
            done = subprocess.run(
                arguments, cwd=folder or empty, env={**os.environ, **(env or {})}, capture_output=True, text=True
            )
        if (done.returncode != 0) != fails:
            raise RuntimeError(f"{command} ended with {done.returncode}:\n{done.stderr[-2000:]}")
        usages.append(Usage(*map(float, done.stdout.split())))
    return min(usages, key=lambda usage: usage.seconds)


@cache
def _release() -> Path:
    """Install the last release in an environment of its own, compile its kernels, and return its command."""
    home = SCRATCH / f"release_{RELEASE_COMMIT}"
    if not (ready := home / "ready").exists():
        source = f"clustrum @ git+{ROOT.as_uri()}@{RELEASE_COMMIT}"
        subprocess.run(["uv", "venv", "-q", "--clear", "--python", sys.executable, home], check=True)
        subprocess.run(["uv", "pip", "install", "-q", "--compile-bytecode", "--python", home, source], check=True)
        for recipe in ("experiment=compare", "experiment=review"):
            measured(home / "bin" / "clustrum", DATA / "wos_ble", recipe)
        ready.touch()
    return home / "bin" / "clustrum"


def beside_release(work: str, target: float | None, *arguments: str | Path, repeats: int = 2) -> Row:
    """Time a command and the release's in turns, so that the machine's drift falls on both."""
    turns = [(measured(CLUSTRUM, *arguments), measured(_release(), *arguments)) for _ in range(repeats)]
    ours, theirs = (min(usages, key=lambda usage: usage.seconds) for usages in zip(*turns, strict=True))
    return Row(work, ours.seconds, RELEASE, theirs.seconds, target, ours.megabytes)


def subject_codes(seed: int, documents: int = 2_975_635, codes: int = 8822) -> tuple[Path, Path]:
    """Return a synthetic corpus, by default of the subject-code paper's size, as CSV and as an edge list."""
    stem = SCRATCH / f"codes_{documents}_{codes}_{seed}"
    corpus, edges, partial = stem.with_suffix(".csv"), stem.with_suffix(".abc"), stem.with_suffix(".partial")
    if not corpus.exists():
        SCRATCH.mkdir(parents=True, exist_ok=True)
        sizes = ["--documents", str(documents), "--codes", str(codes), "--seed", str(seed)]
        subprocess.run(
            [sys.executable, SHARED / "tools" / "make_codes.py", partial, *sizes, "--abc", edges], check=True
        )
        partial.replace(corpus)
    return corpus, edges
