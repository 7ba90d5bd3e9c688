"""The study's tables, and which of the paper's findings they bear out."""

from collections.abc import Mapping

import polars as pl

from clustrum import Findings, Result
from clustrum.helpers import counted
from clustrum_plugins.numerics import parts
from clustrum_plugins.papers.subject_codes.corpus import CodeCorpus
from clustrum_plugins.papers.subject_codes.metrics import SIZE_METRICS

PAPER_METHODS = ("mcl", "entropy", "hclust1", "hclust2")
ALIKE = 0.01  # scores within this share of each other count as alike
COLUMNS = {
    "dissimilarity": ("within_jaccard", "within_matching"),
    "sizes": tuple(metric.name for metric in SIZE_METRICS),
    "entropy_and_w_ratio": ("expected_entropy", "w_ratio"),
}
CAPTIONS = {
    "top_codes": "The codes that most documents hold (the paper's Table 1).",
    "top_pairs": "The pairs of codes that most documents hold (Table 2).",
    "dissimilarity": "A code's mean distance to the codes of its cluster; lower is better (Table 3). "
    "hclust1 and hclust2 are average linkage on Jaccard and simple-matching distances.",
    "sizes": "The four largest clusters, and the standard deviation of all sizes (Table 4).",
    "entropy_and_w_ratio": "Expected entropy in nats, where lower is better, and the W-ratio: the chance that two "
    "codes of a document share a cluster. A giant cluster raises the W-ratio, so read it beside the sizes (Table 5).",
    "paper_findings": "What Choi et al. found on all of MathSciNet, and whether it holds on this corpus.",
}


def conclusions(results: Mapping[str, Result], corpus: CodeCorpus, top: int) -> Findings:
    """Return the tables and the verdict. The first result is the one that fixed the number of clusters."""
    tables = {"top_codes": corpus.top_codes(top), "top_pairs": corpus.top_pairs(top)}
    tables |= {name: _scores(results, columns) for name, columns in COLUMNS.items()}
    leader, first = next(iter(results.items()))
    k, n = first.clustering.n_clusters, len(corpus.graph)
    facts = (
        f"{leader} fixed the number of clusters at {k:,}, for {n:,} codes in {corpus.terms.covered:,} documents. "
        f"{corpus.share_never_together():.1%} of the pairs of codes never occur together."
    )
    if (components := parts(corpus.graph).max() + 1) > 1:  # MCL and Leiden spend a cluster on each
        facts += f" The graph falls into {components:,} unconnected parts."
    if k in (1, n):
        verdict = f"{leader} made {'one cluster' if k == 1 else 'only singletons'}, so there is nothing to compare."
        notes = [f"{verdict} Choose a number of clusters with match_k=N.", facts]
        return Findings(tables=tables, captions={name: CAPTIONS[name] for name in tables}, notes=notes)

    best, verdict = _verdict(results)
    notes = [verdict, facts]
    if all(method in results and "w_ratio" in results[method].metrics for method in PAPER_METHODS):
        checked = tables["paper_findings"] = _paper_findings(results)
        notes.append(f"Of the paper's {len(checked)} findings, {(checked['holds'] == 'yes').sum()} hold here.")
    missed = [
        f"{method} made {counted(made, 'clusters')}, not {k:,}, so its scores are not quite comparable."
        for method, result in results.items()
        if (made := result.clustering.n_clusters) != k
    ]
    captions = {name: CAPTIONS[name] for name in tables}
    return Findings(tables=tables, captions=captions, notes=notes, warnings=missed, best=best)


def _scores(results: Mapping[str, Result], columns: tuple[str, ...]) -> pl.DataFrame:
    table = pl.DataFrame(
        {
            "method": list(results),
            "clusters": [result.clustering.n_clusters for result in results.values()],
            **{column: [result.metrics.get(column) for result in results.values()] for column in columns},
        }
    )
    return table.cast({column: pl.Int64 if column.endswith("_size") else pl.Float64 for column in columns})


def _two_largest_share(result: Result) -> float:
    return float(result.clustering.sizes[:2].sum() / len(result.clustering))


def _is_lopsided(result: Result) -> bool:
    """Say whether one or two clusters hold most codes, and over twice what equal clusters would, or one is giant."""
    sizes = result.clustering.sizes
    return "giant" in result.record.flags or any(
        sizes[:count].sum() / sizes.sum() > max(0.5, 2 * count / len(sizes)) for count in (1, 2)
    )


def _verdict(results: Mapping[str, Result]) -> tuple[Result | None, str]:
    """Choose as the paper does: set aside the methods with dominant clusters, then take the highest W-ratio."""
    even = {method: each for method, each in results.items() if not _is_lopsided(each) and "w_ratio" in each.metrics}
    if not even:
        return None, "No method can be preferred by the paper's rule: each has dominant clusters, or no W-ratio."
    method = max(even, key=lambda method: even[method].metrics["w_ratio"])
    verdict = f"By the paper's rule, {method} suits these codes best, with a W-ratio of"
    verdict += f" {even[method].metrics['w_ratio']:.3f}."
    if aside := [method for method in results if method not in even]:
        verdict += f" Set aside for putting most codes in one or two clusters: {', '.join(aside)}."
    return even[method], verdict


def _paper_findings(results: Mapping[str, Result]) -> pl.DataFrame:
    def scores(metric: str) -> dict[str, float]:
        return {method: results[method].metrics[metric] for method in PAPER_METHODS}

    def lowest(values: dict[str, float], *methods: str) -> bool:
        return max(values[each] for each in methods) < min(values[each] for each in values if each not in methods)

    jaccard, matching, entropy = scores("within_jaccard"), scores("within_matching"), scores("expected_entropy")
    deviation, w_ratio = scores("size_deviation"), scores("w_ratio")
    shares = {method: _two_largest_share(results[method]) for method in PAPER_METHODS}
    rows = [
        (
            f"The four methods are alike by the Jaccard criterion (within {ALIKE:.0%})",
            min(jaccard.values()) >= (1 - ALIKE) * max(jaccard.values()),
            jaccard,
        ),
        ("hclust2 has the lowest simple-matching criterion", lowest(matching, "hclust2"), matching),
        (
            "Both linkages put most codes in one or two clusters (the share of the two largest)",
            _is_lopsided(results["hclust1"]) and _is_lopsided(results["hclust2"]),
            shares,
        ),
        ("mcl has no such dominant clusters", not _is_lopsided(results["mcl"]), shares),
        ("The sizes of mcl and entropy vary less than the linkages'", lowest(deviation, "mcl", "entropy"), deviation),
        ("entropy has the lowest expected entropy", lowest(entropy, "entropy"), entropy),
        (
            "mcl has a lower expected entropy than both linkages",
            entropy["mcl"] < min(entropy["hclust1"], entropy["hclust2"]),
            entropy,
        ),
        ("mcl has a higher W-ratio than entropy", w_ratio["mcl"] > w_ratio["entropy"], w_ratio),
    ]
    return pl.DataFrame(
        [{"finding": finding, "holds": "yes" if holds else "no", **values} for finding, holds, values in rows]
    )
