"""Choosing each rank's next job, so that datasets and graphs are built as few times as possible."""

from collections import deque
from collections.abc import Sequence

Inputs = tuple[str, ...]  # what a job's dataset and graph are


class WorkQueue:
    """Positions of waiting jobs, grouped by their inputs."""

    def __init__(self, inputs: Sequence[Inputs]) -> None:
        self._left = len(inputs)
        self._waiting: dict[Inputs, deque[int]] = {}
        for position, shared in enumerate(inputs):
            self._waiting.setdefault(shared, deque()).append(position)
        self._untouched: dict[Inputs, deque[Inputs]] = {}  # by dataset, the graphs that no rank has begun
        for shared in self._waiting:
            self._untouched.setdefault(shared[:1], deque()).append(shared)

    def __len__(self) -> int:
        return self._left

    def take(self, last: Inputs | None) -> int | None:
        """Return a job for a rank whose last job had these inputs, or None if none is left."""
        if not self._waiting:
            return None
        chosen = last if last in self._waiting else self._new_graph(last)
        assert chosen is not None
        position = self._waiting[chosen].popleft()
        self._left -= 1
        if not self._waiting[chosen]:
            del self._waiting[chosen]
        return position

    def _new_graph(self, last: Inputs | None) -> Inputs:
        """Prefer a new graph of the rank's dataset, then a new dataset, and at last help with the longest queue."""
        while self._untouched:
            dataset = last[:1] if last and last[:1] in self._untouched else next(iter(self._untouched))
            graphs = self._untouched.pop(dataset)
            graph = graphs.popleft()
            if graphs:
                self._untouched[dataset] = graphs  # now last, so that the next free rank starts another dataset
            if graph in self._waiting:
                return graph
        return max(self._waiting, key=lambda graph: len(self._waiting[graph]))
