"""What users feel first: start-up, a small run's whole time, and the first run's compiling."""

import sys
import tempfile
from collections.abc import Iterator

from clustrum.store.mlflow.store import OFFLINE
from experiments.benchmarks.harness import CLUSTRUM, DATA, Row, measured

SMALL_EXPORT = str(DATA / "wos_plain" / "wosfile.txt")


def run(seed: int) -> Iterator[Row]:
    """Yield the rows."""
    peer = measured(sys.executable, "-c", "import mlflow", repeats=3, env=OFFLINE)
    for word, fails in (
        ("--help", False),
        ("list", False),
        ("clusterer=lieden", True),
        ("clusterer.resolutoin=2", True),
    ):
        usage = measured(CLUSTRUM, word, repeats=3, fails=fails)
        yield Row(f"`clustrum {word}`", usage.seconds, "`import mlflow`", peer.seconds, 2, usage.megabytes)

    runs = {
        "50 records, with report and MLflow": [SMALL_EXPORT],
        "50 records, with neither": [SMALL_EXPORT, "tracking=none", "report=false"],
        "4,071 records, with report and MLflow": [str(DATA / "wos_ble")],
    }
    for work, arguments in runs.items():
        usage = measured(CLUSTRUM, *arguments, f"seed={seed}", repeats=2)
        yield Row(f"One run: {work}", usage.seconds, megabytes=usage.megabytes)

    for work, words in (
        ("one export", [SMALL_EXPORT]),
        ("`clusterer=mcl`", ["clusterer=mcl"]),
        ("bare `clustrum`", []),
    ):
        with tempfile.TemporaryDirectory() as cache:
            empty = {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache}
            first, second = (measured(CLUSTRUM, *words, env=empty) for _ in range(2))
        yield Row(f"First run: {work}", first.seconds, "its second run and 8 s", second.seconds + 8, 1, first.megabytes)
