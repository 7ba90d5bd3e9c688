"""EndNote's tagged format, also called .enw or Refer."""

from collections.abc import Collection
from pathlib import Path

from clustrum_plugins.readers.records.batch import Batch
from clustrum_plugins.readers.records.dialects import dialects
from clustrum_plugins.readers.records.formats.ris import with_commas_parted
from clustrum_plugins.readers.records.formats.tagged import Tagging, read_tagged

_TAGGING = Tagging(
    form="EndNote",
    pattern=r"^%\S(?:\s|$)",
    width=2,
    dash=False,
    first="%0",
    last=None,
    line_by_line=("%A", "%K", "%+", "%U"),
)


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    return with_commas_parted(read_tagged(path, content, _TAGGING, dialects()["endnote"], wanted), "%K")
