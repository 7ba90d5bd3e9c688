"""Which authors of a corpus are one person, although some papers give only their initials."""

import polars as pl

from clustrum_plugins.corpus.identity.author_names import family_and_initials, same_people, short_names
from clustrum_plugins.corpus.identity.spelling import folded

MOST_INITIALS = 5


def authorships(documents: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each author of each `paper`: the `spelling` there, and the person's fullest `name`.

    People are told apart by family name, initials and first given name. Initials alone would make one prolific author
    of all who are called Wang, Y. Full names alone would part an author's early papers, which have only initials, from
    the later ones. So initials join a given name, and fewer initials join more, if they fit only one person.
    """
    if documents.schema.get("short_authors") != pl.List(pl.String):
        documents = documents.with_columns(short_authors=short_names(documents["authors"]))
    full, short = pl.col("authors"), pl.col("short_authors")
    named = documents.select(
        pl.row_index("paper"), full=full, short=pl.when(short.list.len() == full.list.len()).then(short).otherwise(full)
    )
    named = named.explode("full", "short", empty_as_null=False, keep_nulls=False).drop_nulls()
    spellings = named["short"].value_counts().sort("short")
    one_spelling = same_people(spellings["short"], spellings["count"].cast(pl.Int32).to_numpy())
    given = folded(named["full"].str.extract(r"^(?:[^,]*, *)?(\p{L}*)"))
    is_spelt_out = (given.str.len_chars() > 1) & (_letters(named["full"]) != _letters(named["short"]))
    named = named.with_columns(
        short=pl.col("short").replace_strict(spellings["short"], one_spelling), given=pl.when(is_spelt_out).then(given)
    )
    only = pl.when(pl.col("given").drop_nulls().n_unique() == 1).then(pl.col("given").max()).over("short")
    named = named.with_columns(is_full=pl.col("given").is_not_null(), given=pl.col("given").fill_null(only))
    named = named.with_columns(written=pl.struct("short", "given").rank("dense"))
    joins = _with_more_initials(named)
    named = named.with_columns(person=pl.col("written").replace(joins["written"], joins["fuller"]))
    used = named.group_by("person", "full", "is_full", is_fuller=pl.col("person") == pl.col("written")).len()
    usual = used.sort("is_full", "is_fuller", "len", "full").group_by("person").agg(name=pl.col("full").last())
    return named.join(usual, "person", maintain_order="left").select("paper", "name", spelling="full")


def _with_more_initials(named: pl.DataFrame) -> pl.DataFrame:
    """Return the people, as `written`, who are a `fuller` one: Dias, L. is Dias, L.C. if there is no other Dias, L.

    Two authors of one paper are two people. Li, Ming and Li, Ming Hui may well be, so they need a co-author in common.
    """
    people = named.select("written", "short", "given").unique()
    people = people.hstack(family_and_initials(people["short"]))
    people = people.with_columns(family=_letters(people["family"])).filter(pl.col("initials") != "")
    starts = pl.concat_list(pl.col("initials").str.head(count) for count in range(1, MOST_INITIALS + 1)).list.unique()
    fitting = people.select("family", "given", fuller="written", whole="initials", initials=starts)
    fitting = fitting.explode("initials", empty_as_null=False)

    def sole_fits(asking: pl.DataFrame, *keys: str) -> pl.DataFrame:
        fits = asking.join(fitting, ["family", "initials", *keys]).filter(pl.col("written") != pl.col("fuller"))
        fits = fits.filter(pl.col("written").is_unique(), pl.col("whole") != pl.col("initials"))
        return fits.select("written", "fuller")

    bare, spelt = sole_fits(people.filter(pl.col("given").is_null())), sole_fits(people.drop_nulls("given"), "given")
    signed, pair = named.select("paper", who="written"), ["written", "fuller"]

    def company(pairs: pl.DataFrame, end: str) -> pl.DataFrame:
        papers = pairs.join(signed, left_on=end, right_on="who")
        return papers.join(signed, "paper").select(*pair, "who").unique()

    spelt = company(spelt, "written").join(company(spelt, "fuller"), [*pair, "who"]).select(pair).unique()
    joins = pl.concat([bare, spelt])
    return joins.join(company(joins, "written").filter(pl.col("who") == pl.col("fuller")), pair, "anti")


def _letters(names: pl.Series) -> pl.Series:
    return folded(names).str.replace_all(r"\P{L}", "")
