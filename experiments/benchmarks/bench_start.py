"""What users feel first: start-up, a small run's whole time, and the first run's compiling."""

import sys
import tempfile
from collections.abc import Iterator

from clustrum.store.mlflow.store import OFFLINE
from experiments.benchmarks.harness import CLUSTRUM, DATA, Row, beside_release, measured

SMALL_EXPORT = str(DATA / "wos_plain" / "wosfile.txt")


def run(seed: int) -> Iterator[Row]:
    """Yield the rows."""
    mlflow = measured(sys.executable, "-c", "import mlflow", repeats=3, env=OFFLINE)
    for word, fails in (
        ("--help", False),
        ("list", False),
        ("clusterer=lieden", True),
        ("clusterer.resolutoin=2", True),
    ):
        usage = measured(CLUSTRUM, word, repeats=3, fails=fails)
        yield Row(f"`clustrum {word}`", usage.seconds, "`import mlflow`", mlflow.seconds, 2, usage.megabytes)

    runs = {
        "50 records, with report and MLflow": [SMALL_EXPORT],
        "50 records, with neither": [SMALL_EXPORT, "tracking=none", "report=false"],
    }
    for work, arguments in runs.items():
        usage = measured(CLUSTRUM, *arguments, f"seed={seed}", repeats=2)
        yield Row(f"One run: {work}", usage.seconds, megabytes=usage.megabytes)

    yield beside_release("The default run, 4,071 records", 1.5, DATA / "wos_ble", f"seed={seed}", repeats=3)
    yield beside_release(
        "The default run, `football.gml`", 1.5, DATA / "graphs/football.gml", f"seed={seed}", repeats=3
    )
    yield beside_release(
        "`experiment=compare`, 4,071 records", 2, DATA / "wos_ble", "experiment=compare", f"seed={seed}"
    )

    for work, words, allowed in (
        ("one export", [SMALL_EXPORT], 8),
        ("`clusterer=mcl`", ["clusterer=mcl"], 8),
        ("a review of 2,000 records", [str(DATA / "bci"), "experiment=review"], 6),
        ("bare `clustrum`", [], 6),
    ):
        with tempfile.TemporaryDirectory() as cache:
            empty = {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache}
            first, second = (measured(CLUSTRUM, *words, env=empty) for _ in range(2))
        peer = f"its second run and {allowed} s"
        yield Row(f"First run: {work}", first.seconds, peer, second.seconds + allowed, 1, first.megabytes)
