"""Reading a cited reference, as Web of Science, Scopus or a journal writes it, into its parts."""

import polars as pl

DOI = r"10\.\d{4,9}/[^\s,\]]*[^\s,.\];(]"
_YEAR = r"(?:1[5-9]|20)[0-9]{2}"
_INITIALS = r"(?:\p{Lu}\p{Ll}?\.[ -]?)+\p{Lu}?"
_NAME = r"[^\s,;()0-9]+(?: [^\s,;()0-9]+){0,3}"
# "Roy, B., ", "Roy B., ", or "Roy BY; "
_AUTHOR = rf"{_NAME}(?:,? {_INITIALS}| \p{{Lu}}{{1,3}}\.?)(?:,? (?:[JS]r|II+)\.?)?[,;] "
_IN_FULL = r"\p{Lu}[^\s,]+(?: [^\s,]+)?, \p{Lu}[^\s,]+(?: \p{Lu}[^\s,]*)?, "  # Scopus since 2025: "Roy, Bernard, "
_AUTHORS = rf"(?P<author>(?:{_AUTHOR})+(?:et al\.?,? )?|{_IN_FULL})?"
_PAGE = r"(?P<page>[A-Za-z]?[0-9]+)"
# The first style that fits reads a reference.
_STYLES = (
    # Web of Science: Roy B, 1991, THEOR DECIS, V31, P49, DOI 10.1007/BF00134132
    rf"^(?:(?P<author>[^,]*(?:, [^,0-9]{{1,20}})?), )?(?P<year>{_YEAR}), (?P<source>[^,]*)"
    rf"(?:, V(?:[A-Z]{{1,4}}[ -]?)?(?P<volume>[0-9]+)[^,]*)?(?:, [Pp]{_PAGE})?"
    r"(?:$|, (?:DOI|ARTN|UNSP|PII|PMID|[VPp])|\.$)",
    # Scopus since 2023: Roy B., The outranking approach, Theory and Decision, 31, 1, pp. 49-73, (1991)
    rf"^{_AUTHORS}(?P<title>.*), (?P<source>[^,]*\p{{L}}{{2}}[^,]*), (?P<volume>[0-9]+)(?:, [^,]{{1,12}}?)??"
    rf"(?:, pp?\. {_PAGE}[^,]*)?, \((?P<year>{_YEAR})\)$",
    rf"^{_AUTHORS}(?:(?P<title>.*?)(?:, (?P<source>[^,]*?))??(?:, pp?\. {_PAGE}[^,]*)?, )?\((?P<year>{_YEAR})\)$",
    # Author and year first: Roy, B., & Vincke, P. (1984). Relational systems. Management Science, 30(11), 1323-1335.
    rf"^(?P<author>(?:{_NAME},? {_INITIALS},? (?:& |and )?)*{_NAME},? {_INITIALS} ?"
    rf"|(?:{_NAME} \p{{Lu}}{{1,3}}, )*{_NAME} \p{{Lu}}{{1,3}} )(?:,? ?et al\.? )?"
    rf"\((?P<year>{_YEAR})[a-z]?\)(?:\. | )(?P<title>[^.?]+)(?:[.?] (?P<source>[^0-9]+?)(?:,? (?P<volume>[0-9]+)"
    rf"(?: ?\([^()]*\))?(?:[,:] ?{_PAGE})?.*)?)?\.?$",
    # Scopus before: Roy, B., The outranking approach (1991) Theory and Decision, 31 (1), pp. 49-73
    rf"^{_AUTHORS}(?P<title>.*?) ?\((?P<year>{_YEAR})[a-z]?\)[,.]? ?(?P<source>.*?)"
    rf"(?:, (?:[A-Z]{{1,4}}-)?(?P<volume>[0-9]+)(?: ?\([^()]*\))?(?:, pp?\. {_PAGE}.*|[,.] .*)?"
    r"|, pp?\. (?P<later>[0-9]+).*|, , .*)?$",
    # Vancouver: Roy B, Vincke P. Relational systems. Manage Sci. 1984;30(11):1323-35.
    rf"^(?P<author>[^.]+)\. (?P<title>[^.?]+)[.?] (?P<source>.+?)\.? (?P<year>{_YEAR})[^;]{{0,8}}; ?(?P<volume>[0-9]+)"
    rf"(?: ?\([^()]*\))?(?:: ?{_PAGE})?",
    # Anything else with an author and a year.
    rf"^(?P<author>{_NAME},? (?:{_INITIALS}|\p{{Lu}}{{1,3}}\b)|{_INITIALS} ?[^\s,]+).*?\b(?P<year>{_YEAR})\b",
)
# Web of Science gives a Chinese author and journal in both scripts, as [苔青山 Tai Qingshan].
_IN_TWO_SCRIPTS = r"\[\p{Han}[^\[\]A-Za-z]*([^\[\]]+)\]"
_ORGANISATION = (
    r"(?i)^\*|\b(?:nations|commiss\w*|organi[sz]ation|counc\w*|agency|associa\w+|committee|institut\w+|ministry|"
    r"department|office|society|forum|programme|foundation|group|university|inc|ltd|corp\w*|national|international|"
    r"european|government|cent(?:er|re)|bureau|authority|alliance|consortium|team|network|federation|academy|"
    r"instruments|systems)\b|^(?:world|united) |. (?:bank|board|union)$"
)
_MOST_INITIALS = 4
PARTS = ("author", "year", "title", "source", "volume", "page", "later")
# What a database's own number for a work looks like in a reference, by the field that holds it in a record.
NUMBERS = {
    "pmid": r"(?i)\b(?:PMID:? ?|pubmed(?:\.ncbi\.nlm\.nih\.gov)?[/:] ?)([1-9][0-9]*)",
    "openalex_id": r"(?:^|/)(W[0-9]+)$",
    "lens_id": r"^([0-9X-]{19})$",
    "dimensions_id": r"^(pub\.[0-9]+)$",
}


def parts_of(references: pl.Series) -> pl.DataFrame:
    """Return `family`, `initials`, `year`, `title`, `source`, `volume`, `page`, `doi` and `number`; null if not given.

    `source` is the journal, or the book itself where a style does not tell the two apart.
    """
    rest, found = references.str.replace_all(_IN_TWO_SCRIPTS, "$1").to_frame("text").with_row_index(), []
    for style in _STYLES:
        read = rest.with_columns(pl.col("text").str.extract_groups(style).struct.unnest())
        found.append(read.drop_nulls("year"))
        rest = read.filter(pl.col("year").is_null()).select("index", "text")
    parts = pl.concat([*found, rest], how="diagonal").sort("index")
    parts = _with_whole_sources(_with_whole_sources(parts.with_columns(pl.col(PARTS).replace("", None))))
    text = pl.col("text")
    number = pl.coalesce(f"{field} " + text.str.extract(pattern) for field, pattern in NUMBERS.items())
    parts = parts.select(
        *first_author(pl.coalesce("author", text.str.extract(rf"^({_INITIALS} ?\p{{Lu}}[^\s,]+)(?:,| and )"))),
        pl.col("year").cast(pl.Int32),
        "title",
        "source",
        # A report's number stands before its institution, where a series has a volume.
        volume=pl.coalesce("volume", pl.col("source").str.extract(r"^([0-9]{1,3}) ")).str.strip_chars_start("0"),
        page=pl.coalesce("page", "later").str.to_lowercase().str.strip_chars_start("0"),
        doi=pl.when(~text.str.contains("/(ISSN)", literal=True)).then(text.str.to_lowercase().str.extract(DOI, 0)),
        number=number,
    )
    return _without_given_names(parts)


def _without_given_names(parts: pl.DataFrame) -> pl.DataFrame:
    """Read "Roy Bernard C." as Roy BC, if that is cited more often. Otherwise it may be a double family name."""
    family = pl.col("family")
    head, last = family.str.extract("^(.+) [^ ]+$"), family.str.extract(" ([^ ])[^ ]{2,}$").str.to_uppercase()
    signed = parts.select(pl.concat_str(family.str.to_lowercase(), "initials", separator=" ")).to_series()
    counts = signed.drop_nulls().value_counts()

    def spellings(name: pl.Expr) -> pl.Expr:
        return name.replace_strict(counts["family"], counts["count"], default=0, return_dtype=pl.UInt32)

    other = head.str.to_lowercase() + " " + last + pl.col("initials")
    is_given = parts.select(spellings(other) > spellings(pl.lit(signed))).to_series()
    return parts.with_columns(
        family=pl.when(is_given).then(head).otherwise(family),
        initials=pl.when(is_given).then(last + pl.col("initials")).otherwise("initials"),
    )


def _with_whole_sources(parts: pl.DataFrame) -> pl.DataFrame:
    """Give `Peat` back to `Peat, Water and Society`, where Scopus's commas made it the end of several titles."""
    source, end = pl.col("source"), pl.col("end")
    is_list = source.str.contains(" and | & |^and |^& ") & pl.col("text").str.ends_with(")")
    listed = parts.select("title", "source", row=pl.row_index()).filter(parts.select(is_list).to_series())
    halves = pl.col("title").str.extract_groups(r"^(?P<start>.+), (?P<end>\p{Lu}[^,]{1,40})$")
    listed = listed.with_columns(halves.struct.unnest(), works=pl.col("title").n_unique().over(source)).drop_nulls()
    recurs = pl.col("start").str.to_lowercase().n_unique().over(source, end)
    listed = listed.filter(source.str.contains("^(?:and|&) ") | ((recurs > 1) & (4 * recurs >= pl.col("works"))))
    if listed.is_empty():
        return parts
    title, whole = (parts[name].clone() for name in ("title", "source"))
    title.scatter(listed["row"], listed["start"])
    return parts.with_columns(title, whole.scatter(listed["row"], listed["end"] + ", " + listed["source"]))


def first_author(names: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """Return the `family` name and `initials` of "Roy B.", "ROY BY", "Roy, Bernard" or "B. Roy".

    An organisation is all family name.
    """
    names = names.str.replace(rf"^({_INITIALS}) ?(\p{{Lu}}[^\s,]+)$", "$2, $1")
    shapes = (
        rf"^([^,;]+?) ((?:{_INITIALS}|\p{{Lu}}{{1,3}}\.?)(?:-? \p{{Lu}}\.?)*)(?: [JS][Rr]\.?)?(?:[,;]|$)",
        r"^(\p{Lu}{4,8})\.(\p{Lu}+)$",  # old records of Web of Science cut a long name: SCHILLIN.H
        r"^([^,;]+), (\p{L}[^,;]*)",
        r"^((?i:(?:van|von|der?|den|d[aiou]s?|del|l[ae]|el|al) )*[^\s,;]+) (\p{L}[^,;]*)",
        r"^([^,;]+)()",
    )
    split = pl.coalesce(pl.when(names.str.contains(shape)).then(names.str.extract_groups(shape)) for shape in shapes)
    whole = names.str.extract("^[^,;]*", 0)
    is_organisation = whole.str.contains(_ORGANISATION) & ~names.str.contains(r"[ ,]\p{Lu}\.")
    family = pl.when(is_organisation).then(whole.str.strip_chars_start("*")).otherwise(split.struct[0])
    given = split.struct[1].str.replace_all(r"(\p{Lu})\p{Lu}{3,}|(\p{L})\p{Ll}+|\P{L}", "$1$2").str.to_uppercase()
    initials = pl.when(~is_organisation).then(given.str.head(_MOST_INITIALS).replace("", None))
    return pl.when(~names.str.contains(r"(?i)^\[?anonymous")).then(family).alias("family"), initials.alias("initials")
