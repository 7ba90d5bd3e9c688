"""Corpora with planted topics, and made-up runs to compare."""

import numpy as np
import polars as pl
import pytest

import clustrum
from clustrum.runs.provenance import digest_clusters
from clustrum.runs.record import Record


@pytest.fixture(scope="session")
def planted():
    """Make documents of three keywords from one topic of twelve. The keyword t2_05 is in topic 2."""

    def make(documents_by_topic=(150,) * 4, stray=0.1):
        rng, topics = np.random.default_rng(1), len(documents_by_topic)
        lists = [
            [
                f"t{rng.integers(topics) if rng.random() < stray else topic}_{word:02d}"
                for word in rng.permutation(12)[:3]
            ]
            for topic, count in enumerate(documents_by_topic)
            for _ in range(count)
        ]
        return pl.DataFrame({"id": [f"d{row}" for row in range(len(lists))], "keywords": lists})

    return make


@pytest.fixture(scope="session")
def made_up():
    """Make a finished run with these scores and parameters, in which `__` stands for a dot."""

    def make(clusterer, metrics=None, *, labels=(0, 0, 0, 1, 1, 1), nodes=None, flags=(), data="a", **params):
        params = {key.replace("__", "."): value for key, value in params.items()}
        base = {"dataset": "records", "dataset.files": [f"{data}.txt"], "graph": "cooccurrence"}
        params = base | {"clusterer": clusterer, "seed": 0, "match_k": None} | params
        clustering = clustrum.Clustering(labels)
        graph = repr([data, *(item for item in params.items() if item[0].startswith("graph"))])
        record = Record(
            params=params,
            metrics={"n_clusters": clustering.n_clusters, **(metrics or {})},
            flags={flag: f"It is {flag}." for flag in flags},
            counts={"nodes": len(labels)},
            digests={"dataset": data, "graph": graph, "clusters": digest_clusters(clustering)},
        )
        if "held_out_gain" in record.metrics:
            record.params.setdefault("holdout", 0.2)
            record.metrics["held_out_documents"] = 500
        result = clustrum.Result(record)
        names = nodes or [f"n{node}" for node in range(len(labels))]
        result.clustering, result.clusters = clustering, pl.DataFrame({"node": names, "cluster": clustering.labels})
        return result

    return make
