"""The most cited papers of a corpus, and the works that it cites most."""

import numpy as np
import polars as pl

from clustrum import Findings, Note
from clustrum.helpers import counted, without_markup
from clustrum_plugins.corpus import EXPORTING_REFERENCES, Corpus
from clustrum_plugins.review.fields import actors_of, lack_of_references
from clustrum_plugins.review.formatting import percent, quoted, with_counts

LISTED_PAPERS, LISTED_WORKS = 100, 1000
LEAST_IN_YEAR, LEAST_CITATIONS = 10, 10  # for a paper to be named as far above its year's mean
MEASURES = ("citations", "citations_a_year", "against_year", "local_citations")


def most_cited(corpus: Corpus) -> Findings:
    """Return the leading papers by each measure, and the most cited references."""
    papers, findings = _papers(corpus), Findings()
    if papers["citations"].count():
        findings |= Findings(notes=_by_citations(papers))
    else:
        findings |= Findings(warnings=["No citation counts or h-indices: export from a database that counts them."])
    if not (lack := lack_of_references(corpus)) and len(corpus.cited_works().table):
        papers = papers.with_columns(local_citations(corpus))
        findings |= _references(corpus) | Findings(notes=_by_local_citations(papers))
        findings |= _cited_authors(corpus, papers["local_citations"])
    else:
        findings |= Findings(warnings=[f"No local citations or most cited references. {lack or EXPORTING_REFERENCES}"])
    measures = [name for name in MEASURES if name in papers.columns and papers[name].count()]
    if not measures:
        return findings
    leads = ((pl.col(name).rank("ordinal", descending=True) <= LISTED_PAPERS) & (pl.col(name) > 0) for name in measures)
    table = papers.filter(pl.any_horizontal(leads)).sort(
        measures, descending=True, nulls_last=True, maintain_order=True
    )
    caption = (
        f"The {LISTED_PAPERS} leading papers by each measure. Citations a year count from publication to the corpus's "
        "last year. Against year is citations over the mean of the corpus's papers of that year. Local citations come "
        "from papers of the corpus."
    )
    return findings | Findings(tables={"most_cited": table}, captions={"most_cited": caption})


def local_citations(corpus: Corpus) -> pl.Series:
    """Return how many papers of the corpus cite each."""
    counts = corpus.local_citations()["cited"].value_counts()
    return corpus.ids.replace_strict(counts["cited"], counts["count"], default=0).alias("local_citations")


def _cited_authors(corpus: Corpus, cited: pl.Series) -> Findings:
    if (authors := actors_of(corpus, "authors")) is None or not cited.sum():
        return Findings()
    counts = {"papers": authors.frequency, "local_citations": authors.incidence.T @ cited.cast(pl.Int64).to_numpy()}
    table = pl.DataFrame({"name": authors.names, **counts}).filter(pl.col("local_citations") > 0)
    table = table.sort("local_citations", "name", descending=[True, False]).head(LISTED_PAPERS)
    named = with_counts(table.head(3).select("name", "local_citations").rows(), "citations")
    caption = "Authors, by the citations of their papers in the corpus from other papers in it, their own included."
    return Findings(
        tables={"locally_cited_authors": table},
        captions={"locally_cited_authors": caption},
        notes=[Note(f"The authors most cited within the corpus are {named}.", "locally_cited_authors")]
        if named
        else [],
    )


def _papers(corpus: Corpus) -> pl.DataFrame:
    documents = corpus.documents

    def text(field: str) -> pl.Series:
        if field not in documents.columns:
            return pl.repeat(None, len(documents), dtype=pl.String, eager=True)
        column = documents[field]
        return (column.list.first() if column.dtype == pl.List else column).cast(pl.String)

    cited, year = pl.col("citations"), pl.col("year")
    return documents.select(
        "id",
        title=without_markup(text("title")),
        first_author=text("authors"),
        year=corpus.years(),
        source=text("venue"),
        doi=text("doi"),
        citations=corpus.citations(),
        **({"retracted": pl.col("retracted")} if "retracted" in documents.columns else {}),
    ).with_columns(
        citations_a_year=(cited / (year.max() - year + 1)).round(2),
        against_year=corpus.against_year().round(2),
    )


def _named(paper: dict) -> str:
    details = [str(part) for part in ((paper["first_author"] or "").split(",")[0], paper["year"]) if part]
    return quoted(paper["title"] or paper["id"]) + (f" ({', '.join(details)})" if details else "")


def _by_citations(papers: pl.DataFrame) -> list[Note]:
    cited = papers.drop_nulls("citations").sort("citations", descending=True, maintain_order=True)
    counts, first = cited["citations"].to_numpy(), cited.row(0, named=True)
    if not first["citations"]:
        return []
    uncited = f", and {percent(np.mean(counts == 0))} not at all" if counts[-1] == 0 else ""
    text = (
        f"The papers were cited {counts.mean():,.1f} times on average (median {np.median(counts):,g}){uncited}. "
        f"The most cited is {_named(first)}, with {counted(first['citations'], 'citations')}."
    )
    ids = [first["id"]]
    comparable = cited.filter(pl.len().over("year") >= LEAST_IN_YEAR, pl.col("citations") >= LEAST_CITATIONS)
    for best in comparable.drop_nulls("against_year").top_k(1, by=["against_year", "id"]).iter_rows(named=True):
        which = "It also" if best["id"] == first["id"] else _named(best)
        text += f" {which} stands furthest above the mean of its year, at {best['against_year']:.1f} times."
        ids.append(best["id"])
    return [Note(text, "most_cited", dict.fromkeys(ids))]


def _by_local_citations(papers: pl.DataFrame) -> list[Note]:
    first = papers.top_k(1, by=["local_citations", "id"]).row(0, named=True)
    if first["local_citations"] < 2:
        return []
    text = (
        f"The papers cite one another {papers['local_citations'].sum():,} times, most often {_named(first)}, "
        f"which {first['local_citations']:,} of them cite."
    )
    return [Note(text, "most_cited", [first["id"]])]


def _references(corpus: Corpus) -> Findings:
    works = corpus.cited_works()
    table = corpus.works().head(LISTED_WORKS)
    if corpus.has("retracted"):
        is_retracted = pl.col("paper").is_in(corpus.ids.filter(corpus.documents["retracted"]).implode())
        table = table.insert_column(2, is_retracted.fill_null(False).alias("retracted"))
    caption = "The works that most papers of the corpus cite. The last column has the id of one that is itself in it."
    findings = Findings(tables={"cited_references": table}, captions={"cited_references": caption})
    first = table.head(3).filter(pl.col("citing_papers") > 1)
    if first["year"].null_count():
        warning = (
            "Some of the most cited references have no author or year, as OpenAlex, Lens and Dimensions give only "
            "numbers. For their names, export from Web of Science or Scopus."
        )
        return findings | Findings(warnings=[warning])
    if not len(first):
        return findings
    named = [
        (f"the retracted {row['work']}" if row.get("retracted") else row["work"], row["citing_papers"])
        for row in first.iter_rows(named=True)
    ]
    text = f"The papers cite {counted(len(works.table), 'distinct works')}, most often {with_counts(named, 'papers')}."
    citing = corpus.ids.filter(works.terms.holders(first["work"]))
    return findings | Findings(notes=[Note(text, "cited_references", citing)])
