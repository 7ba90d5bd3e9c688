"""Clustering the papers again: at several resolutions, in resamples, and inside one theme."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clustrum import Clustering, Graph, Job, Result, UserError, number_by_size, progress, recluster
from clustrum.helpers import reused_array
from clustrum_plugins.corpus import TextGraph
from clustrum_plugins.evaluation import Original, Recurrence, Resample
from clustrum_plugins.numerics import absorb_small, in_threads
from clustrum_plugins.themes import support

LEAST_DIVIDED = 50  # papers of a theme
LEAST_PAPERS, LEAST_SHARE = 10, 0.04  # of a sub-theme
PAPERS_A_SUBTHEME, MOST_SUBTHEMES = 20, 5  # for a clusterer that must be told how many
CHOOSING_SAMPLES = 10
SEEDS, SEEDS_IN_SAMPLE = 20, 6  # of a consensus, at most
PAPERS_IN_ALL_SEEDS = 60_000  # a large graph's clusters vary less, and take longer


@dataclass(frozen=True)
class Levels:
    """The means to find a run's themes and sub-themes again. Themes are found among the nodes at `core`."""

    result: Result
    core: np.ndarray

    @property
    def may_choose(self) -> bool:
        """Whether the clusterer has a resolution, and the user has left it alone."""
        job = self.result.job
        if len(self.ladder) == 1 or job.match_k is not None:
            return False
        return job.clusterer.flat_values()["resolution"] == job.clusterer.declared("resolution").default

    @cached_property
    def ladder(self) -> list[Job]:
        """The run's job at each step of `support.LADDER`, or alone if its clusterer has no resolution."""
        job, steered = self._job, self._job.clusterer.granularity
        if steered is None or steered.parameter != "resolution":
            return [job]
        resolution, job = job.clusterer.flat_values()["resolution"], job.with_params({"min_share": None})
        return [
            replace(job, clusterer=job.clusterer.with_values(resolution=resolution * each)) for each in support.LADDER
        ]

    @cached_property
    def whole(self) -> np.ndarray:
        """The core's labels, with a row for each step of the ladder."""
        seed = self.result.job.seed
        return reused_array(self.result, ("levels", self.core), lambda: self._at_each_level(self._graph, seed, SEEDS))

    def found(self, rng: np.random.Generator, choose: bool) -> np.ndarray:
        """Return the core's themes: by their support if `choose`, or else as the job has them."""
        if choose:
            samples = [each for each in self._resamples(CHOOSING_SAMPLES, rng) if not each.refusal]
            least = round((self.result.job.params.get("min_share") or 0) * len(self.core))
            if samples:
                least = max(least, min(support.LEAST_ISLAND, len(self.core) // 10))
                return support.choose(self._graph.weights, self.whole, samples, least)
        if self._graph is self.result.graph:
            return self.result.clustering.labels
        return recluster(self.result.job, self._graph)[1].labels

    def divide(self, clustering: Clustering, rng: np.random.Generator) -> np.ndarray:
        """Return each paper's sub-theme within its theme, or -1 where it has none."""
        return reused_array(self.result, ("sub-themes", clustering.labels), lambda: self._divide(clustering, rng))

    def _divide(self, clustering: Clustering, rng: np.random.Generator) -> np.ndarray:
        within = np.full(len(clustering), -1)
        for theme, papers in enumerate(clustering.members()):
            if len(papers) >= LEAST_DIVIDED and len(papers) < len(within):
                progress(f"Dividing theme {theme}")
                found = self._parts(self._job_within(len(papers)), papers, len(papers), rng)
                if found is not None:
                    # A paper with no tie to the others joins no part, and makes none.
                    found = np.where(np.bincount(found)[found] >= LEAST_PAPERS, found, -1)
                    within[papers] = found if found.max() > 0 else -1
        return within

    def resample(
        self, clustering: Clustering, found: np.ndarray, within: np.ndarray, turns: int, rng: np.random.Generator
    ) -> tuple[Recurrence, Recurrence]:
        """Return how the themes recur, and how their parts `within` do, numbered as by `flattened`.

        A person may have made a theme of several that were `found`.
        """
        labels, for_parts = clustering.labels, rng.spawn(1)[0]  # so that no decision changes the samples
        themes, subthemes = Recurrence(labels), Recurrence(flattened(labels, within))
        with_parts = [papers for papers in clustering.members() if within[papers].max() >= 0]
        for places, levels, refusal in self._resamples(turns, rng):
            drawn = self.core[places]
            if not refusal:
                levels = np.vstack([levels, _merged_likewise(levels, found[drawn], labels[drawn])])
            themes.add(Resample(drawn, levels, refusal))
            for papers in with_parts:
                present = np.intersect1d(papers, drawn, assume_unique=True)
                # One plain run errs on the low side, and a consensus here would double the time of the whole.
                plain = replace(self._job_within(len(papers)), wrappers=())
                if len(present) > 1 and (parts := self._parts(plain, present, len(papers), for_parts)) is not None:
                    subthemes.add(Resample(present, parts))
        return themes, subthemes

    @cached_property
    def _graph(self) -> Graph:
        graph = self.result.graph
        if len(self.core) == len(graph):
            return graph
        assert isinstance(graph, TextGraph)
        return TextGraph(graph.nodes.gather(self.core), graph.space.among(self.core, graph.space.k))

    def _resamples(self, turns: int, rng: np.random.Generator) -> Iterator[Resample]:
        original = Original(self.result.job, self.result.dataset, self._graph, self.result.clustering)

        def label(sample: Graph, seed: int) -> np.ndarray:
            if len(self.ladder) == 1:
                return original.cluster(sample, seed).labels[None]
            return self._at_each_level(sample, seed, SEEDS_IN_SAMPLE)

        return original.resamples(turns, rng, label, kept_as=(self.result, "levels"))

    def _at_each_level(self, graph: Graph, seed: int, seeds: int) -> np.ndarray:
        asked = self.result.job.params.get("consensus") or 0
        params = {"seed": seed, "consensus": min(asked, seeds, PAPERS_IN_ALL_SEEDS // len(graph))}

        def label(job: Job) -> np.ndarray:
            return recluster(job.with_params(params), graph)[1].labels

        if not self._job.clusterer.thread_safe:
            return np.array(list(map(label, self.ladder)))
        _ = graph.weights  # else each thread would compute them
        return np.array(in_threads(label, self.ladder))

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


def _merged_likewise(levels: np.ndarray, found: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return a level in which the counterparts of those `found` themes are joined that a person has joined."""
    level = np.zeros(len(found), np.int64)
    parts = np.unique(found)
    homes = np.array([np.bincount(labels[found == part]).argmax() for part in parts])
    for part, home in zip(parts, homes, strict=True):
        if np.count_nonzero(homes == home) > 1:
            is_part = found == part
            likely = (each == np.bincount(each[is_part]).argmax() for each in levels)
            level[max(likely, key=lambda held: (held & is_part).sum() / (held | is_part).sum())] = home + 1
    return np.where(level > 0, level, len(labels) + np.arange(len(found)))


def flattened(themes: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Number the sub-themes through, by theme; a theme that is not divided counts as one."""
    return np.unique(themes.astype(np.int64) << 32 | (within + 1), return_inverse=True)[1]
