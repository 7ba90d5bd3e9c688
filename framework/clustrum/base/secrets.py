"""Keeping values drawn from the environment, and passwords, out of what is printed and stored."""

import os
import re
from typing import Any, TextIO
from urllib.parse import quote, unquote

from clustrum.base.errors import UserError

_REFERENCE = re.compile(r"\$\{oc\.env:\s*(\w+)\s*(?:,\s*([^}]*))?\}")
# People paste passwords unescaped, so one runs to the last @ that is not in a query. A path keeps one slash of two.
_USER_AND_PASSWORD = r"[^/\s:?#\[]*:(?:(?!\?\w+=){}){{0,2000}}@"
_SECRET_NAME = r"(?:[\w.-]{0,40}(?:pass(?:word|wd|phrase)?|pwd|token|secret|credentials?|signature|key|auth)|sig|jwt)"
_CREDENTIALS = re.compile(
    r"(?<=[/?&;])(?:"  # this one quick test rules out nearly every place in a page
    r"(?:(?<=://)|(?<=\w\w:/))"
    + _USER_AND_PASSWORD.format(r"(?!://)\S")
    + r"|(?:(?<=://)|(?<=http:/)|(?<=https:/))[^/\s]*@"
    rf"|(?<=[?&;]){_SECRET_NAME}=[^&\s]*)",
    re.IGNORECASE,
)
_URI = re.compile(rf"([\w+.-]+://)({_USER_AND_PASSWORD.format('.')}|[^/?]*@)?([^?]*)(.*)", re.DOTALL)
_SHORTEST_SECRET = 6  # replacing anything shorter would garble numbers and words
_drawn: dict[str, str] = {}  # each secret, and what is shown instead


def resolve_environment(value: Any) -> Any:
    """Replace each `${oc.env:NAME}` in a parameter's value, and remember it for `conceal`."""
    if isinstance(value, list | tuple):
        return [resolve_environment(item) for item in value]
    if isinstance(value, dict):
        return {key: resolve_environment(item) for key, item in value.items()}
    return _REFERENCE.sub(_look_up, value) if isinstance(value, str) else value


def _look_up(reference: re.Match[str]) -> str:
    name, default = reference.groups()
    if name not in os.environ:
        if default is None:
            raise UserError(f"The environment variable {name} is not set.")
        return default
    if len(os.environ[name]) >= _SHORTEST_SECRET:
        _drawn[os.environ[name]] = f"${{oc.env:{name}}}"
    return os.environ[name]


def confide(uri: str) -> str:
    """Return a service's URI with its user and password escaped. From now on, `conceal` hides them and its query.

    Unescaped, a password with a slash would be taken for a host and a path, and be shown in pieces in errors.
    """
    if not (parts := _URI.fullmatch(uri)):
        return uri
    scheme, typed, place, query = parts.groups("")
    escaped = typed and ":".join(quote(unquote(part), safe="") for part in typed[:-1].split(":", 1)) + "@"
    _drawn.update({scheme + login: scheme for login in (typed, escaped) if login})
    _drawn.update({form: "" for form in (query, quote(query, safe="?&=%/+")) if len(form) >= _SHORTEST_SECRET})
    return scheme + escaped + place + query


def conceal(text: str) -> str:
    """Return the text with environment values named instead of shown, and with no credentials in its URIs."""
    for value in sorted(_drawn, key=len, reverse=True):
        text = text.replace(value, _drawn[value])
    return _CREDENTIALS.sub("", text) if "@" in text or "=" in text else text  # most text is spared the search


class Discreet:
    """A stream that hides secrets in what others write to it: argparse, warnings and libraries' logs."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(conceal(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
