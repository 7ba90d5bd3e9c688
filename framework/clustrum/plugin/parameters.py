"""Declaring a component's parameters, and checking the values that users give them."""

import builtins
import math
import operator
import os
import types
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal, Union, get_args, get_origin

from clustrum.base.errors import UserError

ALWAYS: Any = ...  # the `before` of a parameter that its component has had from the start
_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", type(None): "null"}


@dataclass(frozen=True)
class Span:
    """The numbers that are worth trying for a parameter, ends included: whole ones if both ends are whole.

    A search spreads its trials by equal ratios if the span is positive, since such parameters are mostly scales.
    """

    low: float
    high: float

    def __post_init__(self) -> None:
        if not self.low <= self.high:
            raise ValueError(f"A Span runs from low to high, not from {self.low} to {self.high}")

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"


Tuning = Span | tuple[Any, ...]  # a range of numbers, or a choice of values


@dataclass(frozen=True)
class Parameter:
    """What a component says about one of its fields."""

    name: str
    type: Any
    default: Any
    help: str = ""
    minimum: float | None = None
    maximum: float | None = None
    above: float | None = None
    below: float | None = None
    file: bool = False
    before: Any = ALWAYS
    tune: Tuning | None = None

    @property
    def wraps(self) -> str | None:
        """The kind of component that the parameter holds, if it holds one."""
        return getattr(self.type, "kind", None) if isinstance(self.type, builtins.type) else None

    @property
    def choices(self) -> tuple[Any, ...]:
        """The values of a `Literal` or boolean parameter; empty for any other."""
        return (False, True) if self.type is bool else get_args(self.type) if get_origin(self.type) is Literal else ()

    @property
    def expected(self) -> str:
        """The allowed values, in words."""
        limits = " and ".join(f"{words} {limit:g}" for words, limit, _ in self._limits())
        return f"the name of a {self.wraps}" if self.wraps else _describe(self.type) + (f", {limits}" if limits else "")

    def check(self, value: Any, key: str) -> Any:
        """Return `value` as the declared type, or refuse it under the name `key`."""
        try:
            converted = _convert(value, self.type)
            if type(converted) in (int, float) and not all(ok(converted, limit) for _, limit, ok in self._limits()):
                raise ValueError(converted)
        except ValueError:
            raise UserError(f"{key} must be {self.expected}; got {value!r}.") from None
        return converted

    def _limits(self) -> list[tuple[str, float, Any]]:
        limits = [
            ("above", self.above, operator.gt),
            ("at least", self.minimum, operator.ge),
            ("below", self.below, operator.lt),
            ("at most", self.maximum, operator.le),
        ]
        return [(words, limit, holds) for words, limit, holds in limits if limit is not None]


def parameter(
    default: Any,
    *,
    help: str = "",
    minimum: float | None = None,
    maximum: float | None = None,
    above: float | None = None,
    below: float | None = None,
    file: bool = False,
    before: Any = ALWAYS,
    tune: Tuning | None = None,
) -> Any:
    """Declare a field of a component, with its default, help and range.

    Its annotation may use bool, int, float, str, None, Literal, tuple[X, ...], dict[str, X] and unions of them; or
    it is a kind of component, such as Clusterer, and the default is the name of one.
    `file=True` marks a value that may name files, whose content then counts when results are reused.
    `before` is for a parameter added after a release: the value that gives what the component did without it.
    `tune` is what a search should try: a Span of numbers, or a tuple of values.
    """
    limits = {"minimum": minimum, "maximum": maximum, "above": above, "below": below}
    facts = {"help": help, "file": file, "before": before, "tune": tune, **limits}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=facts)
    return field(default=default, metadata=facts)


def _convert(value: Any, hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return value
    if origin in (Union, types.UnionType):
        # Text takes any number, so it is tried last.
        for option in sorted(arguments, key=lambda option: option is str and not isinstance(value, str)):
            if get_origin(option) is tuple and str in arguments and not isinstance(value, list | tuple):
                continue
            try:
                return _convert(value, option)
            except ValueError:
                continue
    elif origin is Literal:
        for choice in arguments:
            if str(choice).lower() == str(value).lower():
                return choice
    elif origin is tuple:
        return tuple(_convert(item, arguments[0]) for item in (value if isinstance(value, list | tuple) else [value]))
    elif origin in (dict, Mapping):
        if isinstance(value, Mapping):
            return {str(key): _convert(item, arguments[1]) for key, item in value.items()}
    else:
        return _convert_scalar(value, hint)
    raise ValueError(value)


def _convert_scalar(value: Any, hint: Any) -> Any:
    if hint in (int, float) and isinstance(value, str):
        value = float(value)
    number: Any = value
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        if hint in (float, str) or (hint is int and (isinstance(value, Integral) or float(value).is_integer())):
            return hint(number)
        if hint is bool and value in (0, 1):
            return bool(value)
    elif hint is str and isinstance(value, os.PathLike):
        return os.fspath(value)
    elif hint not in (int, float) and isinstance(value, hint):
        return value
    raise ValueError(value)


def _describe(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, types.UnionType):
        return " or ".join(_describe(option) for option in arguments)
    if origin is Literal:
        return ("one of " if len(arguments) > 1 else "") + ", ".join(map(str, arguments))
    if origin is tuple:
        return f"a list (each {_describe(arguments[0])})"
    if origin in (dict, Mapping):
        return "a mapping such as {key:value}"
    return _WORDS.get(hint, "any value" if hint is Any else getattr(hint, "__name__", str(hint)))
