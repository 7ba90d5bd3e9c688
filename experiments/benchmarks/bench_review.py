"""The whole review, against a default run and against itself on a tenth of the records."""

from collections.abc import Iterator

from experiments.benchmarks.harness import CLUSTRUM, DATA, Row, measured
from experiments.benchmarks.records import once_and_tenfold


def run(seed: int) -> Iterator[Row]:
    """Time whole commands with all defaults, so with MLflow and the page."""
    for name, files, target in (
        ("4,071 records", DATA / "wos_ble", 1),
        ("898 records with 62,000 references", DATA / "bibliometrix" / "management.xlsx", None),
    ):
        default, review = (measured(CLUSTRUM, files, *recipe, repeats=2) for recipe in ((), ("experiment=review",)))
        peer, work = "6 times a default run", f"`experiment=review`, {name}"
        yield Row(work, review.seconds, peer, 6 * default.seconds, target, review.megabytes, "the limit is 1,000 MB")
    once, ten = (measured(CLUSTRUM, file, "experiment=review") for file in once_and_tenfold(seed))
    work, peer = "`experiment=review`, 40,680 records", "12 times that of 4,068"
    yield Row(work, ten.seconds, peer, 12 * once.seconds, 1, ten.megabytes, "the limit is 4,000 MB")
