"""Noticing that a store has fallen silent. MLflow has no deadline for a database's answer."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

T = TypeVar("T")
_SLOWEST_UPLOAD = 50_000  # bytes a second


class Watch:
    """Knows how long the calls to a store, from any thread, have gone unanswered."""

    def __init__(self) -> None:
        self.last_run = 0.0  # when one was last written whole
        self._due: dict[object, float] = {}

    def over(self, client: T) -> T:
        """Return the client, with each of its calls watched."""
        return cast(T, _Watched(client, self))

    def call(self, method: Callable[..., T], *arguments: Any, **options: Any) -> T:
        """Call the store, allowing for the time that a file takes to upload."""
        upload = sum(each.stat().st_size for each in arguments if isinstance(each, Path))
        self._due[call := object()] = time.monotonic() + upload / _SLOWEST_UPLOAD
        try:
            answer = method(*(str(each) if isinstance(each, Path) else each for each in arguments), **options)
        finally:
            del self._due[call]
        if method.__name__ == "set_terminated":
            self.last_run = time.monotonic()
        return answer

    def silence(self) -> float:
        """Return the seconds by which the oldest call is overdue."""
        return max(0, (now := time.monotonic()) - min(self._due.copy().values(), default=now))


class _Watched:
    def __init__(self, client: object, watch: Watch) -> None:
        self._client, self._watch = client, watch

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._watch.call, getattr(self._client, name))
