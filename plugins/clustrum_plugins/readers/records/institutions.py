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
)
_STREET = r"(?i)\d{3}|^\d+ |\b(?:road|rd|street|avenue|ave|av|drive|blvd|boulevard|rue|via|box|campus|park|town|city)\b"
_PERSON = r"^(?:\p{Lu}\.[ -]?)+ ?\p{Lu}[\p{L}-]+$"
# Web of Science's names for groups of universities, which no author works at.
_UMBRELLA = (
    r"\bSystem\)?$|^(?:State )?University System of|Domain$|Egyptian Knowledge Bank|^Helmholtz Association$"
    r"|^Communaute Universite|^University of London$|^Leibniz Association$"
)
_SMALL_WORDS = r"\b(?:of|the|and|for|at|in|de|del|di|du|la|do|da|des|der|degli|studi)\b"
_SHARED_WORDS = 0.5


def first_parts(address: pl.Expr) -> pl.Expr:
    """Return the institution of an address from Web of Science, which always puts it first."""
    return address.str.splitn(",", 2).struct[0].str.strip_chars()


def named_in(address: pl.Series) -> pl.Expr:
    """Return the institution of an address in any order: a university before its hospital, institute or department."""
    part = pl.element()
    whole = address.str.replace(r"^[^,:]+, [^,:]+: ", "")  # Ovid puts the author first
    whole = whole.str.replace("University of California, ", "University of California ", literal=True)
    parts = whole.str.replace_all(r", (Inc|Ltd|LLC)\b", " $1").str.split(",").list.eval(part.str.strip_chars())
    is_other = part.str.contains(_DEPARTMENT) & ~part.str.contains(r"(?i)\buniversi")
    names = parts.list.filter(~is_other & ~part.str.contains(f"{_STREET}|(?-i:{_PERSON})") & (part != ""))
    by_kind = (names.list.filter(part.str.contains(f"(?i){kind}")).list.first() for kind in _KINDS)
    # The last two parts are the town and the country.
    first = pl.when(names.list.len() > 2).then(names.list.first())
    return pl.coalesce(*by_kind, first)


def unified(written: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Give each address's institution the name under which Web of Science unifies it, where the record lists one.

    Both frames hold `row` and `name`. A record lists the parents and partners of its institutions too, so each address
    takes the one name that shares most of its words. If none shares enough, as for `Swiss Fed Inst Technol` and
    `ETH Zurich`, it takes the name in its place, provided that the record has as many names as addresses.
    """
    known = known.filter(~pl.col("name").str.contains(_UMBRELLA))
    names = pl.concat([written["name"], known["name"]]).unique()
    words = names.str.to_lowercase().str.replace_all(_SMALL_WORDS, "").str.extract_all(r"[a-z0-9]+")
    # Words count as the same if they start alike, as abbreviations do. As numbers they are quick to compare.
    stems = pl.LazyFrame({"name": names, "stems": words.list.eval(pl.element().str.head(3).hash()).list.unique()})
    own, listed = (
        each.lazy()
        .with_columns(place=pl.int_range(pl.len()).over("row"), of=pl.len().over("row"))
        .join(stems, on="name", how="left", maintain_order="left")
        .collect(engine="in-memory")
        for each in (written, known)
    )
    shared = pl.col("stems").list.set_intersection("other").list.len() / pl.col("stems").list.len()
    best = (
        own.lazy()
        .join(listed.lazy().select("row", known="name", other="stems"), on="row")
        .select("row", "place", "known", shared=shared.fill_nan(0), size=pl.col("other").list.len())
        .filter(pl.col("shared") > _SHARED_WORDS)
        .sort("shared", "size", "known", descending=[True, False, False])
        .unique(["row", "place"], keep="first")
    )
    placed = listed.lazy().select("row", "place", "of", placed="name")
    in_step = (pl.col("known") == pl.col("placed")).all().over("row")
    return (
        own.lazy()
        .join(best, on=["row", "place"], how="left", maintain_order="left")
        .join(placed, on=["row", "place", "of"], how="left", maintain_order="left")
        .select("row", name=pl.coalesce("known", pl.when(in_step).then("placed"), "name"))
        .collect(engine="in-memory")
    )
