"""Real records, and larger corpora that are made from them."""

import gzip
import random
import re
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


def with_references(count: int, seed: int) -> Path:
    """Write a folder of Web of Science exports: so many variants of the papers of `bci`, with 30 to 50 references each.

    A variant has seven tenths of its paper's words. Its authors are new in each third round through the papers, and
    a third of its references are new in each fifth, so people and cited works grow in number as the corpus does.
    """
    folder = SCRATCH / f"references_{count}_{seed}"
    if folder.exists():
        return folder
    text = "".join(gzip.decompress(file.read_bytes()).decode("utf-8-sig") for file in sorted(DATA.glob("bci/*.gz")))
    records = re.findall(r"^PT .*?^ER$", text.replace("\r", ""), re.MULTILINE | re.DOTALL)
    papers = [dict(re.findall(r"^(\w\w) (.*(?:\n   .*)*)", record, re.MULTILINE)) for record in records]
    cited, rng = [work for paper in papers for work in _references(paper)], random.Random(seed)
    (draft := folder.with_suffix(".partial")).mkdir(parents=True, exist_ok=True)
    for first in range(0, count, 500):
        numbers = range(first, min(first + 500, count))
        variants = (_variant(papers[each % len(papers)], each, each // len(papers), cited, rng) for each in numbers)
        body = "".join("".join(f"{tag} {value}\n" for tag, value in each.items()) + "ER\n\n" for each in variants)
        (draft / f"savedrecs{first}.txt").write_text(f"FN Clarivate Analytics Web of Science\nVR 1.0\n{body}EF\n")
    return draft.rename(folder)


def _references(paper: dict[str, str]) -> list[str]:
    return paper["CR"].split("\n   ") if "CR" in paper else []


def _variant(paper: dict[str, str], number: int, turn: int, cited: list[str], rng: random.Random) -> dict[str, str]:
    def renamed(text: str, group: int) -> str:
        """Lengthen each family name by letters that stand for the group."""
        return re.sub(r"(^|\n   |\[|; )([A-Z][^\W\d]+)", rf"\1\2{chr(97 + group % 26) * 2}{'ov' * (group // 26)}", text)

    def other_work(work: str) -> str:
        group = turn // 5
        return re.sub(r", V(\d)", rf", V{group + 1}\1", renamed(work.partition(", DOI")[0], group))

    variant = {tag: value for tag, value in paper.items() if tag not in ("OI", "RI", "EM", "PM", "AR")}
    for tag in {"TI", "AB"} & paper.keys():
        runs = re.findall(r"(?:\S+\s*){1,3}", paper[tag].replace("\n   ", " "))
        variant[tag] = " ".join(run.strip() for run in rng.sample(runs, max(1, round(0.7 * len(runs)))))
    variant |= {tag: renamed(paper[tag], turn // 3) for tag in ("AU", "AF", "C1") if tag in paper}
    own = _references(paper)
    works = rng.sample(own, min(len(own), 25))
    works += rng.choices(cited, k=rng.randint(30, 50) - len(works))
    variant["CR"] = "\n   ".join(other_work(work) if rng.random() < 1 / 3 else work for work in works)
    pages = {"VL": str(turn + 1), "BP": str(1 + 20 * turn), "EP": str(9 + 20 * turn)}
    return variant | pages | {"UT": f"WOS:{number:015d}", "DI": f"10.5555/{number}", "NR": str(len(works))}
