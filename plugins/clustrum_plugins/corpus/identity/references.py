"""Which spellings of cited references plainly are one work, and which name none. `work_matching` joins more."""

import numpy as np
import polars as pl

from clustrum.helpers import Integers
from clustrum_plugins.corpus.identity.spelling import CUT_AT, folded, gist

MEETING = r"^p |\b(?:proc|conf|symp|worksh|congr|lect|ieee|acm|meet|ann )|^\d+ (?:int|eur) |\b[cs]\b"
_PERIODICAL = r"\b(?:j|journal|rev|lett|bull|q|quart|mag|times|news|arxiv|thesis)\b"
_NOTHING = r"\[?(?:anonymous|no title(?: captured)?)\]?"
_PLACEHOLDER = rf"^{_NOTHING}(?:thesis|communication|in press|{_NOTHING}|[0-9]+|[ ,.])*$|^\(\d{{4}}\)$"
_LINK = r",? *(?:doi[ :]|https?://(?:dx\.)?doi\.org/).*"


def with_keys(parts: pl.DataFrame) -> pl.DataFrame:
    """Add the folded `family_key`, `title_key` and `source_key`, and whether the source `is_serial`.

    Take away each DOI from the spellings that have neither the author nor the year of its most cited one.
    """
    key, family, year = pl.col("source_key"), pl.col("family_key"), pl.col("year")
    parts = parts.with_columns(
        family_key=folded(parts["family"]), title_key=gist(parts["title"]), source_key=gist(parts["source"])
    )
    articles = family.filter(pl.col("volume").is_not_null(), pl.col("page").is_not_null()).n_unique().over(key)
    is_serial = key.str.contains(f"{_PERIODICAL}|{MEETING}") | (articles > 1)
    owners = parts.drop_nulls(["doi", "family", "year"]).sort("is_paper", "uses", "text").unique("doi", keep="last")
    owners = owners.select("doi", owner=family.str.replace_all(" ", ""), of=year)
    is_stray = (family.str.replace_all(" ", "") != pl.col("owner")) & (year != pl.col("of")) & ~pl.col("is_paper")
    parts = parts.join(owners, "doi", "left", maintain_order="left")
    doi = pl.when(~is_stray.fill_null(False)).then("doi")
    return parts.with_columns(doi, is_serial=is_serial.fill_null(False)).drop("owner", "of")


def names_no_work(parts: pl.DataFrame) -> pl.Series:
    """Say which spellings are placeholders, or have no author and at most a journal and a year."""
    text = pl.col("text").str.to_lowercase()
    is_anonymous = text.str.contains(r"^\[?anonymous") | (pl.col("family").is_null() & text.str.contains(r"^\d{4}, "))
    is_located = pl.coalesce("doi", "number", "title", "page").is_not_null()
    is_untold = pl.col("year").is_null() | pl.col("is_serial") | pl.col("source").is_null()
    return parts.select(text.str.contains(_PLACEHOLDER) | (is_anonymous & ~is_located & is_untold)).to_series()


def may_be_no_title(parts: pl.DataFrame) -> pl.Series:
    """Say which anonymous spellings have so short a source that it is likelier a newspaper than a report."""
    details = pl.coalesce("family", "doi", "number", "title", "page")
    return parts.select(details.is_null() & (pl.col("source").str.len_chars() < CUT_AT).fill_null(False)).to_series()


def exact_groups(parts: pl.DataFrame) -> Integers:
    """Number the groups that DOIs, databases' numbers and exact matches make.

    An exact match has the same family name, year, volume and page, or else the same letters and digits. It brings a
    spelling without a DOI to one that has it, unless several DOIs match.
    """
    from scipy.sparse import coo_array, csgraph

    place = pl.concat_str(pl.col("family_key").str.replace_all(" ", ""), "year", "volume", "page", separator=" ")
    letters = pl.col("text").str.to_lowercase().str.replace(_LINK, "").str.replace_all(r"[^\p{L}\p{N}]+", "")
    # A page 1 is any numbered article's, and a DOI is all that some references have.
    exact = pl.coalesce(pl.when(pl.col("page") != "1").then(place), letters.replace("", None))
    doi, is_paper = pl.col("doi"), pl.col("is_paper")
    parts = parts.with_columns(exact=pl.when(~is_paper).then(exact))
    is_clear = doi.is_null() | (doi.min().over("exact") == doi.max().over("exact"))
    is_shared = is_paper & (is_paper.sum().over(doi) > 1)  # the chapters of a book may all carry its DOI
    keys = pl.concat_list("exact " + pl.when(is_clear).then("exact"), "doi " + pl.when(~is_shared).then(doi), "number")
    held = parts.select(row=pl.row_index(), key=pl.concat_list(keys, pl.col("numbers").fill_null([])))
    held = held.explode("key", empty_as_null=False).drop_nulls()
    ends = held.select("row", first=pl.col("row").min().over("key")).to_numpy().T
    links = coo_array((np.ones(len(held), bool), tuple(ends)), (len(parts), len(parts)))
    return csgraph.connected_components(links, directed=False)[1]
