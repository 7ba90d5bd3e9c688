"""The works that a corpus cites: one row for each, with its label, author, source and paper of the corpus."""

import polars as pl

from clustrum.helpers import Integers, letters, term_keys, tidy_text
from clustrum_plugins.corpus.identity.letter_case import usual_case, usual_name
from clustrum_plugins.corpus.identity.reference_parsing import NUMBERS, first_author, parts_of
from clustrum_plugins.corpus.identity.references import exact_groups, may_be_no_title, names_no_work, with_keys
from clustrum_plugins.corpus.identity.sources import cited_sources
from clustrum_plugins.corpus.identity.work_matching import join_groups

_FEW_INITIALS = 12  # first ones, under a family name that is rare among all the authors that a corpus cites


def find_works(
    spellings: pl.Series, uses: Integers, documents: pl.DataFrame, is_apart: pl.Series | None = None
) -> tuple[pl.Series, pl.DataFrame]:
    """Return each spelling's work as a row of the table, or null if it names none; and the table of works.

    The table has `reference` (the fullest spelling), `family`, `author`, `year`, `source`, `doi`, and as `paper`
    the id of the document that the work is. A spelling that `is_apart` is a work of its own.
    """
    cited = parts_of(spellings).with_columns(text=spellings, uses=pl.Series(uses), row=pl.row_index(), is_paper=False)
    parts = with_keys(pl.concat([cited, _papers(documents)], how="diagonal_relaxed"))
    parts = parts.filter(pl.col("is_paper") | ~names_no_work(parts))
    parts = parts.with_columns(group=exact_groups(parts), is_vague=may_be_no_title(parts))
    parts = parts.with_columns(work=join_groups(parts))
    if is_apart is not None:
        own = pl.when(pl.col("row").is_in(is_apart.arg_true().implode())).then(len(parts) + pl.col("row"))
        parts = parts.with_columns(work=pl.coalesce(own, "work"))
    parts = parts.filter(pl.col("uses").sum().over("work") > 0, ~pl.col("is_vague").all().over("work"))
    parts = parts.with_columns(pl.col("work").rank("dense") - 1)
    rows = parts.filter(~pl.col("is_paper"))
    work_of = pl.repeat(None, len(spellings), dtype=pl.UInt32, eager=True).scatter(rows["row"], rows["work"])
    return work_of, _described(parts)


def labels(works: pl.DataFrame) -> pl.Series:
    """Return "Roy 1993" for each work. Of namesakes the one with most `citations` has that, the next "Roy 1993b"."""
    order = works.with_row_index().sort("citations", "reference", descending=[True, False])
    label = order.select(pl.coalesce(pl.format("{} {}", "family", "year"), "reference")).to_series()
    label = tidy_text(label).str.normalize("NFC")
    while (keys := term_keys(label)).is_duplicated().any():  # again, if a reference is itself written "Roy 1993b"
        place = keys.to_frame("key").select(pl.row_index().over("key")).to_series()
        label += pl.Series(["", *map(letters, range(1, place.to_numpy().max() + 1))]).gather(place)
    return label.gather(order["index"].arg_sort())


def _papers(documents: pl.DataFrame) -> pl.DataFrame:
    """Return the documents as if they were references that nobody has made yet."""

    def column(name: str, dtype: type[pl.DataType] = pl.String) -> pl.Expr:
        held = name in documents.columns and not documents.schema[name].is_nested()
        return (pl.col(name) if held else pl.lit(None)).cast(dtype, strict=False)

    has_authors = documents.schema.get("authors") == pl.List(pl.String)
    author = pl.col("authors").list.first() if has_authors else pl.lit(None, pl.String)
    # With no comma or initials at its end, a name is in spoken order.
    spoken = author.str.replace(r"^([^,]+) (\p{Lu}[^\s,]*\p{Ll})$", "$2, $1")
    year = column("year", pl.Int32)
    cited_as = (author, column("title"), column("venue"), year)
    return documents.select(
        *first_author(spoken),
        paper=pl.col("id"),
        year=year,
        title=column("title"),
        source=column("venue"),
        volume=column("volume").str.extract("([1-9][0-9]*)"),
        page=column("first_page").str.to_lowercase().str.strip_chars_start("0"),
        doi=column("doi").str.to_lowercase(),
        numbers=pl.concat_list(f"{field} " + column(field) for field in NUMBERS),
        text=pl.when(column("title").is_not_null()).then(pl.concat_str(cited_as, separator=", ", ignore_nulls=True)),
        uses=0,
        is_paper=True,
    ).sort("paper")


def _described(parts: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each work, with each fact from its most used spelling that has it."""
    parts = parts.with_columns(source=pl.coalesce("source", pl.when(~pl.col("is_paper")).then("title")))
    parts = parts.with_columns(source=cited_sources(parts), family=_families(parts))
    # A slip is rarely made twice, so the name and the title that most spellings share are believed.
    title = pl.col("title").str.to_lowercase()
    parts = parts.with_columns(
        votes=pl.when(pl.col("family").is_not_null()).then(pl.col("uses").sum().over("work", "family")),
        title_votes=pl.when(title.is_not_null()).then(pl.col("uses").sum().over("work", title)),
    )
    fullest = parts.sort(
        "is_paper", "votes", title.is_not_null(), "title_votes", "uses", "text", descending=True, nulls_last=True
    )
    facts = pl.col("family", "year", "source", "doi", "paper").first(ignore_nulls=True)
    order = "votes", pl.col("family").str.len_chars(), "uses", "text"  # on a tie, an organisation's name in full
    works = parts.sort(*order, descending=True, nulls_last=True).group_by("work").agg(facts)
    works = works.join(fullest.group_by("work").agg(reference=pl.col("text").first(ignore_nulls=True)), "work")
    initials = parts.filter(pl.col("votes") == pl.col("votes").max().over("work")).drop_nulls("initials")
    initials = initials.group_by("work", "initials").agg(pl.col("uses").sum())
    initials = initials.sort("uses", pl.col("initials").str.len_chars(), "initials").unique("work", keep="last")
    works = works.join(initials, "work", "left").sort("work")
    return works.select("reference", "family", _authors(works).alias("author"), "year", "source", "doi", "paper")


def _authors(works: pl.DataFrame) -> pl.Series:
    """Return each work's first author with all initials. In a rare family, Wolpaw J is the much cited Wolpaw JR."""
    initials, usual, group = pl.col("initials"), pl.col("usual"), ("family", "first")
    used = works.drop_nulls(["family", "initials"]).group_by("family", "initials").agg(pl.col("uses").sum())
    used = used.with_columns(first=initials.str.head(1))
    used = used.filter(pl.col("first").n_unique().over("family") <= _FEW_INITIALS)
    used = used.sort("uses", "initials", descending=True).with_columns(usual=initials.first().over(group))
    is_longer = initials.str.starts_with(usual) & (initials != usual)
    is_likeliest = is_longer & (is_longer.cum_sum().over(group) == 1)
    used, uses = used.with_columns(fits=usual.str.starts_with(initials) | is_likeliest), pl.col("uses")
    is_clear = uses.first().over(group) >= 2 * uses.filter(~pl.col("fits")).sum().over(group)
    joined = used.filter("fits", is_clear).select("family", "initials", "usual")
    named = works.join(joined, ["family", "initials"], "left", maintain_order="left")
    author = pl.concat_str("family", pl.coalesce(usual, initials), separator=" ").fill_null(pl.col("family"))
    return named.select(author).to_series()


def _families(parts: pl.DataFrame) -> pl.Series:
    """Return one spelling of each family name: the commonest that is not in capitals, or else one made so."""
    family = pl.col("family")
    names = parts.select("family", "uses", key=pl.col("family_key").str.replace_all(" ", ""))
    spelt = names.drop_nulls().group_by("key", "family").agg(pl.col("uses").sum())
    is_shouted = family == family.str.to_uppercase()
    best = spelt.sort(is_shouted, -pl.col("uses"), family).unique("key", keep="first")
    is_person = pl.col("key").is_in(names["key"].filter(parts["initials"].is_not_null()).implode())
    people = best.filter(is_shouted, is_person)["family"]
    cased = {name: usual_name(f"{name},", None)[:-1] for name in people}
    shown = best.select("key", shown=usual_case(best["family"].replace(cased)))
    return names.join(shown, "key", "left", maintain_order="left")["shown"]
