"""One name for each type of document, language and database, whatever the source calls it."""

import re
from collections.abc import Callable, Mapping
from functools import cache

import polars as pl

from clustrum_plugins.readers.records.dialects import dialects, plain

# A document of several types takes the one that stands first here.
_TYPES = {
    "Retracted": "retracted publication, withdrawn publication",
    "Correction": "erratum, published erratum, correction addition, retraction, retraction of publication, "
    "retraction notice, item withdrawal",
    "Front matter": "conference review",
    "Editorial": "editorial material",
    "Letter": "",
    "Meeting abstract": "conference abstract, abst, abstract report",
    "Book review": "",
    "Review": "review article, systematic review, short survey, scoping review",
    "Book chapter": "chapter, chap, inbook, incollection, book section, book article, reference work entry",
    "Note": "comment, news, news item",
    "Preprint": "posted content",
    "Article": "journal article, jour, ejour, j, research article, article in press, data paper, serial article",
    "Conference paper": "proceedings paper, proceedings article, conference proceedings article, proceeding, "
    "inproceedings, conference, conference proceedings, conference proceeding, conf, cpaper, paper conference",
    "Book": "monograph, edited book, edbook, ebook, book whole",
    "Thesis": "dissertation, phdthesis, mastersthesis, thes, dissertation thesis",
    "Report": "techreport, rprt",
    "Dataset": "data",
    "Other": "misc, gen, generic, unknown",
}
_TYPE_OF = {plain(alias): name for name, aliases in _TYPES.items() for alias in (name, *aliases.split(", ")) if alias}
_DATABASES = {
    "Web of Science": "web of science|^wos|^isi$",
    "Scopus": "scopus",
    "PubMed": "pubmed|^nlm$",
    "MEDLINE": "medline",
    "Embase": "embase",
    "PsycInfo": "psycinfo",
    "Cochrane Library": "cochrane",
}
_DATABASE_OF_ID = {"wos_id": "Web of Science", "scopus_id": "Scopus", "mr_id": "MathSciNet", "zbmath_id": "zbMATH"}


def mapped(cells: pl.Series, name_of: Callable[[str], str | None]) -> pl.Series:
    """Apply a function to each distinct text of a column."""
    distinct = cells.drop_nulls().unique()
    names = pl.Series([name_of(text) for text in distinct], dtype=pl.String)
    return cells.replace_strict(distinct, names, default=None, return_dtype=pl.String) if len(distinct) else cells


def document_types(choices: list[pl.Series]) -> pl.Series:
    """Return the type that the first column to name a known one names, or else the source's own word."""
    return pl.select(pl.coalesce(*(mapped(cells, _type) for cells in choices), *choices)).to_series()


def _type(text: str) -> str | None:
    named = {_TYPE_OF.get(plain(part)) for part in text.split(";")}
    return next((name for name in _TYPES if name in named), None)


def languages(cells: pl.Series) -> pl.Series:
    """Return languages by their English names: `en`, `eng` and `ENGLISH` give `English`."""
    return mapped(cells, lambda text: "; ".join(_language(part.strip()) for part in re.split("[;,]", text)))


@cache
def _language(text: str) -> str:
    code = re.fullmatch(r"([a-z]{2,3})(?:[-_]\w{2,4})?", text.lower())
    if not code:
        return text.title()
    if code[1] in ("en", "eng"):  # which spares most runs the import
        return "English"
    from babel.core import Locale, get_global

    return str(Locale("en").languages.get(get_global("language_aliases").get(code[1], code[1]), text))


def databases(fields: Mapping[str, pl.Series], form: str, rows: int) -> pl.Series:
    """Return each record's database: the format's, else the one that the record names or that its identifier shows."""
    if source := next((each.source for each in dialects().values() if each.source and each.source in form), None):
        return pl.repeat(source, rows, eager=True)
    shown = [
        pl.when(fields[field].str.starts_with("WOS:") if field == "wos_id" else fields[field].is_not_null()).then(
            pl.lit(name)
        )
        for field, name in _DATABASE_OF_ID.items()
        if field in fields
    ]
    named = mapped(fields["database"], _database) if "database" in fields else pl.Series(dtype=pl.String).clear(rows)
    return pl.select(pl.coalesce(named, *shown)).to_series()


def _database(text: str) -> str:
    return next((name for name, pattern in _DATABASES.items() if re.search(pattern, text, re.I)), text)
