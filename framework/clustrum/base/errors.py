"""The errors that users and plugin authors meet."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class UserError(ValueError):
    """A mistake in the input or the settings. Its message names the cause and the mend, in a line or two."""


class PluginError(UserError):
    """A plugin broke its contract. The message names the plugin."""


class Undefined(Exception):
    """A score or an analysis has no value for this run. The message gives the reason."""


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """Return the error for a misspelt name, with the nearest known one."""
    names = sorted(known)
    nearest = get_close_matches(str(name).lower(), names, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return UserError(f"Unknown {what} '{name}'.{hint} Known: {', '.join(names) or 'none'}.")


def is_interruption(error: BaseException | None) -> bool:
    """Say whether Ctrl-C led to an error. A library that is stopped halfway may fail while it tidies up."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or is_interruption(error.__context__))


@contextmanager
def interruption_unmasked() -> Iterator[None]:
    """Raise KeyboardInterrupt in place of any error that Ctrl-C led to."""
    try:
        yield
    except BaseException as error:
        if is_interruption(error):
            raise KeyboardInterrupt from None
        raise
