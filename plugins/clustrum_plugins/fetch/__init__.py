"""`clustrum fetch`: records from OpenAlex into a file. Nothing else in Clustrum sends a query anywhere."""

import clustrum
from clustrum_plugins.fetch.command import Fetch


@clustrum.hookimpl
def clustrum_commands() -> list[type[clustrum.Command]]:
    return [Fetch]
