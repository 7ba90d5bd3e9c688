import numpy as np
import polars as pl
import pytest

from tests import texts

OTHERS = {
    "glacier melting": "moraine crevasse firn meltwater icefall serac ablation snowline calving cirque esker drumlin",
    "tyrosine kinase": "tumour receptor enzyme protein inhibitor mutation peptide ligand assay cancer signal gene",
}


@pytest.fixture
def corpus(monkeypatch):
    """Five subjects. The last has authors and journals of its own, as a false hit has."""
    monkeypatch.setattr(texts, "SUBJECTS", texts.SUBJECTS | OTHERS)
    frame, rng = texts.papers((60, 50, 40, 30, 20)), np.random.default_rng(0)
    strays = frame["subject"] == "tyrosine kinase"
    return frame.with_columns(
        title=pl.format("{}, case {}", "title", pl.row_index() * 7919),
        authors=pl.Series(
            [[f"Stray{n}, A" if stray else f"Name{rng.integers(30)}, B"] for n, stray in enumerate(strays)]
        ),
        venue=pl.Series(["Oncology" if stray else f"Nature {'ABCD'[rng.integers(4)]}" for stray in strays]),
    )
