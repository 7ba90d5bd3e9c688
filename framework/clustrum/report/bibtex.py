"""Citations as BibTeX entries."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from clustrum.plugin.citation import OTHERS, Citation

_VENUE_FIELDS = {
    "article": "journal",
    "inproceedings": "booktitle",
    "book": "publisher",
    "phdthesis": "school",
    "techreport": "institution",
}
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}  # BibTeX counts a brace even after a backslash


def bibtex(citations: Iterable[Citation]) -> str:
    """Return BibTeX entries, keyed by first author and year."""
    entries, seen = [], Counter[str]()
    for citation in citations:
        family = unicodedata.normalize("NFKD", "".join(citation.families[:1]))
        key = re.sub("[^a-z0-9]", "", f"{family.lower()}{citation.year}")
        seen[key] += 1
        fields = {
            "author": " and ".join(_author(name, citation) for name in citation.authors),
            "title": f"{{{_tex(citation.title)}}}",
            _VENUE_FIELDS.get(citation.type, "howpublished"): _tex(citation.venue),
            **{name: _tex(str(getattr(citation, name))) for name in ("series", "volume", "number", "version")},
            "pages": re.sub("[-\N{EN DASH}]+", "--", _tex(citation.pages)),
            "year": str(citation.year),
            "doi": citation.doi,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries.append(f"@{citation.type}{{{key}{f'-{seen[key]}' if seen[key] > 1 else ''},\n{lines}}}")
    return "\n\n".join(entries)


def _author(name: str, citation: Citation) -> str:
    """Brace the name of a team, which BibTeX would cut to initials."""
    is_team = citation.type == "software" and "," not in name and name != OTHERS
    return f"{{{_tex(name)}}}" if is_team else _tex(name)


def _tex(text: str) -> str:
    return re.sub(r"[\\~^&%$#_{}]", lambda special: _TEX.get(special[0], "\\" + special[0]), text)
