"""Which names of institutions are one, and which one name is several.

The names that a database has unified are believed. Those that an address spells out are compared within its town.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import polars as pl

from clustrum_plugins.corpus.identity.institution_names import STEM, Kinship, abbreviations_in, kinship
from clustrum_plugins.corpus.identity.letter_case import usual_case
from clustrum_plugins.corpus.identity.matching import Identities, decide, neighbours, settle
from clustrum_plugins.corpus.identity.sites import sites

NEIGHBOURS = 12
TOGETHER = 0.1  # of an institution's papers: if more also list another, the two are partners
HOME = 0.25  # of a name's papers, which must be in a town for it to be compared there
LEAST_PAPERS = 3  # for a name to be joined by one word and its authors: an author of one paper may have moved


def find_institutions(
    documents: pl.DataFrame, mentions: pl.DataFrame, people: pl.DataFrame, duplicates: pl.DataFrame | None
) -> Identities:
    """Return the institution of each `paper`'s `spelling`.

    people: each `paper`'s authors, by `name`. duplicates: the table of merged records.
    """
    mentions, lost = sites(documents, mentions, duplicates)
    mentions = mentions.with_columns(row=pl.struct("key", "apart").rank("dense") - 1)
    items = _items(mentions)
    pairs = _candidates(items)
    papers = items["papers"].to_list()
    pairs = pairs.hstack(_judge(items, pairs, people))
    matches = settle(len(items), pairs, lambda row: _Institution({*papers[row]}), "a like name, but papers list both")
    mentions = mentions.with_columns(group=matches.group[mentions["row"].to_numpy()])
    return Identities.of(mentions, _labels(mentions, lost), matches)


@dataclass
class _Institution:
    papers: set[int]

    def contradicts(self, other: _Institution) -> bool:
        return len(self.papers & other.papers) > 1 + TOGETHER * min(len(self.papers), len(other.papers))

    def absorb(self, other: _Institution) -> None:
        self.papers |= other.papers


def _items(mentions: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each name in each country, with its `words`, `papers` and usual `towns`."""
    towns = mentions.select("row", "towns", of=pl.col("towns").count().over("row"))
    towns = towns.explode("towns", empty_as_null=False).drop_nulls().group_by(pl.all()).len()
    towns = towns.filter(pl.col("len") >= HOME * pl.col("of")).group_by("row").agg("towns")
    country = pl.col("country").drop_nulls().mode().min().str.to_lowercase()
    items = mentions.group_by("row").agg(pl.col("key", "words").min(), country, papers=pl.col("paper").unique())
    items = items.join(towns, "row", "left").sort("row")
    return items.with_columns(pl.col("words").str.extract_all(r"\S+"), pl.col("towns").fill_null([]))


def _candidates(items: pl.DataFrame) -> pl.DataFrame:
    """Pair the names of one town that share a word or their initials, and one name's countries."""
    words, word = pl.col("words"), pl.element()
    keys = pl.concat_list(words.list.eval(word.str.head(STEM)), words.list.eval(word.str.head(1)).list.join(""))
    items = items.with_columns(size=-pl.col("papers").list.len().cast(pl.Int64))
    local = items.select("row", "size", "towns", word=keys).explode("towns", empty_as_null=False)
    local = local.explode("word", empty_as_null=False).select("row", "size", block=pl.struct("towns", "word").hash())
    return neighbours(pl.concat([local, items.select("row", "size", block=pl.col("key").hash())]), ["size"], NEIGHBOURS)


def _judge(items: pl.DataFrame, pairs: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    words, papers = items["words"].to_list(), items["papers"].to_list()
    local = [set(each.split()) for each in items["towns"].list.join(" ") + " " + items["country"].fill_null("")]
    found = [kinship(words[one], words[two], local[one] | local[two]) for one, two in pairs.iter_rows()]
    kin = pl.Series(found, dtype=pl.Int8)
    authors, output = dict(people.group_by("paper").agg("name").iter_rows()), Counter(people["name"].to_list())

    def share_staff(one: int, two: int) -> bool:
        """Say whether most papers of the smaller lack the larger, but have an author who is usually there."""
        few, many = sorted((set(papers[one]), set(papers[two])), key=len)
        here, there = (Counter(each for paper in side for each in authors.get(paper, ())) for side in (few, many - few))
        staff = {each for each in here if there[each] and 2 * there[each] >= output[each] - here[each]}
        return 2 * sum(not staff.isdisjoint(authors.get(paper, ())) for paper in few - many) > len(few)

    one, two = items[pairs["first"]], items[pairs["second"]]
    is_namesake = one["key"] == two["key"]
    needs_staff = is_namesake | kin.is_in([Kinship.WORD, Kinship.UNIT])
    staffed = [ask and share_staff(*pair) for ask, pair in zip(needs_staff, pairs.iter_rows(), strict=True)]
    has_staff = pl.Series(staffed, dtype=pl.Boolean)
    is_small = (one["papers"].list.len() < LEAST_PAPERS) | (two["papers"].list.len() < LEAST_PAPERS)
    kin = kin.zip_with(~is_namesake, pl.Series([Kinship.NONE], dtype=pl.Int8))
    grounds = {
        "same name and authors": is_namesake & has_staff,
        "same words, in one town": kin == Kinship.SAME,
        "its initials, in one town": kin == Kinship.INITIALS,
        "a longer form of the name, in one town": kin == Kinship.UNIT,
        "a word and authors in common, in one town": (kin == Kinship.WORD) & has_staff,
    }
    objections = {
        "a longer form of the name in one town, but mostly other authors": (kin == Kinship.UNIT) & ~has_staff,
        "a word and authors in common in one town, but few papers": (kin == Kinship.WORD) & is_small,
    }
    return decide(grounds, objections)


def _labels(mentions: pl.DataFrame, lost: pl.DataFrame) -> pl.Series:
    """Return the spelling that abbreviates least of each institution's commonest name. Namesakes add their country."""
    spelling, country = pl.col("spelling"), pl.col("apart").fill_null("elsewhere")
    used = mentions.with_columns(uses=pl.len().over("group", "key")).sort("uses", "key")
    usual = used.group_by("group").agg(pl.col("key", "apart").last(), pl.len())
    spelt = pl.concat([mentions.select("written", "spelling"), lost]).group_by(pl.all()).len("uses")
    order = -abbreviations_in(spelt["spelling"]), spelling != spelling.str.to_uppercase(), "uses", spelling
    spelt = spelt.sort(*order).unique("written", keep="last")
    named = usual.join(spelt, left_on="key", right_on="written").sort("len", "group", descending=True)
    label = pl.when(spelling.is_first_distinct()).then(spelling).otherwise(pl.format("{} ({})", spelling, country))
    named = named.with_columns(usual_case(named["spelling"]))
    return named.select("group", name=label).sort("group")["name"]
