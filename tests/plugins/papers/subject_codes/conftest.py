import numpy as np
import polars as pl
import pytest

import clustrum


@pytest.fixture
def terms_graph():
    """Build the graph of documents that are each a list of terms, or of a dataset."""

    def build(documents, **parameters):
        if not isinstance(documents, clustrum.Dataset):
            documents = clustrum.Dataset(documents=pl.DataFrame({"keywords": documents}))
        builder = clustrum.create("graph", "cooccurrence").with_values(min_frequency=1, **parameters)
        return clustrum.build_graph(builder, documents)

    return build


@pytest.fixture
def random_documents():
    """Draw documents of 0 to 6 terms, of which some are frequent and some rare."""

    def draw(seed, documents=150, terms=25):
        rng = np.random.default_rng(seed)
        popularity = rng.lognormal(0, 1.5, terms)
        drawn = (rng.choice(terms, rng.integers(7), p=popularity / popularity.sum()) for _ in range(documents))
        return [[f"t{term:03}" for term in document] for document in drawn]

    return draw
