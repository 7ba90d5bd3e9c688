"""The kinds of component that make and score clusters, and commands. Those for finished runs are in `runs`."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from clustrum.base.errors import UserError
from clustrum.base.files import expand_paths
from clustrum.plugin.component import Component
from clustrum.plugin.parameters import Span, Tuning, parameter
from clustrum.plugin.scoring import Score
from clustrum.values.clustering import Clustering
from clustrum.values.dataset import Dataset
from clustrum.values.graph import Graph

MOST_NODES_FOR_ALL_PAIRS = 10_000


@dataclass(frozen=True)
class DatasetLoader(Component, ABC):
    """Makes a Dataset. `holds` says which form it has, and `default_graph` names a builder that fits it.

    `shortcut` names a parameter that may be typed without "dataset." before it.
    """

    kind = "dataset"
    holds: ClassVar[Literal["documents", "vectors", "distances", "edges"]]
    default_graph: ClassVar[str]
    shortcut: ClassVar[str | None] = None
    alias: str | None = field(default=None, kw_only=True, metadata={"help": "Its name in tables.", "before": None})
    _held: Any = field(default=None, kw_only=True, repr=False, compare=False)  # data that were given in Python

    @abstractmethod
    def load(self) -> Dataset:
        """Read or generate the data."""


@dataclass(frozen=True)
class FileLoader(DatasetLoader):
    """A loader of the user's own data: files, or in Python an object such as a frame."""

    files: tuple[str, ...] = parameter((), file=True, help="Files, folders or globs; the command's plain arguments.")
    labels: str | None = parameter(None, file=True, help="Reference labels: a column or attribute name, or a file.")
    encoding: str | None = field(
        default=None,
        kw_only=True,
        metadata={"help": "The code page of text files that are not UTF-8, such as cp1250 or gbk.", "before": None},
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise UserError(
                f"dataset.encoding={self.encoding} is no code page. Try one such as cp1250 or gbk."
            ) from None

    def paths(self) -> list[Path]:
        """Return the files that `files` stands for, sorted."""
        if not self.files:
            raise UserError(f"dataset={self.name} reads files, and none was given. Try: clustrum FILE ...")
        return expand_paths(self.files)

    @classmethod
    def recognises(cls, data: Path | Any) -> bool:
        """Say whether a file, or an object given in Python, is plainly this loader's. The default gets the rest."""
        return False

    def convert(self, data: Any) -> Dataset:
        """Make the Dataset from an object given in Python."""
        raise UserError(f"dataset={self.name} cannot take a {type(data).__name__}. Give it a file.")


@dataclass(frozen=True)
class GraphBuilder(Component, ABC):
    """Makes a Graph. `reads` lists the forms of Dataset it takes; `provides` lists "incidence" if it gives that.

    vocabulary: the parameters that decide which terms there are, before any threshold. Graphs that agree in these
    can be ranked against each other on held-out documents.
    """

    kind = "graph"
    reads: ClassVar[tuple[str, ...]]
    provides: ClassVar[tuple[str, ...]] = ()
    vocabulary: ClassVar[tuple[str, ...]] = ()

    def node_noun(self) -> str:
        """Return what the nodes are called, in the plural."""
        return "nodes"

    def title_remark(self, run: Any) -> str:
        """Return what must follow the nodes in a run's title, lest it mislead, such as "linked by their keywords"."""
        return ""

    def for_sample(self, share: float, dataset: Dataset, graph: Graph) -> GraphBuilder:
        """Return the builder whose thresholds mean on this share of the documents what they did on all, in `graph`."""
        return self

    def terms(self, dataset: Dataset) -> Any:
        """Return the `Terms` that could be nodes, before any threshold. None says that they are all nodes.

        Held-out documents are scored on these, so graphs with other thresholds can be ranked together.
        """
        return None

    def tables(self, dataset: Dataset, graph: Graph) -> dict[str, tuple[Any, str]]:
        """Return Polars frames that account for the graph, each with its caption. A sweep's jobs go without."""
        return {}

    def check(self, dataset: Dataset) -> None:
        """Raise UserError if the parameters cannot fit these data. A sweep calls it first, so keep it quick."""

    @abstractmethod
    def build(self, dataset: Dataset) -> Graph:
        """Build the graph, with its nodes in an order that does not depend on the order of records or edges."""


@dataclass(frozen=True)
class Granularity:
    """The parameter by which `match_k` steers a clusterer.

    With no range, the parameter is the number of clusters itself. Otherwise `coarsest` and `finest` are the values
    that give the fewest and the most clusters, and the search stays between them.
    """

    parameter: str
    coarsest: float | None = None
    finest: float | None = None

    @property
    def found_as(self) -> str:
        """The name of the metric that holds the value which `match_k` found."""
        return f"matched_{self.parameter.replace('.', '-')}"


@dataclass(frozen=True)
class Clusterer(Component, ABC):
    """Partitions a Graph.

    uses: the view of the graph that it works on. seeded: its result depends on the random generator.
    ignores_weights: it sees only which edges there are. described_by: analyses that run by default after it.
    thread_safe: it keeps no state between calls, so that several seeds can run at once.
    by_name_only: its defaults are no method, as with an adapter, so a study that tries every method passes over it.
    One that has a Clusterer as a parameter takes from that whatever it does not declare itself, so `match_k` passes on.
    If such a wrapper's `shortcut` names one of its parameters, NAME=VALUE puts it around the job's clusterer.
    """

    kind = "clusterer"
    granularity: ClassVar[Granularity | None] = None
    seeded: ClassVar[bool] = False
    described_by: ClassVar[tuple[str, ...]] = ()
    uses: ClassVar[Literal["weights", "distances", "incidence"]] = "weights"
    ignores_weights: ClassVar[bool] = False
    shortcut: ClassVar[str | None] = None
    thread_safe: ClassVar[bool] = False
    by_name_only: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if inner := self._inner():
            steers = inner[1].granularity
            passed_on = {name: getattr(inner[1], name) for name in ("needs", "seeded", "uses", "ignores_weights")}
            passed_on["granularity"] = steers and replace(steers, parameter=f"{inner[0]}.{steers.parameter}")
            for name, value in passed_on.items():
                if not any(name in vars(base) for base in type(self).__mro__ if Clusterer in base.__mro__[1:]):
                    object.__setattr__(self, name, value)

    def around(self, clusterer: Clusterer) -> Clusterer:
        """Return this wrapper with another clusterer inside."""
        inner = self._inner()
        if inner is None:
            raise TypeError(f"{type(self).__name__} has no parameter that is a Clusterer")
        return self.with_values(**{inner[0]: clusterer})

    def _inner(self) -> tuple[str, Clusterer] | None:
        return next(((name, value) for name, value in self.values().items() if isinstance(value, Clusterer)), None)

    @abstractmethod
    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        """Give every node a label. All randomness comes from `rng`, and the graph is left as it is."""

    def is_affordable(self, graph: Graph, k: int | None) -> bool:
        """Say whether several runs on this graph, at `k` clusters if given, take less than many minutes or gigabytes.

        A study that picks methods for the user leaves out those that say no.
        """
        if inner := self._inner():
            return inner[1].is_affordable(graph, k)
        return self.uses != "distances" or len(graph) <= MOST_NODES_FOR_ALL_PAIRS

    def tuning_ranges(self, graph: Graph) -> dict[str, Tuning]:
        """Return what a search should try on this graph, by parameter: each one's `tune`, and the granularity.

        A number of clusters runs from 2 to twice the root of the number of nodes.
        """
        ranges = {name: declared.tune for name, declared in self.parameters().items() if declared.tune}
        if inner := self._inner():
            ranges |= {f"{inner[0]}.{name}": each for name, each in inner[1].tuning_ranges(graph).items()}
        if steers := self.granularity:
            ends = [end for end in (steers.coarsest, steers.finest) if end is not None]
            counts = [min(2, len(graph)), min(len(graph), round(2 * math.sqrt(len(graph))))]
            ranges.setdefault(steers.parameter, Span(*sorted(ends or counts)))
        return ranges

    def disarmed(self) -> Clusterer:
        """Return it as a stored run has it. One whose parameters hold a command must then refuse to run that."""
        inner = self._inner()
        return self.around(inner[1].disarmed()) if inner else self

    def draws_on(self) -> Literal["file", "reference"] | None:
        """Say what it knows beyond the graph, which no holding out hides from it: a file, or the reference labels."""
        if "reference" in self.needs:
            return "reference"
        return "file" if self.file_values() else None


@dataclass(frozen=True)
class Metric(Component, ABC):
    """Scores a Clustering. `better` is None for a number that only describes it.

    `judged_as` holds the rest of its Score. If it needs the reference, its evidence is the labels.
    uses: the view of the graph that it reads, if any, so that a methods section says how that view was made.
    """

    kind = "metric"
    uses: ClassVar[Literal["weights", "distances", "incidence"] | None] = None
    better: ClassVar[Literal["higher", "lower"] | None] = None
    depends_on_graph: ClassVar[bool] = True
    judged_as: ClassVar[Score] = Score()

    @classmethod
    def declared_score(cls) -> Score:
        """Return all that it declares about its score."""
        evidence = "labels" if "reference" in cls.needs else cls.judged_as.evidence
        return replace(cls.judged_as, better=cls.better, depends_on_graph=cls.depends_on_graph, evidence=evidence)

    def by_default(self, graph: Graph) -> bool:
        """Say whether it is worth its cost on this graph when the user lists no metrics."""
        return True

    def note(self, graph: Graph) -> str | None:
        """Return what a reader must know about the score on this graph, such as that it was sampled."""
        return None

    def mean_by_chance(self, graph: Graph, clustering: Clustering) -> float | None:
        """Return the mean over all partitions with these sizes, if a formula gives it. Otherwise some are drawn."""
        return None

    def entries_read(self, graph: Graph) -> int:
        """Return about how many entries of a matrix one score reads, which limits how many partitions are drawn."""
        return len(graph) ** 2

    @abstractmethod
    def score(self, graph: Graph, clustering: Clustering) -> float:
        """Return the score, or raise Undefined with the reason."""


@dataclass(frozen=True)
class Command(Component, ABC):
    """What `clustrum NAME ...` does. `usage` shows its arguments in `clustrum --help`."""

    kind = "command"
    usage: ClassVar[str] = ""

    def add_arguments(self, parser: ArgumentParser) -> None:
        """Declare its arguments."""

    @abstractmethod
    def run(self, options: Namespace) -> int | None:
        """Do the work, and return the exit status if it is not 0."""
