"""Real records, and a corpus of ten times as many that is made from them."""

from pathlib import Path

import numpy as np
import polars as pl

import clustrum
from experiments.benchmarks.harness import DATA, SCRATCH

FIELDS = ("id", "title", "abstract", "keywords", "authors", "institutions", "countries", "venue", "publisher", "year")


def once_and_tenfold(seed: int) -> tuple[Path, Path]:
    """Write the 4,068 papers, and ten variants of each. Their people and rare keywords grow in number too.

    A variant keeps seven tenths of its paper's words, and a fifth of its keywords are another paper's.
    """
    files = SCRATCH / "records.parquet", SCRATCH / f"records_tenfold_{seed}.parquet"
    if files[1].exists():
        return files
    documents = clustrum.load_dataset(clustrum.create("dataset", "records", files=[DATA / "wos_ble"])).documents
    assert documents is not None
    papers, rng = documents.select(*FIELDS, "citations"), np.random.default_rng(seed)
    uses = papers.select("id", "keywords").explode("keywords").drop_nulls()
    variants = [papers]
    for copy, letter in enumerate("bcdefghij"):
        own = pl.when(pl.len().over("keywords") < 10).then(pl.col("keywords") + f" v{copy % 4}").otherwise("keywords")
        mixed = pl.when(pl.Series(rng.random(len(uses)) < 0.2)).then(own.shuffle(seed + copy)).otherwise(own)
        keywords = uses.with_columns(keywords=mixed).group_by("id").agg("keywords")
        runs = pl.col("title", "abstract").str.extract_all(r"(\S+\s*){1,3}")
        variant = papers.update(keywords, "id").with_columns(
            pl.col("id") + f"_{copy}",
            runs.list.sample(fraction=0.7, seed=seed + copy).list.join(" "),
            pl.col("authors").list.eval(pl.element().str.replace(",", f"{letter * 3},")),
        )
        variants.append(variant)
    SCRATCH.mkdir(parents=True, exist_ok=True)
    papers.write_parquet(files[0])
    pl.concat(variants).write_parquet(files[1])
    return files
