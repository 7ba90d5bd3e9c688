"""Whether two authorships whose names fit are one person's, or namesakes'.

They are one person's if hardly any stranger would fit as well. So the commoner a name is in the corpus, the more the
two papers must have in common.
"""

import numpy as np
import polars as pl

from clustrum_plugins.corpus.identity.coincidence import chance, values_of
from clustrum_plugins.corpus.identity.matching import decide
from clustrum_plugins.corpus.identity.person_names import Fit, Name

MOST_STRANGERS = 0.3  # who may be expected to fit as well as the other authorship does
# How many times likelier a pair is to be strangers' if it has no co-author, institution or country in common; for each
# ten years between its papers; and if its names differ in each way.
UNSHARED, DECADE = 3, 2
ALTERED = {Fit.SAME: 1, Fit.FITS: 2, Fit.PARTLY: 30, Fit.LIKE: 100}
SAME_AUTHOR, SAME_PLACE = 0.1, 0.3  # at least, though all papers share them: a team has few namesakes
SAME_SUBJECT = 1 / 3  # at most, since the papers of a corpus share their subject anyway
ITSELF = 0.7  # taken off a count of names for the one in question; the rest stands for those not seen
FEW_KIN = 5  # given names, up to which a family name is rare
FEWEST_NAMES = 100  # so that a handful of records makes no name common


def commonness(names: list[Name]) -> pl.DataFrame:
    """Return for each name its expected `namesakes`, whether its family `is_rare`, and its `signature` as a number.

    Namesakes are the others of its family name, times the share of people who have its given name. Common family
    names go with common given names, so for those the share is taken among themselves.
    """
    table = pl.DataFrame(
        [("".join(name.family), name.called or None, name.initials) for name in names],
        schema=dict.fromkeys(("family", "called", "initials"), pl.String),
        orient="row",
    ).with_columns(first=pl.col("initials").str.head(1), two=pl.col("initials").str.head(2))
    kin = pl.max_horizontal(pl.col("called").drop_nulls().n_unique(), pl.col("first").n_unique()).over("family")
    table = table.with_columns(kin=kin, is_rare=kin <= FEW_KIN)
    table = table.with_columns(is_new=pl.struct("family", "called", "initials").is_first_distinct())

    def share(key: str) -> pl.Expr:
        people = pl.col("is_new").sum()
        return (people.over(key, "is_rare") - ITSELF) / people.over("is_rare").clip(FEWEST_NAMES)

    given = (
        pl.when(pl.col("called").is_not_null())
        .then(share("called"))
        .when(pl.col("two") != pl.col("first"))
        .then(share("two"))
        .otherwise(share("first"))
    )
    namesakes = (pl.col("kin") - ITSELF) * given
    return table.select("is_rare", namesakes=namesakes, signature=pl.struct("family", "two").hash())


def judge(documents: pl.DataFrame, signed: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Decide on pairs of authorships, given their names' `fit`. The fewer strangers would fit, the earlier the rank."""
    one, two = (signed.select("paper", "signature", "namesakes", "is_rare")[pairs[end]] for end in ("first", "second"))
    ends = np.array([one["paper"].to_numpy(), two["paper"].to_numpy()])
    own = pl.DataFrame({"one": one["signature"], "two": two["signature"]})
    authors = chance(signed.select("paper", value="signature"), len(documents), ends, own)
    institutions, countries, *subjects = (
        chance(values_of(documents, field), len(documents), ends)
        for field in ("institutions", "countries", "references", "keywords", "venue")
    )
    strangers = np.maximum(one["namesakes"].to_numpy(), two["namesakes"].to_numpy())
    strangers *= pairs["fit"].replace_strict(ALTERED, return_dtype=pl.Int32).to_numpy()
    for each, weakest in ((authors, SAME_AUTHOR), (institutions, SAME_PLACE)):
        strangers *= np.where(np.isfinite(each), each.clip(max=weakest), np.where(np.isnan(each), 1, UNSHARED))
    strangers *= np.where(np.isinf(countries), UNSHARED, 1)  # namesakes often share one, so that says nothing
    strangers *= np.sqrt(np.nan_to_num(subjects, nan=1, posinf=1).min(axis=0)).clip(SAME_SUBJECT)
    if "year" in documents.columns and documents["year"].dtype.is_numeric():
        years = documents["year"].cast(pl.Float64).to_numpy()[ends]
        strangers *= DECADE ** (np.nan_to_num(abs(years[0] - years[1])) // 10).clip(max=20)
    with_author, at_place = pl.Series(np.isfinite(authors)), pl.Series(np.isfinite(institutions))
    is_close, is_common = pairs["fit"] >= Fit.FITS, ~one["is_rare"] & ~two["is_rare"]
    grounds = {"a co-author in common": with_author, "an institution in common": at_place, "names that fit": is_close}
    objections = {
        # A colleague of Wang, Jin may well be Wang, Jing.
        "like names and some company, but a common family name": (pairs["fit"] == Fit.LIKE) & is_common,
        "names that fit, but too little else in common": pl.Series(strangers > MOST_STRANGERS),
    }
    decided = decide(grounds, objections).with_columns(rank=np.log2(strangers).round())
    return pairs.select("first", "second").hstack(decided)
