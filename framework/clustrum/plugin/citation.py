"""A publication that a component cites."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

OTHERS = "others"


@dataclass(frozen=True)
class Citation:
    """A publication, as the listing and the report's bibliography show it.

    `type` is BibTeX's, and says whether `venue` is a journal, a book of proceedings, a university or a publisher.
    """

    authors: tuple[str, ...]  # each as "Family, Given"; a last "others" stands for the rest, as in BibTeX
    year: int
    title: str
    venue: str = ""
    doi: str = ""
    _: KW_ONLY
    type: Literal["article", "inproceedings", "book", "phdthesis", "techreport", "software", "misc"] = "misc"
    series: str = ""
    volume: int | str = ""
    number: int | str = ""
    pages: str = ""
    version: str = ""

    @property
    def families(self) -> list[str]:
        """The authors' family names."""
        return [author.partition(",")[0] for author in self.authors]

    @property
    def in_text(self) -> str:
        """The form for running text, as in "Traag et al., 2019"."""
        names = self.families
        if len(names) > 2 or names[1:] == [OTHERS]:
            return f"{names[0]} et al., {self.year}"
        return f"{' and '.join(names) or self.title}, {self.year}"

    def __str__(self) -> str:
        venue = ", ".join(filter(None, ["PhD thesis" if self.type == "phdthesis" else "", self.venue, self.series]))
        volume = f"{venue} {self.volume}".strip() + (f"({self.number})" if self.number else "")
        where = ", ".join(filter(None, [volume, self.pages, self.version and f"Version {self.version}"]))
        authors = "; ".join("et al." if author == OTHERS else author for author in self.authors)
        parts = [f"{authors} ({self.year})", self.title, where, self.doi and f"doi:{self.doi}"]
        return ". ".join(part for part in parts if part)
