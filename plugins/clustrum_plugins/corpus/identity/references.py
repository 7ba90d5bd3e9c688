"""Telling which spellings of cited references plainly are one work. `works` starts from these, and joins more."""

import polars as pl

from clustrum.helpers import Integers

DOI = r"10\.\d{4,9}/[^\s,\]]*[^\s,.\];]"
# Web of Science writes ", V12, P345". Scopus writes ", 12 (3), pp. 345-350".
_VOLUME_AND_PAGE = r", v(\d+), p([a-z]?\d+)|, (\d+)(?: \([^()]*\)|, [\d-]+)?, pp?\. ([a-z]?\d+)"
_YEARS = (r"\(([0-9]{4})\)", r", ([0-9]{4})(?:,|$)")
_NOTHING = r"\[?(?:anonymous|no title(?: captured)?)\]?"
_PLACEHOLDER = rf"^{_NOTHING}(?:thesis|communication|in press|{_NOTHING}|[0-9]+|[ ,.])*$"


def same_works(names: pl.Series, uses: Integers) -> pl.Series:
    """Return for each spelling the commonest spelling of its work, or null if it names no work.

    A work is known by its DOI, else by its first author's family name, year, volume and page, else by its letters and
    digits. A spelling without a DOI joins one with a DOI that it otherwise matches, unless several DOIs match.
    """
    text = pl.col("name").str.to_lowercase()
    place = pl.col("place").struct
    bare = pl.col("text").str.replace(r",? *(?:doi[ :]|https?://(?:dx\.)?doi\.org/).*", "")
    family = pl.col("text").str.normalize("NFKD").str.replace(r"(?:,| \S{1,2}\.| \S{1,3},).*", "")
    cited = pl.concat_str(
        family.str.replace_all(r"[^\p{L}]", ""),
        pl.coalesce(pl.col("text").str.extract(year) for year in _YEARS),
        pl.coalesce(place[0], place[2]),
        pl.coalesce(place[1], place[3]),
        separator=" ",
    )
    doi, key = pl.col("doi"), pl.col("key")
    works = (
        pl.LazyFrame({"name": names, "uses": uses})
        .with_columns(text=text)
        .with_columns(
            doi=pl.col("text").str.extract(DOI, 0),
            place=pl.col("text").str.extract_groups(_VOLUME_AND_PAGE),
        )
        .with_columns(key=pl.coalesce(cited, bare.str.replace_all(r"[^\p{L}\p{N}]+", "")))
        .with_columns(only_doi=pl.when(doi.min().over(key) == doi.max().over(key)).then(doi.min().over(key)))
        .with_columns(work=pl.coalesce(doi, "only_doi", key))
        .select(
            pl.when(~pl.col("text").str.contains(_PLACEHOLDER)).then(
                pl.col("name").sort_by("uses", "name").last().over("work")
            )
        )
    )
    return works.collect().to_series()
