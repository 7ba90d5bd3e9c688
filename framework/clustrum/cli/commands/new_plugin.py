"""Write an installable plugin package, with one small working component and its tests, into ./NAME."""

import argparse
from pathlib import Path

from clustrum.cli.console import say
from clustrum.testing.scaffold import USAGE, write_plugin


def main(arguments: list[str]) -> None:
    """Write the package and say what to do next."""
    parser = argparse.ArgumentParser("clustrum new-plugin", description=__doc__)
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--kind", choices=list(USAGE), default="clusterer")
    options = parser.parse_args(arguments)
    command = write_plugin(options.name, options.kind, Path())
    say(f"Wrote the {options.kind} {options.name} into ./{options.name}/src. Next:", "bold")
    say(f'  pip install -e "./{options.name}[test]"    # or: uv pip install -e ...')
    say(f"  pytest {options.name}\n  {command}")
