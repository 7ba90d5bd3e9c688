"""The description of a corpus: its main figures, its growth, and who wrote it where."""

from typing import Any

import numpy as np
import polars as pl

from clustrum import Findings, Note, Undefined
from clustrum.helpers import counted
from clustrum_plugins.corpus import Corpus, Terms
from clustrum_plugins.review import charts
from clustrum_plugins.review.cited import most_cited
from clustrum_plugins.review.coverage import coverage
from clustrum_plugins.review.doubtful_names import doubtful_names
from clustrum_plugins.review.fields import ACTORS, actors_of, lack_of_references
from clustrum_plugins.review.formatting import percent, with_counts
from clustrum_plugins.review.years import Years, span, years_of

DRAWN, NAMED = 15, 3
RECENT = 5  # years
LEAST_BASE = 10  # papers, in the year that a sentence reckons growth from
PAST_PEAK = 0.9  # of the peak's papers
PATCHY = 0.8  # of the papers, below which a field's coverage is mentioned
_WITH_ARTICLE = r"^(?:United|Netherlands|Philippines)"
_IN_FULL = r"\p{L}{3}\W+\p{L}{3}|\p{Ll}\W+\p{Lu}\p{Ll}|\d|\p{Lo}"  # not a family name with initials
_ADDRESSES = "export the authors' addresses (Web of Science's 'Full Record', or Scopus's 'Affiliations')"
_TO_EXPORT = {
    "sources": "export the titles of the journals",
    "authors": "export the authors' names",
    "institutions": _ADDRESSES,
    "countries": _ADDRESSES,
}
_COUNTING = "Papers and citations count in full for each; the fractional count shares each paper equally among its {}."
_CAPTIONS = {
    "sources": "Journals, proceedings and books, by their papers in the corpus. The h-, g- and m-index are of "
    "those papers.",
    "authors": f"Authors, by their papers in the corpus. {_COUNTING.format('authors')} "
    "Of namesakes, all but the most prolific have their institution or a number in brackets.",
    "institutions": f"Institutions, by their papers in the corpus. {_COUNTING.format('institutions')}",
    "countries": f"Countries, by the papers with an address there. {_COUNTING.format('countries')} "
    "The columns of the corresponding author count each paper once.",
}


def describe(corpus: Corpus) -> Findings:
    """Return all of the description that the records support."""
    years = None
    try:
        years = years_of(corpus)
        findings = _output(corpus, years)
    except Undefined as reason:
        findings = Findings(warnings=[f"No output by year, as {reason}."])
    for kind in ("countries", "sources", "authors", "institutions"):
        findings |= _actors(corpus, kind)
    findings |= most_cited(corpus) | doubtful_names(corpus)
    if years:
        findings |= coverage(corpus, years)
    if not findings.tables:
        raise Undefined("the records have no years, sources, authors, addresses or citations: export full records")
    main = {"main_figures": _main_figures(corpus, years)}
    facts = {"author_ids": any(map(corpus.has, ("author_ids", "orcids", "researcher_ids")))}
    return Findings(tables=main, captions={"main_figures": "The corpus in figures."}, facts=facts) | findings


def _growth(years: Years, since: int = 0) -> tuple[str, float] | None:
    """Return the complete years from `since` on, and the compound annual growth from the first to the last."""
    kept = years.is_complete & (years.papers > 0) & (years.all >= since)
    each, papers = years.all[kept], years.papers[kept]
    if len(each) < 2:
        return None
    return span(each[0], each[-1]), float((papers[-1] / papers[0]) ** (1 / (each[-1] - each[0])) - 1)


def _output(corpus: Corpus, years: Years) -> Findings:
    cited = pl.DataFrame([corpus.years(), corpus.citations()])
    means = cited.group_by("year").agg(mean_citations=pl.col("citations").mean().round(2))
    papers, before = pl.col("papers"), pl.col("papers").shift()
    table = (
        pl.DataFrame({"year": years.all, "papers": years.papers, "complete": years.is_complete})
        .with_columns(
            cumulative=papers.cum_sum(), growth=pl.when("complete", before > 0).then(papers / before - 1).round(4)
        )
        .join(means, "year", "left", maintain_order="left")
    )
    when = f"in {years.all[0]}" if len(years.all) == 1 else f"from {years.all[0]} to {years.all[-1]}"
    sentences = [f"The corpus has {counted(len(corpus), 'papers')}, published {when}."]
    sentences += [_course(years), years.caveat("left out of growth and trends")]
    undated = len(corpus) - int(years.papers.sum())
    caption = "Papers by year of publication." + (f" Left out for having no year: {undated:,}." if undated else "")
    return Findings(
        tables={"years": table},
        figures={"years": charts.output_by_year(years)} if len(years.all) > 1 else {},
        captions={"years": caption},
        notes=[Note(" ".join(filter(None, sentences)), "years")],
    )


def _course(years: Years) -> str:
    """Say how output went. A rate of growth would mislead past a peak, or from a first year of a few papers."""
    kept = years.is_complete & (years.papers > 0)
    each, papers = years.all[kept], years.papers[kept]
    if len(each) < 3:
        return ""
    peak = len(papers) - 1 - int(papers[::-1].argmax())
    start, end = f"{counted(int(papers[0]), 'papers')} in {each[0]}", f"{papers[-1]:,} in {each[-1]}"
    if papers[peak] > papers[0] and (papers[-1] < PAST_PEAK * papers[peak] or each[peak] <= each[-1] - RECENT):
        return f"Output went from {start} to a peak of {papers[peak]:,} in {each[peak]}, and stood at {end}."
    rate = ""
    if growth := _growth(years, each[papers >= LEAST_BASE].min(initial=each[-1])):
        rate = f", a compound {'growth' if growth[1] >= 0 else 'decline'} of {abs(growth[1]):.1%} a year in {growth[0]}"
    recent = years.all[np.searchsorted(np.cumsum(years.papers), years.papers.sum() / 2)]
    return f"Output went from {start} to {end}{rate}, and half of the papers date from {recent} or later."


def _actors(corpus: Corpus, kind: str) -> Findings:
    if (terms := actors_of(corpus, kind)) is None:
        return Findings(warnings=[f"No table of {kind}: {_TO_EXPORT[kind]}."])
    table = corpus.terms(ACTORS[kind])
    figures = {}
    if kind == "countries":
        table = _with_corresponding(corpus, terms, table)
        parts = {"single_country": "With no other country", "multi_country": "With other countries"}
        figures[kind] = charts.leaders(table.head(DRAWN), parts)
    else:
        figures[kind] = charts.leaders(table.head(DRAWN), {"papers": ""})
    first = table.head(NAMED).filter(pl.col("papers") > 1)
    notes = [Note(_about(kind, terms, table, first), kind, corpus.ids.filter(terms.holders(first["name"])))]
    warnings = []
    if terms.covered < PATCHY * len(corpus):
        share = f"{terms.covered:,} of the {len(corpus):,} papers"
        warnings.append(f"Only {share} count in the table of {kind}: {_TO_EXPORT[kind]}.")
    if kind == "authors" and 2 * terms.names.str.contains(_IN_FULL).sum() < len(terms):
        warnings.append(
            "Most authors have only initials, so people are told apart less surely: export full names or identifiers."
        )
    return Findings(
        tables={kind: table},
        figures=figures,
        captions={kind: _CAPTIONS[kind]},
        notes=notes if len(first) else [],
        warnings=warnings,
    )


def _about(kind: str, terms: Terms, table: pl.DataFrame, first: pl.DataFrame) -> str:
    if not len(first):
        return ""
    names = first["name"].str.replace(_WITH_ARTICLE, "the $0") if kind == "countries" else first["name"]
    named, count = with_counts(zip(names, first["papers"], strict=True), "papers"), f"{len(table):,}"
    if len(table) == 1:
        return f"Of {kind}, the papers name only {named}."
    if ties := (table["papers"] == first["papers"][-1]).sum() - (first["papers"] == first["papers"][-1]).sum():
        named += f", level with {counted(int(ties), 'others')}"
    each = terms.lengths
    if kind == "countries":
        return (
            f"The authors work in {count} countries, led by {named}. Of the papers with an address, "
            f"{percent(np.sum(each > 1) / terms.covered)} have authors in more than one country."
        )
    if kind == "sources":
        core = int((table["papers"].cum_sum() < terms.covered / 3).sum()) + 1
        largest = "The largest holds" if core == 1 else f"The {core:,} largest hold"
        return f"The papers appeared in {count} sources, led by {named}. {largest} at least a third of them."
    if kind == "authors":
        return (
            f"There are {count} authors, {each.sum() / terms.covered:.1f} to a paper, and "
            f"{percent(np.mean(terms.frequency == 1))} of them appear once. The most prolific are {named}."
        )
    return f"Of {count} institutions, the most prolific are {named}."


def _with_corresponding(corpus: Corpus, countries: Terms, table: pl.DataFrame) -> pl.DataFrame:
    if not corpus.has("corresponding_country"):
        return table
    names = corpus.renamed("countries", corpus.documents["corresponding_country"].cast(pl.String))
    papers = pl.select(name=names, several=countries.lengths > 1)
    led = papers.group_by("name").agg(corresponding=pl.len(), corresponding_multi_country=pl.col("several").sum())
    return table.join(led, "name", "left", maintain_order="left").with_columns(pl.col("^corresponding.*$").fill_null(0))


def _main_figures(corpus: Corpus, years: Years | None) -> pl.DataFrame:
    documents = corpus.documents
    figures: dict[str, Any] = {"Papers": len(corpus)}
    if years:
        figures[f"Years, {span(years.all[0], years.all[-1])}"] = len(years.all)
        for period, growth in filter(None, (_growth(years), _growth(years, years.last_complete - RECENT))):
            figures[f"Annual growth, {period} (%)"] = 100 * growth
    actors = {kind: terms for kind in ACTORS if (terms := actors_of(corpus, kind))}
    figures |= {kind.capitalize(): len(terms) for kind, terms in actors.items()}
    if authors := actors.get("authors"):
        each = authors.lengths
        figures |= {"Authorships": each.sum(), "Authors a paper": each.sum() / authors.covered}
        figures["Single-authored papers"] = np.sum(each == 1)
    if countries := actors.get("countries"):
        each = countries.lengths
        figures |= {"Single-country papers": np.sum(each == 1), "Multi-country papers": np.sum(each > 1)}
        figures["Multi-country papers, of those with an address (%)"] = 100 * np.sum(each > 1) / countries.covered
    if len(cited := corpus.citations().drop_nulls().sort(descending=True).to_numpy()):
        figures |= {"Citations": cited.sum(), "Citations a paper": cited.mean(), "Median citations": np.median(cited)}
        figures["h-index"] = np.sum(cited > np.arange(len(cited)))
    distinct = {"short_authors": "Authors' names, by initials", "keywords": "Keywords", "index_terms": "Index terms"}
    figures |= {
        name: len(corpus.field_terms(field, clean=False)) for field, name in distinct.items() if corpus.has(field)
    }
    if not lack_of_references(corpus):
        works = corpus.cited_works().table
        figures |= {"References": works["citations"].sum(), "Distinct cited works": len(works)}
    if corpus.has("type") and documents.schema["type"] == pl.String:
        types = documents["type"].drop_nulls().value_counts().sort("count", "type", descending=[True, False])
        figures |= {f"Type: {name}": count for name, count in types.rows()}
    values = pl.Series([float(value) for value in figures.values()]).round(2)
    return pl.DataFrame({"figure": list(figures), "value": values})
