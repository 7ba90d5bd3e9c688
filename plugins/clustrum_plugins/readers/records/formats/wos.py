"""Web of Science's plain text, with two-letter tags. Its tab-delimited and Excel files are tables."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from clustrum_plugins.readers.records.batch import Batch
from clustrum_plugins.readers.records.dialects import dialects
from clustrum_plugins.readers.records.formats.tagged import Tagging, read_tagged

_HEADER = re.compile(rb"^FN (.*)", re.M)
_TAGGING = Tagging(
    form="plain text",
    pattern=r"^[A-Z][A-Z0-9](?:\s|$)",
    width=2,
    dash=False,
    first="PT",
    last="ER",
    line_by_line=("AU", "AF", "BA", "BF", "BE", "CA", "CR", "C1"),
    outside=("FN", "VR", "EF"),
)


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    header = _HEADER.search(content, 0, 2**12)
    if header and header[1].startswith(b"OpenAlex"):  # which writes no EF
        return read_tagged(path, content, _TAGGING, dialects()["openalex_text"], wanted)
    batch = read_tagged(path, content, _TAGGING, dialects()["wos"], wanted)
    if header and not batch.warnings and not content[-200:].rstrip().endswith(b"EF"):
        line = content.count(b"\n") + (not content.endswith(b"\n"))
        warning = f"{path}, line {line}: the file lacks its closing EF, so it may have been cut off."
        return replace(batch, warnings=(*batch.warnings, warning))
    return batch
