"""Where themes are too many to discuss, the broader subjects that the related ones stand under."""

import numpy as np
import polars as pl
from scipy import sparse

from clustrum_plugins.numerics import membership

FEW_THEMES = 12
LEAST_TIE = 1.0  # the weight of the links between two families, against what their sizes would give by chance
LEAST_SHARE = 0.1  # of the weight that leaves one of the two. Between small themes a few links are beyond chance
NAMED = 3


def parents(weights: sparse.csr_array, labels: np.ndarray, is_stray: np.ndarray, names: list[str]) -> pl.Series:
    """Return each theme's parent, named after its largest themes, or null. One of `is_stray` papers has none."""
    themes = membership(labels, np.float64)
    related = np.unique(labels[~is_stray])
    found = pl.repeat(None, len(names), dtype=pl.String, eager=True)
    for family in _families((themes.T @ weights @ themes).toarray()[np.ix_(related, related)]):
        if len(members := np.sort(related[family])) > 1:
            shown = [names[theme] for theme in members[:NAMED]]
            found.scatter(members, "; ".join(shown) + ("; …" if len(members) > NAMED else ""))
    return found


def _families(ties: np.ndarray) -> list[list[int]]:
    """Join the two that are most tied for their sizes, until few are left or the rest are strangers."""
    families = {theme: [theme] for theme in range(len(ties))}
    while len(families) > FEW_THEMES:
        volumes = ties.sum(axis=1)
        strength = np.triu(ties * volumes.sum() / np.maximum(np.outer(volumes, volumes), 1e-30), 1)
        leaving = volumes - ties.diagonal()
        strength[ties < LEAST_SHARE * np.minimum.outer(leaving, leaving)] = 0
        first, second = divmod(int(strength.argmax()), len(ties))
        if strength[first, second] < LEAST_TIE:
            break
        families[first] += families.pop(second)
        ties[first] += ties[second]
        ties[:, first] += ties[:, second]
        ties[second] = ties[:, second] = 0
    return list(families.values())
