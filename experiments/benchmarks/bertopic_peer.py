"""BERTopic's default steps: MiniLM, UMAP and HDBSCAN. As a script, it finds the topics of Web of Science files."""

import importlib.util
import sys
from functools import cache
from typing import Any

import numpy as np
import polars as pl

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_embedded: dict[str, np.ndarray] = {}


def is_installed() -> bool:
    """Say whether the peer can run. It brings PyTorch, so no dependency group has it: pip install bertopic."""
    return importlib.util.find_spec("bertopic") is not None


@cache
def encoder() -> Any:
    """Return the model in sentence-transformers, on the CPU."""
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MODEL, device="cpu")


def texts_of(papers: pl.DataFrame) -> list[str]:
    """Return each paper's title, keywords and abstract as one text."""
    parts = papers.select(name for name in ("title", "keywords", "abstract") if name in papers.columns)
    parts = parts.with_columns(pl.col(pl.List(pl.String)).list.join("; "))
    return parts.select(pl.concat_str(pl.all(), separator=". ", ignore_nulls=True)).to_series().to_list()


def topics(papers: pl.DataFrame, seed: int | None) -> np.ndarray:
    """Return each paper's topic, or -1 for an outlier."""
    from bertopic import BERTopic
    from umap import UMAP

    texts = texts_of(papers)
    if new := [text for text in texts if text not in _embedded]:
        _embedded.update(zip(new, encoder().encode(new), strict=True))
    reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
    return np.array(BERTopic(umap_model=reducer).fit_transform(texts, np.array([_embedded[t] for t in texts]))[0])


def read_tabs(files: list[str]) -> pl.DataFrame:
    """Read the text of Web of Science's tab-delimited files."""
    frames = (pl.read_csv(file, separator="\t", quote_char=None, infer_schema=False) for file in files)
    return pl.concat(frame.select(title="TI", keywords="DE", abstract="AB") for frame in frames)


if __name__ == "__main__":
    print(np.bincount(topics(read_tabs(sys.argv[1:]), None) + 1))
