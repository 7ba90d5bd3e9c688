"""Which institution an address names."""

import polars as pl

# The part of an address that names the institution is the first with a word of the earliest of these kinds.
_KINDS = (
    r"univ|üniv|uniw|polite[ck]ni|polytechni|institute? of (?:science and )?technology|inst technol|academy of|"
    r"acad sci|hochschule|\bETH\b|\bKU Leuven|\bTU ",
    r"\b(?:inc|ltd|llc|gmbh|corp|corporation|company|co)\b|college\b|hospital|h[oô]pital|clinic\b|museum|[eé]cole",
    r"institut|istitut|\binst\b|council|agency|ministry|foundation|national lab|academy",
)
_DEPARTMENT = (
    r"(?i)^(?:dep(?:t|ar)|dipart|d[eé]part|div(?:ision|\b)|facul|fac\b|(?:school|college|chair|unit|section) of)"
    r"|\b(?:department|branch|division|section)$|^(?:research|innovation|r&d) (?:labs?\.?|group)$"
)
_WAYS = "road|rd|street|avenue|ave|av|drive|blvd|boulevard|rue|via|box|campus"
_STREET = rf"(?i)\d{{3}}|^\d+ |^(?:{_WAYS})\b|\b(?:{_WAYS}|park|town|city)\.?(?: \d\w*)?$"
_NAMED_FOR_PLACE = r"(?i)^\D*(?:university|college|institute) (?:of|at) \D*$"  # as that of Cape Town
_PERSON = r"^(?:\p{Lu}\.[ -]?)+ ?\p{Lu}[\p{L}-]+$"


def first_parts(address: pl.Series) -> pl.Series:
    """Return the institution of an address from Web of Science, which puts it first, before all but a few faculties."""
    first = address.str.splitn(",", 2).struct[0].str.strip_chars()
    if len(rows := first.str.contains(_DEPARTMENT).arg_true()):
        first.scatter(rows, address[rows].str.extract(r"(?i), *([^,\d]*\buniv\b[^,]*),").fill_null(first[rows]))
    return first


def named_in(address: pl.Series) -> pl.Expr:
    """Return the institution of an address in any order: a university before its hospital, institute or department."""
    part = pl.element()
    whole = address.str.replace(r"^[^,:]+, [^,:]+: ", "")  # Ovid puts the author first
    whole = whole.str.replace("University of California, ", "University of California ", literal=True)
    parts = whole.str.replace_all(r", (Inc|Ltd|LLC)\b", " $1").str.split(",").list.eval(part.str.strip_chars())
    is_other = part.str.contains(_DEPARTMENT) & ~part.str.contains(r"(?i)\buniversi")
    # The "Faculty of Arts, Media and Design" goes on past its commas.
    has_no_kind = ~part.str.contains(f"(?i){'|'.join(_KINDS)}")
    ends_list = part.str.contains(" and | & |^and ") & has_no_kind
    is_other |= (is_other.shift(1) & (ends_list | (has_no_kind & ends_list.shift(-1)))).fill_null(False)
    is_other |= (is_other.shift(1) & has_no_kind.shift(1) & ends_list).fill_null(False)
    is_street = part.str.contains(_STREET) & ~part.str.contains(_NAMED_FOR_PLACE)
    names = parts.list.eval(part.filter(~is_other & ~is_street & ~part.str.contains(_PERSON) & (part != "")))
    by_kind = (names.list.filter(part.str.contains(f"(?i){kind}")).list.first() for kind in _KINDS)
    # The last two parts are the town and the country.
    first = pl.when(names.list.len() > 2).then(names.list.first())
    return pl.coalesce(*by_kind, first)
