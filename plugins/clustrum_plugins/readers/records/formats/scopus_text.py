"""Scopus's plain text. A record starts with a paragraph of unlabelled lines, and the rest are `LABEL: value`."""

import re
from collections.abc import Collection
from pathlib import Path

import polars as pl

from clustrum import UserError
from clustrum_plugins.readers.records.batch import Batch, cut_off
from clustrum_plugins.readers.records.dialects import dialects

_LABEL = re.compile(
    r"(AUTHOR FULL NAMES|DOI|AFFILIATIONS|ABSTRACT|AUTHOR KEYWORDS|INDEX KEYWORDS|REFERENCES|CORRESPONDENCE ADDRESS|"
    r"PUBLISHER|EDITORS|SPONSORS|ISSN|ISBN|CODEN|PUBMED ID|LANGUAGE OF ORIGINAL DOCUMENT|ABBREVIATED SOURCE TITLE|"
    r"DOCUMENT TYPE|PUBLICATION STAGE|OPEN ACCESS|SOURCE|EID|EXPORT DATE|CHEMICALS/CAS|TRADENAMES|MANUFACTURERS|"
    r"MOLECULAR SEQUENCE NUMBERS|FUNDING (?:DETAILS|TEXT)[ \d]*|CONFERENCE (?:NAME|DATE|LOCATION|CODE)): ?(.*)"
)
_CITATION = re.compile(r"\((\d{4})\)(?: (.*[^;]))?")  # a line of the references ends with a semicolon
_AFTER_VENUE = re.compile(r", (?=\d|\(|pp?\. |art\. no\.|\. )|[,.]? Cited \d+ times?|[ ,.]*$")
_AUTHOR_IDS = re.compile(r"\d{6,}(?:; ?\d+)*;?")
_INITIALS = re.compile(r"\w\.(?:[,;]|$)|^\[No author")


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    records: list[dict[str, str]] = []
    starts: list[int] = []
    unlabelled: list[str] = []  # the lines since a record could have started
    names, label, start = "", None, 1
    for number, line in enumerate(map(str.strip, content.decode().replace("\xa0", " ").split("\n")), 1):
        labelled = _LABEL.fullmatch(line)
        if not line or line == "Scopus" or (labelled and labelled[1] == "EXPORT DATE"):
            unlabelled, label, start = [], None, number + 1
        elif labelled and labelled[1] == "AUTHOR FULL NAMES":
            names, label = labelled[2], None
        elif labelled and labelled[1] == "SOURCE" and records and "SOURCE" in records[-1]:
            raise UserError(
                f"{path}, line {number}: the record that ends here has no line such as '(2024) Journal'. "
                "Export it with the year and the source title, or as CSV."
            )
        elif labelled and records:
            records[-1][labelled[1]] = labelled[2]
            label = None if labelled[1] in ("SOURCE", "DOI", "EID") else labelled[1]
        elif records and "scopus.com/" in line[:40] and label != "REFERENCES":
            records[-1]["Link"] = line
        elif label:
            records[-1][label] += f" {line}"
        elif unlabelled and (citation := _CITATION.fullmatch(line)):
            records.append(_heading(unlabelled, names) | _source(citation[1], citation[2] or ""))
            starts.append(start)
            unlabelled, names = [], ""
        else:
            unlabelled.append(line)
    headings = dict.fromkeys(name for record in records for name in record)
    cells = pl.DataFrame({name: [record.get(name) or None for record in records] for name in headings}).cast(pl.String)
    is_cut = bool(names) or (len(records) > 1 and "SOURCE" in records[-2].keys() - records[-1].keys())
    warnings = (cut_off(path, start if names else starts[-1], kept=not names),) if is_cut else ()
    lines = pl.Series(starts, dtype=pl.Int64)
    return Batch("plain text", dialects()["scopus"], cells, lines, True, warnings=warnings, set_aside=bool(names))


def _heading(lines: list[str], full_names: str) -> dict[str, str]:
    """Tell apart the lines above the year: the authors, their numbers and the title, as far as they were exported."""
    ids = [line for line in lines if _AUTHOR_IDS.fullmatch(line)]
    lines = [line for line in lines if line not in ids]
    authors = lines.pop(0) if len(lines) > 1 or (lines and _INITIALS.search(lines[0]) and full_names) else ""
    return {"Authors": authors, "Author full names": full_names, "Author(s) ID": "".join(ids), "Title": " ".join(lines)}


def _source(year: str, text: str) -> dict[str, str]:
    """Read `Journal, 12 (2), pp. 1 - 9, Cited 3 times.`"""
    venue = _AFTER_VENUE.split(text, maxsplit=1)[0]
    details = {
        "Volume": r"^, (\d[^\s,.]*)",
        "Issue": r"^, (?:\d[^\s,.]* )?\(([^()]+)\)",
        "Page start": r"\bpp?\. (\w+)",
        "Page end": r"\bpp\. \w+ ?- ?(\w+)",
        "Cited by": r"Cited (\d+) time",
    }
    found = {name: re.search(pattern, text[len(venue) :]) for name, pattern in details.items()}
    return {"Year": year, "Source title": venue} | {name: match[1] for name, match in found.items() if match}
