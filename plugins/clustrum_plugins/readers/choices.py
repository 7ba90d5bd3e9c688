"""A loader's parameters as plain values, for the modules that do the reading."""

from dataclasses import dataclass
from typing import Literal

Decimal = Literal["auto", "point", "comma"]


@dataclass(frozen=True)
class Choices:
    """What the user has settled. Each is the parameter `dataset.NAME` of the loaders that have it."""

    labels: str | None = None
    encoding: str | None = None
    decimal: Decimal = "auto"
    header: bool | None = None
    weight: str | None = None
    columns: tuple[str, ...] = ()
    id: str | None = None
    standardise: bool = False
    noise_label: str | None = None
    directed: bool | None = None
    sides: str | None = None
    features: tuple[str, ...] = ()
