"""How well papers, people and institutions are told apart: `python -m experiments.benchmarks.identity_quality`.

It prints the tables of the manual.
"""

import json
import time

import polars as pl

from clustrum import Dataset
from clustrum_plugins.corpus import Corpus, folded
from clustrum_plugins.corpus.identity.author_ids import identifiers
from clustrum_plugins.corpus.identity.people import authorships
from clustrum_plugins.corpus.terms.written import identities
from clustrum_plugins.readers.records.institutions import first_parts
from clustrum_plugins.readers.records.unified_names import unified
from experiments.benchmarks.harness import DATA

SETS = ("stroke", "haematology", "digital_work")
CORPORA = {"bci": "bci", "wos_ble": "wos_ble", "lemur": "lemur", "management": "bibliometrix/management.xlsx"}


def duplicates(name: str) -> tuple[int, int, int]:
    """Return a labelled set's duplicates, those that were found, and the false merges."""
    groups = json.loads((DATA / f"duplicates/{name}_groups.json").read_text())
    paper = {record: group[0] for group in groups for record in group}
    table = Corpus.read(DATA / f"duplicates/{name}.ris.gz", columns={"id": "C8"}).dataset.tables["duplicates"]
    merged = table.filter(decision="merged").group_by("id").agg("other_id")
    documents = [[kept, *others] for kept, others in merged.rows()]
    false = sum(len({paper.get(record, record) for record in records}) - 1 for records in documents)
    return len(paper) - len(groups), sum(len(records) - 1 for records in documents) - false, false


def pairwise(truth: pl.Series, found: pl.Series) -> tuple[float, float]:
    """Return the precision and recall of the pairs that are put together."""

    def pairs(*columns: pl.Series) -> int:
        sizes = pl.DataFrame({str(place): each for place, each in enumerate(columns)}).group_by(pl.all()).len()["len"]
        return int((sizes * (sizes - 1) // 2).sum())

    return pairs(truth, found) / pairs(found), pairs(truth, found) / pairs(truth)


def people(documents: pl.DataFrame) -> tuple[int, dict[str, tuple[float, float]]]:
    """Hide the identifiers, and score each way of matching on the authorships that have one ORCID."""
    signed, names, _ = authorships(documents)
    known = identifiers(documents, signed, names).filter(kind="ORCID").filter(pl.col("row").is_unique())
    hidden = Dataset(documents=documents.drop("orcids", "researcher_ids"))
    short = folded(signed["short"].str.replace_all(".", "", literal=True))
    ways = {
        "Clustrum": identities(hidden, "distinct_authors").mentions["name"],
        "Full name": folded(signed["spelling"]),
        "Family name and initials": short,
    }
    return len(known), {way: pairwise(known["id"], found.gather(known["row"])) for way, found in ways.items()}


def institutions(file: str) -> tuple[int, dict[str, tuple[float, float]]]:
    """Hide Web of Science's unified names, and score on the addresses that have one."""
    documents = Corpus.read(DATA / file, columns={"unified": "C3"}).documents
    rows = documents.select(pl.row_index("row"), address=pl.col("addresses").str.replace_all(r"\[[^\]]*\]", ""))
    rows = rows.with_columns(pl.col("address").str.split(";")).explode("address").drop_nulls()
    written = rows.select("row", name=first_parts(rows["address"]))
    listed = documents.select(pl.row_index("row"), name=pl.col("unified").str.split("; ")).explode("name").drop_nulls()
    truth = written.with_columns(truth=unified(written, listed)["name"]).unique(["row", "name"], keep="first")
    truth = truth.filter(pl.col("truth").is_in(listed["name"].implode()))
    lists = written.group_by("row").agg("name")
    as_written = documents.select(pl.row_index("row")).join(lists, "row", "left", maintain_order="left")["name"]
    found = identities(Dataset(documents=documents.with_columns(institutions=as_written)), "distinct_institutions")
    scored = truth.join(found.mentions.rename({"name": "ours", "paper": "row", "spelling": "name"}), ["row", "name"])
    ways = {"Clustrum": scored["ours"], "As written": folded(scored["name"])}
    return len(scored), {way: pairwise(scored["truth"], each) for way, each in ways.items()}


def main() -> None:
    """Print the three tables."""
    for name in SETS:
        start = time.perf_counter()
        print("| {} | {} | {} / {} |".format(name, *duplicates(name)), f"{time.perf_counter() - start:.2f} s |")
    scores = [(name, people(Corpus.read(DATA / file).documents)) for name, file in CORPORA.items()]
    for name, (count, ways) in scores + [(name, institutions(name)) for name in ("bci", "wos_ble")]:
        print(f"| {name} | {count:,} |", *("{}: {:.3f}, {:.3f} |".format(way, *each) for way, each in ways.items()))


if __name__ == "__main__":
    main()
