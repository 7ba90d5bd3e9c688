"""PubMed's XML, as E-utilities and the yearly baseline give it."""

from collections.abc import Collection
from pathlib import Path
from xml.etree.ElementTree import Element

import polars as pl

from clustrum_plugins.readers.records.batch import Batch
from clustrum_plugins.readers.records.dialects import dialects
from clustrum_plugins.readers.records.formats.xml_records import read_elements, text_of

# Under the names of the tagged format, so that both share one dialect.
_PATHS = {
    "PMID": "*/PMID",
    "TI": ".//ArticleTitle",
    "BTI": ".//BookTitle",
    "DP": ".//PubDate/*",
    "JT": ".//Journal/Title",
    "OT": ".//Keyword",
    "MH": ".//DescriptorName",
    "AB": ".//Abstract/AbstractText",
    "PT": ".//PublicationType",
    "LA": ".//Language",
    "AID": "*/ArticleIdList/ArticleId[@IdType='doi']",
    "AD": ".//Affiliation",
    "VI": ".//JournalIssue/Volume",
    "IP": ".//JournalIssue/Issue",
    "PG": ".//Pagination/MedlinePgn",
    "PB": ".//PublisherName",
}


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    cells = read_elements(path, content, ("PubmedArticle", "PubmedBookArticle"), _values)
    return Batch("XML", dialects()["pubmed"], cells, pl.int_range(1, len(cells) + 1, eager=True))


def _values(article: Element) -> dict[str, list[str]]:
    authors = article.findall(".//AuthorList/Author")
    return {tag: [text_of(each) for each in article.iterfind(path)] for tag, path in _PATHS.items()} | {
        "FAU": [_name(author, ", ", "LastName", "ForeName", "CollectiveName") for author in authors],
        "AU": [_short_name(author) for author in authors],
        "References": [_cited(reference) for reference in article.iterfind(".//Reference")],
    }


def _short_name(author: Element) -> str:
    initials = author.findtext("Initials") or "".join(word[0] for word in author.findtext("ForeName", "").split())
    return f"{_name(author, ' ', 'LastName', 'CollectiveName')} {initials}"


def _name(author: Element, joint: str, *tags: str) -> str:
    return joint.join(text_of(part) for part in author if part.tag in tags)


def _cited(reference: Element) -> str:
    """Return a reference with its identifiers, since each journal writes the text in its own style."""
    ids = {each.get("IdType"): text_of(each) for each in reference.iterfind(".//ArticleId")}
    labelled = [f"{label} {ids[kind]}" for kind, label in (("pubmed", "PMID"), ("doi", "DOI")) if ids.get(kind)]
    return ", ".join([*map(text_of, reference.iterfind("Citation")), *labelled])
