"""The draft of a paper, as a study composes it. The report turns it into a Word file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from clustrum.plugin.citation import Citation

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Text:
    """A placeholder is highlighted, for the authors to replace."""

    style: Literal["heading", "subheading", "paragraph", "placeholder"]
    sentences: tuple[str, ...]


@dataclass(frozen=True)
class Captioned:
    """A table, or with no `cells` the study's figure of that name."""

    name: str
    caption: str
    cells: pl.DataFrame | None = None


class Draft:
    """A title and what follows it, in the order of the calls. See `Study.manuscript`.

    citations: the works that the text may cite. Those whose `in_text` it has make the list of references.
    """

    def __init__(self, title: str) -> None:
        self.title = title
        self.blocks: list[Text | Captioned] = []
        self.citations: list[Citation] = []

    def heading(self, text: str, *, sub: bool = False) -> None:
        """Start a section, or a subsection. One that stays empty is left out."""
        self.blocks.append(Text("subheading" if sub else "heading", (text,)))

    def paragraph(self, *sentences: str | None) -> None:
        """Add those that are not empty. A `Note` gets a reference to its exhibit, if the draft has that."""
        if given := tuple(filter(None, sentences)):
            self.blocks.append(Text("paragraph", given))

    def placeholder(self, text: str) -> None:
        """Ask the authors for what only they can write."""
        self.blocks.append(Text("placeholder", (text,)))

    def figure(self, name: str, caption: str) -> None:
        """Add one of the study's figures or maps, if it has that one."""
        self.blocks.append(Captioned(name, caption))

    def table(self, name: str, caption: str, cells: pl.DataFrame) -> None:
        """Add a table whose columns' names are its headings. Numbers stand as they are, so round them."""
        if not cells.is_empty():
            self.blocks.append(Captioned(name, caption, cells))
