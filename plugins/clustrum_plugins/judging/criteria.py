"""The scores that can rank runs: among which runs each means the same, and which results it cannot judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from clustrum import Result, Score, components, scores
from clustrum_plugins.judging.entries import DRAW, GIVEN, Entry, data_of, has_terms

DEGENERATE = {"giant", "singletons"}
LEAST_RELATIVE_GAP = 0.01
CLEAR_MARGINS = 20
_PRAISE = {
    "unseen": "best predict the data that it had not seen",
    "labels": "agree best with the reference labels",
    "fit": "fit the data best",
}


@dataclass(frozen=True)
class Criterion:
    """A score, with what its component declares about it."""

    name: str
    declared: Score

    @classmethod
    def named(cls, name: str) -> "Criterion":
        """Return the criterion for a declared score."""
        return cls(name, scores()[name])

    @property
    def words(self) -> str:
        """Its name in a sentence."""
        return self.declared.title or self.name

    @property
    def sign(self) -> int:
        """1 if higher is better, and -1 if lower is."""
        return self.declared.sign

    @property
    def praise(self) -> str:
        """What follows "its clusters" in the advice."""
        return f"{_PRAISE[self.declared.evidence]}, by {self.words}"

    @property
    def needs_no_guard(self) -> bool:
        """Whether a degenerate result can win it only by being right."""
        return self.declared.evidence == "labels" and self.declared.chance_corrected

    def bears_out(self, score: float | None) -> bool:
        """Say whether a score is so far above that of one cluster that a giant cluster must be real."""
        if self.declared.chance_level is None or score is None:
            return False
        return self.sign * score >= CLEAR_MARGINS * self.declared.margin

    def objections(self, entry: Entry) -> dict[str, str]:
        """Return those of an entry's flags that put it behind others, whatever its score."""
        is_unfair = entry.draws_on == "reference" or self.declared.evidence == "unseen"
        is_guarded = not (self.needs_no_guard or self.bears_out(entry.mean(self.name)))
        return {flag: why for flag, why in entry.flags.items() if (is_unfair if flag == GIVEN else is_guarded)}

    def handicap(self, entry: Entry) -> tuple[bool, int]:
        """Return what orders entries before their scores do: whether they are degenerate, and how many objections."""
        objections = self.objections(entry)
        return bool(objections.keys() & DEGENERATE), len(objections)

    def matters(self, first: float, second: float) -> bool:
        """Say whether two scores are far enough apart to be a reason for a choice."""
        least = max(self.declared.margin, LEAST_RELATIVE_GAP * max(abs(first), abs(second)))
        return first != second and abs(first - second) >= least

    def why_lacking(self, results: Sequence[Result]) -> str:
        """Say why no run has this score, or what to add to get it."""
        owner: Any = next((each for each in components("analysis") if self.name in each.declared_scores()), None)
        source = owner.name if owner else self.name
        if reason := next((run.record.missing[source] for run in results if source in run.record.missing), None):
            return f"no run has a {self.words}: {reason.removesuffix('.')}."
        if owner and owner.shortcut:
            return f"no run has a {self.words}. Add {source}={owner.parameters()[owner.shortcut].default}."
        return f"no run has a {self.words}. Add {'analyses' if owner else 'metrics'}=[{source}]."

    def scope(self, result: Result) -> dict[str, Any]:
        """Return what two runs must have in common for this score to rank one against the other."""
        params, counts, declared = result.params, result.record.counts, self.declared

        def under(prefix: str) -> dict[str, Any]:
            return {key: value for key, value in params.items() if f"{key}.".startswith(f"{prefix}.")}

        scope = {"dataset": data_of(result)} | under(f"metric.{self.name}")
        vocabulary = vocabulary_of(params)
        if declared.split:
            scope |= under(declared.split) | under(f"analysis.{declared.split}")
        if declared.depends_on_count:
            scope["clusters"] = clusters_in(result)
        if declared.depends_on_graph:
            unread = ("graph.names",) if declared.depends_on_distances else ("graph.names", "graph.distance")
            return scope | {key: value for key, value in under("graph").items() if key not in unread}
        if declared.evidence == "unseen":
            return scope | vocabulary
        if DRAW not in params or has_terms(result):  # draws of a graph or of points may differ in size
            scope |= {"nodes": counts["nodes"], "labelled": counts.get("labelled_nodes")}
        return scope | (vocabulary if has_terms(result) else {})


def vocabulary_of(params: Mapping[str, Any]) -> dict[str, Any]:
    """Return a run's graph builder, and those of its parameters that decide which terms there are."""
    names = [name for each in components("graph") if each.name == params.get("graph") for name in each.vocabulary]
    return {key: params.get(key) for key in ("graph", *(f"graph.{name}" for name in names))}


def criteria() -> list[Criterion]:
    """Return every score that may rank runs, the fairest first."""
    return [Criterion(name, score) for name, score in scores().items() if score.better and score.ranks]


def clusters_in(result: Result) -> int:
    """Return a run's number of clusters, from its record if that has it."""
    return int(result.metrics.get("n_clusters") or result.clustering.n_found)


def shown(score: float) -> str:
    """Print a score with enough digits to show any difference that matters."""
    return f"{score:#.3g}" if 1e-6 < abs(score) < 0.1 else f"{score:z.3f}"
