"""What the command prints: results on standard output, progress and problems on standard error."""

import argparse
import logging
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from rich.console import Console

from clustrum.base.feedback import log
from clustrum.base.secrets import conceal

PATIENCE = 5.0  # seconds between progress lines where there is no terminal to redraw
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _console(stream: TextIO) -> Console:
    width = None if stream.isatty() else 160
    return Console(stderr=stream is sys.stderr, markup=False, emoji=False, highlight=False, width=width)


console = _console(sys.stdout)
problems = _console(sys.stderr)


def plain(text: object) -> str:
    """Return text that is safe to print: no secrets, and nothing that a terminal would take as a command."""
    return _CONTROL.sub(" ", conceal(str(text)))


def say(text: object, style: str = "") -> None:
    """Print one line of results, unbroken so that a path or a command in it can be copied."""
    console.print(plain(text), style=style, soft_wrap=True)


def complain(text: object, style: str = "red") -> None:
    """Print a problem."""
    problems.print(plain(text), style=style, soft_wrap=True)


class _Messages(logging.Handler):
    """Prints announcements and warnings at once, and progress as a status line or, in a log, now and then."""

    def __init__(self) -> None:
        super().__init__()
        self.status = problems.status("") if problems.is_terminal else None
        self.last_line = time.monotonic()

    def clear(self) -> None:
        """Take the status line away, until the next progress."""
        if self.status:
            self.status.stop()

    def emit(self, record: logging.LogRecord) -> None:
        from rich.text import Text

        if record.levelno > logging.DEBUG:
            complain(record.getMessage(), "yellow" if record.levelno > logging.INFO else "dim")
        elif self.status:
            self.status.update(Text(plain(record.getMessage())))
            self.status.start()
        elif time.monotonic() - self.last_line > PATIENCE:
            self.last_line = time.monotonic()
            complain(record.getMessage(), "dim")


@contextmanager
def messages(*, progress: bool = True) -> Iterator[_Messages]:
    """Show what the work inside reports."""
    handler = _Messages()
    log.addHandler(handler)
    log.setLevel(logging.DEBUG if progress else logging.INFO)
    log.propagate = False
    try:
        yield handler
    finally:
        log.removeHandler(handler)
        handler.clear()


def add_limit(parser: argparse.ArgumentParser, default: int) -> None:
    """Add the options that set `limit`, which is None for no limit."""
    parser.add_argument(
        "--limit", type=positive, default=default, metavar="N", help=f"items a list (default {default})"
    )
    parser.add_argument("--all", dest="limit", action="store_const", const=None, help="list everything")


def positive(text: str) -> int:
    """Read a whole number above zero; argparse reports any other."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def say_section(heading: str, items: Any, describe: Callable[[Any], str], limit: int | None) -> None:
    """Print a heading and the first items of a list or a frame, or nothing if it is empty."""
    if not len(items):
        return
    say(f"\n{heading}", "bold")
    shown = items[:limit]
    for item in shown if isinstance(shown, list) else shown.iter_rows(named=True):
        say(f"  {describe(item)}")
    if len(shown) < len(items):
        say(f"  and {len(items) - len(shown):,} more; --all lists them", "dim")
