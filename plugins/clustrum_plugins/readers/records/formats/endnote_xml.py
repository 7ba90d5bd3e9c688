"""EndNote's XML, which Zotero and Mendeley write too."""

from collections.abc import Collection
from pathlib import Path
from xml.etree.ElementTree import Element

import polars as pl

from clustrum_plugins.readers.records.batch import Batch
from clustrum_plugins.readers.records.dialects import dialects
from clustrum_plugins.readers.records.formats.ris import with_commas_parted
from clustrum_plugins.readers.records.formats.xml_records import read_elements, text_of

# Under the names of the tagged format, so that both share one dialect.
_PATHS = {
    "%T": "titles/title",
    "%A": "contributors/authors/author",
    "%D": "dates/year",
    "%8": "dates/pub-dates/date",
    "%J": "titles/secondary-title",
    "%B": "periodical/full-title",
    "%K": "keywords/keyword",
    "%X": "abstract",
    "%I": "publisher",
    "%V": "volume",
    "%N": "number",
    "%P": "pages",
    "%~": "remote-database-name",
    "%W": "remote-database-provider",
    "%9": "work-type",
    "%G": "language",
    "%R": "electronic-resource-num",
    "%U": "urls/*/url",
    "%M": "accession-num",
}


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    paths = _PATHS | {name: name for name in wanted if name.replace("-", "").isalnum()}

    def values(record: Element) -> dict[str, list[str]]:
        addresses = ["".join(each.itertext()) for each in record.iterfind("auth-address")]
        return {tag: [text_of(each) for each in record.iterfind(at)] for tag, at in paths.items()} | {
            "%0": [each.get("name", "") for each in record.iterfind("ref-type")],
            "%+": [line for text in addresses for line in text.splitlines()],
        }

    cells = read_elements(path, content, ["record"], values)
    batch = Batch("EndNote XML", dialects()["endnote"], cells, pl.int_range(1, len(cells) + 1, eager=True))
    return with_commas_parted(batch, "%K")
