"""Whether points have several peaks of density along their leading axes."""

import itertools
import warnings

import numpy as np

from clustrum.helpers import Floats

AXES, MOST_COMPONENTS = 3, 8
LEAST_WEIGHT, SHALLOWEST_DIP = 0.1, 0.9


def has_several_peaks(points: Floats) -> bool:
    """Say whether there are, even once skew is taken out of the columns: a steep edge gets false peaks."""
    from sklearn.preprocessing import power_transform

    if not _is_peaked(points := points[:, np.ptp(points, axis=0) > 0]):
        return False
    lifted = (points - points.min(axis=0)) / points.std(axis=0) + 0.05
    return _is_peaked(power_transform(lifted, method="box-cox") * points.std(axis=0))


def _is_peaked(points: Floats) -> bool:
    """Say whether a mixture of Gaussians with a dip between two of them explains the points best, by BIC.

    Without the dip, a skewed cloud would pass. An even cloud gets false dips, but fits its own outline better.
    """
    from scipy.spatial import ConvexHull
    from sklearn.mixture import GaussianMixture

    axes, lengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    scores = axes[:, :AXES][:, lengths[:AXES] > 0.05 * lengths[0]] * np.sqrt(len(points))
    n, width = scores.shape
    counts = range(1, min(MOST_COMPONENTS, n // 30) + 1)
    with warnings.catch_warnings(action="ignore"):  # a fit that has not converged still counts
        fits = [GaussianMixture(count, reg_covar=1e-3, tol=2e-4, random_state=0).fit(scores) for count in counts]
    if len(fits) < 2:
        return False
    best = min(fits, key=lambda fit: fit.bic(scores))
    hull = ConvexHull(scores) if width > 1 else None
    # The hull falls short of the outline by about the share of the points that lie on it.
    volume = hull.volume / (1 - len(hull.vertices) / (n + 1)) if hull else np.ptp(scores)
    if best.bic(scores) >= 2 * n * np.log(volume):
        return False
    for one, other in itertools.combinations(best.means_[best.weights_ >= LEAST_WEIGHT], 2):
        heights = np.exp(best.score_samples(np.linspace(one, other, 25)))
        rims = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
        if (heights < SHALLOWEST_DIP * rims).any():
            return True
    return False
