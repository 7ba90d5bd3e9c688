"""Cells that one source writes in a way of its own, put into the usual one."""

import re
from collections.abc import Callable

import polars as pl

from clustrum_plugins.readers.records.dialects import plain
from clustrum_plugins.readers.records.term_cleaning import SUBHEADING_LIST

_WITHIN_A_NAME = ("Mc", "Mac", "Fitz")
_INNER_WORD = re.compile(r"(?<= )\S+(?= )")


def mended_cells(dialect: str, cells: pl.DataFrame) -> pl.DataFrame:
    """Return a source's cells, with the same columns."""
    mends = [
        mend(column, cells).alias(column.name)
        for source, heading, mend in _MENDS
        if source == dialect
        for column in cells
        if column.dtype == pl.String and re.fullmatch(heading, plain(column.name))
    ]
    return cells.with_columns(mends) if mends else cells


def without_index_terms(records: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """Undo the habit of some of Scopus's exports, which add a record's index terms to its author keywords.

    Also return how many records changed. Authors and indexers often choose one term, so only a file's habit counts.
    """
    if not {("keywords", pl.List(pl.String)), ("index_terms", pl.List(pl.String))} <= {*records.schema.items()}:
        return records, 0
    keywords, terms = (records[name].list.eval(pl.element().str.to_lowercase()) for name in ("keywords", "index_terms"))
    holds_all = terms.list.set_difference(keywords).list.len() == 0
    if holds_all.sum() <= max(1, terms.count() / 2):
        return records, 0
    own = []
    for listed, indexed in zip(keywords.fill_null([]).to_list(), terms.fill_null([]).to_list(), strict=True):
        left = set(indexed)
        while listed and listed[-1] in left:
            left.remove(listed.pop())
        own.append(len(listed))
    lengths = pl.Series(own)
    kept = pl.when(lengths > 0).then(pl.col("keywords").list.head(pl.lit(lengths)))
    return records.with_columns(keywords=kept), int((lengths < keywords.list.len()).sum())


def _initials_last(names: pl.Series, _: pl.DataFrame) -> pl.Series:
    """Scopus wrote `J., Anvik, Jora` for `Anvik, J.` in 2025."""
    return names.str.replace_all(r"(^|; )((?:\p{Lu}\p{Ll}?\.[ -]*)+), ([^,;]+)(?:,[^;]*)?", "$1$3, $2")


def _parted_names(names: pl.Series, _: pl.DataFrame) -> pl.Series:
    """Springer Link writes nothing between names: `Jora AnvikKell Brill`."""

    def parted(word: re.Match[str]) -> str:
        text = word[0]
        ends = [at for at in range(2, len(text)) if text[at].isupper() and text[at - 1].islower()]
        ends = [at for at in ends if not text[:at].endswith(_WITHIN_A_NAME)]
        if len(ends) > 1 and text[: ends[0]] in ("De", "Di", "Du", "La", "Le", "Van"):
            del ends[0]
        return f"{text[: ends[0]]};{text[ends[0] :]}" if ends else text

    if 2 * names.str.contains("[,;]").sum() > names.count():
        return names
    return pl.Series([cell and _INNER_WORD.sub(parted, cell) + ";" for cell in names], dtype=pl.String)


def _emtree_terms(terms: pl.Series, _: pl.DataFrame) -> pl.Series:
    """Embase parts terms with `, `. A comma without a space is a chemical's, and subheadings stand in brackets."""
    bare = terms.str.replace_all(rf" \({SUBHEADING_LIST}\)", "")
    return bare.str.replace_all(", ", ";", literal=True)


def _embase_addresses(addresses: pl.Series, _: pl.DataFrame) -> pl.Series:
    """Each address follows its authors in brackets."""
    return addresses.str.replace_all(r"(?:^|[.,;] +)\([^()]*\.[^()]*\) ", ";")


def _dimensions_addresses(authors: pl.Series, _: pl.DataFrame) -> pl.Series:
    """Each author is followed by addresses in brackets."""
    return (authors + "; ").str.extract_all(r"\(.*?\); ").list.join("").str.replace_all(r"\((.*?)\); ", "$1; ")


def _institution_names(objects: pl.Series, _: pl.DataFrame) -> pl.Series:
    """OpenAlex's CSV holds each institution as Python prints a dictionary."""
    names = objects.str.extract_all(r"""'display_name': (?:'[^']*'|"[^"]*")""")
    return names.list.eval(pl.element().str.slice(len("'display_name': '")).str.head(-1)).list.join("|")


def _institution_country(ids: pl.Series, cells: pl.DataFrame) -> pl.Series:
    """OpenAlex's CSV names the corresponding author's institution by its id."""
    institutions = cells.get_column("authorships.institutions", default=ids.clear(len(ids))).cast(pl.String)
    found = (
        re.search(rf"'id': '{re.escape(own.split('|')[0])}'[^{{}}]*?'country_code': '(\w\w)'", listed)
        if own and listed
        else None
        for own, listed in zip(ids, institutions, strict=True)
    )
    return pl.Series([match and match[1] for match in found], dtype=pl.String)


_MENDS: list[tuple[str, str, Callable[[pl.Series, pl.DataFrame], pl.Series]]] = [
    ("scopus", "authors", _initials_last),
    ("springer", "authors", _parted_names),
    ("embase", "emtree.*", _emtree_terms),
    ("embase", "authoraddresses", _embase_addresses),
    ("dimensions", "authorsrawaffiliation", _dimensions_addresses),
    ("openalex", "authorshipsinstitutions", _institution_names),
    ("openalex", "correspondinginstitutionids", _institution_country),
]
