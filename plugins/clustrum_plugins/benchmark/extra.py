"""The libraries of the extra `benchmark`, which may not be installed."""

from functools import cache
from importlib import metadata

from clustrum import UserError


@cache
def version_of(library: str, user: str) -> dict[str, str]:
    """Return a library's version for `depends_on`, or say how to install what `user` needs."""
    try:
        return {library: metadata.version(library)}
    except metadata.PackageNotFoundError:
        mend = 'In Clustrum\'s folder, run: pip install ".[benchmark]"   # or: uv sync --extra benchmark'
        raise UserError(f"{user} needs {library}, of the extra clustrum[benchmark]. {mend}") from None
