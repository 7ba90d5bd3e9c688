"""A clusterer that stands for somebody else's method, whose parameters then count as its own."""

import math
from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from clustrum.base.errors import UserError, unknown
from clustrum.plugin.kinds import Clusterer, Granularity
from clustrum.plugin.parameters import Parameter


@dataclass(frozen=True)
class Adapter(Clusterer):
    """A method from outside.

    chosen_by: the parameter that says which. steered: the usual `steer`, by the method's title or by a parameter.
    """

    by_name_only = True
    seeded = True
    chosen_by: ClassVar[str]
    steered: ClassVar[dict[str, str]]

    steer: str | None = field(
        default=None,
        kw_only=True,
        metadata={
            "help": "What match_k and tuning change, if not the usual: NAME of a count, or NAME:COARSEST..FINEST."
        },
    )
    _options: tuple[tuple[str, Any], ...] = field(default=(), kw_only=True)

    @property
    @abstractmethod
    def title(self) -> str:
        """The method's own name."""

    @abstractmethod
    def defaults(self) -> dict[str, Any]:
        """Return the method's parameters that a number or a word can set. One that has no default has None."""

    @property
    def options(self) -> dict[str, Any]:
        """Those of them that have been changed."""
        return dict(self._options)

    def __post_init__(self) -> None:
        super().__post_init__()
        defaults = self.defaults()
        for name, value in self._options:
            if name not in defaults:
                raise unknown(f"parameter of {self.title or self.name}:", name, [*self.parameters(), *defaults])
            if not is_plain(value):
                raise UserError(f"clusterer.{name} must be a number, a word, true, false or null; got {value!r}.")
        changed = sorted((name, value) for name, value in self._options if repr(value) != repr(defaults[name]))
        object.__setattr__(self, "_options", tuple(changed))
        if self.title and (steer := self.steer or self._usual_steer(defaults)):
            object.__setattr__(self, "granularity", _granularity(steer, defaults))

    def _usual_steer(self, defaults: dict[str, Any]) -> str | None:
        return self._steer_for(self.title, *defaults)

    def _steer_for(self, *keys: str) -> str | None:
        return next((self.steered[key] for key in keys if key in self.steered), None)

    def values(self) -> dict[str, Any]:
        return super().values() | self.defaults() | self.options

    def declared(self, name: str) -> Parameter:
        return self.parameters().get(name) or Parameter(name, Any, self.defaults()[name])

    def with_values(self, **values: Any) -> Self:
        own = {name: values.pop(name) for name in self.parameters() if name in values}
        method = getattr(self, self.chosen_by)
        kept = self.options if own.get(self.chosen_by, method) == method else {}
        return replace(self, **own, _options=tuple((kept | values).items()))


def is_plain(value: Any) -> bool:
    """Say whether a record can hold the value as it is."""
    return value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def _granularity(steer: str, known: dict[str, Any]) -> Granularity:
    name, _, ends = steer.partition(":")
    if name not in known:
        raise unknown("parameter in clusterer.steer:", name, known)
    if not ends:
        return Granularity(name)
    with suppress(ValueError):
        coarsest, finest = (int(end) if end.isdecimal() else float(end) for end in ends.split(".."))
        kind = int if type(coarsest) is type(finest) is int and not isinstance(known[name], float) else float
        return Granularity(name, kind(coarsest), kind(finest))
    raise UserError(f"clusterer.steer is NAME or NAME:COARSEST..FINEST, as in eps:5..0.01; got {steer!r}.")
