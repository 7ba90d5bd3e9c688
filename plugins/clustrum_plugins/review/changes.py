"""What an update of a review changed, in sentences."""

from collections.abc import Mapping

import polars as pl

from clustrum import Result
from clustrum_plugins.review.fields import ACTORS
from clustrum_plugins.review.formatting import quoted, with_counts

LEADING = 10


def new_leaders(earlier: Result, run: Result) -> list[str]:
    """Say who has come to lead, or to be among the leading. To draw level with the last of them is not enough."""
    sentences = []
    for kind in (kind for kind in ACTORS if kind in run.tables and kind in earlier.tables):
        then, now = earlier.tables[kind], run.tables[kind]
        was_leading = then.filter(pl.col("papers").rank("min", descending=True) <= LEADING)
        is_new = ~pl.col("name").str.to_lowercase().is_in(was_leading["name"].str.to_lowercase().implode())
        new = now.filter(pl.col("papers").rank("max", descending=True) <= LEADING, is_new).select("name", "papers")
        (first, most), before = now.select("name", "papers").row(0), then["name"][0]
        if (now.filter(name=before)["papers"] < most).any():
            sentences.append(f"Of the {kind}, {first} ({most:,} papers) has overtaken {before.removesuffix('.')}.")
        if len(new):
            among = f"{LEADING} leading {kind}" if len(now) > LEADING else kind
            sentences.append(f"New among the {among}: {with_counts(new.rows(), 'papers')}.")
    return sentences or ["The leading authors, sources and places are as before."]


def changed_trends(earlier: Result, run: Result, counterparts: Mapping[int, int]) -> list[str]:
    """Say which themes have a trend that they did not have, and which have lost theirs."""
    if not all("change" in each.tables.get("trends", pl.DataFrame()).columns for each in (earlier, run)):
        return []
    before = {row["theme"]: row for row in earlier.tables["trends"].iter_rows(named=True)}
    strays = run.tables["unrelated"]["theme"].to_list() if "unrelated" in run.tables else []
    sentences, incomparable = [], []
    for now in run.tables["trends"].filter(~pl.col("theme").is_in(strays)).iter_rows(named=True):
        name = quoted(now["name"]) + (" (unstable)" if now["unstable"] else "")
        then = before.get(counterparts.get(now["theme"]))
        if then is None:
            incomparable += [f"{name}, {now['trend']}"] if now["change"] else []
        elif now["change"] and now["trend"] != then["trend"]:
            sentences.append(f"A new trend: {name} {now['change']}. Before: {then['trend']}.")
        elif then["change"] and not now["change"]:
            sentences.append(f"A trend has gone: {name} was “{then['trend']}”, and is now “{now['trend']}”.")
    sentences = sentences or ["No theme of both runs gained or lost a trend."]
    if incomparable:
        sentences.append(f"Trends of themes that are new, split or merged: {'; '.join(incomparable)}.")
    return sentences
