"""What the demo corpus needs for a whole review: addresses, types, dated references, and citations among its papers."""

from __future__ import annotations

import numpy as np
import polars as pl

_INSTITUTES, _COUNTRIES = 6, 14  # of each topic; in all
_TYPES = {"Article": 0.7, "Conference paper": 0.22, "Review": 0.06, "Editorial": 0.02}
_CITED_WITHIN = 3  # draws for each paper


def with_details(
    documents: pl.DataFrame, labels: pl.DataFrame, venues: list[str], rng: np.random.Generator
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the documents with these details, and the labels with the references under their new names."""
    documents = documents.with_columns(
        type=pl.Series(list(_TYPES)).gather(rng.choice(len(_TYPES), len(documents), p=list(_TYPES.values()))),
        language=pl.lit("English"),
        volume=(pl.col("year") - 1970).cast(pl.String),
        first_page=(10 * pl.row_index().over("year") + 1).cast(pl.String),
    )
    works = _works(labels, venues, rng)
    classics = pl.col("references").list.eval(pl.element().replace_strict(works["node"], works["reference"]))
    own, received = _citations_within(documents, rng)
    documents = documents.with_columns(
        references=classics.list.concat(own), citations=pl.col("citations") + received.astype(np.int32)
    )
    renamed = (works.select(node=column, label="label") for column in ("reference", "short"))
    others = labels.join(works, "node", "anti", maintain_order="left")
    return documents.hstack(_addresses(documents["authors"], labels, rng)), pl.concat([others, *renamed])


def _numbered(labels: pl.DataFrame, word: str) -> pl.DataFrame:
    """Return the labels such as "Author B07", with the `topic` and the `number` in them, both from 0."""
    rows = labels.filter(pl.col("node").str.contains(rf"^{word} [A-Z]\d+$"))
    letter = pl.col("node").str.slice(len(word) + 1, 1)
    return rows.with_columns(letter=letter, topic=letter.rank("dense") - 1, number=pl.row_index().over(letter))


def _works(labels: pl.DataFrame, venues: list[str], rng: np.random.Generator) -> pl.DataFrame:
    """Give each reference an author, who has two works, a year before the corpus, a source and a page."""
    works, number = _numbered(labels, "Reference"), pl.col("number")
    author = pl.format("Writer-{}{}", "letter", (number // 2 + 1).cast(pl.String).str.zfill(2))
    series = pl.Series(["", " Supplement", " Archive", " Reviews"]).gather(rng.integers(4, size=len(works)))
    works = works.with_columns(
        year=1975 + 15 * (number % 2) + rng.integers(15, size=len(works)),
        source=pl.Series(venues).gather(works["topic"]) + series,
    )
    year = pl.col("year")
    return works.with_columns(
        reference=pl.format("{}, {}, {}, V{}, P{}", author, year, "source", year - 1970, 10 * pl.row_index() + 1),
        short=pl.format("{} {}", author, year),
    )


def _citations_within(documents: pl.DataFrame, rng: np.random.Generator) -> tuple[pl.Series, np.ndarray]:
    """Return each paper's references to earlier ones of its topic, mostly the well cited, and each one's citations."""
    papers = documents.with_row_index().sort("topic", "year", "index").with_row_index("place")
    reached = np.append(0, np.cumsum(papers["citations"].to_numpy() + 1.0))
    start, stop = (
        reached[papers.select(pl.col("place").min().over(group)).to_series().to_numpy()][:, None]
        for group in (["topic"], ["topic", "year"])
    )
    drawn = start + (stop - start) * rng.random((len(papers), _CITED_WITHIN))
    citing, draw = np.nonzero(np.broadcast_to(stop > start, drawn.shape))
    cited = np.searchsorted(reached, drawn[citing, draw], "right") - 1
    pairs = pl.DataFrame({"index": papers["index"].gather(citing), "cited": papers["index"].gather(cited)})
    pairs = pairs.unique(maintain_order=True)
    author = pl.col("authors").list.first().str.replace(" ", "-")
    written = documents.select(pl.format("{}, {}, {}, V{}, P{}", author, "year", "venue", "volume", "first_page"))
    lists = pairs.with_columns(cited=written.to_series().gather(pairs["cited"])).group_by("index").agg("cited")
    own = documents.select(pl.row_index()).join(lists, "index", "left", maintain_order="left")["cited"]
    return own.fill_null([]), np.bincount(pairs["cited"].to_numpy(), minlength=len(papers))


def _addresses(authors: pl.Series, labels: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Place each author in an institute of their topic. Most of a topic's institutes are in one country."""
    people = _numbered(labels, "Author")
    topic, topics = people["topic"].to_numpy(), people["topic"].n_unique()
    institute = topic * _INSTITUTES + rng.integers(_INSTITUTES, size=len(people))
    home = np.repeat(np.arange(topics) // 2, _INSTITUTES)
    country = np.where(rng.random(len(home)) < 0.7, home, rng.integers(_COUNTRIES, size=len(home)))[institute]

    def of_authors(names: list[str]) -> pl.Series:
        return authors.list.eval(pl.element().replace_strict(people["node"], names)).list.unique(maintain_order=True)

    countries = of_authors([f"Country {chr(ord('A') + number)}" for number in country])
    institutions = of_authors([f"Synthetic Institute {number + 1:02}" for number in institute])
    return pl.DataFrame(
        {"institutions": institutions, "countries": countries, "corresponding_country": countries.list.first()}
    )
