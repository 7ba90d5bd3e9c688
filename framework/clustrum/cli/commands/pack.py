"""Write one zip file for a referee: the command, versions, decisions, tables and page, and none of the data."""

import argparse

from clustrum.base.errors import UserError
from clustrum.base.files import from_home
from clustrum.cli.console import messages, say
from clustrum.cli.tracking import RUNS_HELP, take_store
from clustrum.store.opening import open_folder


def main(arguments: list[str]) -> None:
    """Write the pack. An existing file is never replaced."""
    parser = argparse.ArgumentParser("clustrum pack", description=__doc__, epilog=RUNS_HELP)
    parser.add_argument("folder", metavar="DIR", help="a run, a sweep or a study")
    parser.add_argument("--out", required=True, metavar="FILE.zip", help="the file to write")
    arguments, store = take_store(arguments)
    options = parser.parse_args(arguments)
    file = from_home(options.out).absolute()
    if file.suffix.lower() != ".zip" or file.exists():
        raise UserError(f"--out must name a new file that ends in .zip, and {options.out} does not.")

    from clustrum.report.pack import write_pack

    with messages():
        stored = open_folder(options.folder, store)
        file.parent.mkdir(parents=True, exist_ok=True)
        write_pack(stored, file)
    say(f"Pack: {options.out} ({file.stat().st_size / 1e6:.1f} MB). Its README.md says how to replay it.")
