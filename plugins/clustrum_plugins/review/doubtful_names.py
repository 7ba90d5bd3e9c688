"""The names that were left apart, but would change a leading row if they were one."""

import polars as pl

from clustrum import Findings, Note
from clustrum.helpers import counted
from clustrum_plugins.corpus import Corpus
from clustrum_plugins.review.fields import ACTORS, actors_of, lack_of_references
from clustrum_plugins.review.years import span

LEADING = 30
_CAPTION = (
    f"Names that may be one, and would then change one of the first {LEADING} rows of a ranking; those with most "
    "papers first. It is a thesaurus: to reject a row, copy its label over `replace by`; then give the file as "
    "dataset.thesaurus."
)


def doubtful_names(corpus: Corpus) -> Findings:
    """Return the table, if there is any doubt."""
    fields = {kind: ACTORS[kind] for kind in ("authors", "institutions") if actors_of(corpus, kind)}
    if not lack_of_references(corpus) and len(corpus.cited_works().table):
        fields["cited works"] = "references"
    rows = [row for kind, field in fields.items() for row in _rules(corpus, kind, field)]
    if not rows:
        return Findings()
    table = pl.DataFrame(rows, schema_overrides={"paper": pl.String})
    table = table.sort("papers", descending=True, maintain_order=True).filter(pl.col("label").is_first_distinct())
    text = f"The rankings would change if any of {counted(len(table), 'doubtful names')} were joined to another."
    return Findings(
        tables={"doubtful_names": table}, captions={"doubtful_names": _CAPTION}, notes=[Note(text, "doubtful_names")]
    )


def _rules(corpus: Corpus, kind: str, field: str) -> list[dict]:
    """Return a rule for each lesser name that may be a greater one. A name that fits many others is left out."""
    ranking = corpus.terms(field).select("name", "papers")
    is_lesser = pl.col("name").str.ends_with(")")  # of namesakes with as many papers
    ranking = ranking.sort(-pl.col("papers").cast(pl.Int64), is_lesser, maintain_order=True).with_row_index("place")
    least = max(2, ranking["papers"].head(LEADING)[-1])
    pairs = corpus.doubtful(field)
    pairs = pl.concat([pairs, pairs.select(name="other", other="name", reason="reason")])
    pairs = pairs.unique(["name", "other"], keep="first", maintain_order=True)
    pairs = pairs.join(ranking, "name").join(ranking, left_on="other", right_on="name")
    pairs = pairs.filter(pl.col("place") > pl.col("place_right")).sort("place_right", "place")
    if kind == "authors":
        pairs = pairs.filter(pl.col("name").is_unique())
    pairs = pairs.filter(pl.col("name").is_first_distinct())
    # A thesaurus is applied once, so every edition must name the greatest.
    leader = dict(pairs.select("name", "other").rows())
    for name, other in leader.items():
        leader[name] = leader.get(other, other) if kind == "cited works" else other
    pairs = pairs.with_columns(pl.col("name").replace(leader).alias("other"))
    pairs = pairs.filter(~pl.col("other").is_in(pl.col("name").implode()))
    pairs = pairs.filter(pl.col("papers").sum().over("other") + pl.col("papers_right").max().over("other") > least)
    return [
        {
            "label": name,
            "replace by": other,
            "paper": None,  # for the user's own rules
            "ranking": kind,
            "papers": papers,
            "evidence": f"{reason}: {_about(corpus, field, name)}, against {_about(corpus, field, other)}",
        }
        for name, other, papers, reason in pairs.select("name", "other", "papers", "reason").rows()
    ]


def _about(corpus: Corpus, field: str, name: str) -> str:
    """Say what a user would look up: a work's reference, or the years and the company of a name's papers."""
    holders = corpus.field_terms(field).holders(pl.Series([name]))
    papers = counted(int(holders.sum()), "papers")
    if field == "references":
        return f"{papers} citing {corpus.cited_works().table.filter(node=name)['reference'][0]}"
    years = corpus.years().filter(holders).drop_nulls().to_numpy()
    said = papers + (f" in {span(years.min(), years.max())}" if len(years) else "")
    is_person = field == ACTORS["authors"]
    company = actors_of(corpus, "institutions" if is_person else "authors")
    if company is None or (is_person and name.endswith(")")):  # the brackets name the institution
        return said
    if not (counts := company.incidence[holders].sum(axis=0)).any():
        return said
    return f"{said} {'from' if is_person else 'led by'} {company.names[int(counts.argmax())]}"
