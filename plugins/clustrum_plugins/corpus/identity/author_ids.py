"""The identifiers that exports give authors, each with the authorship that it belongs to."""

import polars as pl

from clustrum_plugins.corpus.identity.person_names import Name, fit, parse_names

RESEARCHER_ID = "ResearcherID"
# Web of Science lists "Name/identifier" for some of the authors, in any order, and spelt as their profiles have it.
_NAMED = {
    "orcids": ("ORCID", r"(?:[0-9]{4}-){3}[0-9]{3}[0-9X]"),
    "researcher_ids": (RESEARCHER_ID, r"[A-Z]{1,3}-[0-9]{4}-[0-9]{4}"),
}
_NOBODY = r"(?i)^(?:A9{10}|0*|n/?a|none|null|nan|-)$"  # the first is OpenAlex's unknown author


def identifiers(documents: pl.DataFrame, signed: pl.DataFrame, names: list[Name]) -> pl.DataFrame:
    """Return the `row` of an authorship, and the `kind` and `id` of each identifier that it has.

    signed: each authorship's `row`, `paper`, `place` among its authors, and `form`, its place in `names`.
    """
    found = [pl.DataFrame(schema={"row": pl.UInt32, "kind": pl.String, "id": pl.String})]
    if documents.schema.get("author_ids") == pl.List(pl.String):
        found.append(_in_order(documents, signed))
    for field, (kind, pattern) in _NAMED.items():
        if documents.schema.get(field) == pl.String:
            found.append(_by_name(documents[field], pattern, signed, names).select("row", kind=pl.lit(kind), id="id"))
    return pl.concat(found).unique(maintain_order=True)


def _in_order(documents: pl.DataFrame, signed: pl.DataFrame) -> pl.DataFrame:
    """A list with a gap would give each later author a neighbour's identifier, so only whole lists count."""
    ids, each = pl.col("author_ids"), pl.col("id")
    whole = documents.select(pl.when(ids.list.len() == pl.col("authors").list.len()).then(ids)).to_series()
    starts = whole.list.len().fill_null(0).cum_sum().shift(fill_value=0)
    held = signed.filter(whole.is_not_null().gather(signed["paper"]))
    flat = whole.explode(empty_as_null=False, keep_nulls=False)
    held = held.select("row", id=flat.gather(starts.gather(held["paper"]) + held["place"]).str.replace("^http.*/", ""))
    # Each database's ids have a shape of their own: 5652522, A5029778, muro.fernando.
    kind = each.str.extract("^(A?)[0-9]+$").fill_null("name")
    return held.filter(~each.str.contains(_NOBODY)).select("row", kind=kind, id=each)


def _by_name(cells: pl.Series, pattern: str, signed: pl.DataFrame, names: list[Name]) -> pl.DataFrame:
    """Give each identifier to the one author of its paper whose name fits it best."""
    listed = cells.str.extract_all(rf"[^;/]+/{pattern}").to_frame("text").with_row_index("paper")
    listed = listed.explode("text", empty_as_null=False).drop_nulls()
    halves = pl.col("text").str.splitn("/", 2).struct.rename_fields(["owner", "id"])
    listed = listed.select("paper", halves.struct.unnest()).with_columns(pl.col("owner").str.strip_chars())
    if listed.is_empty():
        return pl.DataFrame(schema={"row": pl.UInt32, "id": pl.String})
    written = listed["owner"].unique()
    owners, _ = parse_names(written, written)
    listed = listed.with_columns(pl.col("owner").replace_strict(written, range(len(written)), return_dtype=pl.UInt32))

    def words(of: list[Name], number: str) -> pl.DataFrame:
        texts = pl.Series("word", [" ".join((*name.core, name.called)) for name in of], pl.String)
        table = texts.str.extract_all(r"\S+").to_frame().with_row_index(number)
        return table.explode("word", empty_as_null=False)

    authors = signed.join(words(names, "form"), "form")
    pairs = listed.join(words(owners, "owner"), "owner").join(authors, ["paper", "word"])
    pairs = pairs.select("paper", "id", "row", "owner", "form").unique()
    fits = [fit(owners[owner], names[form]) for owner, form in pairs.select("owner", "form").iter_rows()]
    pairs = pairs.with_columns(fit=pl.Series(fits, dtype=pl.Int8)).filter(pl.col("fit") > 0)
    best = pairs.filter(pl.col("fit") == pl.col("fit").max().over("paper", "id")).select("paper", "id", "row").unique()
    return best.filter(pl.struct("paper", "id").is_unique()).sort("row", "id")
