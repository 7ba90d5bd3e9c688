"""RefWorks' tagged format."""

from collections.abc import Collection
from pathlib import Path

from clustrum_plugins.readers.records.batch import Batch
from clustrum_plugins.readers.records.dialects import dialects
from clustrum_plugins.readers.records.formats.ris import with_commas_parted
from clustrum_plugins.readers.records.formats.tagged import Tagging, read_tagged

_TAGGING = Tagging(form="RefWorks", pattern=r"^[A-Z][A-Z0-9](?:\s|$)", width=2, dash=False, first="RT", last=None)


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    return with_commas_parted(read_tagged(path, content, _TAGGING, dialects()["refworks"], wanted), "K1")
