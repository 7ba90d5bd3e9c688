"""Telling a file's format from its content. Each module here reads one format into a Batch."""

import re
from collections.abc import Collection
from importlib import import_module
from pathlib import Path

from clustrum import UserError
from clustrum_plugins.readers.records.batch import Batch
from clustrum_plugins.readers.records.dialects import header_names, plain
from clustrum_plugins.toolkit.tables.binary import is_parquet, read_parquet
from clustrum_plugins.toolkit.tables.delimited import table_text

# The sign that comes first in a file names its module, since an abstract may quote another format.
_SIGNS = {
    "wos": rb"^(?:FN |PT [A-Z] *\n[A-Z][A-Z0-9] )",
    "ris": rb"^ *(?:TY|ER)  ?-(?: |$)",
    "medline": rb"^PMID- ?\d",
    "bibtex": rb"^[ \t]*@[A-Za-z]+[ \t]*[{(]",
    "pubmed_xml": rb"\A\s*(?:<[?!][^>]*>\s*)*<PubmedArticleSet",
    "json_records": rb'\A\s*(?://.*\s*)?(?:\[\s*)?(?:\{\s*["\'}]|\]\s*\Z)',
    "other": rb"(?i:\A\s*<[?!a-z]|\A%PDF|\A\{\\rtf|^\*vertices\b|^ *graph\s*\[)",
}
_FIRST_SIGN = re.compile(b"|".join(b"(?P<%s>%s)" % (name.encode(), sign) for name, sign in _SIGNS.items()), re.M)
_HEADER_BYTES, _PREAMBLE_BYTES = 2**12, 2**17


def read_file(path: Path, wanted: Collection[str]) -> Batch:
    """Read one file. `wanted` names columns or tags to keep besides those of the usual fields."""
    if is_parquet(path):
        return import_module(f"{__name__}.frames").from_polars(read_parquet(path), wanted, "Parquet")
    content = table_text(path)
    return import_module(f"{__name__}.{_module_for(path, content)}").read(path, content, wanted)


def _module_for(path: Path, content: bytes) -> str:
    sign = _FIRST_SIGN.match(content)
    if not sign and not _has_header(content[:_HEADER_BYTES]):  # a preamble, or a table with names of its own
        sign = _FIRST_SIGN.search(content, 0, _PREAMBLE_BYTES)
    if sign and sign.lastgroup == "other":
        raise not_records(path)
    return str(sign.lastgroup) if sign else "table"


def _has_header(start: bytes) -> bool:
    """Whether the first line names several fields."""
    names = re.split(r"[\t;,]", start.partition(b"\n")[0].decode(errors="ignore"))
    return sum(plain(name) in header_names() for name in names) > 1


def not_records(path: Path, hint: str = "") -> UserError:
    """Return the error for a file that holds something else."""
    hint = hint or "If it is a graph, add dataset=edges; if points or distances, dataset=points or dataset=distances."
    return UserError(
        f"{path} holds no records that Clustrum knows (Web of Science, RIS, BibTeX, PubMed, JSON, or a table with a "
        f"header such as id,keywords).\n{hint}"
    )
