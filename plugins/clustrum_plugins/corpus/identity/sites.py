"""Where each institution of a paper is, by the address that names it."""

import polars as pl

from clustrum_plugins.corpus.identity.countries import country_ending
from clustrum_plugins.corpus.identity.institution_names import GENERIC, institution_keys, institution_words

ONE_SITE = 0.9  # of a name's papers, if they are in one town
_MOST_ADDRESSES = 100  # of one paper
_NO_TOWN = r"^(?:dep\w*|div|fac\w*|sch|inst|lab|ctr|unit|univ|sect\w*)\b|^.{0,2}$"


def sites(
    documents: pl.DataFrame, mentions: pl.DataFrame, duplicates: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Add to each `paper`'s `spelling` its `key`, `words`, `towns` and `country`.

    `written` is the key of the spelling itself, and `apart` the country of a name that may have namesakes abroad. Also
    return, as `written` and `spelling`, the names in the records that were merged away, which may be fuller.
    """
    merged = pl.DataFrame(schema=dict.fromkeys(("id", "institutions", "other_institutions"), pl.String))
    if duplicates is not None and "institutions" in duplicates:
        merged = duplicates.filter(decision="merged")
    renamed, names = _renamed(merged), mentions["spelling"].unique()
    lost = merged["other_institutions"].str.split("; ").explode(empty_as_null=False).drop_nulls()
    keyed = pl.DataFrame({"spelling": names, "words": institution_words(names), "written": institution_keys(names)})
    mentions = mentions.join(keyed.with_columns(pl.col("written").replace(renamed)), "spelling", maintain_order="left")
    mentions = mentions.join(_located(documents, mentions), ["paper", "spelling"], "left", maintain_order="left")
    # A firm or a charity works in many countries. Two universities, or two ministries of health, only share a name.
    words = pl.col("words").str.split(" ")
    is_national = words.list.contains("univ") | words.list.eval(pl.element().is_in(GENERIC)).list.all()
    usual = pl.col("country").drop_nulls().mode().min().over("key")
    mentions = _by_campus(mentions).with_columns(apart=pl.when(is_national).then(pl.col("country").fill_null(usual)))
    return mentions, pl.DataFrame({"written": institution_keys(lost).replace(renamed), "spelling": lost})


def _located(documents: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """Return the `country` and `towns` of the first address that has each spelling. One town may be a province."""
    held = documents.schema.get("addresses") == pl.String
    texts = documents["addresses"] if held else pl.Series(dtype=pl.String)
    listed = texts.str.replace_all(r"\[[^\]]*\]|[^\s,;]+@[^\s;]+", "").str.replace_all(" *, *", ",").str.split(";")
    addresses = listed.list.unique(maintain_order=True).list.head(_MOST_ADDRESSES).to_frame("address")
    addresses = addresses.with_row_index("paper").explode("address", empty_as_null=False)
    address, spelling = pl.col("address").str.strip_chars(" .\n"), pl.col("spelling").str.to_lowercase()
    found = mentions.select("paper", "spelling").join(addresses, "paper", maintain_order="left_right")
    lowered = "," + address.str.to_lowercase()
    found = found.with_columns(rest=lowered.str.split("," + spelling + ",").list.get(1, null_on_oob=True)).drop_nulls()
    found = found.unique(["paper", "spelling"], keep="first")
    found = found.select("paper", "spelling", parts=pl.col("rest").str.split(","))
    ends = found["parts"].list.last()
    countries = {end: country_ending(end.upper()) for end in ends.drop_nulls().unique()}
    # Postcodes and states' codes aside, a town is one of the last two parts between the name and the country.
    part = pl.element()
    inner = found["parts"].list.reverse().list.slice(1)
    before = inner.list.filter(part.str.contains(r"\p{L}{3}")).list.head(2)
    distinct = before.explode(empty_as_null=False).drop_nulls().unique()
    towns = institution_words(distinct.str.replace_all(r"(?i)\S*\d\S*|\bcedex\b", ""))
    towns = pl.select(pl.when(~towns.str.contains(_NO_TOWN)).then(towns)).to_series()
    return found.drop("parts").with_columns(
        country=ends.replace_strict(countries, default=None, return_dtype=pl.String),
        towns=before.list.eval(part.replace(distinct, towns)).list.drop_nulls().list.unique(),
    )


def _by_campus(mentions: pl.DataFrame) -> pl.DataFrame:
    """Give `Univ Texas` in Austin the key of `Univ Texas Austin`, if that is in use and the first has other towns."""
    local = mentions.select(pl.row_index(), "written", "towns", of=pl.col("towns").count().over("written"))
    local = local.explode("towns", empty_as_null=False)
    local = local.with_columns(key=pl.col("written") + pl.col("towns").str.replace_all(" ", ""))
    used = mentions.filter(pl.col("written").is_duplicated())["written"]
    local = local.filter(pl.col("key").is_in(used.implode())).filter(pl.len().over("key") < ONE_SITE * pl.col("of"))
    local = local.sort("index", "key").unique("index", keep="first", maintain_order=True)
    mentions = mentions.with_columns(key=mentions["written"].clone().scatter(local["index"], local["key"]))
    own = pl.col("words").filter(pl.col("key") == pl.col("written")).min().over("key")
    return mentions.with_columns(own.fill_null(pl.col("words")))


def _renamed(merged: pl.DataFrame) -> dict[str, str]:
    """Join two names, as Univ Paris 09 and Université Paris-Dauphine, if they alone differ between a paper's records.

    That must hold for two papers, and for most that pair either name; and no record may list both.
    """
    one, other = pl.col("one"), pl.col("other")
    lists = merged.select("id", one="institutions", other="other_institutions").drop_nulls()
    lists = lists.with_columns(pl.col("one", "other").str.split("; "))
    names = pl.concat([lists["one"], lists["other"]]).explode(empty_as_null=False).unique()
    lists = lists.with_columns(pl.col("one", "other").list.eval(pl.element().replace(names, institution_keys(names))))
    lists = pl.concat([lists, lists.select("id", one=other, other=one)])
    left = lists.select("id", one=one.list.set_difference(other), other=other.list.set_difference(one))
    left = left.filter(one.list.len() == 1, other.list.len() == 1).with_columns(pl.col("one", "other").list.first())
    votes, count = left.unique().group_by("one", "other").len(), pl.col("len")
    pairs = votes.filter(count > 1, *(2 * count > count.sum().over(side) for side in (one, other)), one > other)
    listed = lists.select("one").with_row_index().explode("one", empty_as_null=False)
    together = pairs.join(listed, "one").join(listed.rename({"one": "other"}), ["index", "other"])
    return dict(pairs.join(together, ["one", "other"], "anti").select("one", "other").rows())
