"""Titles, sources and people that a database has in capitals, in their usual case."""

import re

import polars as pl

from clustrum_plugins.corpus import is_shouted, usual_case, usual_name

_LIST = pl.List(pl.String)


def in_usual_case(documents: pl.DataFrame) -> pl.DataFrame:
    """Return the documents, of which only the letter case changes."""
    texts = documents.select(pl.selectors.string()).to_dict()
    cased = [usual_case(texts["venue"])] if "venue" in texts else []
    if "title" in texts:
        cased.append(usual_case(texts["title"], texts.get("abstract", texts["title"])))
    if documents.schema.get("authors") == _LIST:
        cased += _people(documents)
    return documents.with_columns(cased)


def _people(documents: pl.DataFrame) -> list[pl.Series]:
    """A short name's initials show whether a full one has a given name."""
    fields = [name for name in ("authors", "short_authors") if documents.schema.get(name) == _LIST]
    rows = is_shouted(documents["authors"].list.join("")).arg_true()
    if rows.is_empty():
        return []
    full, short = (documents[name].gather(rows) for name in (fields[0], fields[-1]))
    aligned = pl.DataFrame({"full": full, "short": short}).filter(full.list.len() == short.list.len())
    written = full.explode().drop_nulls()
    in_full = len(fields) == 1 and 2 * written.str.contains(", [A-Z]{4}").sum() > len(written)  # so WEI is a name too
    short_of: dict[str, str | None] = dict.fromkeys(written, "" if in_full else None)
    if len(fields) > 1:
        short_of |= {name: name for name in short.explode().drop_nulls()}
        short_of |= dict(aligned.explode("full", "short").drop_nulls().rows())
    names = {name: usual_name(name, each and _initials(each)) for name, each in short_of.items() if name.isupper()}
    return [documents[name].list.eval(pl.element().replace(names)) for name in fields]


def _initials(short: str) -> str:
    return re.sub(r"\W", "", short.partition(",")[2] or short.rpartition(" ")[2])
