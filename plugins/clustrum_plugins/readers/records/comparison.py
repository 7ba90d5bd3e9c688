"""What two records agree on, however their databases wrote it."""

import polars as pl

from clustrum.helpers import without_markup
from clustrum_plugins.corpus import folded, gist, is_slip, likeness, same_source
from clustrum_plugins.readers.records.fields import IDENTIFIERS

NEAR_TITLES, LIKE_TITLES, SAME_TEXT, OTHER_TEXT, SAME_NAME = 0.9, 0.6, 0.9, 0.6, 0.8  # by `likeness`
SHORT_TITLE = 22  # bytes of letters: about three words, or seven Chinese characters
LONG_WORD = 7  # letters, from which one wrong letter is a slip: Iran is not Iraq
_OPENING = 200  # letters of an abstract, before any notice of copyright
_LEADING_AUTHORS = 10
# What databases add to a title: a translation, the language, "[Review] [57 refs]", or where an erratum stands.
_NOTES = (
    r"(?i)(\S)(?:[.?]? ?\[(?:erratum|retraction|reprint|comment|republished|update).*"
    r"|(?:\.? ?\[(?:[^\[\]]*\p{L}{3}[^\[\]]*|\d+)\]?)+"
    r"| \((?:retracted|reprinted|withdrawn|vol\.? \d+, (?:pg|art)|[^()]+ \(\d{4}\) \d).*)\.?$"
)
_LABEL = r"^(?:retracted(?: article)?|withdrawn|(?:errat\w+|corrigend\w+)(?: to| for)?|correction to) "
_NOTICE = r"errat|corrigend|correction|retraction|addendum"
_NOTICE_TITLE = (
    r"(?i)^\W*(?:author |publisher )?(?:(?:errat|corrigend|addend)\w+|(?:correction|retraction)(?::| to| note| notice)"
    r"|comments? on|reply to|response to|re:)"
    r"|[-:.(\[] ?(?:(?:in|the|an?|authors?\S*) )*(?:reply|response|rejoinder)\W*$"
    r"|\(vol\.? \d+, (?:pg|art)|\([^()]+ \(\d{4}\) \d+.*\)\)$"  # an erratum, in Web of Science and in Embase
)
_GENERIC = (
    r"^(?:guest )?(?:editorial|editors?|preface|foreword|letter|book reviews?|message from|welcome|in this issue)\b"
    r"|^introduction to (?:the|this|a) special|^(?:special issue|proceedings of)\b"
)
_BRITISH = {"ae": "e", "oe": "e", "our": "or", "is": "iz", "ys": "yz", "ll": "l", "tre": "ter"}
_GIVEN_NAMES = r",.*|(?: (?:\p{Lu}\.-?)+| \p{Lu}{1,3})+$"


def outlines(papers: pl.DataFrame) -> pl.DataFrame:
    """Return the little by which every paper is blocked, with its `row` and its place in the `order` of titles."""
    titles = without_markup(papers["title"].str.replace_all("+", " plus ", literal=True))  # as Web of Science does
    noted = titles.str.contains_any(["[", "(vol", "(re", "(with", "))"], ascii_case_insensitive=True).arg_true()
    words = folded(titles.scatter(noted, titles.gather(noted).str.replace(_NOTES, "$1"))).str.replace(_LABEL, "")
    name = _authors(papers).list.first()
    return pl.DataFrame(
        {
            "words": words,
            "letters": words.str.replace_many([" "], [""]).replace("", None),
            "family": folded(name.str.replace(_GIVEN_NAMES, "")),
            "year": papers.get_column("year", default=pl.repeat(None, len(papers), dtype=pl.Int32, eager=True)),
            "volume": _number(_text(papers, "volume")),
            "page": _number(_text(papers, "first_page")),
            "doi": _text(papers, "doi"),
        }
    ).with_columns(row=pl.row_index(), order=pl.arg_sort_by("letters", "family", "year", "volume", "page").arg_sort())


def might_match(one: pl.DataFrame, other: pl.DataFrame) -> pl.Series:
    """Say which pairs of `outlines` are worth comparing in full."""
    in_place = (one["page"] == other["page"]) & (one["volume"] == other["volume"])
    timely = ((one["year"] - other["year"]).abs() <= 1).fill_null(True)
    first, second = one["letters"], other["letters"]
    sizes = first.str.len_chars().cast(pl.Int32), second.str.len_chars().cast(pl.Int32)
    rows = (timely & ((sizes[0] - sizes[1]).abs() <= (1 - NEAR_TITLES) * (sizes[0] + sizes[1]))).arg_true()
    near = (first == second).scatter(rows, likeness(first[rows], second[rows], NEAR_TITLES) > 0)
    same_doi = one["doi"] == other["doi"]
    return (near | same_doi | (timely & same_doi.is_null() & (in_place | _within(first, second)))).fill_null(False)


def facts_of(papers: pl.DataFrame, brief: pl.DataFrame) -> pl.DataFrame:
    """Return all that is compared of some papers, given their `outlines`."""
    kind, venue, title = folded(_text(papers, "type")), _text(papers, "venue"), papers["title"]
    authors = _authors(papers).list.head(_LEADING_AUTHORS)
    names = authors.explode(empty_as_null=False).drop_nulls().unique()
    families = folded(names.str.replace(_GIVEN_NAMES, "")).str.extract(r"(\S+)$")
    return brief.with_columns(
        *(_text(papers, name).alias(name) for name in IDENTIFIERS),
        issue=_number(_text(papers, "issue")),
        last_page=_number(_text(papers, "last_page")),
        spelt=pl.col("words").str.replace_many(_BRITISH),
        is_supplement=_text(papers, "first_page").str.contains("[Ss]"),
        numbers=pl.col("words").str.extract_all(r"\d+|\b(?:[ivx]+|[b-r])\b").list.join(" "),
        is_short=(pl.col("letters").str.len_bytes() < SHORT_TITLE) | pl.col("words").str.contains(_GENERIC),
        is_untitled=title.str.contains(r"^\[.*\]\.?$|\[\p{Lu}\p{Ll}+\]").fill_null(True),
        name=folded(authors.list.first()).str.split(" "),
        families=authors.list.eval(pl.element().replace(names, families)),
        venue=gist(venue.str.replace(r"(?i)(.)(?:\.? ?conference: | ?[:=(\[] ?).*", "$1")),
        abstract=folded(_text(papers, "abstract").str.head(2 * _OPENING)).str.head(_OPENING),
        notice=title.str.contains(_NOTICE_TITLE) | kind.str.contains(_NOTICE).fill_null(False),
        # An "Article; Proceedings Paper" is in a journal. Databases call some papers of a conference articles.
        in_journal=pl.when(venue.str.contains("(?i)^lecture notes|conference|symposium|workshop|, proceedings$"))
        .then(False)
        .when(kind.str.contains("conf|proceedings|chapter|meeting|preprint|thesis|dissertation"))
        .then(kind.str.contains(r"^(?:journal )?article"))
        .when(kind.str.contains("article|review|^jour"))
        .then(True),
    )


def compare(one: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    """Return whether each pair of `facts_of` agrees in each respect; null where either lacks it, or it is unclear."""

    def among(first: pl.DataFrame, second: pl.DataFrame) -> pl.Series:
        """Databases disagree on where a family name starts, so its last word may stand anywhere in the other name."""
        return second["name"].list.contains(pl.lit(first["family"].str.extract(r"(\S+)$")))

    def either(name: str) -> pl.Series:
        return (one[name] | other[name]).fill_null(False)

    families = likeness(one["family"].str.replace_all(" ", ""), other["family"].str.replace_all(" ", ""))
    shared = one["families"].list.set_intersection(other["families"]).list.len()
    counts = one["families"].list.n_unique(), other["families"].list.n_unique()
    is_reordered = ((shared > 1) & (shared == counts[0]) & (shared == counts[1])).fill_null(False)
    author = pl.lit(among(one, other) | among(other, one) | (families >= SAME_NAME))
    titles, abstracts = likeness(one["spelt"], other["spelt"]), likeness(one["abstract"], other["abstract"])
    words = one["spelt"].str.split(" "), other["spelt"].str.split(" ")
    changed = (words[side].list.set_difference(words[1 - side]).list.join("") for side in (0, 1))
    ours, theirs = (each.fill_null("") for each in changed)
    slipped = pl.Series([is_slip(*pair, LONG_WORD) for pair in zip(ours, theirs, strict=True)], dtype=pl.Boolean)
    is_near, is_within = titles >= NEAR_TITLES, _within(one["letters"], other["letters"])
    equal: tuple[str, ...] = ("year", "volume", "issue", "page", "last_page", "doi", "numbers", "notice", "in_journal")
    equal += ("is_supplement",)
    ids = (one[name] != other[name] for name in IDENTIFIERS if name != "doi")
    return pl.select(
        *(one[name] == other[name] for name in equal),
        title=(one["letters"] == other["letters"]) | (titles == 1),
        # A word more, or a slip, but no other word: that would be a companion paper.
        close_title=is_within | (is_near & (slipped | (ours == "") | (theirs == ""))),
        near_title=is_near | is_within,
        like_title=titles >= LIKE_TITLES,
        author=author | is_reordered,
        authors=author & (2 * shared > pl.min_horizontal(counts)),
        some_author=author | (shared > 0),
        near_year=(one["year"] - other["year"]).abs() <= 1,
        venue=_same_venues(one["venue"], other["venue"]),
        abstract=pl.when(abstracts >= SAME_TEXT).then(True).when(abstracts < OTHER_TEXT).then(False),
        from_one=((one["page"] == "1") | (other["page"] == "1")).fill_null(False),
        is_short=either("is_short"),
        is_untitled=either("is_untitled"),
        listed_apart=pl.any_horizontal(ids).fill_null(False),
    )


def _within(one: pl.Series, other: pl.Series) -> pl.Series:
    """Say whether one title only adds a subtitle or a heading to the other."""
    is_shorter = one.str.len_bytes() < other.str.len_bytes()
    short, long = pl.lit(one.zip_with(is_shorter, other)), pl.lit(other.zip_with(is_shorter, one))
    is_part = long.str.starts_with(short) | long.str.ends_with(short)
    return pl.select(is_part & (short.str.len_bytes() >= SHORT_TITLE)).to_series()


def _same_venues(one: pl.Series, other: pl.Series) -> pl.Series:
    """Say whether one name abbreviates the other. They differ only if they have hardly a word in common."""

    def same(first: str | None, second: str | None) -> bool | None:
        if not (first and second):
            return None
        words = first.split(), second.split()
        initials = ["".join(word[0] for word in each) for each in words]
        if same_source(first, second, may_be_cut=True) or first == initials[1] or second == initials[0]:
            return True
        stems = [{word[:3] for word in each} for each in words]
        return None if stems[0] <= stems[1] or stems[1] <= stems[0] else False

    pairs = list(zip(one, other, strict=True))
    known = {pair: same(*pair) for pair in set(pairs)}
    return pl.Series([known[pair] for pair in pairs], dtype=pl.Boolean)


def _authors(papers: pl.DataFrame) -> pl.Series:
    return papers.get_column("authors", default=pl.Series([None] * len(papers), dtype=pl.List(pl.String)))


def _text(papers: pl.DataFrame, name: str) -> pl.Series:
    held = papers.schema.get(name) == pl.String
    return papers[name] if held else pl.repeat(None, len(papers), dtype=pl.String, eager=True)


def _number(texts: pl.Series) -> pl.Series:
    """Return the first number of `12 Suppl 1`, `S134` or `e012`."""
    return texts.str.extract("[1-9][0-9]*", 0)
