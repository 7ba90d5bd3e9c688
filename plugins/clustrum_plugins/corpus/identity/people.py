"""Which authorships of a corpus are one person's."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl

from clustrum_plugins.corpus.identity.author_ids import RESEARCHER_ID, identifiers
from clustrum_plugins.corpus.identity.author_names import name_keys, short_names
from clustrum_plugins.corpus.identity.coincidence import values_of
from clustrum_plugins.corpus.identity.letter_case import usual_case
from clustrum_plugins.corpus.identity.matching import Identities, neighbours, settle
from clustrum_plugins.corpus.identity.namesakes import commonness, judge
from clustrum_plugins.corpus.identity.person_names import Name, are_two, fit, parse_names
from clustrum_plugins.corpus.identity.spelling import folded

NEIGHBOURS = 6
_FORM = {"is_spelt": pl.Boolean, "family": pl.String}


def find_people(documents: pl.DataFrame) -> Identities:
    """Return who each author of each paper is."""
    signed, names, shown = authorships(documents)
    ids = identifiers(documents, signed, names)
    signed = signed.hstack(commonness(names)[signed["form"]])
    pairs = _candidates(documents, signed, names)
    by_id = neighbours(ids.select("row", block=pl.struct("kind", "id").hash()), [], 1)
    by_id = by_id.with_columns(same=True, reason=pl.lit("same identifier"), rank=-np.inf)
    pairs = pl.concat([by_id, judge(documents, signed, pairs)], how="vertical_relaxed")

    held: dict[int, dict[str, set[str]]] = defaultdict(dict)
    for row, kind, each in ids.iter_rows():
        held[row].setdefault(kind, set()).add(each)
    paper, form, is_rare = (signed[name].to_list() for name in ("paper", "form", "is_rare"))

    def person(row: int) -> _Person:
        name = names[form[row]]
        return _Person({paper[row]: name}, {name}, held[row], is_rare[row])

    matches = settle(len(signed), pairs, person, "like names, but identifiers or other spellings that differ")
    forms = pl.DataFrame([(bool(name.called), "".join(name.family)) for name in names], _FORM, orient="row")
    signed = signed.hstack(forms.with_columns(shown=shown)[signed["form"]]).with_columns(group=matches.group)
    people = _people(documents, signed)
    found = Identities.of(signed, people["name"], matches)
    # Two people are in no doubt for both fitting some initials.
    usual = dict(zip(people["name"], (names[form] for form in people["form"]), strict=True))
    fits = [bool(fit(usual[one], usual[two])) for one, two, _ in found.doubtful.iter_rows()]
    return Identities(found.mentions, found.doubtful.filter(pl.Series(fits, dtype=pl.Boolean)))


@dataclass
class _Person:
    """The papers, names and identifiers of authorships that were joined."""

    papers: dict[int, Name]
    names: set[Name]
    ids: dict[str, set[str]]
    is_rare: bool  # the family name

    def contradicts(self, other: _Person) -> bool:
        is_rare = self.is_rare or other.is_rare  # then an odd name, or one listed twice, is likelier a slip
        for paper in self.papers.keys() & other.papers.keys():
            if not is_rare or self.papers[paper] != other.papers[paper]:
                return True
        if kinds := self.ids.keys() & other.ids.keys():
            if any(self.ids[kind] & other.ids[kind] for kind in kinds):
                return False
            if kinds != {RESEARCHER_ID}:  # of which many people have several
                return True
        return self.names != other.names and are_two(self.names, other.names, is_rare)

    def absorb(self, other: _Person) -> None:
        self.papers |= other.papers
        self.names |= other.names
        self.is_rare &= other.is_rare
        for kind, ids in other.ids.items():
            self.ids.setdefault(kind, set()).update(ids)


def authorships(documents: pl.DataFrame) -> tuple[pl.DataFrame, list[Name], pl.Series]:
    """Return a row for each author of each paper, whose `form` points into the names and their shown spellings."""
    if documents.schema.get("short_authors") != pl.List(pl.String):
        documents = documents.with_columns(short_authors=short_names(documents["authors"]))
    full, short = pl.col("authors"), pl.col("short_authors")
    signed = documents.select(
        pl.row_index("paper"),
        place=pl.int_ranges(full.list.len()),
        spelling=full,
        short=pl.when(short.list.len() == full.list.len()).then(short).otherwise(full),
    ).explode("place", "spelling", "short", empty_as_null=False, keep_nulls=False)
    signed = signed.drop_nulls().filter(pl.col("spelling").str.strip_chars() != "").with_row_index("row")
    forms = signed.select("spelling", "short").unique().sort(pl.all()).with_row_index("form")
    signed = signed.join(forms, ["spelling", "short"], maintain_order="left")
    return signed, *parse_names(forms["spelling"], forms["short"])


def _keys(names: list[Name]) -> pl.DataFrame:
    """Return each `form` with each `key` that a name which fits it may share."""

    def keys_of(name: Name) -> str:
        family, initials = "".join(name.family), {word[:1] for word in (*name.given[:1], name.called)} - {""}
        keys = [f"{word} {initial}" for word in (family, *sorted(name.core)) for initial in sorted(initials or " ")]
        if name.called:  # for a slip in the family name, and for the words in another order
            keys += [f"{family[:2]}. {name.called}", " ".join(sorted((*name.family, *name.given)))]
        return "|".join(dict.fromkeys(keys))

    keys = pl.Series("key", list(map(keys_of, names)), pl.String).str.split("|").to_frame().with_row_index("form")
    return keys.explode("key", empty_as_null=False).with_columns(pl.col("key").hash())


def _candidates(documents: pl.DataFrame, signed: pl.DataFrame, names: list[Name]) -> pl.DataFrame:
    """Pair authorships whose names `fit`. Under a frequent name, also those that share a co-author or a place."""
    is_leading = (pl.col("place") < NEIGHBOURS) | pl.col("paper").is_last_distinct()
    places = values_of(documents, "institutions").filter(pl.int_range(pl.len()).over("paper") < NEIGHBOURS)
    company = pl.concat([signed.filter(is_leading).select("paper", value="signature"), places])
    keyed = signed.select("row", "paper", "form").join(_keys(names), "form").filter(pl.col("key").is_duplicated())
    frequent = keyed.filter(pl.len().over("key") > NEIGHBOURS + 1)
    spellings = frequent.sort("row").unique(["form", "key"], keep="first")
    blocks = [
        keyed.select("row", "form", block="key"),
        spellings.select("row", "form", block=pl.col("key").hash()),
        frequent.join(company, "paper").select("row", "form", block=pl.struct("key", "value").hash()).unique(),
    ]
    pairs = neighbours(pl.concat(blocks), ["form"], NEIGHBOURS)
    # Where papers have two of one common name, the first goes with the first, lest each fit both and join neither.
    turn = signed.select(pl.when(~pl.col("is_rare")).then(pl.int_range(pl.len()).over("paper", "form"))).to_series()
    pairs = pairs.filter((turn[pairs["first"]] == turn[pairs["second"]]).fill_null(True))
    pairs = pairs.with_columns(one=signed["form"][pairs["first"]], two=signed["form"][pairs["second"]])
    forms = pairs.select("one", "two").unique()
    fits = pl.Series([fit(names[one], names[two]) for one, two in forms.iter_rows()], dtype=pl.Int8)
    return pairs.join(forms.with_columns(fit=fits).filter(fits > 0), ["one", "two"], maintain_order="left")


def _people(documents: pl.DataFrame, signed: pl.DataFrame) -> pl.DataFrame:
    """Return each person's commonest full `form` and its `name`, to which lesser namesakes add their institution."""
    used = signed.group_by("group", "shown", "is_spelt", "family").agg(pl.len(), pl.col("form").min())
    signings = pl.col("len").sum().over("group", "family")  # a family name written once may be a slip
    used = used.sort(signings, "is_spelt", "len", pl.col("shown").str.len_bytes(), "shown")
    people = used.group_by("group").agg(pl.col("shown", "form").last(), pl.col("len").sum()).sort("group")
    people = people.with_columns(key=folded(name_keys(people["shown"])), at=pl.lit(None, pl.String))
    if documents.schema.get("institutions") == pl.List(pl.String):
        twins = signed.filter(people["key"].is_duplicated()[signed["group"]])
        listed = twins.select("group", at=documents["institutions"][twins["paper"]]).explode("at", empty_as_null=False)
        counts = listed.drop_nulls().group_by("group", "at", maintain_order=True).len()
        usual = counts.sort("len", descending=True, maintain_order=True).unique("group", keep="first")
        people = people.drop("at").join(usual.select("group", usual_case(usual["at"])), "group", "left")
    place = pl.int_range(1, pl.len() + 1).over("key")
    is_telling = pl.struct("key", pl.col("at").str.to_lowercase()).is_unique()
    told = pl.when(is_telling).then("at").fill_null(place.cast(pl.String))
    label = pl.when(place > 1).then(pl.format("{} ({})", "shown", told)).otherwise("shown")
    return people.sort(-pl.col("len").cast(pl.Int64), "group").select("group", "form", name=label).sort("group")
