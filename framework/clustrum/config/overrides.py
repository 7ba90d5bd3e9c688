"""Reading KEY=VALUE in Hydra's grammar, as people type it."""

import itertools
import os
import re
import string
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from clustrum.store.mlflow.store import TAGS
from clustrum.sweeps.plan import MAX_JOBS

_TEXT_KEYS = ("out", "tracking.uri", "tracking.experiment", "hydra.run.dir", "hydra.sweep.dir")
SWEEPER_PARAMS = "hydra.sweeper.params"
_ASCII = string.printable.replace("%", "")
_QUOTED_ITEM = r"""(?<=[\[{,:])\s*(?:"[^"]*"|'[^']*')\s*(?=[\]},:])"""
_PUNCTUATION = re.compile(rf"(?P<kept>{_QUOTED_ITEM}|\$\{{[^}}]*\}})|['\"()=#&;!<>^~`]")


@dataclass(frozen=True)
class Typed:
    """An override: its key, and its one value or those of its sweep. `text` is its form for Hydra, if it has one."""

    key: str
    values: list[Any]
    text: str | None
    is_sweep: bool = False
    is_interval: bool = False


def rejoin_braces(overrides: Sequence[str]) -> list[str]:
    """Undo the shell's expansion of an unquoted `key={a:1,b:2}` into `key=a:1 key=b:2`."""
    rejoined = []
    for key, group in itertools.groupby(overrides, lambda text: text.partition("=")[0]):
        texts = list(group)
        values = [text.partition("=")[2] for text in texts]
        was_mapping = len(texts) > 1 and key not in _TEXT_KEYS and re.match(r"[\w.]+:", values[0])
        rejoined += [f"{key}={{{','.join(values)}}}"] if was_mapping else texts
    return rejoined


def read_override(text: str, loader: ConfigLoader) -> Typed:
    """Read an override. What the grammar would want quoted, such as "Keywords (en)" or "Thèmes", needs no quotes."""
    if text.startswith("~"):
        return Typed(text[1:], [None], text)
    spelt, _, value = text.partition("=")
    key, parser = spelt.lstrip("+"), OverridesParser.create(loader)
    if key.startswith(f"{SWEEPER_PARAMS}."):  # the rest of the key is no path, and its value is an override's
        return Typed(key, [{key.removeprefix(f"{SWEEPER_PARAMS}."): value.strip("'\"")}], None)
    if key.startswith(f"{TAGS}.") and "${" not in value:  # "1.10" and "a,b" are text
        return Typed(key, [value[1:-1] if re.fullmatch(r"(['\"]).*\1", value) else value], None)
    if key in _TEXT_KEYS and value in ("", "null"):
        return Typed(key, [None], f"{spelt}=''")
    if key not in _TEXT_KEYS or value.startswith(("'", '"')):  # else "1.50" and "a,b" are names
        for attempt, spelling in enumerate(_spellings(key, value)):
            with suppress(HydraException):
                [override] = parser.parse_overrides([f"{spelt}={spelling}"])
                values = _plain(_values(override))
                is_as_typed = not attempt and value.isascii() and "\\${" not in repr(values)
                sweep = override.is_sweep_override(), override.is_interval_sweep()
                return Typed(key, values, text if override.is_hydra_override() or is_as_typed else None, *sweep)
    return Typed(key, [value := _literal(value)], f"{spelt}={QuotedString(value, Quote.single).with_quotes()}")


def _spellings(key: str, value: str) -> Iterator[str]:
    """Yield a value for the grammar, percent-encoded: as typed, and then with the punctuation of its items hidden."""
    yield (encoded := quote(value, _ASCII, errors="surrogateescape"))
    if key.startswith(("hydra.", "hydra/")) or os.path.lexists(value):
        return
    if value.startswith(("[", "{")):
        items = _PUNCTUATION.sub(lambda found: found["kept"] or f"%{ord(found[0]):02X}", encoded)
        yield re.sub(r",\s*(?=[\]}]$)", "", items)
    elif "'" in value:
        yield encoded.replace("'", "%27")


def _values(override: Override) -> list[Any]:
    if not override.is_sweep_override():
        return [override.value()]
    if override.is_interval_sweep():  # its middle stands for it while the command is checked
        interval: Any = override.value()
        return [type(interval.start)((interval.start + interval.end) / 2)]
    values = list(itertools.islice(override.sweep_iterator(), MAX_JOBS + 1))
    if override.is_range_sweep():  # range(0.1,0.5,0.1) would give 0.30000000000000004
        return [float(f"{each:.12g}") if isinstance(each, float) else each for each in values]
    return values


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    text = value.text if isinstance(value, QuotedString) else value
    return _literal(unquote(text, errors="surrogateescape")) if isinstance(text, str) else text


def _literal(text: str) -> str:
    """The name of a file is no interpolation, whatever it looks like."""
    return text.replace("${", "\\${") if "${" in text and os.path.lexists(text) else text
