"""Clustering some of the papers again: those of one theme, or those of a resample."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clustrum import Job, Result, UserError, number_by_size, progress, recluster
from clustrum_plugins.evaluation import Recurrence, Resample, resamples
from clustrum_plugins.numerics import absorb_small

LEAST_DIVIDED = 50  # papers of a theme
LEAST_PAPERS, LEAST_SHARE = 10, 0.04  # of a sub-theme
PAPERS_A_SUBTHEME, MOST_SUBTHEMES = 20, 5  # for a clusterer that must be told how many


@dataclass(frozen=True)
class Levels:
    """A run's themes, and the means to find them and their sub-themes again."""

    result: Result

    def divide(self, rng: np.random.Generator) -> np.ndarray:
        """Return each paper's sub-theme within its theme, or -1 where it has none."""
        within = np.full(len(self.result.graph), -1)
        for theme, papers in enumerate(self.result.clustering.members()):
            if len(papers) >= LEAST_DIVIDED and len(papers) < len(within):
                progress(f"Dividing theme {theme}")
                found = self._parts(self._job_within(len(papers)), papers, len(papers), rng)
                if found is not None:
                    # A paper with no tie to the others joins no part, and makes none.
                    found = np.where(np.bincount(found)[found] >= LEAST_PAPERS, found, -1)
                    within[papers] = found if found.max() > 0 else -1
        return within

    def resample(
        self, merged: np.ndarray, within: np.ndarray, turns: int, rng: np.random.Generator
    ) -> tuple[Recurrence, Recurrence]:
        """Return how the themes recur, and how the sub-themes do within their themes, numbered as by `flattened`.

        `merged` has each paper's theme, which the user may have made of several of the run's clusters.
        """
        clustering = self.result.clustering
        themes, subthemes = Recurrence(merged), Recurrence(flattened(clustering.labels, within))
        divided = [papers for papers in clustering.members() if within[papers].max() >= 0]
        for drawn, found, refusal in resamples(self.result, turns, rng):
            themes.add(Resample(drawn, _merged_likewise(found, clustering.labels[drawn], merged[drawn]), refusal))
            for papers in divided:
                present = np.intersect1d(papers, drawn, assume_unique=True)
                # One plain run errs on the low side, and a consensus here would double the time of the whole.
                plain = replace(self._job_within(len(papers)), wrappers=())
                if (parts := self._parts(plain, present, len(papers), rng)) is not None:
                    subthemes.add(Resample(present, parts))
        return themes, subthemes

    @cached_property
    def _job(self) -> Job:
        """The run's job, as coarse or fine as `match_k` made it."""
        job, steered = self.result.job, self.result.job.clusterer.granularity
        if steered is None or steered.found_as not in self.result.clustering.metrics:
            return job
        value = self.result.clustering.metrics[steered.found_as]
        return replace(job, clusterer=job.clusterer.with_values(**{steered.parameter: value}), match_k=None)

    def _job_within(self, papers: int) -> Job:
        """What was set for the number of themes does not hold inside one, so the default takes its place."""
        clusterer, steered = self._job.clusterer, self._job.clusterer.granularity
        if steered is None:
            return self._job
        count = min(MOST_SUBTHEMES, papers // PAPERS_A_SUBTHEME)
        value = count if steered.coarsest is None else clusterer.declared(steered.parameter).default
        return replace(self._job, clusterer=clusterer.with_values(**{steered.parameter: value}))

    def _parts(self, job: Job, papers: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray | None:
        """Cluster papers of a theme of this size. A small cluster joins the one that it is most tied to."""
        graph = self.result.graph.among(papers)
        try:
            labels = recluster(replace(job, seed=int(rng.integers(2**32))), graph)[1].labels
        except UserError:  # too few papers for the clusterer's settings
            return None
        least = round(max(LEAST_PAPERS / size, LEAST_SHARE) * len(papers))
        if np.bincount(labels).min() >= least:
            return labels
        return number_by_size(absorb_small(graph.weights, labels, graph.weights.sum(axis=1), least))


def _merged_likewise(found: np.ndarray, clusters: np.ndarray, merged: np.ndarray) -> np.ndarray:
    """Join the clusters of a resample that stand for those which the user joined."""
    home = np.arange(found.max(initial=0) + 1)
    for theme in np.unique(merged):
        parts = [np.bincount(found[clusters == part]).argmax() for part in np.unique(clusters[merged == theme])]
        home[parts] = home[parts[0]]
    return home[found]


def flattened(themes: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Number the sub-themes through, by theme; a theme that is not divided counts as one."""
    return np.unique(themes.astype(np.int64) << 32 | (within + 1), return_inverse=True)[1]
