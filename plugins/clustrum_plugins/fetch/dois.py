"""Finding the DOIs in a text: a list, a table, a bibliography, Markdown or HTML."""

import re
from urllib.parse import unquote

_INSIDE = r"""[^\s"',|()\[\]<>]*"""  # a comma or a bar would end the value in a filter
_DOI = re.compile(
    rf"""(?<![0-9a-z])10\.\d{{4,9}}/(?:
        [0-9a-z\u00c0-\u024f\u2010_./:+=@~*-]
        | \({_INSIDE}\) | \[{_INSIDE}\]     # brackets belong to it only in pairs
        | <(?!/|[a-z]+/?>){_INSIDE}>        # but not a tag of HTML
        | (?<=\.co);\d(?:-\#)?              # old DOIs end like 3.0.CO;2-#; any other semicolon parts columns
        | &(?=\d)                           # a double issue, and not a link's next parameter
    )+""",
    re.VERBOSE,
)
_PAGE_OF_PUBLISHER = re.compile(r"(/(full|abstract|meta|html|e?pdf)|(\.full)?\.pdf)$")
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "\\_": "_"}


def find_dois(text: str) -> list[str]:
    """Return the different DOIs in lower case, sorted, and without the punctuation or the link around them."""
    text = unquote(text).lower()
    for escaped, plain in _ESCAPES.items():
        text = text.replace(escaped, plain)
    found = {_PAGE_OF_PUBLISHER.sub("", doi.rstrip(".:*/")) for doi in _DOI.findall(text)}
    return sorted(doi for doi in found if "/" in doi)
