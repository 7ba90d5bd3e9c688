"""The comparison that follows a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass

from clustrum import Comparison, Findings, Result, Sweep, parameter, scores
from clustrum_plugins.evaluation import in_fixed_order


@dataclass(frozen=True)
class Leaderboard(Comparison):
    """Rank the runs of a sweep by the fairest score that they have, and say which to use.

    That is the held-out gain, else agreement with reference labels, else the silhouette or modularity. Runs are
    ranked only against those on which the score means the same, and a degenerate result beats a sound one only by
    a score against labels that is corrected for chance. If none deserves it, no run is called best.
    Also gives the agreement between runs, the score against the number of clusters, how much each swept choice
    changed the clusters and, over several datasets, mean ranks with Friedman's test. It reads only stored results.
    """

    name = "leaderboard"
    sees_failures = True

    rank_by: str | None = parameter(None, before=None, help="The score that ranks; set by the command's rank_by.")

    def compare(self, results: Sequence[Result]) -> Findings:
        from clustrum_plugins.judging.disagreement import disagreement
        from clustrum_plugins.judging.figures import by_granularity
        from clustrum_plugins.judging.mean_ranks import across_datasets
        from clustrum_plugins.judging.ranking import rank_runs
        from clustrum_plugins.judging.verdict import verdict

        results = in_fixed_order(results)
        ranking = rank_runs(results, self.rank_by)
        across = across_datasets(ranking)
        found = across | verdict(ranking, leads=not across.notes)
        return found | by_granularity(ranking) | disagreement([run for run in results if run.finished], ranking)

    def methods_text(self, run: Sweep) -> str:
        table = run.tables[self.name]
        name = next((column.removesuffix("_low") for column in table.columns if column.endswith("_low")), None)
        if name is None:
            return ""
        title = (name in scores() and scores()[name].title) or name.replace("_", " ")
        seeds = ", averaged over the seeds" if len(table) < sum(each.finished for each in run.results) else ""
        groups = ", within groups of runs on which it means the same" if "group" in table.columns else ""
        return f"A leaderboard ranked the settings by {title}{seeds}{groups}."
