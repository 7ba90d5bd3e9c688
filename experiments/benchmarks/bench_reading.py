"""Reading exports beside wosfile, rispy, Biopython and bibtexparser, and how reading scales.

Our side is the whole loader with its defaults, which also splits the lists, works out places, merges duplicates by
title, and sorts. The peers only parse.
"""

import gzip
import logging
import re
import string
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import bibtexparser
import numpy as np
import rispy
import wosfile
from Bio import Medline

import clustrum
from experiments.benchmarks.harness import DATA, SCRATCH, Row, measured, subject_codes, timed

_LOAD = "import sys, clustrum; clustrum.create('dataset', 'records', files=sys.argv[1:]).load()"
Keywords = list[list[str]]  # of each record


def _wosfile(path: Path) -> Keywords:
    return [record.get("DE") or [] for record in wosfile.records_from(str(path))]


def _rispy(path: Path) -> Keywords:
    return [record.get("keywords", []) for record in rispy.load(path, encoding="utf-8-sig")]


def _biopython(path: Path) -> Keywords:
    with path.open(encoding="utf-8") as file:
        return [record.get("OT", []) for record in Medline.parse(file)]


def _bibtexparser(path: Path) -> Keywords:
    logging.getLogger("bibtexparser").setLevel(logging.ERROR)
    entries = bibtexparser.parse_file(str(path)).entries
    return [[entry["Keywords"].strip("{}")] if "Keywords" in entry else [] for entry in entries]


# The real file, how many copies of it make an export of the usual size, and the peer.
_FORMATS: list[tuple[str, str, int, str, Callable[[Path], Keywords]]] = [
    ("Web of Science tab-delimited", "wos_ble/wos_1000.txt.gz", 5, "wosfile", _wosfile),
    ("Web of Science plain text", "wos_plain/wosfile.txt", 100, "wosfile", _wosfile),
    ("RIS", "ris/scopus_wostools.ris.gz", 6, "rispy", _rispy),
    ("PubMed", "pubmed/metaknowledge.medline", 30, "Biopython", _biopython),
    ("BibTeX", "wos_bibtex/pybibx_wos.bib.gz", 20, "bibtexparser", _bibtexparser),
]


def run(seed: int) -> Iterator[Row]:
    for name, source, copies, peer, read in _FORMATS:
        path = _enlarged(source, copies, seed)
        seconds, dataset = timed(lambda: _load(path))  # noqa: B023
        peer_seconds, theirs = timed(lambda: read(path), repeats=2)  # noqa: B023
        assert dataset.documents is not None
        ours = _distinct(dataset.documents["keywords"].drop_nulls().to_list())
        shared = len(ours & _distinct(theirs)) / len(ours | _distinct(theirs))
        records = dataset.counts["records_read"]
        yield Row(
            f"Reading {name}, {records:,} records",
            seconds,
            peer,
            peer_seconds,
            target=2,
            agreement=f"{records:,} and {len(theirs):,} records; {shared:.1%} of keywords alike",
            agrees=records == len(theirs) and shared > 0.98,
        )
    yield from _scaling(seed, same_titles=False)
    yield from _scaling(seed, same_titles=True)
    corpus, _ = subject_codes(seed)
    seconds, dataset = timed(lambda: _load(corpus))
    megabytes = measured(sys.executable, "-c", _LOAD, corpus).megabytes
    yield Row(f"Reading id,codes, {len(dataset):,} rows", seconds, megabytes=megabytes)


def _scaling(seed: int, same_titles: bool) -> Iterator[Row]:
    """Ten times the records should take no more than about ten times the time and memory."""
    small, large = (_enlarged("wos_ble/wos_1000.txt.gz", copies, seed, same_titles) for copies in (10, 100))
    usage = {path: measured(sys.executable, "-c", _LOAD, path) for path in (small, large)}
    seconds = {path: timed(lambda: len(_load(path)), repeats=2)[0] for path in (small, large)}  # noqa: B023
    records = "Web of Science records" + " with 1,000 titles" * same_titles
    yield Row(f"Reading 10,000 {records}", seconds[small], megabytes=usage[small].megabytes)
    slower, larger = seconds[large] / seconds[small], usage[large].megabytes / usage[small].megabytes
    yield Row(
        f"Reading 100,000 {records}",
        seconds[large],
        megabytes=usage[large].megabytes,
        agreement=f"{slower:.1f} times the time and {larger:.1f} times the memory of 10,000",
        agrees=slower < 15 and larger < 12,
    )


def _load(path: Path) -> clustrum.Dataset:
    return clustrum.create("dataset", "records", files=[path]).load()


def _distinct(keywords: Keywords) -> set[str]:
    terms = (term for record in keywords for listed in record for term in listed.split(";"))
    return {" ".join(term.casefold().split()) for term in terms} - {""}


def _enlarged(source: str, copies: int, seed: int, same_titles: bool = False) -> Path:
    """Write one export of several copies of a real one, each copy with identifiers and titles of its own."""
    path = SCRATCH / f"reading_{source.split('/')[0]}_{copies}_{'same' if same_titles else 'own'}_titles_{seed}.txt"
    if not path.exists():
        content = (DATA / source).read_bytes()
        text = (gzip.decompress(content) if source.endswith(".gz") else content).decode("utf-8-sig")
        header = re.match(r"PT\t.*\n|FN .*\nVR .*\n|", text)[0]  # type: ignore[index]
        body = re.sub(r"EF\s*\Z", "", text[len(header) :])
        if body.lstrip().startswith("PMID"):
            body = body[: body.rfind("PMID- ")]  # this file is cut off in its last record
        marks = np.random.default_rng(seed).choice(900, copies, replace=False) + 100
        bodies = (re.sub(r"WOS:|\b10\.\d{4}/|2-s2\.0-|PMID- |\t(?=\d{7,8}\t)", rf"\g<0>{mark}", body) for mark in marks)
        if not same_titles:
            bodies = (_retitled(each, header, mark) for each, mark in zip(bodies, marks, strict=True))
        SCRATCH.mkdir(parents=True, exist_ok=True)
        path.write_text(
            "".join([header, *bodies, "EF\n" * header.startswith("FN")]), "utf-8-sig" if header else "utf-8", newline=""
        )
    return path


def _retitled(body: str, header: str, seed: int) -> str:
    """Swap the letters of each title for others, so that only the titles that were alike in this copy still are."""
    letters = "".join(np.random.default_rng(seed).permutation([*string.ascii_lowercase]))
    swap = str.maketrans(string.ascii_letters, letters + letters.upper())
    tag = rf"(?:[^\t\n]*\t){{{header.split(chr(9)).index('TI')}}}" if "\t" in header else "TI |Title = "
    body, titles = re.subn(rf"(?m)^({tag})([^\t\n]*)", lambda found: found[1] + found[2].translate(swap), body)
    assert titles
    return body
