"""One order for jobs and runs, so that nothing that is concluded from them depends on the order of typing."""

from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar

from clustrum import Clusterer, Job, Result

T = TypeVar("T", Job, Result)


@cache
def default_method() -> str:
    """Return the name of the clusterer that runs if none is named."""
    return Job.from_params({}).clusterer.name


def stands_alone(clusterer: Clusterer) -> bool:
    """Say whether it is a method as it stands: no wrapper, adapter or reader of results made elsewhere."""
    wants_a_file = any(declared.file for declared in clusterer.parameters().values())
    return not (clusterer.by_name_only or clusterer.shortcut or clusterer.draws_on() or wants_a_file)


def in_fixed_order(items: Iterable[T]) -> list[T]:
    """Sort by the parameters, the seed last. The default method comes first, and so wins a tie."""

    def place(item: T) -> tuple[Any, ...]:
        values = [(key, _sortable(value)) for key, value in sorted(item.params.items()) if key != "seed"]
        return item.params["clusterer"] != default_method(), values, item.params["seed"]

    return sorted(items, key=place)


def _sortable(value: Any) -> tuple[float, str]:
    return (value, "") if isinstance(value, int | float) else (float("-inf"), repr(value))
