"""Giving up on a store that has fallen silent, once the user is waiting for nothing else."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

T = TypeVar("T")
PATIENCE = 8.0  # seconds
_SLOWEST_UPLOAD = 50_000  # bytes a second


class Watch:
    """Knows how long the present call to a store has gone unanswered. MLflow has no deadline for a database's."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._deadline = float("inf")

    def over(self, client: T) -> T:
        """Return the client, with a deadline on each call."""
        return cast(T, _Watched(client, self))

    def call(self, method: Callable[..., T], *arguments: Any, **options: Any) -> T:
        """Call the store, allowing for the time that an upload takes."""
        upload = Path(arguments[1]).stat().st_size if method.__name__ == "log_artifact" else 0
        self._deadline = time.monotonic() + self._patience + upload / _SLOWEST_UPLOAD
        try:
            return method(*arguments, **options)
        finally:
            self._deadline = float("inf")

    def wait_for_silence(self) -> None:
        """Return when a call is overdue, which may be never."""
        while time.monotonic() < self._deadline:
            time.sleep(0.1)


class _Watched:
    def __init__(self, client: object, watch: Watch) -> None:
        self._client, self._watch = client, watch

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._watch.call, getattr(self._client, name))
