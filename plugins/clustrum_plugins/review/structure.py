"""The analyses that say what the clusters of a bibliometric network hold."""

from dataclasses import dataclass

import numpy as np

from clustrum import Analysis, Findings, Result, parameter


@dataclass(frozen=True)
class Subjects(Analysis):
    """Say what each cluster of a network of records is about, from the text of the papers behind it.

    The papers of a cluster of cited works are those that cite it more than any other; likewise for authors or places.
    A single run of `graph=coupling` or `graph=citation` has it by default.
    """

    name = "subjects"
    gives = ("names", "subjects")
    needs = ("documents",)

    rename: bool = parameter(True, help="Make the subject the cluster's name, in place of its leading members.")

    def in_single_run(self, result: Result) -> bool:
        return result.job.graph.name in ("coupling", "citation")

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.structure_papers import subjects

        table = subjects(result)
        if self.rename:
            return Findings(tables={"cluster_name": table.rename({"subject": "name"}).drop_nulls()})
        return Findings(tables={"cluster_subject": table}, captions={"cluster_subject": "What its papers are about."})

    def methods_text(self, run: Result) -> str:
        papers = (
            "the papers that hold more of its members than of any other (on a tie, of the smaller)"
            if "frequency" in run.clusters
            else "its papers"
        )
        verb = "named" if self.rename else "described"
        return f"Each cluster was {verb} by phrases that are typical of {papers}, and rare elsewhere."


@dataclass(frozen=True)
class Structure(Analysis):
    """Describe the clusters of any network of records in the tables `clusters`, `members` and `pairs`.

    It shows the names and the stabilities that `subjects` and `bootstrap` give. The members have their
    centralities, and clusters of keywords get a strategic diagram.
    """

    name = "structure"
    needs = ("documents",)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.review.structure_tables import describe_structure

        return describe_structure(result)

    def methods_text(self, run: Result) -> str:
        return "The clusters were placed in a strategic diagram." if "strategy" in run.tables else ""
