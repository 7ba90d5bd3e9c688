"""The tables of themes, sub-themes and papers."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from clustrum import Graph
from clustrum_plugins.corpus import Corpus
from clustrum_plugins.evaluation import STABLE, TRUSTED, graded
from clustrum_plugins.numerics import membership

LISTED_PAPERS, LIST_MARK = 3, " | "
COLUMNS = (
    *("theme", "subtheme", "name", "papers", "share", "stability", "grade", "terms", "mean_year", "citations"),
    *("mean_citations", "typical_papers", "most_cited_papers", "stability_low", "stability_high"),
    *("unrelated", "parent", "against_year"),
)
DETAILS = {"authors": "authors", "year": "year", "source": "venue", "doi": "doi", "citations": "citations"}
CAPTIONS = {
    "themes": "A row a theme. Stability is its mean chance-adjusted overlap with the most similar cluster of resampled "
    f"papers, with two standard errors: where these span {TRUSTED} or {STABLE}, more resamples could change the grade. "
    "After each distinctive term stands the share of the theme's papers that have it. Against year is the mean of "
    "its papers' citations, each over the mean of the corpus's papers of its year.",
    "subthemes": "The parts of the larger themes. Share and stability are within the theme.",
    "papers": "Every paper. Fit is the share of its links' weight that stays in its theme, and the second theme gets "
    "most of the rest. A paper with no theme has the reason in the remark.",
}


def ties(graph: Graph, labels: np.ndarray) -> pl.DataFrame:
    """Return for each node its `fit`, its `second_theme`, and its `pull`: the weight of its links in its theme."""
    n = len(labels)
    toward = (graph.weights @ membership(labels)).tocoo()
    is_own = toward.col == labels[toward.row]
    pull, total = np.bincount(toward.row[is_own], toward.data[is_own], n), np.bincount(toward.row, toward.data, n)
    others = pl.DataFrame({"node": toward.row, "theme": toward.col, "weight": toward.data}).filter(~is_own)
    strongest = others.sort("weight", "theme", descending=[True, False]).unique("node", keep="first")
    second = pl.repeat(None, n, dtype=pl.Int32, eager=True).scatter(strongest["node"], strongest["theme"])
    return pl.DataFrame(
        {"second_theme": second, "fit": (pl.Series(pull) / pl.Series(total)).fill_nan(None), "pull": pull}
    )


def details(corpus: Corpus) -> pl.DataFrame:
    """Return each record's `id`, `title` and DETAILS, which are empty where the export has none."""
    documents = corpus.documents

    def column(name: str) -> pl.Expr:
        if name not in documents.columns:
            return pl.lit(None, pl.String)
        return (pl.col(name).list.join("; ") if documents.schema[name] == pl.List else pl.col(name)).cast(pl.String)

    found = documents.select("id", title=column("title"), **{name: column(field) for name, field in DETAILS.items()})
    return found.with_columns(corpus.years().cast(pl.Int64), corpus.citations())


def paper_table(records: pl.DataFrame, placed: pl.DataFrame, names: Mapping[str, str]) -> pl.DataFrame:
    """Return all records, by theme and the best fitting first. `placed` has those that are nodes, with their themes."""
    themes = placed.select(
        "id",
        "theme",
        theme_name=pl.col("theme").cast(pl.String).replace(names),
        subtheme="subtheme",
        subtheme_name=pl.col("subtheme").replace(names),
        second_theme="second_theme",
        fit="fit",
        basis="basis",
        hint=pl.col("hint").replace("", None),
    )
    return (
        records.join(themes, "id", "left")
        .select("id", "title", *themes.columns[1:], *DETAILS, "language")
        .with_columns(remark=pl.when(pl.col("theme").is_null()).then(pl.lit("too little text")))
        .sort("theme", "fit", "id", descending=[False, True, False], nulls_last=True)
    )


def group_table(
    groups: Sequence[tuple[str, Sequence[tuple[str, float]], np.ndarray]],
    placed: pl.DataFrame,
    whole: np.ndarray | int,
    stability: pl.Series,
) -> pl.DataFrame:
    """Return a row for each group, given as its name, its terms with their shares, and its rows of `placed`."""
    names, terms, members = zip(*groups, strict=True)
    sizes = np.array(list(map(len, members)))
    columns = {
        "name": names,
        "papers": sizes,
        "share": sizes / whole,
        "stability": stability,
        "grade": graded(stability, sizes),
        "terms": ["; ".join(f"{text} {share:.0%}" for text, share in each) for each in terms],
    }
    return pl.DataFrame(columns).hstack(_profiles(placed, members))


def listed_title() -> pl.Expr:
    """Return a paper of `details` as a cell lists it."""
    title = pl.coalesce("title", "id").str.replace_all("|", "/", literal=True).str.strip_chars()
    return title + pl.format(" ({})", "year").fill_null("")


def _profiles(papers: pl.DataFrame, groups: Sequence[np.ndarray]) -> pl.DataFrame:
    """Return for each group of rows its mean year, its citations, and its most typical and most cited papers."""
    rows = np.concatenate(groups)
    held = papers[rows].with_columns(group=np.repeat(np.arange(len(groups)), list(map(len, groups))))
    title, cited = listed_title(), pl.col("citations")
    by_citations = title.filter(cited > 0).sort_by(cited.filter(cited > 0), descending=True, maintain_order=True)
    return (
        held.group_by("group", maintain_order=True)
        .agg(
            mean_year=pl.col("year").mean().round(1),
            citations=pl.when(cited.count() > 0).then(cited.sum()),
            mean_citations=cited.mean().round(1),
            typical_papers=title.sort_by("pull", descending=True, maintain_order=True).head(LISTED_PAPERS),
            most_cited_papers=by_citations.head(LISTED_PAPERS),
            against_year=pl.col("against_year").mean().round(2),
        )
        .with_columns(pl.col("typical_papers", "most_cited_papers").list.join(LIST_MARK).replace("", None))
        .drop("group")
    )
