"""Array types and helpers that the values share."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int32]
Curve = Mapping[int, float]  # values by step
T = TypeVar("T")


def read_only(values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """Return a contiguous array that cannot be written to. The caller's own array stays writable."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


class Memo:
    """Lets components keep what they derive from a value for as long as that value is reused."""

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, calling it only the first time that this key is asked for. Do not change the result."""
        kept = self.__dict__.setdefault("_memo", {})
        if key not in kept:
            kept[key] = compute()
        return kept[key]
