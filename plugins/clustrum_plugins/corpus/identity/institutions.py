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
_RENAMED = "an earlier or later name in one town, with the same authors"
_ENDS = ("name", "other")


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
    found = Identities.of(mentions, _labels(mentions, lost), matches)
    is_renaming = _follow_each_other(found, documents)
    return Identities(found.mentions, found.doubtful.filter((pl.col("reason") != _RENAMED) | is_renaming))


def _follow_each_other(found: Identities, documents: pl.DataFrame) -> pl.Series:
    """Say for each doubtful pair whether most papers of the one name came before most of the other."""
    has_years = "year" in documents.columns and documents["year"].dtype.is_numeric()
    years = documents["year"] if has_years else pl.repeat(None, len(documents), dtype=pl.Int32, eager=True)
    dated = found.mentions.select("name", year=years.gather(found.mentions["paper"]))
    spans = dated.group_by("name").agg(start=pl.col("year").quantile(0.1), end=pl.col("year").quantile(0.9))
    one, two = (found.doubtful.select(name=end).join(spans, "name", "left", maintain_order="left") for end in _ENDS)
    return ((one["end"] <= two["start"]) | (two["end"] <= one["start"])).fill_null(False)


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
    """Pair the names of one town that share a word or their initials, or are large; and one name's countries."""
    words, word = pl.col("words"), pl.element()
    keys = pl.concat_list(words.list.eval(word.str.head(STEM)), words.list.eval(word.str.head(1)).list.join(""))
    items = items.with_columns(size=-pl.col("papers").list.len().cast(pl.Int64))
    local = items.select("row", "size", "towns", word=keys).explode("towns", empty_as_null=False)
    local = local.explode("word", empty_as_null=False).select("row", "size", block=pl.struct("towns", "word").hash())
    towns = items.filter(pl.col("size") <= -LEAST_PAPERS).explode("towns", empty_as_null=False)
    others = (each.select("row", "size", block=pl.col(key).hash()) for each, key in ((items, "key"), (towns, "towns")))
    return neighbours(pl.concat([local, *others]), ["size"], NEIGHBOURS)


def _judge(items: pl.DataFrame, pairs: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    words, papers = items["words"].to_list(), items["papers"].to_list()
    local = [set(each.split()) for each in items["towns"].list.join(" ") + " " + items["country"].fill_null("")]
    found = [kinship(words[one], words[two], local[one] | local[two]) for one, two in pairs.iter_rows()]
    kin = pl.Series(found, dtype=pl.Int8)
    authors, output = dict(people.group_by("paper").agg("name").iter_rows()), Counter(people["name"].to_list())

    def share_staff(one: int, two: int, share: float) -> bool:
        """Say whether most papers of the smaller lack the larger, but have an author with this share there."""
        few, many = sorted((set(papers[one]), set(papers[two])), key=len)
        here, there = (Counter(each for paper in side for each in authors.get(paper, ())) for side in (few, many - few))
        staff = {each for each in here if there[each] and there[each] >= share * (output[each] - here[each])}
        return 2 * sum(not staff.isdisjoint(authors.get(paper, ())) for paper in few - many) > len(few)

    one, two = items[pairs["first"]], items[pairs["second"]]
    is_namesake = one["key"] == two["key"]
    needs_staff = is_namesake | kin.is_in([Kinship.WORD, Kinship.UNIT])
    is_small = (one["papers"].list.len() < LEAST_PAPERS) | (two["papers"].list.len() < LEAST_PAPERS)

    def staffed(asked: pl.Series, share: float) -> pl.Series:
        answers = (ask and share_staff(one, two, share) for ask, one, two in zip(asked, *pairs, strict=True))
        return pl.Series(answers, dtype=pl.Boolean)

    has_staff = staffed(needs_staff, 1 / 2)
    together = one["papers"].list.set_intersection(two["papers"]).list.len()
    may_be_renamed = staffed(~is_small & ~is_namesake & (together == 0), 1 / 4)
    kin = kin.zip_with(~is_namesake, pl.Series([Kinship.NONE], dtype=pl.Int8))
    grounds = {
        "same name and authors": is_namesake & has_staff,
        "same words, in one town": kin == Kinship.SAME,
        "its initials, in one town": kin == Kinship.INITIALS,
        "a longer form of the name, in one town": kin == Kinship.UNIT,
        "a word and authors in common, in one town": (kin == Kinship.WORD) & has_staff,
        "the same authors, in one town": may_be_renamed,
    }
    objections = {
        "a longer form of the name in one town, but mostly other authors": (kin == Kinship.UNIT) & ~has_staff,
        "a word and authors in common in one town, but few papers": (kin == Kinship.WORD) & is_small,
        _RENAMED: (kin <= Kinship.WORD) & ~has_staff,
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
