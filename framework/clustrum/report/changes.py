"""How the clusters of one run became those of another."""

from dataclasses import dataclass

import polars as pl

from clustrum.base.errors import UserError
from clustrum.base.words import counted, listing
from clustrum.drawing.style import shorten
from clustrum.report.labels import as_recorded, node_noun
from clustrum.runs.naming import graph_if_available, member_ranks, name_clusters
from clustrum.runs.result import Result
from clustrum.values.nodes import display_names

MAIN_PART_SHARE, MAIN_PART_NODES = 0.25, 3


@dataclass(frozen=True)
class Changes:
    """The nodes that a cluster `a` of the first run shares with a cluster `b` of the second are a part.

    A main part is the largest of `a` or of `b`, or a quarter or more of either. The nodes of other parts have moved.

    nodes: a row for each node of either run, leading ones first: `node`, `a`, `b` (null where absent) and `moved`.
    parts: the main parts, largest first: `a`, `b` and their count of `nodes`.
    """

    nodes: pl.DataFrame
    parts: pl.DataFrame
    names_a: dict[int, str]
    names_b: dict[int, str]

    @property
    def splits(self) -> list[pl.DataFrame]:
        """The parts of each cluster of the first run that split, the most deeply divided first."""
        return self._shared_by("a")

    @property
    def merges(self) -> list[pl.DataFrame]:
        """The parts of each cluster of the second run that several merged into."""
        return self._shared_by("b")

    def _shared_by(self, cluster: str) -> list[pl.DataFrame]:
        beyond_largest = (pl.col("nodes").sum() - pl.col("nodes").max()).over(cluster)
        divided = self.parts.filter(beyond_largest > 0).sort(beyond_largest, descending=True, maintain_order=True)
        return divided.partition_by(cluster)

    @property
    def kept(self) -> pl.DataFrame:
        """The parts whose two clusters stand for each other alone."""
        return self.parts.filter(pl.len().over("a") == 1, pl.len().over("b") == 1)


def compare_runs(first: Result, second: Result) -> Changes:
    """Say which clusters split and merged and which nodes moved, on the nodes that both runs have."""
    a, b = _members(first, "a"), _members(second, "b")
    # Each corpus spells a term in its own commonest way.
    if all("frequency" in run.clusters.columns for run in (first, second)):
        a, b = (_in_any_case(members) for members in (a, b))
    else:
        b = _under_earlier_ids(b, second, first)
    nodes = a.join(b, "key", "full", coalesce=True, suffix="_b", maintain_order="left_right")
    nodes = nodes.select("a", "b", node=pl.coalesce("node", "node_b"))
    parts = nodes.filter(pl.col("a") >= 0, pl.col("b") >= 0).group_by("a", "b").agg(nodes=pl.len())
    if nodes.drop_nulls().is_empty():
        examples = f"One has '{a['node'][0]:.60}', the other '{b['node'][0]:.60}'"
        raise UserError(f"These runs share no node. {examples}. Compare runs on the same kind of nodes.")
    parts = parts.sort("nodes", "a", "b", descending=[True, False, False])
    parts = parts.filter(_is_main_part("a") | _is_main_part("b"))
    nodes = nodes.join(parts, ["a", "b"], "left", maintain_order="left")
    moved = pl.col("nodes").is_null() & pl.col("a").is_not_null() & pl.col("b").is_not_null()
    moved &= (pl.col("a") >= 0) | (pl.col("b") >= 0)  # noise that stays noise has not
    names = (dict(name_clusters(run).select("cluster", "name").iter_rows()) for run in (first, second))
    return Changes(nodes.select("node", "a", "b", moved=moved), parts, *names)


def in_sentences(first: Result, second: Result, changes: Changes, limit: int | None) -> list[str]:
    """Say where the new nodes are, and what the analyses of both runs say has changed."""
    nodes, noun, sentences = changes.nodes, node_noun(second.params), []
    new, gone = nodes.filter(pl.col("a").is_null()), nodes["b"].null_count()
    if len(new) or gone:
        sentences.append(f"B has {counted(len(nodes) - gone, noun)}: {len(new):,} are new, and {gone:,} have gone.")
    gains = new.filter(pl.col("b") >= 0).group_by("b").len().sort("len", "b", descending=[True, False])
    if named := [f"“{shorten(changes.names_b[cluster], 60)}” ({count:,})" for cluster, count in gains.rows()]:
        sentences.append(f"The new {noun} are in {listing(named, limit)}.")
    counterparts = dict(changes.kept.select("b", "a").iter_rows())
    shared = [name for name in second.record.analysed if name in first.record.analysed]
    analyses = filter(None, (as_recorded("analysis", name, second.params) for name in shared))
    return sentences + [text for analysis in analyses for text in analysis.changes_text(first, second, counterparts)]


def _is_main_part(cluster: str) -> pl.Expr:
    count = pl.col("nodes")
    is_large = (count >= MAIN_PART_NODES) & (count >= MAIN_PART_SHARE * count.sum().over(cluster))
    return pl.col(cluster).is_first_distinct() | is_large


def _members(result: Result, cluster: str) -> pl.DataFrame:
    table = result.clusters
    if "frequency" in table.columns:
        table, names = table.with_columns(place=-pl.col("frequency")), table["node"]
    else:
        graph = graph_if_available(result)
        table, names = table.with_columns(place=member_ranks(result)), display_names(graph) if graph else table["node"]
    members = table.select("place", key="node", node=names, **{cluster: pl.col("cluster")})
    return members.sort("place", maintain_order=True).drop("place")


def _under_earlier_ids(members: pl.DataFrame, run: Result, earlier: Result) -> pl.DataFrame:
    """Another database gives a paper another id, but the same DOI or title."""
    if members["key"].is_in(earlier.clusters["node"].implode()).all():
        return members
    try:
        now, then = run.papers, earlier.papers
    except UserError:  # the folder holds no papers, and the data are gone
        return members
    if now is None or then is None:
        return members
    ids = dict[str, str]()
    now, then = now.join(then, "id", "anti"), then.join(now, "id", "anti")
    for field in (field for field in ("doi", "title") if field in now.columns and field in then.columns):
        key = pl.col(field).cast(pl.String).str.to_lowercase().str.replace_all(r"\W", "")
        ours, theirs = (each.select("id", key=key).filter(pl.col("key").is_unique()) for each in (now, then))
        ids |= ours.join(theirs, "key").select("id", "id_right").rows()
        now, then = now.filter(~pl.col("id").is_in(list(ids))), then.filter(~pl.col("id").is_in(list(ids.values())))
    return members.with_columns(pl.col("key").replace(ids))


def _in_any_case(members: pl.DataFrame) -> pl.DataFrame:
    lower = pl.col("key").str.to_lowercase()
    return members.with_columns(key=pl.when(lower.is_unique()).then(lower).otherwise("key"))
