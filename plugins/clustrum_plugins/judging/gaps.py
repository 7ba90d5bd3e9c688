"""The advice on points without labels: keep the default method, unless gaps in the data speak for another result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from clustrum import Result
from clustrum.helpers import counted, listing
from clustrum_plugins.evaluation import default_method
from clustrum_plugins.judging.cloud import FEW_DIMENSIONS, Cloud
from clustrum_plugins.judging.criteria import DEGENERATE, Criterion, clusters_in, shown
from clustrum_plugins.judging.entries import Entry

SEPARATION = "separation"
MOST_SCALES, WORTH_NAMING = 4, 0.05


@dataclass(frozen=True)
class Gaps:
    """What the entries of one dataset show. `ranked` has them by their separation."""

    ranked: Sequence[Entry]
    default: Entry

    @classmethod
    def of(cls, ranked: Sequence[Entry], criterion: Criterion) -> "Gaps | None":
        """Return None unless the default method is among them, and was tested against clouds."""
        tested = (each for each in ranked if criterion.name == SEPARATION and each.runs[0].facts(Cloud.name))
        default = next((each for each in tested if _is_default(each)), None)
        return cls(ranked, default) if default else None

    @property
    def scales(self) -> list[Entry]:
        """The best entry at each number of clusters whose borders follow gaps."""
        found: dict[int, Entry] = {}
        is_credible = self._facts["is_grouped"] or self._facts["dimensions"] > 1
        for entry in self.ranked:
            # Along one line, the best of hundreds of trials passes 0 by luck, so a narrow pass needs other evidence.
            score = entry.mean(SEPARATION) or 0
            is_faint = score > 0 and is_credible and not entry.flags.keys() & DEGENERATE
            if is_faint or Criterion.named(SEPARATION).bears_out(score):
                found.setdefault(clusters_in(entry.typical), entry)
        return list(found.values())

    @property
    def convincing(self) -> Entry | None:
        """The first entry, if it follows gaps. In many dimensions, clear ones that leave no groups together."""
        best = self.ranked[0]
        is_clear = Criterion.named(SEPARATION).bears_out(best.mean(SEPARATION))
        is_whole = is_clear and not best.typical.facts(Cloud.name).get("hides_groups")
        return best if best in self.scales and (is_whole or self._facts["dimensions"] <= FEW_DIMENSIONS) else None

    @property
    def winner(self) -> Entry | None:
        """The entry to use, or None if the points are one cloud."""
        return self.convincing or (self.default if self.scales or self._facts["is_grouped"] else None)

    @property
    def _facts(self) -> dict[str, Any]:
        return self.default.runs[0].facts(Cloud.name)

    def default_run(self) -> Result:
        """The default method's first run, since its separation says nothing of which seed is better."""
        return self.default.runs[0]

    def headline(self) -> str:
        """Say what to do when no entry is convincing."""
        if self.winner is None:
            return (
                "No run can be advised: these points show no groups. No division follows a gap, and they are no more "
                "clustered than a single cloud with the same columns."
            )
        clusters = counted(clusters_in(self.default_run()), "clusters")
        why = "Gaps part only some of them" if self.scales else "No gap parts them"
        return (
            f"Keep the default, {default_method()}, with its {clusters}. The points have groups, but the groups touch. "
            f"{why}, so {SEPARATION} cannot choose, and the borders are one reading among several."
        )

    def remarks(self) -> Iterator[str]:
        """Name the other scales, and a reason to rescale the columns."""
        advised = self.winner and clusters_in(self.winner.typical)
        clear = (entry for entry in self.scales if (entry.mean(SEPARATION) or 0) >= WORTH_NAMING)
        if others := [entry for entry in clear if clusters_in(entry.typical) != advised][:MOST_SCALES]:
            told = (
                f"{counted(clusters_in(each.typical), 'clusters')} by {each.name} ({shown(each.mean(SEPARATION) or 0)})"
                for each in others
            )
            yield f"Gaps also support other scales: {listing(told, None)}."
        if self._facts["has_uneven_scales"]:
            yield "A few columns vary far more than the rest, and so decide. Consider dataset.standardise=true."


def _is_default(entry: Entry) -> bool:
    method = entry.clusterer
    return method is not None and method.name == default_method() and method == type(method)()
