"""What a screening asks for."""

from dataclasses import dataclass

from clustrum_plugins.toolkit.periods import Years


@dataclass(frozen=True)
class Filters:
    """The filters, in the order in which they are applied. An empty one keeps everything."""

    years: Years = None
    types: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    exclude_ids: str | None = None
