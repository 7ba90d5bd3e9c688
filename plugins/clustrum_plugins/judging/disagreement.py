"""How far the runs agree, and which of the swept choices make them differ."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl

from clustrum import Findings, Result
from clustrum.helpers import listing, varying
from clustrum_plugins.judging.entries import grouped, without
from clustrum_plugins.judging.figures import agreement_figure
from clustrum_plugins.judging.leaderboard import chosen_run
from clustrum_plugins.judging.ranking import Ranking
from clustrum_plugins.numerics import ari

# These bound the work, whatever the sweep's size.
MOST_ENTRIES, MOST_PAIRS, FEWEST_PAIRS, MOST_NODES, NODES_READ = 12, 60, 6, 20_000, 20_000_000
FEWEST_SHARED_NODES = 5
CHOICES = ("graph", "clusterer", "match_k", "seed")  # nothing else changes the clusters of a dataset
WORDS = {"clusterer": "method", "match_k": "number of clusters"}
CAPTIONS = {
    "agreement": "How alike the leading results are, on the nodes that they share. The adjusted Rand index is 1 for "
    "the same clusters and about 0 for unrelated ones.",
    "disagreement": "How much the clusters change when one choice changes and all others stay: the mean of 1 minus "
    "the adjusted Rand index over such pairs of runs, and that mean's share among the choices.",
}


class Partitions:
    """The stored clusters of runs, each read once. Of a large graph, the nodes with the lowest hashes stand for all."""

    def __init__(self) -> None:
        self._nodes: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self._labels: dict[tuple[str, str], np.ndarray] = {}

    def agreement(self, first: Result, second: Result) -> float | None:
        """Return the adjusted Rand index on the nodes that two runs share, or None if they share next to none."""
        (nodes, labels), (other_nodes, other_labels) = self._read(first), self._read(second)
        if nodes is other_nodes:
            return ari(labels, other_labels)
        shared, ours, theirs = np.intersect1d(nodes, other_nodes, assume_unique=True, return_indices=True)
        return ari(labels[ours], other_labels[theirs]) if len(shared) >= FEWEST_SHARED_NODES else None

    def _read(self, run: Result) -> tuple[np.ndarray, np.ndarray]:
        key = graph, _ = run.record.digests["graph"], run.record.digests["clusters"]
        if key not in self._labels:
            clusters = run.partition
            if graph not in self._nodes:
                hashes = clusters["node"].hash().to_numpy()
                rows = np.argpartition(hashes, min(len(hashes), MOST_NODES) - 1)[:MOST_NODES].copy()
                self._nodes[graph] = hashes[rows], rows
            self._labels[key] = clusters["cluster"].to_numpy()[self._nodes[graph][1]]
        return self._nodes[graph][0], self._labels[key]


def disagreement(results: Sequence[Result], ranking: Ranking) -> Findings:
    """Return the agreement among the leading entries, and the disagreement that each choice causes."""
    partitions = Partitions()
    found = _agreement(ranking, partitions) | _by_choice(results, partitions)
    # A study's own verdict is not crowded with remarks on choices that the study made.
    notes = () if ranking.is_second_opinion else found.notes
    return Findings(tables=found.tables, figures=found.figures, captions=found.captions, notes=notes)


def _agreement(ranking: Ranking, partitions: Partitions) -> Findings:
    entries = ranking.entries
    entries = [entry for entry in entries if entry.dataset == entries[0].dataset][:MOST_ENTRIES]
    runs, names = [chosen_run(entry, ranking.criterion) for entry in entries], [entry.name for entry in entries]
    if len(entries) == 1:  # only the seed was swept
        runs = list(entries[0].runs[:MOST_ENTRIES])
        names = [f"seed={run.params['seed']}" for run in runs]
    matrix, rows = np.full((len(runs), len(runs)), np.nan), []
    for one, other in combinations(range(len(runs)), 2):
        if (value := partitions.agreement(runs[one], runs[other])) is not None:
            matrix[other, one] = value
            rows.append({"first": names[one], "second": names[other], "adjusted_rand": value})
    if not rows:
        return Findings()
    caption = CAPTIONS["agreement"]
    if len({entry.dataset for entry in ranking.entries}) > 1:
        caption += " These are the runs on the first dataset."
    figures = {"agreement": agreement_figure(names, matrix)} if len(runs) > 2 else {}
    return Findings(tables={"agreement": pl.DataFrame(rows)}, figures=figures, captions={"agreement": caption})


def _by_choice(results: Sequence[Result], partitions: Partitions) -> Findings:
    keys = [key for key in varying([run.params for run in results]) if key.partition(".")[0] in CHOICES]
    nodes = max(run.record.counts["nodes"] for run in results)
    most = int(np.clip(NODES_READ // (2 * nodes * max(1, len(keys))), FEWEST_PAIRS, MOST_PAIRS))
    rows, apart = [], []
    for key in keys:
        values = [partitions.agreement(*pair) for pair in pairs_differing_in(key, results, most)]
        if known := [1 - value for value in values if value is not None]:
            rows.append({"choice": key, "disagreement": float(np.mean(known)), "pairs": len(known)})
        elif values:
            apart.append(key)
    notes = (
        [f"Runs with another {listing(apart)} share no nodes, so their clusters cannot be compared."] if apart else []
    )
    if not rows:
        return Findings(notes=notes)
    table = pl.DataFrame(rows).sort("disagreement", descending=True, maintain_order=True)
    total = table["disagreement"].sum()
    table.insert_column(1, (table["disagreement"] / (total or 1)).alias("share"))
    if not total:
        notes.insert(0, f"Changing {listing(table['choice'].to_list())} did not change the clusters.")
    elif len(table) > 1:
        shares = [f"{WORDS.get(key, key.split('.')[-1])} {share:.0%}" for key, share in table[:5, :2].iter_rows()]
        notes.insert(0, f"What makes the results differ: {', '.join(shares)}.")
    return Findings(tables={"disagreement": table}, captions={"disagreement": CAPTIONS["disagreement"]}, notes=notes)


def pairs_differing_in(key: str, results: Sequence[Result], most: int) -> list[tuple[Result, Result]]:
    """Return pairs of runs that differ in this choice and no other: all of them, or `most` drawn at random."""
    # Another method brings its own parameters, and may be one that match_k cannot steer.
    ignored = (key, "match_k") if key == "clusterer" else (key,)

    def others(run: Result) -> list[object]:
        params = {name: value for name, value in run.params.items() if name.partition(".")[0] in CHOICES}
        return [run.record.digests["dataset"], without(params, *ignored)]

    def is_pair(one: Result, other: Result) -> bool:
        aims = {one.params["match_k"], other.params["match_k"]} - {None}
        return one.params.get(key) != other.params.get(key) and (key == "match_k" or len(aims) < 2)

    rng, pairs = np.random.default_rng(0), []
    for runs in grouped(results, others):
        drawn = [runs[place] for place in rng.permutation(len(runs))[:MOST_PAIRS]]
        pairs += [pair for pair in combinations(drawn, 2) if is_pair(*pair)]
    return [pairs[place] for place in rng.permutation(len(pairs))[:most]]
