"""Splitting cells that hold several values."""

import html
import re
from html.entities import html5

import polars as pl

from clustrum_plugins.corpus.identity.author_names import holds_people
from clustrum_plugins.corpus.terms.codes import extract_codes, holds_only_codes

# What exports write for a missing value. Among other values only the first kind is dropped: NA may be a keyword.
_PLACEHOLDER = (
    r"^(?:|None|undefined|\.\.\.|\u2026|Anonymous|\[Anonymous\]"
    r"|\[No (?:author name|author id|abstract|title|source information) available\]"
    r"|zbMATH Open Web Interface contents unavailable due to conflicting licenses\.)$"
)
EMPTY_CELL = rf"{_PLACEHOLDER}|^(?:none|NA|#?N/A|n/a|null|NULL|nan|NaN|-|\[\])$"
_NO_PERSON = rf"{_PLACEHOLDER}|^(?:others|et al\.?|Et al\.|Anon|Unknown)$"
_SEPARATORS = (";", "|", "\n")
# The marks of Chinese, Japanese and Arabic text.
_OTHER_SEMICOLONS, _OTHER_COMMAS = ["\uff1b", "\u061b", "\uff5c"], ["\uff0c", "\u3001", "\u060c"]
LIST_MARKS = [*_SEPARATORS, *_OTHER_SEMICOLONS]
COMMAS = "".join([",", *_OTHER_COMMAS])
# Semicolons that part no references: those of DOIs such as "3.0.CO;2-X", and of "2003;12(2):45".
_INNER_SEMICOLON = r"(?i)(\.co);(2-)|(\b[12]\d{3}(?: [a-z]{3}(?: \d+)?)?);( ?\d+(?:\([^()]*\))?:)"
_CITED_AUTHOR = (
    r"^(?:[^,\d]{1,50} (?:\p{Lu}\p{Ll}?\.[ -]*|\p{Lu}[ -]?){1,6}(?:,? (?:[JS]r|II+)\.?)?|\p{Lu}[\p{L}'-]+|[Ee]t al\.)$"
)
_YEAR_FIRST = r"\(\d{4}\) \p{Lu}[^;]*, pp?\. \d+[^;()]*(?:;|$)"  # as older Scopus files have it
_ENTITY = r"&#?[0-9A-Za-z]{2,8};"
_JUDGED_CELLS = 50_000
_NOT_A_NAME = re.compile(r"(?:[^\W\d_]{1,2}\.[ -]?)+|[A-Z]{1,3}|[JS]r\.?|II+|IV")  # initials and suffixes


def split_terms(cells: pl.Series, field: str, separator: str | None) -> pl.Series:
    """Return a list for each cell. With no separator given, the column shows its own."""
    if cells.dtype == pl.List:
        # One item may hold several: some programs write all keywords on one RIS line, and zbMATH all authors.
        separator = separator or (";" if holds_people(field) else None)
        marks = [separator, *_OTHER_SEMICOLONS] if separator == ";" else [separator or ""]
        if not separator or field == "references" or not cells.explode().str.contains_any(marks).any():
            return _tidied(cells, field)
        cells = cells.list.join(separator)
    cells = without_placeholders(cells)
    if not cells.count():
        return cells.cast(pl.List(pl.String))
    if field != "references" and separator in (None, ";", ","):
        cells = _with_usual_marks(cells, field, separator)
    sample = cells.drop_nulls().gather_every(1 + cells.count() // _JUDGED_CELLS)
    if not separator and sample.str.contains(r"""^\[\s*['"].*['"]\s*\]$""").all():  # as pandas writes a list
        items = cells.str.extract_all(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
        unquoted = pl.element().str.slice(1).str.head(-1).str.replace_all(r"""\\(['"])""", "$1")
        return _tidied(items.list.eval(unquoted), field)
    if field == "references":
        return _tidied(_split_references(_unescaped(cells), separator or _evident(sample, commas=False)), field)
    if holds_people(field):
        return _tidied(_split_authors(_unescaped(cells), separator), field)
    if field == "codes" and not separator and _are_spaced_msc(sample):
        return pl.select(extract_codes(pl.lit(cells))).to_series()
    mark = separator or _evident(sample, commas=True)
    empty_term = "^{0}|{0}{0}|{0}$".format(pl.escape_regex(mark))
    if not cells.str.contains(rf"[^!-~]|[&\[]|None|{empty_term}").any():
        return cells.str.split(mark)  # millions of codes need nothing more
    return _tidied(_unescaped(cells).str.split(mark), field)


def _with_usual_marks(cells: pl.Series, field: str, separator: str | None) -> pl.Series:
    """Write the separators of other scripts as `;` and `,`. Their commas stay if something else parts the terms."""
    if cells.str.len_bytes().sum() == cells.str.len_chars().sum():
        return cells
    cells = cells.str.replace_many(_OTHER_SEMICOLONS, [";"])
    commas = cells.str.replace_many(_OTHER_COMMAS, [","])
    if (separator or _evident(commas, commas=True)) != ",":
        return cells
    # No such comma stands between a family name and a given name.
    return cells.str.replace_many(_OTHER_COMMAS, [";"]) if holds_people(field) and not separator else commas


def without_placeholders(cells: pl.Series) -> pl.Series:
    """Return text with null where it only says that there is none."""
    return pl.select(pl.when(~pl.lit(cells).str.contains(EMPTY_CELL)).then(cells)).to_series()


def _evident(sample: pl.Series, commas: bool) -> str:
    """Return the separator that most cells hold. A term may hold a comma, so commas count only if the rest are rare."""
    holding = {mark: sample.str.contains(mark, literal=True).sum() for mark in (*_SEPARATORS, ",")}
    best = max(_SEPARATORS, key=holding.__getitem__)
    return "," if commas and holding[","] > 20 * holding[best] else best


def _are_spaced_msc(sample: pl.Series) -> bool:
    spaced = sample.filter(sample.str.contains(r"\w[ (]+\w"))[:1000]
    return len(spaced) > 0 and 2 * pl.select(holds_only_codes(pl.lit(spaced)).sum()).item() > len(spaced)


def _split_references(cells: pl.Series, separator: str) -> pl.Series:
    if cells.drop_nulls()[:100].str.contains(r"^\[.*\|pub\.[0-9]").any():  # Dimensions: [authors]|...|pub.123|...;[
        return cells.str.extract_all(r"pub\.[0-9]+")
    if separator != ";":
        return cells.str.split(separator)
    if cells.str.contains("\n", literal=True).any():
        cells = cells.str.replace_all(";\n", "; ", literal=True)
    cells = cells.str.strip_suffix(";")
    sample = cells.drop_nulls().gather_every(1 + cells.count() // 200)
    # Databases part references with "; ", and bibliometrix with ";". The other kind then belongs to a reference.
    if _mostly_unspaced(sample) and _mostly_unspaced(sample.str.replace_all(_INNER_SEMICOLON, "")):
        cells = cells.str.replace_all(_INNER_SEMICOLON, "${1}${3}\x1f${2}${4}")
        tight = cells.str.replace_all("; ", "\x1f ", literal=True)
        is_spaced = ~tight.str.contains(";", literal=True) & (cells.str.count_matches("; ", literal=True) > 1)
        cells = cells.zip_with(is_spaced.fill_null(False), tight)  # a row from another database
        lists = cells.str.split(";").list.eval(pl.element().str.replace_all("\x1f", ";", literal=True))
    else:
        lists = cells.str.split("; ")
    # Recent Scopus files end each reference with its year, and part its authors with semicolons too.
    if 2 * sample.str.contains(r", \(\d{4}\)(?:;|$)").sum() > len(sample) > 4 * sample.str.contains(_YEAR_FIRST).sum():
        return _with_their_authors(lists)
    return lists


def _mostly_unspaced(cells: pl.Series) -> bool:
    spaced, every = (cells.str.count_matches(mark, literal=True).sum() for mark in ("; ", ";"))
    return 2 * spaced < every


def _with_their_authors(pieces: pl.Series) -> pl.Series:
    """Join each piece that is only a name to the next, and drop what Scopus writes for a reference it has lost."""
    piece = pl.element().str.strip_chars()
    is_lost = piece.str.contains(r"^undefined(?:, \(\d{4}\))?$")
    ended = pl.when(is_lost).then(pl.lit("\x1f")).when(piece.str.contains(_CITED_AUTHOR)).then(piece + ", ")
    joined = pieces.list.eval(ended.otherwise(piece + "\x1f")).list.join("")
    return joined.str.strip_suffix(", ").str.split("\x1f")


def _split_authors(cells: pl.Series, separator: str | None) -> pl.Series:
    if separator:
        return cells.str.split(separator)
    cells = cells.str.replace_many(["|", "\n"], [";", ";"])
    parted = cells.str.contains(";", literal=True)
    by_commas = (cells.str.contains(r",.*,.*,|\. *,.* .*\.| and ") & ~parted).sum()
    if parted.sum() > by_commas / 2:  # a stray semicolon does not outvote a column of commas
        return cells.str.split(";")
    if cells.str.contains(r"^[^.,]* \p{Lu}{1,3}, [^.]*\.$").any():
        cells = cells.str.replace(r"^([^.]*)\.$", "$1")  # PubMed ends the list with a full stop: "Ito K, Roe J."
    return pl.Series(cells.name, [cell and ";".join(_names(cell)) for cell in cells], pl.String).str.split(";")


def _names(cell: str) -> list[str]:
    """Split names that commas or `and` part: "Ito K., Roe J.", "Ito, K., Roe, J.", "Kim Ito, Jo Roe and Al Poe"."""
    names: list[str] = []
    groups = [[part.strip() for part in group.split(",") if part.strip()] for group in re.split(r" and | & ", cell)]
    for parts in groups:
        is_family_given = len(parts) == 2 and (
            " " not in parts[0] or " " not in parts[1] or all(len(each) == 2 for each in groups[1:] or [[]])
        )
        for index, part in enumerate(parts):
            if index and (is_family_given or _NOT_A_NAME.fullmatch(part)):
                names[-1] += f", {part}"
            else:
                names.append(part)
    return names


def _unescaped(cells: pl.Series) -> pl.Series:
    """Write out `&amp;` and its like, whose semicolon would part a term."""
    found = cells.filter(cells.str.contains(_ENTITY)).str.extract_all(_ENTITY).explode().drop_nulls().unique()
    entities = {each: html.unescape(each) for each in found if each[1] == "#" or each[1:] in html5}
    return cells.str.replace_many(entities) if entities else cells


def _tidied(lists: pl.Series, field: str) -> pl.Series:
    item = pl.element().str.strip_chars()
    if holds_people(field):
        if lists.list.first().str.ends_with(")").any():  # Scopus adds each author's number
            item = item.str.replace(r" \([0-9]+\)$", "")
        if lists.explode().str.contains("@", literal=True).any():  # an e-mail address is private
            item = item.str.replace_all(r"[ ,]*\S+@\S+", "")
        if lists.list.last().str.contains(r"(?:\u2026|\.\.\.)$").any():  # Google Scholar cuts long lists short
            item = item.str.replace(r" *(?:\u2026|\.\.\.)$", "")
    dropped = _NO_PERSON if holds_people(field) else _PLACEHOLDER
    lists = lists.list.eval(item).list.filter(~pl.element().str.contains(dropped))
    return lists if lists.list.len().min() else pl.select(pl.when(lists.list.len() > 0).then(lists)).to_series()
