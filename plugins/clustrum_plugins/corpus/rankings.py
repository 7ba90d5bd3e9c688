"""Terms, people, places or sources by their papers and citations."""

import polars as pl

from clustrum_plugins.corpus.terms.terms import Terms


def ranking(terms: Terms, citations: pl.Series, years: pl.Series, with_collaboration: bool) -> pl.DataFrame:
    """Return a row for each of the terms, those with most papers first."""
    held = terms.holdings()
    held = held.with_columns(citations[held["paper"]], years[held["paper"]])
    cited = pl.col("citations")
    held = held.sort("term", "citations", descending=[False, True], nulls_last=True)
    place = pl.row_index() - pl.col("term").search_sorted(pl.col("term")) + 1
    alone = (pl.col("among") == 1).sum()
    collaboration = {"single_country": alone, "multi_country": pl.len() - alone} if with_collaboration else {}
    table = (
        held.with_columns(in_core=cited >= place, in_g_core=cited.cum_sum().over("term") >= place.cast(pl.Int64) ** 2)
        .group_by("term")
        .agg(
            papers=pl.len(),
            fractional=(1 / pl.col("among")).sum().round(4),
            citations=pl.when(cited.count() > 0).then(cited.sum()),
            mean_citations=cited.mean().round(2),
            h_index=pl.when(cited.count() > 0).then(pl.col("in_core").sum()),
            first_year=pl.col("year").min(),
            last_year=pl.col("year").max(),
            **collaboration,
            g_index=pl.when(cited.count() > 0).then(pl.col("in_g_core").sum()),
        )
        .with_columns(m_index=(pl.col("h_index") / (pl.lit(years.max()) - pl.col("first_year") + 1)).round(3))
    )
    table = table.select(terms.names.gather(table["term"]).alias("name"), pl.exclude("term"))
    return table.sort(
        "papers", "fractional", "citations", "name", descending=[True, True, True, False], nulls_last=True
    )
