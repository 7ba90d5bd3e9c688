"""What the XML formats share."""

import io
from collections.abc import Callable, Collection
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import polars as pl

from clustrum import UserError


def read_elements(
    path: Path, content: bytes, tags: Collection[str], values: Callable[[Element], dict[str, list[str]]]
) -> pl.DataFrame:
    """Return a row for each element with one of these tags, and a column of lists for each name in its values."""
    if b"<!ENTITY" in content:
        raise UserError(f"{path} declares XML entities, which no export does. Export it again.")
    rows = []
    try:
        parser = ElementTree.XMLParser(encoding="utf-8")
        for _, element in ElementTree.iterparse(io.BytesIO(content.lstrip()), ["end"], parser=parser):
            if element.tag in tags:
                rows.append({name: "\n".join(texts) or None for name, texts in values(element).items()})
                element.clear()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise UserError(f"{path} is cut off or damaged ({error}). Export it again.") from None
    cells = pl.DataFrame(rows, schema=dict.fromkeys(rows[0] if rows else (), pl.String))
    return cells.select(pl.all().str.split("\n"))


def text_of(element: Element) -> str:
    """Return an element's text on one line, without its markup."""
    return " ".join("".join(element.itertext()).split())
