"""Where themes are too many to discuss, the broader subjects that the related ones stand under."""

import numpy as np
import polars as pl
from scipy import sparse

from clustrum_plugins.corpus import Namer
from clustrum_plugins.numerics import membership

FEW_THEMES = 12
LEAST_TIE = 1.0  # the weight of the links between two families, against what their sizes would give by chance


def parents(weights: sparse.csr_array, labels: np.ndarray, is_stray: np.ndarray, namer: Namer) -> pl.Series:
    """Return the name of each theme's parent, or null. A theme of papers that are marked `is_stray` has none."""
    themes = membership(labels, np.float64)
    related = np.unique(labels[~is_stray])
    ties = (themes.T @ weights @ themes).toarray()[np.ix_(related, related)]
    families = [related[family] for family in _families(ties) if len(family) > 1]
    groups = [np.flatnonzero(np.isin(labels, family)) for family in families]
    rest = np.flatnonzero(~np.isin(labels, np.concatenate([[-1], *families])))
    names = pl.repeat(None, themes.shape[1], dtype=pl.String, eager=True)
    described = namer.describe([*groups, rest] if len(rest) else groups) if groups else []
    for family, description in zip(families, described, strict=False):
        names.scatter(family, description.name)
    return names


def _families(ties: np.ndarray) -> list[list[int]]:
    """Join the two that are most tied for their sizes, until few are left or the rest are strangers."""
    families = {theme: [theme] for theme in range(len(ties))}
    while len(families) > FEW_THEMES:
        volumes = ties.sum(axis=1)
        strength = np.triu(ties * volumes.sum() / np.maximum(np.outer(volumes, volumes), 1e-30), 1)
        first, second = divmod(int(strength.argmax()), len(ties))
        if strength[first, second] < LEAST_TIE:
            break
        families[first] += families.pop(second)
        ties[first] += ties[second]
        ties[:, first] += ties[:, second]
        ties[second] = ties[:, second] = 0
    return list(families.values())
