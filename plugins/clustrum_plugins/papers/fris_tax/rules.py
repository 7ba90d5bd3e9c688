"""How documents are compared by an attribute, and the graph that results."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from clustrum import Distances, Graph

MOST_EDITS = 3


class Rule(NamedTuple):
    """One way to compare one attribute. Equal rules give equal similarities, whatever their weights."""

    fields: tuple[str, ...]
    method: Literal["any", "share", "words", "text"]
    size: int = 0  # the edits allowed between two items, or the rank of the text space


class AttributeGraph(Graph):
    """A graph of documents that can also measure them in a distance that no parameter changes."""

    def __init__(self, *values: Any, fixed_distances: Callable[[], Distances], **views: Any) -> None:
        super().__init__(*values, node_kind="documents", **views)
        self.fixed_distances = fixed_distances
