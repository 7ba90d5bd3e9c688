"""Finding the records of one paper that share no identifier, and the pairs that only look like it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl

from clustrum_plugins.corpus import Matches, decide, neighbours, settle
from clustrum_plugins.readers.records.comparison import compare, facts_of, might_match, outlines

NEIGHBOURS = 4
_PLACED = "same first author, volume and page"


def lookalikes(papers: pl.DataFrame) -> Matches | None:
    """Return which rows are one paper, or None if no two look alike."""
    if papers.schema.get("title") != pl.String:
        return None
    brief = outlines(papers)
    letters, page = pl.col("letters"), pl.col("page")
    # A slip near a title's start is caught from its end or its author, and a translation from where it stands.
    keys = (letters.str.head(16), letters.str.tail(24), pl.col("family"), pl.col("volume") + " " + page, pl.col("doi"))
    blocks = pl.concat(
        brief.select("row", "order", block=pl.when(key != "").then(key.hash(seed))) for seed, key in enumerate(keys)
    )
    pairs = neighbours(blocks, ["order"], NEIGHBOURS)
    if (pairs := pairs.filter(might_match(brief[pairs["first"]], brief[pairs["second"]]))).is_empty():
        return None
    rows, places = np.unique(pairs.to_numpy(), return_inverse=True)
    facts = facts_of(papers[rows], brief[rows])
    pairs = pairs.hstack(_judge(compare(*(facts[end] for end in places.reshape(-1, 2).T))))
    refused: dict[int, set[int]] = defaultdict(set)
    for one, two in pairs.filter("barred").select("first", "second").iter_rows():
        refused[one].add(two)
        refused[two].add(one)
    dois = brief["doi"].to_list()
    return settle(len(papers), pairs, lambda row: _Paper({row}, dois[row], refused[row]), "matches several papers")


@dataclass
class _Paper:
    """Records that were joined. No third record may join them to another DOI, or to a record that was `refused`."""

    rows: set[int]
    doi: str | None
    refused: set[int]

    def contradicts(self, other: _Paper) -> bool:
        return bool(self.doi and other.doi and self.doi != other.doi) or not self.refused.isdisjoint(other.rows)

    def absorb(self, other: _Paper) -> None:
        self.rows |= other.rows
        self.refused |= other.refused
        self.doi = self.doi or other.doi


def _judge(compared: pl.DataFrame) -> pl.DataFrame:
    """Decide on each pair of `compare`. It is `barred` if it is two papers, whatever else resembles both."""

    def same(name: str) -> pl.Series:
        return compared[name].fill_null(False)

    def differ(name: str) -> pl.Series:
        return ~compared[name].fill_null(True)

    author, title, venue, timely = same("author"), same("title"), same("venue"), same("near_year")
    near, is_telling = same("near_title"), ~compared["is_short"]
    from_one = compared["from_one"]  # as do all the articles that have a number in place of pages
    close = same("close_title") & ~differ("numbers")
    is_listed = compared["listed_apart"]  # by one database, which has a paper under one title
    # Two papers may start on one page, as the abstracts of a meeting do, but only one runs on from it.
    spanned = same("page") & same("last_page") & ~from_one & ~differ("volume") & (near | ~differ("is_supplement"))
    paged = spanned | (same("page") & (same("volume") | (venue & same("year") & ~differ("volume"))))
    placed = (paged & timely & (~differ("issue") | (spanned & near))) | same("doi")
    anyone = same("some_author") | compared["author"].is_null()
    alike = (close & ~(from_one & differ("last_page"))) | (spanned & (near | (same("like_title") & ~is_listed)))
    is_untitled = compared["is_untitled"] & ~is_listed & ~from_one & ~differ("last_page") & ~differ("is_supplement")
    by_place = {
        f"{_PLACED}, and title": placed & author & title,
        "same title, volume and page": placed & anyone & title & (is_telling | spanned),
        f"{_PLACED}, and a like title": placed & anyone & alike,
        f"{_PLACED}, and a translated or missing title": placed & author & is_untitled & paged & venue,
        "same authors, source and pages": placed & spanned & same("authors") & venue & ~is_listed,
    }
    is_placed = pl.select(pl.any_horizontal(by_place.values())).to_series()
    in_issue = venue & timely & same("volume") & same("issue")
    other_pages = differ("page") & ~same("last_page")
    by_title = {
        "same title, first author, source and year": title & author & venue & same("year"),
        "same title, first author and year": title & author & same("year"),
        "same title and first author, a year apart": title & author & timely,
        "same first author and year, and nearly the same title": near & author & timely,
        # These always meet an objection, and only put a pair on the list.
        "same title": title & is_telling & (compared["author"] | compared["near_year"]).fill_null(True),
    }
    apart = {
        "a journal's version and another": differ("in_journal") & ~venue & ~same("volume"),
        "different volumes": differ("volume") & (differ("page") | differ("year") | differ("venue")),
        "different issues": differ("issue") & ~same("page") & (differ("page") | ~same("abstract")),
        "different pages": other_pages & ~(from_one | in_issue),
        "different abstracts": differ("abstract") & ~(venue & same("year")),
        "different sources": differ("venue") & (differ("year") | differ("page")),
        "one database lists both": is_listed & ~(venue & same("abstract")),
    }
    unsure = {
        "short or generic title": ~is_telling & ~in_issue & ~same("abstract"),
        "no author or year to compare": compared["author"].is_null() | compared["near_year"].is_null(),
        "different first authors": ~author,
        "years more than one apart": ~timely,
        "different numbers in the titles": ~title & differ("numbers"),
        "titles differ slightly": ~title & ~((same("year") & same("abstract")) | (close & in_issue & ~other_pages)),
    }
    notice = {"a notice or comment, and its paper": differ("notice")}
    objections = {words: holds & ~is_placed for words, holds in (notice | unsure | apart).items()}
    decided = decide(by_place | by_title, {"different DOIs": differ("doi")} | objections)
    barred = pl.any_horizontal(*notice.values(), *apart.values()) & ~is_placed
    is_column = ~is_telling & (barred | differ("doi"))  # the editorials of one editor are in no doubt
    return decided.with_columns(barred=barred, reason=pl.when(~is_column).then("reason"))
