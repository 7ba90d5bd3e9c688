"""BERTopic's default steps: MiniLM, UMAP and HDBSCAN. As a script, it finds the topics of Web of Science files.

It needs PyTorch and an older `tokenizers` than Clustrum's, so it lives in an environment of its own, whose Python
BERTOPIC_PYTHON names: pip install bertopic polars.
"""

import json
import os
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PYTHON = os.environ.get("BERTOPIC_PYTHON")
_embedded: dict[str, np.ndarray] = {}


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


def time_embedding(texts: str, vectors: str) -> None:
    """Embed the texts of a JSON file, and save the vectors with the seconds that it took once the model was loaded."""
    model = encoder()
    model.encode(["A first call is slower."])
    start = time.perf_counter()
    np.savez(vectors, vectors=model.encode(json.loads(Path(texts).read_text())), seconds=time.perf_counter() - start)


if __name__ == "__main__" and sys.argv[1] == "--embed":
    time_embedding(*sys.argv[2:])
elif __name__ == "__main__":
    print(np.bincount(topics(read_tabs(sys.argv[1:]), None) + 1))
