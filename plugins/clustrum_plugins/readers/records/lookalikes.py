"""Finding the records of one paper that share no identifier, and the pairs that only look like it.

Each record is compared with its few neighbours in three sorted orders, so the time is that of sorting.
"""

import numpy as np
import polars as pl

from clustrum.helpers import without_markup
from clustrum_plugins.corpus import folded, likeness
from clustrum_plugins.readers.records.fields import IDENTIFIERS
from clustrum_plugins.readers.records.merging import FILE, PAPER, connect

NEIGHBOURS = 4
NEAR_TITLES, SAME_TEXT, OTHER_TEXT = 0.9, 0.9, 0.6  # by `likeness`
SHORT_TITLE = 22  # bytes of letters: about three words, or seven Chinese characters
_OPENING = 200  # letters of an abstract, before any notice of copyright
_NOTICE = r"errat|corrigend|correction|retraction|addendum"
_NOTICE_TITLE = (
    r"^(?:author |publisher )?(?:(?:errat|corrigend|addend)\w+|(?:correction|retraction)(?: to| note| notice)"
    r"|comments? on|reply to|response to)\b|\bvol \d+ (?:pg|art no) "
)
_GENERIC = (
    r"^(?:guest )?(?:editorial|editors?|preface|foreword|letter|book reviews?|message from|welcome|in this issue)\b"
    r"|^introduction to (?:the|this|a) special|^(?:special issue|proceedings of)\b"
)


def lookalikes(papers: pl.DataFrame) -> pl.DataFrame:
    """Return pairs of papers' numbers, `first` and `second`, with whether they are the `same` and the `reason`."""
    if papers.schema.get("title") != pl.String:
        return pl.DataFrame()
    titles = _titles(papers)
    pairs = _neighbours(titles)
    if pairs.is_empty():
        return pairs
    rows, places = np.unique(pairs.to_numpy(), return_inverse=True)
    facts = _facts(papers, titles, pl.Series(rows))
    one, other = (facts[end] for end in places.reshape(-1, 2).T)
    judged = _judge(one, other).with_columns(first=one[PAPER], second=other[PAPER]).drop_nulls("reason")
    return _without_conflicts(judged, papers) if judged["same"].any() else judged.drop("closest")


def _titles(papers: pl.DataFrame) -> pl.DataFrame:
    """Return what is compared of every paper: its title's words and letters, its first author and its year."""
    # Scopus adds the title in its own language in brackets, and Web of Science writes out a plus.
    titles = papers["title"].str.replace_all("+", " plus ", literal=True)
    words = folded(without_markup(titles).str.replace(r"(\S.{20,}) \[[^\[\]]{20,}\]\.?$", "$1"))
    authors = papers.get_column("authors", default=pl.Series([None] * len(papers), dtype=pl.List(pl.String)))
    name = authors.list.first()
    family = name.str.replace(r",.*|(?: (?:\p{Lu}\.-?)+| \p{Lu}{1,3})+$", "")
    return pl.DataFrame(
        {"words": words, "letters": words.str.replace_many([" "], [""]), "name": name, "family": folded(family)}
    ).with_columns(year=papers["year"] if "year" in papers.columns else pl.lit(None, pl.Int32), row=pl.row_index())


def _neighbours(titles: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of papers with near titles. A slip near a title's start is caught from its end or its author."""
    letters, size = pl.col("letters"), pl.col("size")
    titles = titles.filter(letters != "").with_columns(size=letters.str.len_chars())
    blocks = pl.concat(
        titles.select("row", "letters", "family", "year", "size", order=order, block=block)
        for order, block in enumerate((letters.str.head(16), letters.str.tail(24), pl.col("family")))
    )
    shared = blocks.filter(pl.col("block").is_not_null(), pl.col("block").is_duplicated())
    ordered = shared.sort("order", "block", "letters", "family", "year", "row")
    run, sizes = ordered.select(pl.struct("order", "block").rle_id(), size).to_numpy().T
    steps = [np.flatnonzero(run[:-step] == run[step:]) + np.array([[0], [step]]) for step in range(1, NEIGHBOURS + 1)]
    ends = np.hstack(steps)
    ends = ends[:, 2 * sizes[ends].min(axis=0) >= NEAR_TITLES * sizes[ends].sum(axis=0)]  # or else lengths part them
    one, other = (ordered.select("row", "letters")[end] for end in ends)
    pairs = pl.DataFrame({"first": one["row"], "second": other["row"]})
    return pairs.filter(likeness(one["letters"], other["letters"], NEAR_TITLES) > 0).unique(maintain_order=True)


def _facts(papers: pl.DataFrame, titles: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    def text(name: str) -> pl.Series:
        held = papers.schema.get(name) == pl.String
        return papers[name].gather(rows) if held else pl.repeat(None, len(rows), dtype=pl.String, eager=True)

    kind = folded(text("type"))
    return titles[rows].with_columns(
        papers[PAPER].gather(rows),
        *(text(name).alias(name) for name in ("id", "volume", "first_page", *IDENTIFIERS)),
        numbers=pl.col("words").str.extract_all(r"\d+|\b(?:[ivx]+|[b-d])\b").list.join(" "),
        is_short=(pl.col("letters").str.len_bytes() < SHORT_TITLE) | pl.col("words").str.contains(_GENERIC),
        name=folded(titles["name"].gather(rows)),
        file=papers[FILE].gather(rows),
        venue=folded(text("venue")),
        abstract=folded(text("abstract").str.head(2 * _OPENING)).str.head(_OPENING),
        notice=pl.col("words").str.contains(_NOTICE_TITLE) | kind.str.contains(_NOTICE).fill_null(False),
        # An "Article; Proceedings Paper" is in a journal. Databases call some papers of a conference articles.
        in_journal=pl.when(
            text("venue").str.contains("(?i)^lecture notes|conference|symposium|workshop|, proceedings$")
        )
        .then(False)
        .when(kind.str.contains("conf|proceedings|chapter|meeting|preprint|thesis|dissertation"))
        .then(kind.str.contains(r"^(?:journal )?article"))
        .when(kind.str.contains("article|review|^jour"))
        .then(True),
    )


def _judge(one: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    """Return `same` and `reason` for each pair. The reason is null for a pair that is plainly two papers."""

    def differ(name: str) -> pl.Series:
        return (one[name] != other[name]).fill_null(False)

    def among(first: pl.DataFrame, second: pl.DataFrame) -> pl.Series:
        """Databases disagree on where a family name starts, so its last word may stand anywhere in the other name."""
        return second["name"].str.split(" ").list.contains(pl.lit(first["family"].str.extract(r"(\S+)$")))

    families = [each["family"].str.replace_all(" ", "") for each in (one, other)]
    author = pl.lit(
        among(one, other) | among(other, one) | (likeness(families[0], families[1]) >= 0.85).fill_null(False)
    )
    gap = pl.lit((one["year"] - other["year"]).abs())
    abstracts, venues = likeness(one["abstract"], other["abstract"]), likeness(one["venue"], other["venue"])
    same_abstract, same_venue = (abstracts >= SAME_TEXT).fill_null(False), (venues >= SAME_TEXT).fill_null(False)
    listed_apart = pl.any_horizontal(
        differ("id") & ~differ("file"), *(differ(name) for name in IDENTIFIERS if name != "doi")
    )
    is_short = one["is_short"]
    objections: dict[str, pl.Series | pl.Expr] = {
        "different DOIs": differ("doi"),
        "a notice or comment, and its paper": differ("notice"),
        "short or generic title": is_short,
        "no author or year to compare": author.is_null() | gap.is_null(),
        "different first authors": ~author,
        "years more than one apart": gap > 1,
        "different numbers in the titles": differ("letters") & differ("numbers"),
        "titles differ slightly": differ("letters") & ~(same_abstract & (gap == 0)),
        "a journal's version and another": differ("in_journal") & ~same_venue,
        "different abstracts": (abstracts < OTHER_TEXT).fill_null(False) & ~(same_venue & (gap == 0)),
        "different volumes and pages": differ("volume") & differ("first_page"),
        "one source lists both": listed_apart & ~(same_venue & same_abstract),
    }
    objection = pl.coalesce(pl.when(holds).then(pl.lit(words)) for words, holds in objections.items())
    ground = (
        pl.when(differ("letters"))
        .then(pl.lit("same first author, year and abstract, and nearly the same title"))
        .when(gap == 0)
        .then(pl.lit("same title, first author and year"))
        .otherwise(pl.lit("same title and first author, a year apart"))
    )
    # A pair is worth a look if more than the title agrees, or if nothing else is known of an exact, telling one.
    telling = ~is_short & ~differ("letters")
    worth = (author & (gap <= 1)).fill_null(False) | (telling & (author | (gap <= 1)).fill_null(True))
    return pl.select(
        same=objection.is_null(),
        reason=pl.when(worth).then(pl.coalesce(objection, ground)),
        closest=same_venue & (gap == 0),
    )


def _without_conflicts(pairs: pl.DataFrame, papers: pl.DataFrame) -> pl.DataFrame:
    """Undo the merges that would join, through a third record, two DOIs or a pair that was left apart.

    The third record stays with the one of its own venue and year, if that settles it.
    """
    dois = papers.select(PAPER, doi="doi" if "doi" in papers.columns else pl.lit(None)).drop_nulls()
    first, second = pairs["first"].to_numpy(), pairs["second"].to_numpy()
    refused = ~pairs["same"].to_numpy()
    for spared in (pl.col("closest"), pl.lit(False)):
        group = connect(len(papers), pairs.filter("same").select("first", "second"))
        with_doi = dois.select("doi", group=group[dois[PAPER].to_numpy()]).unique()["group"]
        mixed = [*with_doi.filter(with_doi.is_duplicated()), *group[first[refused & (group[first] == group[second])]]]
        if not mixed:
            break
        undone = pl.col("same") & pl.Series(np.isin(group[first], mixed)) & ~spared
        pairs = pairs.with_columns(
            same=pl.col("same") & ~undone,
            reason=pl.when(undone).then(pl.lit("matches several papers")).otherwise("reason"),
        )
    return pairs.drop("closest")
