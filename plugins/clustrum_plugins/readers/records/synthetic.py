"""Generating the demo corpus."""

from __future__ import annotations

import tomllib
from importlib.resources import files

import numpy as np
import polars as pl

from clustrum import Dataset
from clustrum.helpers import Integers
from clustrum_plugins.corpus import primary_class
from clustrum_plugins.readers.records.filters import Filters
from clustrum_plugins.readers.records.labelling import with_labels
from clustrum_plugins.readers.records.screening import screened
from clustrum_plugins.readers.records.synthetic_details import with_details

_FIRST_YEAR, _LAST_YEAR = 2005, 2024
_AUTHORS, _REFERENCES = 60, 90  # of each topic
_TITLES = (
    "{} and {}: a comparative study",
    "{} in the light of {}",
    "{}, {} and their limits",
    "{} revisited: lessons from {}",
    "{} meets {}",
    "{}: new evidence from {}",
    "{} and the role of {}",
)
_ABSTRACTS = (
    "We study {} from the viewpoint of {}. Our results bear on {}.",
    "This paper relates {} to {}, and reviews recent work on {}.",
    "Little is known about the link between {} and {}. We explore it with examples from {}.",
)


class _Sampler:
    """Draws lists of terms for documents whose topics are fixed."""

    def __init__(self, documents: int, topics: int, mixing: float, rng: np.random.Generator) -> None:
        self.rng = rng
        sizes = np.linspace(1.4, 0.8, topics)
        self.topic = rng.choice(topics, documents, p=sizes / sizes.sum())
        # A document strays into one other topic, often a neighbour: that makes bridges, not uniform noise.
        step = np.where(rng.random(documents) < 0.4, rng.choice([-1, 1], documents), rng.integers(1, topics, documents))
        self.second_topic = (self.topic + step) % topics
        # The first two topics are close: their documents stray twice as often, and mostly into each other.
        is_close = (self.topic < 2) & (rng.random(documents) < 0.7)
        self.second_topic[is_close] = 1 - self.topic[is_close]
        self.mixing = np.where(is_close, min(2 * mixing, max(mixing, 0.5)), mixing)

    def lists(self, vocabularies: list[list[str]], fewest: int, most: int, general: float = 0) -> pl.Series:
        """Draw each document's terms. A share `general` comes from the last vocabulary, which is no topic's."""
        counts = self.rng.integers(fewest, most + 1, len(self.topic))
        document = np.repeat(np.arange(len(counts)), counts)
        strays = self.rng.random(len(document)) < self.mixing[document]
        source = np.where(strays, self.second_topic[document], self.topic[document])
        source[self.rng.random(len(document)) < general] = len(vocabularies) - 1
        first = np.cumsum(counts) - counts
        source[first] = self.topic  # the leading term, which is the primary code, is always on topic
        sizes = np.array([len(vocabulary) for vocabulary in vocabularies])
        ranks = self._zipf_ranks(sizes[source])
        if general:  # every fourth keyword is shared with another topic, which uses it almost as much
            borrows = (ranks % 4 == 3) & (source < len(sizes) - 1) & (self.rng.random(len(ranks)) < 0.38)
            source[borrows] = (source[borrows] + 1 + ranks[borrows] // 4) % (len(sizes) - 1)
            ranks = np.minimum(ranks, sizes[source] - 1)
        words = pl.Series([word for vocabulary in vocabularies for word in vocabulary])
        drawn = words.gather((np.cumsum(sizes) - sizes)[source] + ranks)
        pairs = pl.DataFrame({"document": document, "term": drawn}).unique(maintain_order=True)
        return pairs.group_by("document", maintain_order=True).agg("term")["term"]

    def _zipf_ranks(self, sizes: Integers) -> Integers:
        """Draw ranks from 0, with chances that fall as 1 / (rank + 2)."""
        return (1.5 * (1 + sizes / 1.5) ** self.rng.random(len(sizes)) - 1.5).astype(np.int64)

    def sentences(self, templates: tuple[str, ...], keywords: pl.Series) -> pl.Series:
        """Fill a random template with each document's keywords."""
        terms = [
            pl.col("terms").list.get(i, null_on_oob=True).fill_null(filler)
            for i, filler in enumerate(("", "theory", "practice"))
        ]
        frame = pl.DataFrame({"terms": keywords, "template": self.rng.integers(len(templates), size=len(keywords))})
        text = pl.coalesce(
            pl.when(pl.col("template") == i).then(pl.format(template, *terms[: template.count("{}")]))
            for i, template in enumerate(templates)
        )
        texts = frame.select(text).to_series()
        return texts.str.head(1).str.to_uppercase() + texts.str.slice(1)


def demo_dataset(size: int, mixing: float, seed: int, own_labels: str | None, filters: Filters) -> Dataset:
    """Return the corpus that the loader's parameters describe."""
    documents, labels = _generate(size, mixing, np.random.default_rng(seed))
    note = f"The demo corpus is synthetic: {len(documents):,} generated documents with planted topics."
    dataset = Dataset(documents=documents, labels=labels, label_source="topic", notes=(note,))
    return screened(with_labels(dataset, own_labels, documents["id"]), filters, {"the demo corpus": size})


def _generate(size: int, mixing: float, rng: np.random.Generator) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the documents, and the topic of each document and term."""
    source = tomllib.loads(files(__package__).joinpath("demo_topics.toml").read_text("utf-8"))
    topics = source["topics"]
    letters = [chr(ord("A") + i) for i in range(len(topics))]
    vocabularies = {
        "keywords": [_phrases(topic["keywords"]) for topic in topics],
        "codes": [topic["codes"].split() for topic in topics],
        "authors": [[f"Author {letter}{i + 1:02}" for i in range(_AUTHORS)] for letter in letters],
        "references": [[f"Reference {letter}{i + 1:02}" for i in range(_REFERENCES)] for letter in letters],
    }
    sampler = _Sampler(size, len(topics), mixing, rng)
    keywords = sampler.lists([*vocabularies["keywords"], _phrases(source["general"])], 3, 6, general=0.08)
    peak = np.array([topic["peak"] for topic in topics])[sampler.topic]
    venue = np.where(rng.random(size) < mixing, sampler.second_topic, sampler.topic)
    documents = pl.DataFrame(
        {
            "id": "demo-" + pl.int_range(1, size + 1, eager=True).cast(pl.String).str.zfill(len(str(size))),
            "title": sampler.sentences(_TITLES, keywords),
            "authors": sampler.lists(vocabularies["authors"], 1, 5),
            "year": rng.triangular(_FIRST_YEAR, peak + 0.5, _LAST_YEAR + 1).astype(np.int32),
            "venue": pl.Series([topic["venue"] for topic in topics]).gather(venue),
            "keywords": keywords,
            "codes": sampler.lists(vocabularies["codes"], 1, 4),
            "abstract": sampler.sentences(_ABSTRACTS, keywords.list.reverse()) + " (Synthetic record.)",
            "references": sampler.lists(vocabularies["references"], 5, 16),
            "citations": rng.lognormal(2, 1.2, size).astype(np.int32),
            "topic": pl.Series([topic["name"] for topic in topics]).gather(sampler.topic),
        }
    ).with_columns(primary_class=primary_class(pl.col("codes")))
    terms = {
        term: topic["name"]
        for field in vocabularies.values()
        for topic, vocabulary in zip(topics, field, strict=True)
        for term in vocabulary
    }
    term_labels = pl.DataFrame({"node": list(terms), "label": list(terms.values())})
    labels = pl.concat([documents.select(node="id", label="topic"), term_labels])
    venues = [topic["venue"] for topic in topics]
    return with_details(documents, labels, venues, rng)


def _phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(";")]
