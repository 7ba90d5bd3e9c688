"""The marks by which a format of records shows itself. Only a file that has none is guessed at, as a table."""

import re

OTHER = "other"  # a format that holds no records

# Each starts a line, and is named as its module in `records.formats`.
# None may fit an edge list, whose nodes can be `FN`, `RT` or `@name`.
_SIGNS = {
    "wos": r"FN (?:Clarivate|Thomson|ISI |OpenAlex|.*\n+VR \d\.)|PT [A-Z] *\n+[A-Z][A-Z0-9] |UT (?:WOS|ISI):\w+ *$",
    "ris": r" *(?:TY|ER)  ?-(?: |$)",
    "medline": r"PMID- ?\d",
    "bibtex": r"[ \t]*@[A-Za-z]+[ \t]*(?:\{|\([^()\n]*(?:[,=]|$))",
    "endnote": r"%0 \w",
    "refworks": r"RT [A-Z][a-z][\w ,/]*\n+[A-Z][A-Z0-9] ",
    "scopus_text": r"AUTHOR FULL NAMES: |DOCUMENT TYPE: |EID: 2-s2",
    "cnki": r"(?:Title|SrcDatabase)-[\u4e00-\u9fff]+:",
    "pubmed_xml": r"\A\s*(?:<[?!][^>]*>\s*)*<PubmedArticleSet",
    "endnote_xml": r"\A\s*(?:<[?!][^>]*>\s*)*(?i:<xml>\s*)?<records[\s>/]",
    "json_records": r'\A\s*(?://.*\s*)?(?:\[\s*)?(?:\{\s*["\'}]|\]\s*\Z)',
    OTHER: r"(?i:\A\s*<[?!a-z]|\A%PDF|\A\{\\rtf|\*vertices\b| *graph\s*\[)",
}
_FIRST_SIGN = re.compile("^(?:{})".format("|".join(f"(?P<{name}>{sign})" for name, sign in _SIGNS.items())), re.M)
_SCOPUS_HEADER = re.compile(r"^Scopus\s*\nEXPORT DATE:", re.M)  # above its BibTeX as well as its plain text
_PREAMBLE_BYTES = 2**17


def signed_format(content: bytes, has_header: bool = False) -> str | None:
    """Name the format of a UTF-8 text by its first sign, since an abstract may quote another format's.

    `has_header`: the first line looks like a table's, and so is no preamble to look below.
    """
    start = content[:_PREAMBLE_BYTES].decode(errors="ignore")
    if sign := _FIRST_SIGN.match(start):
        return sign.lastgroup
    if has_header:
        return None
    if sign := _FIRST_SIGN.search(start):
        return sign.lastgroup
    return "scopus_text" if _SCOPUS_HEADER.search(start) else None
