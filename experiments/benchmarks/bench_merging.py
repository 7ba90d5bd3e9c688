"""Merging duplicates by title, and matching cited works, on generated records whose truth is known."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import clustrum
from clustrum_plugins.corpus.model import Corpus
from experiments.benchmarks.harness import Row, timed


def run(seed: int) -> Iterator[Row]:
    for size in (10_000, 100_000):
        papers = _papers(size * 4 // 5, np.random.default_rng(seed))
        copies = papers[: size // 5].with_columns(pl.col("title").str.to_uppercase(), doi=None)
        records = pl.concat([papers, copies], how="vertical_relaxed")
        loader = clustrum.create("dataset", "records")
        seconds, dataset = timed(lambda: loader.convert(records), repeats=2)  # noqa: B023
        answer = f"{len(dataset):,} documents of {len(papers):,} papers"
        yield Row(f"Merging {size:,} records by title", seconds, agreement=answer, agrees=len(dataset) == len(papers))

        place = {"volume": 1 + pl.row_index() % 97, "page": 1 + pl.row_index() // 97}
        styles = papers.with_columns(**place).select(
            wos=pl.format("{} A, {}, J EX, V{}, P{}", pl.col("authors").str.head(-4), "year", "volume", "page"),
            scopus=pl.format("{}, {} ({}) J. Ex., {}", "authors", "title", "year", "volume"),
        )
        cited = pl.concat([styles["wos"], styles["scopus"][: size // 5]]).reshape((-1, 20)).arr.to_list()
        citing = cited.to_frame("references")
        seconds, works = timed(lambda: Corpus(clustrum.Dataset(documents=citing)).cited_works(), repeats=1)  # noqa: B023
        answer = f"{len(works.table):,} works of {len(papers):,}"
        is_close = len(papers) <= len(works.table) < 1.05 * len(papers)  # a reference with no page may be ambiguous
        yield Row(f"Matching {size:,} spellings of references", seconds, agreement=answer, agrees=is_close)


def _papers(size: int, rng: np.random.Generator) -> pl.DataFrame:
    """Return papers whose words and authors are as unevenly common as real ones."""
    words = pl.Series(["".join(letters) for letters in rng.choice([*"aeioubcdfglmnprst"], (20_000, 7))])

    def drawn() -> pl.Series:
        return words.gather((len(words) ** rng.random(size)).astype(int) - 1)

    return pl.select(
        title=pl.concat_str([pl.lit(drawn()) for _ in range(9)], separator=" "),
        authors=drawn().str.to_titlecase() + ", A.",
        year=rng.integers(2000, 2025, size),
        doi=pl.format("10.5555/{}", pl.int_range(size)),
    )
