"""Whether a share of the papers changes over the years, and how. A row of `counts` is a theme, and a column a year."""

import numpy as np

from clustrum.helpers import Floats

LEAST_SPAN = 0.1  # of the papers
THIRD_SPAN = 12.0  # what it must add to twice the log-likelihood: chance rarely does, even at the best of all years


def p_values(counts: np.ndarray, totals: np.ndarray) -> Floats:
    """Test each row for a slope or a bend, against years dealt to the papers at random. It takes three years.

    This is the Cochran-Armitage test with a linear and a quadratic score. The scores are of the years' mid-ranks,
    so that a few very early papers have no leverage and the chi-squared distribution holds.
    """
    n, sizes = totals.sum(), counts.sum(axis=1)
    variance = sizes * (n - sizes) / (n - 1)
    statistic = np.square(counts @ _scores(totals)).sum(axis=1) / np.where(variance > 0, variance, np.inf)
    return np.exp(-statistic / 2)


def _scores(totals: np.ndarray) -> Floats:
    """Return each year's score for a slope and for a bend. Over the papers they are standardised and uncorrelated."""
    shares = totals / totals.sum()
    rank, root = np.cumsum(shares) - shares / 2, np.sqrt(shares)[:, None]
    return np.linalg.qr(np.vander(rank, 3, increasing=True) * root)[0][:, 1:] / root


def false_discovery_rates(p: Floats, tests: int) -> Floats:
    """Correct p-values by Benjamini and Hochberg's rule. Those of the other `tests` count as 1."""
    order, adjusted = np.argsort(-p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.minimum.accumulate(p[order] * max(tests, len(p)) / np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


def best_spans(counts: np.ndarray, totals: np.ndarray) -> list[slice]:
    """Return the two spans of years whose shares fit one theme best, or three if they fit clearly better."""
    held, reached, n = np.append(0, np.cumsum(counts)), np.append(0, np.cumsum(totals)), len(totals)
    inside, among = held[None] - held[:, None], reached[None] - reached[:, None]  # from the row up to the column
    most_even = np.minimum(reached, reached[-1] - reached).max()
    fit = np.where(among >= min(LEAST_SPAN * reached[-1], most_even), _likelihood(inside, among), -np.inf)
    two, three = fit[0] + fit[:, n], fit[0][:, None] + fit + fit[:, n][None]
    slope, bend = np.abs(counts @ _scores(totals))
    is_three = 2 * (three.max() - two.max()) > (THIRD_SPAN / 2 if bend > slope else THIRD_SPAN)
    cuts = [int(cut) for cut in (np.unravel_index(three.argmax(), three.shape) if is_three else [two.argmax()])]
    return [slice(start, stop) for start, stop in zip([0, *cuts], [*cuts, n], strict=True)]


def _likelihood(inside: np.ndarray, among: np.ndarray) -> Floats:
    def entropy(count: np.ndarray) -> Floats:
        return count * np.log(np.maximum(count, 1))

    return entropy(inside) + entropy(among - inside) - entropy(among)
