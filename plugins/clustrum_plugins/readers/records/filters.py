"""What a screening asks for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from clustrum_plugins.corpus import Years


@dataclass(frozen=True)
class Filters:
    """The filters. An empty one keeps everything.

    thesaurus: the file of rules for the terms of the documents that remain.
    last_year: the last year that the export holds whole. It leaves nothing out.
    """

    years: Years = None
    types: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    exclude_ids: str | None = None
    thesaurus: str | None = None
    last_year: int | None = None
    exclude_retracted: bool = False
    decisions: str | None = None
    keep: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    drop: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
