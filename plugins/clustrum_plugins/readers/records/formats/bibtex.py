"""BibTeX and BibLaTeX, with the habits of Web of Science, Scopus, MathSciNet and zbMATH.

Real exports repeat keys and fields, put spaces in field names and leave braces open, and parsers that hold to the
grammar set such entries aside. So entries are found here by their `@` lines, and their fields by a pattern.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from clustrum.helpers import counted
from clustrum_plugins.corpus import extract_codes, holds_only_codes, non_codes
from clustrum_plugins.readers.records.batch import Batch, at_lines, cut_off
from clustrum_plugins.readers.records.dialects import dialects, plain
from clustrum_plugins.readers.records.formats.tex import plain_text

MAX_NESTING = 20


def _braced(depth: int) -> str:
    return rf"\{{(?:[^{{}}]++{'|' + _braced(depth - 1) if depth else ''})*+\}}"


_PART = rf'{_braced(MAX_NESTING)}|"(?:[^"{{\\]++|\\.|{_braced(MAX_NESTING)})*+"|[^\s,#{{}}"()]++'
_GAP = r"(?:[\s,]++|%[^\n]*+)*+"
_FIELD = re.compile(
    rf'{_GAP}([^\s=,{{}}"()@][^\n=,{{}}"@]*+)\s*+=\s*+((?:{_PART})(?:\s*+#\s*+(?:{_PART}))*+|(?=,))', re.S
)
_HEAD = re.compile(r"@([A-Za-z]++)\s*+[{(]\s*+(?:([^,=\n]*+)\s*+(?:,|$))?")
_END = re.compile(rf"{_GAP}[}})][\s,]*+")
_ENTRY_START = re.compile(r"\n(?=[ \t]*+@[A-Za-z]++[ \t]*+[{(])")
_FIELD_LINE = re.compile(r"^[ \t]*+([\w-][\w -]*+)[ \t]*+=[ \t]*+(?=[{\"\d])", re.M)
_PARTS = re.compile(_PART, re.S)
_AND = re.compile(rf"({_braced(MAX_NESTING)})|\sand\s", re.I)
_ADDRESSEES = re.compile(r"\s*(?=([^,;]+,))(?:[^;]*;)*+[^,]+,[^,]+,(?: (?:[JS]r\.?|[IVX]+|\w\.),)* ")
_SOURCES = {"uniqueid": "Web of Science", "mrnumber": "MathSciNet", "zbmath": "zbMATH", "authorkeywords": "Scopus"}


@dataclass
class _Entries:
    """The entries found so far, as the values of the wanted fields."""

    wanted: set[str]
    values: dict[str, dict[int, str]] = field(default_factory=dict)
    lines: list[int] = field(default_factory=list)
    strings: dict[str, str] = field(default_factory=dict)

    def add(self, kind: str, key: str, fields: list[tuple[str, str]], line: int) -> None:
        row = len(self.lines)
        self.lines.append(line)
        for written, value in (("entry type", f"{{{kind}}}"), ("citation key", f"{{{key}}}"), *fields):
            if (name := plain(written)) in self.wanted:
                column, text = self.values.setdefault(name, {}), self.text(value)
                if row not in column:
                    column[row] = text
                elif "keyword" in name:  # Mendeley and others repeat the field for each keyword
                    column[row] += f";{text}"

    def text(self, value: str) -> str:
        """Return a value without its delimiters, with its abbreviations written out."""
        if "#" not in value and value[:1] in ("{", '"'):
            return value[1:-1]
        parts = _PARTS.findall(value)
        return "".join(part[1:-1] if part[0] in '{"' else self.strings.get(part.lower(), part) for part in parts)


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    dialect = dialects()["bibtex"]
    entries = _Entries({plain(name) for name in (*dialect.names, *wanted, "author_keywords", "source", "da")})
    mended, cut = [], None
    blocks = list(_blocks(content.decode()))
    for index, (line, block) in enumerate(blocks):
        if (rest := _parse(block, line, entries)) is None:
            continue
        # BibTeX counts an escaped brace like any other, but Web of Science writes them unpaired.
        escaped = rest.replace("\\{", "\\textbraceleft ").replace("\\}", "\\textbraceright ")
        if (rest := _parse(escaped, line, entries)) is None:
            continue
        if index == len(blocks) - 1 and not re.search(r"\n\s*\}\s*\Z", rest[-200:]):
            cut = line
        elif head := _HEAD.match(rest):
            entries.add(head[1].lower(), (head[2] or "").strip(), _fields_by_line(rest[head.end() :]), line)
            mended.append(line)
    warnings = [cut_off(path, cut)] if cut else []
    if mended:
        warnings.append(f"{at_lines(path, mended)}: braces or commas are amiss, so the entry was read line by line.")
    _sort_out_addresses(entries.values)
    rows = range(len(entries.lines))
    cells = pl.DataFrame([_column(name, list(map(column.get, rows))) for name, column in entries.values.items()])
    cells, notes = _sort_out(path, cells)
    sources = [source for name, source in _SOURCES.items() if 2 * len(entries.values.get(name, ())) > len(rows)]
    form = " ".join([*sources[:1], "BibTeX"])
    lines = pl.Series(entries.lines, dtype=pl.Int64)
    return Batch(form, dialect, cells, lines, notes=notes, warnings=tuple(warnings), set_aside=bool(cut))


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Yield the text from each line that starts an entry to the next, with its line number."""
    line = 1
    for block in _ENTRY_START.split(text):
        yield line, block.lstrip(" \t")
        line += block.count("\n") + 1


def _parse(block: str, line: int, entries: _Entries) -> str | None:
    """Add a block's entries, which is usually one. Return its text from the first that is malformed, if any is."""
    start = 0
    while (head := _HEAD.match(block, start)) and (kind := head[1].lower()) not in ("comment", "preamble"):
        fields, position = [], head.end()
        while match := _FIELD.match(block, position):
            fields.append((match[1], match[2]))
            position = match.end()
        end = _END.match(block, position)
        if kind == "string":
            entries.strings |= {name.strip().lower(): entries.text(value)[:1000] for name, value in fields}
        elif not end or _closes_early(block, end.end()):
            return block[start:]
        else:
            entries.add(kind, (head[2] or "").strip(), fields, line)
        start = end.end() if end else len(block)
    return None


def _closes_early(block: str, end: int) -> bool:
    """A stray closing brace in a value ends the entry with some of its fields still to come."""
    return end < len(block) and block[end] != "@" and _FIELD_LINE.search(block, end) is not None


def _fields_by_line(body: str) -> list[tuple[str, str]]:
    """Take each line that starts as `name = {` for a field, whatever the braces say."""
    _, *parts = _FIELD_LINE.split(body)
    values = (value.strip().rstrip(', \t\n}"').lstrip('{"').replace("#", "") for value in parts[1::2])
    return [(name, f"{{{value}}}") for name, value in zip(parts[::2], values, strict=True)]


def _sort_out_addresses(values: dict[str, dict[int, str]]) -> None:
    """Write Web of Science's `Affiliation`, a line for each address with its authors first, as its other formats do."""
    addresses, authors = values.get("affiliation", {}), values.get("author", {})
    for row in values.get("uniqueid", ()):
        if row in values.get("affiliations", ()):
            values.setdefault("unifiednames", {})[row] = values["affiliations"].pop(row)
        if row not in addresses:
            continue
        kept, signed = [], f" and {' '.join(authors.get(row, '').strip('{}').split())} and "
        for line in addresses[row].strip("{}").split(".\n"):
            if "uthor), " in line:
                values.setdefault("correspondenceaddress", {}).setdefault(row, line)
                continue
            last, _, rest = line.rpartition(";")[2].partition(",")
            if f" and {last.strip()} and " in signed:  # a name with no comma
                kept.append(rest)
            elif (names := _ADDRESSEES.match(line)) and names[1][:-1] in signed:
                kept.append(line[names.end() :])
            else:
                kept.append(line)
        addresses[row] = "; ".join(kept)


def _column(name: str, values: list[str | None]) -> pl.Series:
    """Return a field's values as plain text."""
    if name == "author":
        values = [value and _mark_authors(value) for value in values]
    texts = pl.Series(name, values, pl.String)
    if name in ("citationkey", "url"):
        return texts
    # The commonest escapes are undone for all values at once, which leaves few for the full rules.
    if len(rows := texts.str.contains_any(["\\", "$", "~", "{", "}"]).arg_true()):
        some = texts.gather(rows).str.replace_many(["\\&", "\\%", "\\_", "\\#"], ["&", "%", "_", "#"])
        marked = some.str.contains_any(["\\", "$", "~"]).arg_true()
        decoded = pl.Series([plain_text(text) for text in some.gather(marked)], dtype=pl.String)
        texts.scatter(rows, some.str.replace_many(["{", "}"], ["", ""]).scatter(marked, decoded))
    if "keyword" in name:
        texts = texts.str.replace_all("--", "-", literal=True)
    if name == "citedreferences":  # one a line, each with a full stop
        texts = texts.str.replace_all(r"\.(?:\n|$)", "; ")
    return texts.str.replace_all(r"\s\s+|[\n\t]", " ").str.strip_chars()


def _mark_authors(names: str) -> str:
    """Put a semicolon after each name. An `and` inside braces belongs to a name."""
    names = names[1:-1] if names.startswith("{") and _PARTS.fullmatch(names) and "," in names else names
    return _AND.sub(lambda match: match[1] or ";", names) + ";"


def _sort_out(path: Path, cells: pl.DataFrame) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """Move what `keywords` holds to where it belongs, entry by entry, and extract the codes."""
    if cells.is_empty():
        return cells, ()

    def column(name: str) -> pl.Expr:
        return pl.col(name) if name in cells.columns else pl.repeat(None, pl.len(), dtype=pl.String)

    keywords, code_fields = column("keywords"), [plain(name) for name in dialects()["bibtex"].fields["codes"]]
    is_scopus = (
        column("authorkeywords").is_not_null()
        | (column("source") == "Scopus")
        | column("url").str.contains("scopus.com", literal=True)
    )
    are_codes = (
        holds_only_codes(keywords.str.head(400).str.extract(r"^(\d\d.*)"))
        if "keywords" in cells.columns
        else pl.lit(False)
    )
    # Databases part keywords with semicolons, and then a comma is part of a keyword. People use either.
    by_commas = ~keywords.str.contains(";", literal=True) & column("uniqueid").is_null()
    listed = pl.when(by_commas).then(keywords.str.replace_all(",", ";", literal=True)).otherwise(keywords)
    sorted_out = cells.with_columns(
        keywords=pl.when(is_scopus).then(column("authorkeywords")).when(~are_codes).then(listed) + ";",
        indexterms=pl.when(is_scopus).then(keywords + ";"),
        mrclass=pl.coalesce(
            *(column(name) for name in code_fields if name != "codes"), pl.when(are_codes).then(keywords)
        ),
        exportday=pl.when(column("uniqueid").is_not_null()).then(column("da")),  # elsewhere the day of publication
        doiurl=column("url").str.extract(r"doi\.org/(\S+)"),
    )
    others = sorted_out.select(non_codes(pl.col("mrclass")).explode().drop_nulls()).to_series()
    examples = ", ".join(others.unique().sort()[:3])
    notes = (
        f"{path.name}: {counted(len(others), 'words')} among the MSC codes, such as {examples}, left out as no code.",
    )
    return sorted_out.with_columns(extract_codes(pl.col("mrclass"))), notes if len(others) else ()
