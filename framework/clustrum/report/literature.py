"""What a page needs to show a corpus's themes, people and terms, and to let its reader decide on them.

It comes from the tables that docs/reports.md names, and payload.d.ts has its types.
"""

from collections.abc import Mapping
from typing import Any

import polars as pl

from clustrum.runs.result import Result

INDEX = "index"
MOST_PAPERS = 50_000  # each has a row in the page
_DETAILS = {"title": pl.String, "first_author": pl.String, "year": pl.Int64, "source": pl.String, "doi": pl.String}
_PLACEMENT = ("subtheme", "second_theme", "fit", "basis")
_THEMES = ("theme", "name", "terms", "typical_papers", "unrelated", "parent", "against_year", "trend", "change")


def literature_data(run: Result, tables: Mapping[str, pl.DataFrame], shown: Mapping[str, Any]) -> dict[str, Any] | None:
    """Return it for a run of themes, whose `tables` a study may hold. `shown` is the data of the run's map."""
    if not (
        all(name in tables for name in ("themes", "papers", "decisions")) and shown["areNodes"] and shown["papers"]
    ):
        return None
    if len(rows := tables["decisions"]) > MOST_PAPERS:
        return None
    placed = tables["papers"].select("id", *_PLACEMENT).with_columns(pl.col("fit").round(2))
    is_shown = pl.col("id").is_in(shown["papers"]["columns"]["key"])
    rows = rows.join(placed, "id", "left", maintain_order="left").with_columns(
        pl.when(~is_shown).then(pl.col(name).cast(kind)) for name, kind in _DETAILS.items()
    )
    rows = rows.rename({"id": "key"}).with_columns(pl.col("key").fill_null(""))
    themes = tables["themes"]
    if "trends" in tables:
        themes = themes.join(
            tables["trends"].select("theme", "trend", "change"), "theme", "left", maintain_order="left"
        )
    doubtful = tables.get("doubtful_names", pl.DataFrame()).rename({"replace by": "replacement"}, strict=False)
    return {
        "id": run.record.id,
        "themes": _columns(themes, *_THEMES),
        "subthemes": _columns(tables.get("subthemes"), "theme", "subtheme", "name", "grade"),
        "rows": _columns(rows, "key", "theme", "exclude", "hint", *_DETAILS, "colour", *_PLACEMENT),
        "terms": _columns(_terms(tables.get(INDEX), rows["key"]), "kind", "name", "variants", "places"),
        "rules": _columns(tables.get("thesaurus_rules"), "label", "replacement", "paper"),
        "doubtful": _columns(doubtful, "label", "replacement", "evidence"),
    }


def _terms(index: pl.DataFrame | None, keys: pl.Series) -> pl.DataFrame | None:
    if index is None:
        return None
    first = keys.is_first_distinct()
    place = pl.element().replace_strict(keys.filter(first), first.arg_true(), default=None)
    return index.with_columns(places=pl.col("papers").list.eval(place.drop_nulls()))


def _columns(table: pl.DataFrame | None, *names: str) -> dict[str, list]:
    """A column that the table lacks is empty."""
    table = pl.DataFrame() if table is None else table
    return {name: table[name].to_list() if name in table.columns else [None] * len(table) for name in names}
