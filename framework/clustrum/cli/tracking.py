"""Naming an MLflow store to a command that takes no other settings."""

from collections.abc import Sequence

from clustrum.base.errors import unknown
from clustrum.base.secrets import resolve_environment
from clustrum.store.mlflow.store import Tracking

_KEYS = ("tracking.uri", "tracking.experiment")
RUNS_HELP = "For a folder, give runs:/ID to take the run from MLflow, and tracking.uri=URI for another store."


def read_tracking(settings: Sequence[str]) -> Tracking:
    """Return the store that `tracking.uri=...` and `tracking.experiment=...` choose."""
    given = {key: resolve_environment(value) for key, _, value in (setting.partition("=") for setting in settings)}
    for key in given.keys() - set(_KEYS):
        raise unknown("setting", key, _KEYS)
    return Tracking.resolve(*map(given.get, _KEYS))


def take_store(arguments: Sequence[str]) -> tuple[list[str], str]:
    """Return the other arguments, and the URI of the store that `runs:/ID` refers to."""
    settings = [word for word in arguments if word.startswith("tracking.") and "=" in word]
    return [word for word in arguments if word not in settings], read_tracking(settings).uri
